"""A recommender that uses order. It says so in `needs`, and gets the events in a context.

algorithms:
  next_item: {model: "examples/next_item.py:NextItem", grid: {decay: [0.1, 0.5, 0.9]}}
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


class NextItem:
    """Counts which item follows which, and lets a user's latest items vote most."""

    needs = frozenset({"order"})

    def __init__(self, decay: float = 0.5) -> None:
        self.decay = decay

    def fit(self, R: sparse.csr_array, context: Any) -> None:
        """`context.events` has the training events alone, by user and then oldest first."""
        steps = context.events.assign(then=context.events.groupby("user").item.shift(-1)).dropna()
        pairs, n = (steps.item, steps.then.astype(int)), R.shape[1]
        self.follows = sparse.csr_array((np.ones(len(steps)), pairs), (n, n))
        self.votes = self._votes(context.events, R.shape)

    def scores(self, users: np.ndarray) -> sparse.csr_array:
        return self.votes[users] @ self.follows

    def scores_new(self, histories: sparse.csr_array, context: Any) -> sparse.csr_array:
        """For users whose events the fit did not see, as under `refit: false`."""
        return self._votes(context.events, histories.shape) @ self.follows

    def _votes(self, events: pd.DataFrame, shape: tuple[int, int]) -> sparse.csr_array:
        age = events.groupby("user").cumcount(ascending=False)
        return sparse.csr_array((self.decay**age, (events.user, events.item)), shape)
