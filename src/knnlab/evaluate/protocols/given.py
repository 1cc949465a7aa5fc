"""A split that comes as files: training, test and perhaps validation."""

from dataclasses import replace

from scipy import sparse

from knnlab.data.events import Events
from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset
from knnlab.evaluate.protocols._history import history_of
from knnlab.evaluate.protocols.base import (
    DataFacts,
    HeldOutEvents,
    Protocol,
    Repeats,
    Share,
    percent,
)
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import (
    Nested,
    Split,
    apart_from,
    cold_users,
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
    refit: bool = True  # on the validation file too, if the data has an order

    @property
    def scores_new_users(self) -> bool:
        return not self.refit

    def cut(self, data: Preferences, number: int, seed: int) -> Nested:
        fold = data.folds[number - 1]
        by_time = fold.events.clock is not None
        own = replace(data, events=fold.events, likes=fold.train)
        history = history_of(own, by_time, self.include_seen)
        known, events = fold.train, history.carried()
        if fold.validation is None:
            seen, sizes = fold.train, share_of(per_row(history.units), self.validation_share)
            seeds = [derived(seed, n) for n in range(self.inner_repeats)]
            parts = [history.held_out(history.last(sizes, s))[0] for s in seeds]
            inner = [self._warm(data, part.train, part.hits, part.events) for part in parts]
        else:
            seen, targets = fold.train + fold.validation, self._new(fold.validation, fold.train)
            inner = [self._warm(data, fold.train, targets, events)]
        if by_time and fold.validation_events is not None:  # they lie between training and the test
            both = fold.events.followed_by(fold.validation_events).oldest_first()
            known, events = both.likes(known.shape), both if data.has_context else None
        # A pair that training or validation holds has reached the fit or the choice.
        test = self._new(fold.test, seen + known)
        in_files = sum(f.nnz for f in (fold.train, fold.validation, fold.test) if f is not None)
        outer = self._warm(data, known, test, events)
        outer.facts["cold_users"] = cold_users(known, test)
        outer.facts["overlap"] = in_files - (seen + fold.test).nnz
        if not self.refit:
            outer = replace(outer, shown=outer.train, shown_events=outer.events)
            train = fold.train[outer.rows][:, outer.columns]
            outer = replace(outer, train=train, events=history.carried())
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
            "We use the given split into training and test data. Test users without training data "
            "are left out, and a target that cannot be ranked counts as a miss."
        )

    def departures(self, data: DataFacts | None) -> str:
        text = ""
        if data and data.has_validation and data.has_order:
            text = (
                " The given validation events are part of a user's history at the test, and the "
                f"tested model {'also learns' if self.refit else 'does not learn'} from them."
            )
        return text + super().departures(data)

    def describe_choice(self, data: DataFacts | None) -> str:
        if data is None:
            return Protocol.describe_choice(self, data)
        if data.has_validation:
            return "Tuning uses the given validation data."
        share = f"{'the latest' if data.has_order else 'a random'} {percent(self.validation_share)}"
        return f"For validation, we hold out {share} of each user's training preferences."
