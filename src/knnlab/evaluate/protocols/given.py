"""A split that comes as files: training, test and perhaps validation."""

from scipy import sparse

from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset
from knnlab.evaluate.protocols.base import RatingsProtocol, Repeats, Share, percent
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
    where,
)


class Given(RatingsProtocol):
    needs = (
        "a user and an item of the training file in the test file, as a new pair; and the same "
        "of the validation data. Do the files use the same ids?"
    )

    repeats: Repeats = 1  # the files decide
    validation_share: Share = 0.2

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        fold, all_items = data.folds[number - 1], data.all_candidates
        if fold.validation is None:
            seen = fold.train
            seeds = [derived(seed, n) for n in range(self.inner_repeats)]
            inner = [self._carved(fold.train, own_seed, all_items) for own_seed in seeds]
        else:
            seen = fold.train + fold.validation
            inner = [warm_only(fold.train, apart_from(fold.validation, fold.train), all_items)]
        # A pair that training or validation holds has reached the fit or the choice.
        test = apart_from(fold.test, seen)
        in_files = sum(f.nnz for f in (fold.train, fold.validation, fold.test) if f is not None)
        overlap = in_files - seen.nnz - test.nnz
        counts = {"cold_users": cold_users(fold.train, test), "overlap": overlap}
        return Nested(warm_only(fold.train, test, all_items), inner, counts)

    def _carved(self, R: sparse.csr_array, seed: int, all_items: bool) -> Split:
        is_target = last_of_each(R, share_of(per_row(R), self.validation_share), None, seed)
        return warm_only(where(R, ~is_target), where(R, is_target), all_items)

    def count(self, data: Dataset) -> int:
        return getattr(data, "given_folds", 0)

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
