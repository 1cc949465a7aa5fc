"""What a protocol is, for recommenders and for classifiers."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.core.kinds import sentence_of
from knnlab.core.section import Section
from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Nested, Split, where

Share = Annotated[float, Field(gt=0, lt=1)]
Repeats = Annotated[int, Field(ge=1, le=10_000)]


class Protocol(Section):
    """`repeats` counts the outer splits. Split n is the same however many there are."""

    task: ClassVar[Literal["recommend", "classify"]]
    default_measures: ClassVar[tuple[str, ...]]

    takes_core: ClassVar[bool] = False  # itself, from the training data alone

    kind: str
    repeats: Repeats = 5
    inner_repeats: Repeats = 1

    def describe(self) -> str:
        """Sentences for a methods section."""
        return sentence_of(self, "protocol")

    def warnings(self) -> list[str]:
        """About settings that do not do what they seem to."""
        return []

    def count(self, data: Dataset) -> int:
        """The number of outer splits of this dataset."""
        return self.repeats

    def refuses(self, data: Dataset) -> str | None:
        """What the dataset's settings lack for this protocol."""
        if (data.kind == "ratings") == (self.task == "recommend"):
            return None
        needed = "ratings" if self.task == "recommend" else "a labelled table or text"
        return f"the protocol `{self.kind}` needs {needed}, and this dataset's kind is {data.kind}"

    def refuses_measure(self, name: str) -> str | None:
        if name == "auc_amau":
            return "auc_amau needs dislikes among the targets: use the protocol `random_selected`"
        return None


class RatingsProtocol(Protocol):
    task = "recommend"
    default_measures: ClassVar[tuple[str, ...]] = ("ndcg@10", "recall@10")

    # Ends the sentence "No user can be tested: the protocol needs …".
    needs: ClassVar[str] = "users with three or more preferences"

    def refuses(self, data: Dataset) -> str | None:
        if self.needs_times and (reason := getattr(data, "no_times", None)):
            return f"a split by time needs times, and {reason}"
        return super().refuses(data)

    @property
    def needs_times(self) -> bool:
        return False

    @abstractmethod
    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        """Outer split `number`, from 1, which `seed` already depends on."""


class History(NamedTuple):
    """Preferences, with their times in CSR order where the protocol goes by time."""

    likes: sparse.csr_array
    times: np.ndarray | None

    def where(self, is_kept: np.ndarray) -> "History":
        times = None if self.times is None else self.times[is_kept]
        return History(where(self.likes, is_kept), times)

    def carved(self, is_target: np.ndarray) -> tuple[Split, "History"]:
        training = self.where(~is_target)
        return Split(training.likes, where(self.likes, is_target)), training


class PerUser(RatingsProtocol):
    """Carves targets from users' histories, at random or by time, and again for inner splits."""

    order: Literal["random", "time"] = "random"

    @model_validator(mode="after")
    def _once_by_time(self) -> Self:
        if self.order == "time" and "repeats" not in self.model_fields_set:
            self.repeats = 1
        return self

    @property
    def needs_times(self) -> bool:
        return self.order == "time"

    @abstractmethod
    def carve(self, history: History, seed: int) -> tuple[Split, History]:
        """A split, and the part of the history that it trains on."""

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        times = times_of(data) if self.order == "time" else None
        outer, training = self.carve(History(data.likes, times), seed)
        inner = [self.carve(training, derived(seed, n))[0] for n in range(self.inner_repeats)]
        return Nested(outer, inner)

    def _inner_sentence(self) -> str:
        splits = counted(self.inner_repeats, "inner split")
        return f"Parameters are chosen on {splits} of the same kind, carved from the training data."

    def _how_drawn(self) -> str:
        if self.order == "time":
            return "taking the latest, with equal times in a seeded random order"
        return "drawn at random"


class RowsProtocol(Protocol):
    """A split of labelled rows. `inner_repeats` is the number of inner folds."""

    task = "classify"
    default_measures = ("accuracy",)

    inner_repeats: Annotated[int, Field(ge=2, le=10_000)] = 5
    duplicates: Literal["apart", "together"] = "apart"  # where identical rows may fall

    @abstractmethod
    def test_rows(self, y: np.ndarray, number: int, seed: int) -> np.ndarray:
        """Marks the test rows of outer split `number`, from 1. All splits get the same `seed`."""

    def inner_folds(self, y: np.ndarray, seed: int) -> np.ndarray:
        """The fold, from 0, of each training row: by default, scikit-learn's shuffled KFold."""
        n, k = len(y), self.inner_repeats
        sizes, folds = n // k + (np.arange(k) < n % k), np.empty(n, int)
        folds[np.random.RandomState(seed).permutation(n)] = np.repeat(np.arange(k), sizes)
        return folds


def as_mask(marks: object, size: int, method: str) -> np.ndarray:
    """What a protocol's method returned. Numbers are refused: they could be positions."""
    mask = np.asarray(marks)
    if mask.dtype != bool or mask.shape != (size,):
        raise InputError(
            f"{method} must return True or False for each of the {size:,} rows that it is given, "
            f"and returned shape {mask.shape} of {mask.dtype}."
        )
    return mask


def times_of(data: Preferences) -> np.ndarray:
    if data.times is None:
        raise InputError(f"A split by time needs times. {data.no_times}")
    return data.times


def counted(n: int, thing: str) -> str:
    return f"one {thing}" if n == 1 else f"{n} {thing}s"


def percent(share: float) -> str:
    return f"{100 * share:g}%"
