"""Users' events as steps. A step is one event or, in data with baskets, one basket."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.recommend.context import Context
from knnlab.recommend.neighbours.search import top_product


class Timeline(NamedTuple):
    """The steps are by user, and then oldest first."""

    items: sparse.csr_array  # E, steps × items: how often the step holds the item
    user: np.ndarray  # of each step
    age: np.ndarray  # a, which is 1 for a user's latest step
    step: np.ndarray  # of each event
    n_users: int
    has_baskets: bool

    @classmethod
    def of(cls, context: Context | None, shape: tuple[int, int], model: object) -> Self:
        if context is None:
            raise InputError(
                f"{type(model).__name__} needs the order of events, which a matrix does not hold. "
                "Use knnlab.fit, with a `time_column` or with `ordered`."
            )
        events = context.events
        user, item = events["user"].to_numpy(), events["item"].to_numpy()
        if len(user) and (np.any(user[1:] < user[:-1]) or user[0] < 0 or user[-1] >= shape[0]):
            raise InputError("The context's events must be by user, and those must be rows of R.")
        if has_baskets := "basket" in events:
            step = events.groupby(["user", "basket"], sort=False).ngroup().to_numpy()
            user = user[np.unique(step, return_index=True)[1]]
        else:
            step = np.arange(len(user))
        ones = np.ones(len(item), np.float32)
        items = sparse.csr_array((ones, (step, item)), (len(user), shape[1]))
        age = user.searchsorted(user, "right") - np.arange(len(user))
        return cls(items, user, age, step, shape[0], has_baskets)

    @property
    def counts(self) -> np.ndarray:
        """c, each item's events."""
        return np.bincount(self.items.indices, self.items.data, self.items.shape[1])

    @property
    def lengths(self) -> np.ndarray:
        """For each step, how many its user has."""
        return np.bincount(self.user)[self.user]

    def votes(self, weights: np.ndarray) -> sparse.csr_array:
        """Users × items: the sum of a weight for each step, over the steps that hold the item."""
        E, sizes = self.items, np.diff(self.items.indptr)
        cells = self.user.repeat(sizes), E.indices
        votes = sparse.csr_array(
            (E.data * weights.repeat(sizes), cells), (self.n_users, E.shape[1])
        )
        votes.eliminate_zeros()
        return votes

    def follows(self, g: np.ndarray, k: int | None = None, back: bool = False) -> sparse.csr_array:
        """Σ_d g[d] N_d = Eᵀ G E, where N_d(j, i) counts how often i comes d steps after j.

        Each row keeps its k largest. With `back`, i comes before j.
        """
        E = self.items
        return top_product(E.T.tocsr(), self.later(g, back), k or E.shape[1], include_self=True)

    def later(self, g: np.ndarray, back: bool = False) -> sparse.csr_array:
        """G E, steps × items: g[d] for each item that comes d steps after the step, or before."""
        E, distances = self.items, np.flatnonzero(g)
        earlier = [np.flatnonzero(self.age > d).astype(np.int32) for d in distances]
        sizes, first = list(map(len, earlier)), np.concatenate(earlier)
        pairs = first, first + distances.astype(np.int32).repeat(sizes)
        weights = g[distances].astype(np.float32).repeat(sizes)
        G = sparse.csr_array((weights, pairs[::-1] if back else pairs), (E.shape[0],) * 2)
        return G @ E
