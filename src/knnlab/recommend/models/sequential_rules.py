"""Sequential Rules (Ludewig and Jannach, 2018), in the form of Petrov et al. (2026)."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.context import Context
from knnlab.recommend.neighbours.sequence_model import SequenceModel, Window
from knnlab.recommend.timeline import Timeline


@dataclass(config=PARAMETERS, eq=False)
class SequentialRules(SequenceModel):
    """s(u, i) = Σ_a a^−decay · Σ_d N_d(h_a, i) / log₁₀(d + 1.7).

    Parameters
    ----------
    window
        The greatest distance d at which one item counts as following another.
    k
        The strongest targets that each item keeps. Those that tie for the last place all go.
    length
        How many of the user's latest items h_a vote.
    decay
        How fast a vote weakens with its age a.
    """

    window: Window = 20
    k: PositiveInt | Literal["all"] = "all"
    length: PositiveInt = 10
    decay: float = Field(default=1.0, ge=0, le=10)

    space: ClassVar[WrittenSpace] = {
        "window": {"low": 1, "high": 50, "log": True},
        "k": {"low": 20, "high": 2000, "log": True},
        "length": {"low": 2, "high": 50, "log": True},
        "decay": {"low": 0.0, "high": 3.0},
    }

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items}

    def _recency(self, timeline: Timeline) -> np.ndarray:
        return (timeline.age <= self.length) * timeline.age**-self.decay

    def _transitions(self, timeline: Timeline, context: Context) -> sparse.csr_array:
        d = np.arange(1, self.window + 1)
        return timeline.follows(
            np.r_[0, 1 / np.log10(d + 1.7)], None if self.k == "all" else self.k
        )
