"""What one algorithm did on a batch of outer splits: all that any measure needs, as one file."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

from knnlab.evaluate.grids import Point
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.predictions import Predictions
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split


class Choice(TypedDict):
    measure: str
    parameters: Point
    edges: str


class Tested(NamedTuple):
    """One outer split. The first choice serves every measure that chose nothing for itself."""

    choices: list[Choice]
    arrays: list[dict[str, Any]]  # for each choice
    fit_seconds: float

    def place_of(self, measure: str) -> int:
        """Of the choice that serves this measure."""
        return next((at for at, c in enumerate(self.choices) if c["measure"] == measure), 0)

    def result(self, split: Split | Holdout, measure: str) -> Any:
        """A Ranking or Predictions, at the parameters that were chosen for this measure."""
        at = self.place_of(measure)
        if isinstance(split, Split):
            return Ranking(split, **self.arrays[at])
        return Predictions(split.y_test, **self.arrays[at])

    def recorded_choices(self) -> list[dict[str, object]]:
        """A kernel's choice also has the share of test rows that it left to the plain vote."""
        rows = [dict(choice) for choice in self.choices]
        for row, arrays in zip(rows, self.arrays, strict=True):
            if "is_plain" in arrays:
                row["plain_vote"] = float(arrays["is_plain"].mean())
        return rows


@dataclass
class Outcome:
    algorithm: str
    run: int  # from 1; each has a seed of its own
    explains: bool
    exact: bool
    seed: Literal["none", "varied", "fixed"] = "none"  # "fixed" by the config, and so one run
    space: dict[str, Any] = field(default_factory=dict)  # that was searched, as it is written
    defaults: Point = field(default_factory=dict)  # the model's, as far as they are plain values
    changes: Point = field(default_factory=dict)  # that an exhibit made to the chosen parameters
    opened_data: bool = False
    not_run: str | None = None
    warnings: list[str] = field(default_factory=list)
    splits: dict[int, Tested] = field(default_factory=dict)
