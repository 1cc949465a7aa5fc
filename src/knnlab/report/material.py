"""What an exhibit may compute from on one set-up. Each part is read when it is first asked for."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scipy import sparse

from knnlab.config.description import Setup
from knnlab.data import store
from knnlab.evaluate import environments, fitting, models
from knnlab.evaluate.environments import requirements
from knnlab.evaluate.grids import Point
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.outcome import Outcome, Tested
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.recommenders import context_on
from knnlab.evaluate.splits import Split
from knnlab.evaluate.stored import Splits
from knnlab.recommend.base import Recommender
from knnlab.recommend.context import needs_of


@dataclass
class Material:
    """`setup` has only the entrants that the exhibit needs, and `seed` is the config's."""

    setup: Setup
    seed: int
    names_file: Path
    train_file: Path
    test_files: list[Path]
    outcome_files: list[Path]
    environment_files: Sequence[Path] = ()

    @cached_property
    def names(self) -> list[str]:
        """The items' names, by position."""
        return json.loads(self.names_file.read_bytes())

    @cached_property
    def splits(self) -> dict[int, Split]:
        """The outer splits by number. A classifier's are holdouts."""
        return {n: batch[n][0] for batch in map(Splits, self.test_files) for n in batch.numbers}

    @cached_property
    def validation(self) -> Split:
        """The first inner split of the first split, read without the test file."""
        return Splits(self.train_file)[1][0]

    def holdouts(self) -> Iterator[tuple[int, Holdout]]:
        """A classifier's outer splits, with their numbers."""
        return ((n, batch[n][0]) for batch in map(Splits, self.test_files) for n in batch.numbers)

    def rankings(self, algorithm: str, measure: str) -> dict[int, Ranking]:
        """By split, at the parameters chosen for this measure. Empty if it was not run."""
        tested = self._tested(algorithm)
        return {n: own.result(self.splits[n], measure) for n, own in tested.items()}

    def fitted(self, algorithm: str, R: sparse.csr_array) -> Recommender | None:
        """The model at its first choice on the first split. None if it was not run.

        R is the `train` of `validation` or of one of `splits`, whose context the model then gets.
        """
        if not (tested := self._tested(algorithm)):
            return None
        entrant, record = self.setup.entrants[algorithm], None
        if (lines := requirements.of(entrant.model, entrant.requirements)) is not None:
            [record] = (f for f in self.environment_files if f.stem == requirements.key(lines))
        make = environments.load_recorded(entrant.model, record)
        seed = fitting.model_seed(self.seed, "recommend", self.setup.name, 1, algorithm)
        model = make(**models.seeded(make, tested[1].choices[0]["parameters"], seed))
        contexts = [] if needs_of(model) is None else [context_on(model, self._split_of(R))]
        model.fit(R.copy(), *contexts)
        return model

    def outcomes(self, algorithm: str, changes: Point | None = None) -> list[Outcome]:
        """Its own, or those of one of the exhibit's variations. Empty if it was not run."""
        wanted = algorithm, json.dumps(changes or {})  # as text, in which 1 is not true
        own = [o for o in self._outcomes if (o.algorithm, json.dumps(o.changes)) == wanted]
        return [] if any(outcome.not_run for outcome in own) else own

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        return list(map(store.load, self.outcome_files))

    def _tested(self, algorithm: str) -> dict[int, Tested]:
        return {n: own for outcome in self.outcomes(algorithm) for n, own in outcome.splits.items()}

    def _split_of(self, R: sparse.csr_array) -> Split:
        if R is self.validation.train:
            return self.validation
        [split] = (split for split in self.splits.values() if R is split.train)
        return split
