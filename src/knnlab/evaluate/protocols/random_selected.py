"""Testing on ratings of items drawn at random: the KUNN paper's Section 5.2."""

from knnlab.core import kinds
from knnlab.core.errors import InputError
from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset
from knnlab.evaluate import measures
from knnlab.evaluate.protocols.base import RatingsProtocol, Repeats, counted
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import (
    Nested,
    apart_from,
    one_of_each,
    random_selected,
    where,
)


class RandomSelected(RatingsProtocol):
    default_measures = ("auc_amau",)
    needs = (
        "users with a preference and a dislike in the test file, and with two preferences and a "
        "dislike in the training file"
    )

    repeats: Repeats = 1  # the files decide

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        hits, dislikes, rated = data.test_likes, data.test_dislikes, data.test_rated
        if hits is None or dislikes is None or rated is None:
            raise InputError("The protocol `random_selected` needs a `test` file.")
        # A pair can be rated in both files. Whatever its test rating, it stays out of the choice:
        # leaving out only the test dislikes would itself let those ratings steer.
        R, untested = data.likes, apart_from(data.dislikes, rated)
        outer = random_selected(R, hits, dislikes)
        held_out = (where(R, one_of_each(R, derived(seed, n))) for n in range(self.inner_repeats))
        inner = [random_selected(R - part, part, untested) for part in held_out]
        return Nested(outer, inner, {"overlap": rated.multiply(R + data.dislikes).nnz})

    def warnings(self) -> list[str]:
        if self.repeats == 1:
            return []
        return [f"`repeats` is {self.repeats}, but the files give one split. `seeds` repeats fits."]

    def count(self, data: Dataset) -> int:
        return 1

    def refuses(self, data: Dataset) -> str | None:
        if getattr(data, "has_random_test", False):
            return None
        return "the protocol `random_selected` needs ratings of random items, as `path` and `test`"

    def refuses_measure(self, name: str) -> str | None:
        is_own = name.partition("@")[0] not in kinds.names(measures.__name__)
        if name == "auc_amau" or is_own or measures.parse(name, self.task).needs_lists:
            return None
        return f"`random_selected` compares rated items with each other: use auc_amau, not {name}"

    def describe(self) -> str:
        inner = counted(self.inner_repeats, "inner split")
        return (
            "Models are trained on the ratings that users chose to give, and tested on their "
            "ratings of randomly selected items, less their training preferences. Parameters are "
            f"chosen on {inner}, where one held-out preference a user is ranked against that "
            "user's training dislikes, less the items that the user rated in the test data."
        )
