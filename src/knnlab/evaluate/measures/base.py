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
    needs_items: reads the item table if there is one, which only splits with a context carry.
    methods: a classifier needs one of these, as the measure reads its belief in each class.
    shares: gives a classifier's test rows values with the measure's mean and standard error. A
        measure of beliefs has it, and any other may do without.
    """

    name: str
    label: str
    formula: Callable[..., np.ndarray | float]
    task: str = "recommend"
    takes_cutoff: bool = True
    per_user: bool = True
    selects: bool = True
    needs_lists: bool = False
    needs_items: bool = False
    cutoff: int | None = None
    file: str | None = None
    sign: int = 1
    methods: tuple[str, ...] = ()
    shares: Callable[[Predictions], np.ndarray] | None = None

    @property
    def depth(self) -> int:
        """What a fit must keep for it: top lists of this length or, if not 0, beliefs."""
        return (self.cutoff or 0) if self.needs_lists else int(bool(self.methods))

    def of(self, result: Ranking | Predictions) -> np.ndarray:
        values = self.formula(result, self.cutoff) if self.takes_cutoff else self.formula(result)
        return np.atleast_1d(values)

    def by_row(self, result: Predictions) -> np.ndarray:
        """A value for each test row, on which classifiers can be compared. Their mean is `of`."""
        whole, n = self.of(result), len(result.truth)
        if self.shares:
            return self.shares(result)
        if n == 1:
            return whole
        # The jackknife's pseudo-values. Rows with one class and one prediction have the same.
        pairs = np.column_stack([result.truth, result.predicted])
        _, firsts, place = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
        without = np.concatenate([self.of(result.without(row)) for row in firsts])[place.ravel()]
        return whole + (n - 1) * (without.mean() - without)
