"""A split that comes as files: training, test and perhaps validation."""

from dataclasses import replace

from scipy import sparse

from knnlab.data.events import Events
from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset
from knnlab.evaluate.protocols.base import HeldOutEvents, History, Repeats, Share, percent
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import (
    Nested,
    Split,
    apart_from,
    cold_users,
    last_of_each,
    per_row,
    share_of,
    warm_only,
)


class Given(HeldOutEvents):
    needs = (
        "a user and an item of the training file in the test file, as a new pair; and the same "
        "of the validation data. Do the files use the same ids?"
    )

    repeats: Repeats = 1  # the files decide
    validation_share: Share = 0.2

    def cut(self, data: Preferences, number: int, seed: int) -> Nested:
        fold = data.folds[number - 1]
        own = replace(data, events=fold.events, likes=fold.train)
        history = History.of(own, False, self.include_seen)
        if fold.validation is None:
            seen, sizes = fold.train, share_of(per_row(history.likes), self.validation_share)
            seeds = [derived(seed, n) for n in range(self.inner_repeats)]
            parts = [history.carved(last_of_each(history.likes, sizes, None, s))[0] for s in seeds]
            inner = [self._warm(data, part.train, part.hits, part.events) for part in parts]
        else:
            seen, targets = fold.train + fold.validation, self._new(fold.validation, fold.train)
            inner = [self._warm(data, fold.train, targets, history.events)]
        # A pair that training or validation holds has reached the fit or the choice.
        test = self._new(fold.test, seen)
        in_files = sum(f.nnz for f in (fold.train, fold.validation, fold.test) if f is not None)
        outer = self._warm(data, fold.train, test, history.events)
        outer.facts["cold_users"] = cold_users(fold.train, test)
        outer.facts["overlap"] = in_files - (seen + fold.test).nnz
        return Nested(outer, inner)

    def _new(self, targets: sparse.csr_array, seen: sparse.csr_array) -> sparse.csr_array:
        return targets if self.include_seen else apart_from(targets, seen)

    def _warm(
        self,
        data: Preferences,
        train: sparse.csr_array,
        hits: sparse.csr_array,
        events: Events | None,
    ) -> Split:
        all_items = data.all_candidates
        return warm_only(train, hits, all_items, events=events, include_seen=self.include_seen)

    def count(self, data: Dataset) -> int:
        return data.given_folds

    def refuses(self, data: Dataset) -> str | None:
        if not self.count(data):
            return "the protocol `given` needs a dataset with `train` and `test` files"
        if self.repeats not in (1, self.count(data)):
            return f"its files give {self.count(data)} split(s), so remove `repeats`"
        return None

    def describe(self) -> str:
        return (
            "Training and test data are the given files. Test users without training data are "
            "left out, and a target that is no candidate counts as a miss. Parameters are chosen "
            "on the validation file where there is one, and else on a random "
            f"{percent(self.validation_share)} of each user's training preferences."
        )
