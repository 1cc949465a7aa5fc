"""Test users are absent from training, and show part of their history."""

from dataclasses import replace

import numpy as np

from knnlab.evaluate.protocols.base import History, PerUser, Share, counted, percent
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Split, per_row, share_of


class NewUsers(PerUser):
    needs = "three or more users with two or more preferences, two of them left for training"

    user_share: Share = 0.2
    test_share: Share = 0.2

    @property
    def scores_new_users(self) -> bool:
        return True

    def hold_out(self, history: History, seed: int) -> tuple[Split, History]:
        counts = per_row(history.units)
        eligible = np.random.default_rng(derived(seed, "users")).permutation(
            np.flatnonzero(counts >= 2)
        )
        is_new = np.zeros(len(counts), bool)
        is_new[eligible[: int(share_of(np.array(len(eligible)), self.user_share))]] = True
        sizes = share_of(counts, self.test_share) * is_new
        is_target = history.last(sizes, seed)
        is_of_new = np.repeat(is_new, counts)
        split, shown = history.of_users(is_new).held_out(is_target[is_of_new])
        training = history.of_users(~is_new)
        split = replace(split, shown=split.train, shown_events=shown.carried())
        return replace(split, train=training.matrix(), events=training.carried()), training

    def describe(self) -> str:
        return (
            f"A random {percent(self.user_share)} of the users with two or more preferences are "
            f"kept out of training ({counted(self.repeats, 'split')}). Of each one's preferences, "
            f"{self._which()} {percent(self.test_share)} are targets, and the model scores the "
            "user from the rest, without refitting."
        )
