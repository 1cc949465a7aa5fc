"""What a measure is."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knnlab.evaluate.predictions import Predictions
from knnlab.evaluate.ranking import Ranking


@dataclass(frozen=True)
class Measure:
    """Higher is better, unless `sign` is −1.

    formula: takes a Ranking and, if `takes_cutoff`, k; or a classifier's Predictions.
    per_user: gives a value for each test user (for a classifier, for the split), not one for all.
    selects: says how good a model is, so that by default it chooses and is tested.
    needs_lists: reads top lists, and not only the targets' ranks.
    methods: a classifier needs one of these, as the measure reads its belief in each class.
    """

    name: str
    label: str
    formula: Callable[..., np.ndarray | float]
    task: str = "recommend"
    takes_cutoff: bool = True
    per_user: bool = True
    selects: bool = True
    needs_lists: bool = False
    cutoff: int | None = None
    file: str | None = None
    sign: int = 1
    methods: tuple[str, ...] = ()

    @property
    def depth(self) -> int:
        """What a fit must keep for it: top lists of this length or, if not 0, beliefs."""
        return (self.cutoff or 0) if self.needs_lists else int(bool(self.methods))

    def of(self, result: Ranking | Predictions) -> np.ndarray:
        values = self.formula(result, self.cutoff) if self.takes_cutoff else self.formula(result)
        return np.atleast_1d(values)
