"""A share of each user's preferences as targets."""

from knnlab.evaluate.protocols.base import History, Refitting, Share, counted, percent
from knnlab.evaluate.splits import Split, last_of_each, per_row, share_of


class Ratio(Refitting):
    needs = "users with two preferences left for training, after `test_share` is held out"

    test_share: Share = 0.2

    def carve(self, history: History, seed: int) -> tuple[Split, History]:
        R = history.likes
        is_target = last_of_each(R, share_of(per_row(R), self.test_share), history.times, seed)
        return history.carved(is_target)

    def describe(self) -> str:
        return (
            f"Of each user's preferences, {percent(self.test_share)} are held out for testing, "
            f"{self._how_drawn()} ({counted(self.repeats, 'split')}). {self._inner_sentence()}"
        )
