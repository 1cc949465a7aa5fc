"""PCTM, a product of smoothed transition counts (Petrov et al., 2026)."""

from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.context import Context
from knnlab.recommend.neighbours.scorer import Scorer
from knnlab.recommend.neighbours.sequence_model import SequenceModel, Window
from knnlab.recommend.timeline import Timeline

LONGEST = 50  # the latest steps that vote


@dataclass(config=PARAMETERS, eq=False)
class PCTM(SequenceModel):
    """s(u, i) = Σ_a v(a) · log(1 + |I| / τ · Σ_d g(d) N_d(h_a, i)) + λ · log(c(i) + 1).

    The weights v add up to 1, so an explanation divides the last term among the items by them.

    Parameters
    ----------
    window
        The greatest distance d at which one item counts as following another.
    distance_power
        g(d) = d^−distance_power · distance_decay^(d − 1).
    distance_decay
        The factor by which g falls with each further step.
    smoothing
        τ. The larger it is, the less the logarithm flattens the counts.
    head
        How many of the latest items share `head_mass`.
    head_mass
        Their part of v. The others, up to the 50th, share the rest evenly.
    decay
        Within the head, v(a) is in proportion to decay^(a − 1).
    popularity
        λ, the weight of the item's own count c.
    """

    window: Window = 10
    distance_power: float = Field(default=0.5, ge=0, le=10)
    distance_decay: float = Field(default=1.0, gt=0, le=1)
    smoothing: float = Field(default=15_000.0, gt=0)
    head: PositiveInt = 10
    head_mass: float = Field(default=0.8, gt=0, le=1)
    decay: float = Field(default=0.7, gt=0, le=1)
    popularity: float = Field(default=0.0, ge=-10, le=10)

    space: ClassVar[WrittenSpace] = {
        "window": {"low": 3, "high": 50, "log": True},
        "distance_power": {"low": 0.0, "high": 1.5},
        "smoothing": {"low": 300.0, "high": 100_000.0, "log": True},
        "head": {"low": 2, "high": 50, "log": True},
        "head_mass": {"low": 0.5, "high": 1.0},
        "decay": {"low": 0.3, "high": 1.0},
        "popularity": {"low": -0.1, "high": 0.1},
    }

    def _recency(self, timeline: Timeline) -> np.ndarray:
        age, user = timeline.age, timeline.user
        head = (age <= min(self.head, LONGEST)) * self.decay ** (age - 1.0)
        tail = (age > self.head) & (age <= LONGEST)
        v = self.head_mass * head / np.bincount(user, head)[user]
        v += (1 - self.head_mass) * tail / np.bincount(user, tail)[user].clip(1)
        return v / np.bincount(user, v)[user]

    def _transitions(self, timeline: Timeline, context: Context) -> sparse.csr_array:
        """The last row is λ's term. Every user gives it one vote."""
        d, c = np.arange(1.0, self.window + 1), timeline.counts
        w = timeline.follows(np.r_[0, d**-self.distance_power * self.distance_decay ** (d - 1)])
        w.data = np.log1p(np.count_nonzero(c) / self.smoothing * w.data.astype(float))
        prior = sparse.csr_array(self.popularity * np.log1p(c)[None])
        return sparse.vstack([w, prior], "csr", np.float32)

    def _votes(self, timeline: Timeline) -> sparse.csr_array:
        one_each = sparse.csr_array(np.ones((timeline.n_users, 1)))
        votes = super()._votes(timeline)
        return sparse.hstack([votes, one_each], "csr")

    def _n_links(self) -> int:
        return self.R_.shape[1] + 1

    def _shares(self, scorer: Scorer, row: int, item: int) -> dict[int, float]:
        shares, P = super()._shares(scorer, row, item), scorer.P
        if prior := float(self._B[-1, item]):
            own = slice(int(P.start[row]), int(P.start[row + 1]) - 1)
            total = P.value[own].sum(dtype=float)  # above 1 where a basket has several items
            for j, vote in zip(P.column[own].tolist(), P.value[own].tolist(), strict=True):
                shares[j] = shares.get(j, 0) + vote / total * prior
        return shares
