"""A share of each user's preferences as targets."""

from knnlab.evaluate.protocols.base import History, Refitting, Share, counted, percent
from knnlab.evaluate.splits import Split, per_row, share_of


class Ratio(Refitting):
    needs = "users with two preferences left for training, after `test_share` is held out"

    test_share: Share = 0.2

    def hold_out(self, history: History, seed: int) -> tuple[Split, History]:
        sizes = share_of(per_row(history.units), self.test_share)
        return history.held_out(history.last(sizes, seed))

    def describe(self) -> str:
        return (
            f"We hold out {self._which()} {percent(self.test_share)} of each user's preferences "
            f"for testing ({counted(self.repeats, 'split')})."
        )
