"""A first-order Markov chain."""

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.context import Context
from knnlab.recommend.neighbours.sequence_model import SequenceModel
from knnlab.recommend.timeline import Timeline


@dataclass(config=PARAMETERS, eq=False)
class Markov(SequenceModel):
    """s(u, i) = N_1(h_1, i): how often i came straight after the user's latest item."""

    def _recency(self, timeline: Timeline) -> np.ndarray:
        return (timeline.age == 1).astype(float)

    def _transitions(self, timeline: Timeline, context: Context) -> sparse.csr_array:
        return timeline.follows(np.array([0, 1]))
