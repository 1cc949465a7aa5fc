"""One target for each user: the KUNN paper's user-selected set-up (Section 5.1)."""

import numpy as np

from knnlab.evaluate.protocols.base import History, Refitting, counted
from knnlab.evaluate.splits import Split, one_of_each, where


class LeaveOneOut(Refitting):
    default_measures = ("hr@10", "ndcg@10")

    def hold_out(self, history: History, seed: int) -> tuple[Split, History]:
        R = history.units
        if self.order == "random":
            return history.held_out(one_of_each(R, seed))
        # The rest of the latest basket is no target, and stays out of training with it.
        is_target = history.last(np.ones(R.shape[0], int), seed)
        is_target[is_target] = one_of_each(where(R, is_target), seed, least=1)
        return history.held_out(is_target)

    def describe(self) -> str:
        return (
            f"We hold out {self._which()} preference of every user who has two or more for "
            f"testing ({counted(self.repeats, 'split')})."
        )
