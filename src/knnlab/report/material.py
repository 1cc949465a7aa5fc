"""What an exhibit may compute from on one set-up. Each part is read when it is first asked for."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from knnlab.config.description import Setup
from knnlab.data.prepared import Labelled, Preferences, load
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.outcome import Outcome
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split
from knnlab.evaluate.stored import Splits

if TYPE_CHECKING:
    from scipy import sparse

    from knnlab.recommend.base import Recommender


@dataclass
class Material:
    """`setup` has only the entrants that the exhibit needs, and `seed` is the config's."""

    setup: Setup
    seed: int
    prepared_file: Path
    names_file: Path
    train_files: list[Path]
    test_files: list[Path]
    outcome_files: list[Path]

    @cached_property
    def data(self) -> Preferences | Labelled:
        """The whole dataset, before any split."""
        return load(self.prepared_file)

    @cached_property
    def names(self) -> list[str]:
        """The items' names, by position."""
        return json.loads(self.names_file.read_bytes())

    @cached_property
    def splits(self) -> dict[int, Split]:
        """A recommender's outer splits, by number."""
        return {n: batch.split(n) for batch in self._batches() for n in batch.numbers}

    @cached_property
    def validation(self) -> Split:
        """The first inner split of the first split, read without the test file."""
        return Splits(self.train_files[0]).split(1, inner=1)

    def holdouts(self) -> Iterator[tuple[int, Holdout]]:
        """A classifier's outer splits, with their numbers."""
        return ((n, batch.holdout(n)) for batch in self._batches() for n in batch.numbers)

    def rankings(self, algorithm: str, measure: str) -> dict[int, Ranking]:
        """By split, at the parameters chosen for this measure. Empty if it was not run."""
        return {
            number: outcome.ranking(number, self.splits[number], measure)
            for outcome in self._outcomes(algorithm)
            for number in outcome.numbers
        }

    def fitted(self, algorithm: str, R: sparse.csr_array) -> Recommender | None:
        """The model on R, at its first choice on the first split. None if it was not run."""
        from knnlab.evaluate import fitting, models

        if not (outcomes := self._outcomes(algorithm)):
            return None
        make = models.load(self.setup.entrants[algorithm].model)
        seed = fitting.model_seed(self.seed, "recommend", self.setup.name, 1, algorithm)
        model = make(**models.seeded(make, outcomes[0].chosen(1), seed))
        model.fit(R.copy())
        return model

    def _batches(self) -> Iterator[Splits]:
        return map(Splits, self.train_files, self.test_files)

    @cached_property
    def _all_outcomes(self) -> list[Outcome]:
        return sorted(map(Outcome.load, self.outcome_files), key=lambda outcome: outcome.numbers)

    def _outcomes(self, algorithm: str) -> list[Outcome]:
        own = [outcome for outcome in self._all_outcomes if outcome.algorithm == algorithm]
        return [] if any(outcome.not_run for outcome in own) else own
