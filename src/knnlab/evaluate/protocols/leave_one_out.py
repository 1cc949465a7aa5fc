"""One target for each user: the KUNN paper's user-selected set-up (Section 5.1)."""

from knnlab.evaluate.protocols.base import History, Refitting, counted
from knnlab.evaluate.splits import Split, last_of_each, one_of_each, per_row


class LeaveOneOut(Refitting):
    default_measures = ("hr@10", "ndcg@10")

    def carve(self, history: History, seed: int) -> tuple[Split, History]:
        R = history.likes
        if self.order == "time":
            is_target = last_of_each(R, (per_row(R) >= 2).astype(int), history.times, seed)
        else:
            is_target = one_of_each(R, seed)
        return history.carved(is_target)

    def describe(self) -> str:
        return (
            "One preference of every user who has two or more is held out for testing, "
            f"{self._how_drawn()} ({counted(self.repeats, 'split')}). {self._inner_sentence()}"
        )
