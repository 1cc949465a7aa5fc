"""What one algorithm did on a batch of outer splits: all that any measure needs, as one file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypedDict

import numpy as np

from knnlab.evaluate.grids import Point
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.predictions import Predictions
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split


class Choice(TypedDict):
    measure: str
    parameters: Point
    edges: str


@dataclass
class Outcome:
    """`choices` and `fit_seconds` follow `numbers`. The first choice serves all other measures."""

    algorithm: str
    numbers: list[int]
    explains: bool
    exact: bool
    not_run: str | None = None
    warnings: list[str] = field(default_factory=list)
    choices: list[list[Choice]] = field(default_factory=list)
    fit_seconds: list[float] = field(default_factory=list)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def add(self, choices: list[Choice], results: list[Ranking | Predictions]) -> None:
        """The next split, with a result for each of `distinct(choices)`."""
        number = self.numbers[len(self.choices)]
        self.choices.append(choices)
        self.fit_seconds.append(results[0].seconds)
        for n, result in enumerate(results):
            self.arrays |= {f"{number}/{n}/{part}": v for part, v in result.arrays().items()}

    def chosen(self, number: int, measure: str | None = None) -> Point:
        """The parameters at which this measure is taken."""
        choices = self.choices[self.numbers.index(number)]
        return next((c for c in choices if c["measure"] == measure), choices[0])["parameters"]

    def ranking(self, number: int, split: Split, measure: str | None = None) -> Ranking:
        key, arrays = self._key(number, measure), self.arrays
        return Ranking(
            split, arrays[f"{key}/above"], arrays[f"{key}/tied"], arrays.get(f"{key}/top")
        )

    def result(
        self, number: int, split: Split | Holdout, measure: str | None = None
    ) -> Ranking | Predictions:
        if isinstance(split, Split):
            return self.ranking(number, split, measure)
        return Predictions(split.y_test, self.arrays[f"{self._key(number, measure)}/predicted"])

    def _key(self, number: int, measure: str | None) -> str:
        points = map(json.dumps, distinct(self.choices[self.numbers.index(number)]))
        return f"{number}/{list(points).index(json.dumps(self.chosen(number, measure)))}"

    def save(self, path: Path) -> None:
        about = json.dumps({name: v for name, v in vars(self).items() if name != "arrays"})
        np.savez_compressed(path, allow_pickle=False, about=about, **self.arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as file:
            arrays = dict(file)
        return cls(**json.loads(str(arrays.pop("about"))), arrays=arrays)


def distinct(choices: list[Choice]) -> list[Point]:
    """The points that need a fit, the first choice's first."""
    return list({json.dumps(c["parameters"]): c["parameters"] for c in choices}.values())
