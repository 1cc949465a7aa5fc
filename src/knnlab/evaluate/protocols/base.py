"""What a protocol is, for recommenders and for classifiers."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from knnlab.core.errors import InputError
from knnlab.core.kinds import sentence_of
from knnlab.core.section import Section
from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset, RatingsData
from knnlab.evaluate.protocols._history import History, history_of
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Nested, Split

Share = Annotated[float, Field(gt=0, lt=1)]
Repeats = Annotated[int, Field(ge=1, le=10_000)]


class DataFacts(NamedTuple):
    """What decides how a protocol treats a dataset, so that the methods can say which it was."""

    has_validation: bool = False  # given with the data
    has_order: bool = False
    has_baskets: bool = False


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

    def departures(self, data: DataFacts | None) -> str:
        """More of them, each after a space. Older records have no facts about the data."""
        return ""

    def describe_choice(self, data: DataFacts | None) -> str:
        """The sentence on the inner splits, for a study in which something is tuned."""
        return "The validation data, on which parameters are tuned, holds no test data."

    @property
    def scores_new_users(self) -> bool:
        """Whether test users are scored from their histories, through `scores_new`."""
        return False

    @property
    def leaves_order_open(self) -> bool:
        """Whether it could go by time or at random, and the config does not say which."""
        return False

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
        if self.goes_by and isinstance(data, RatingsData) and (reason := data.lacks(self.goes_by)):
            return f"the protocol `{self.kind}` needs {self.goes_by} here, and {reason}"
        return super().refuses(data)

    @property
    def goes_by(self) -> Literal["order", "times"] | None:
        """What it needs of the events."""
        return None

    @abstractmethod
    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        """Outer split `number`, from 1, which `seed` already depends on."""


class HeldOutEvents(RatingsProtocol):
    """Holds out some of the events of items that training may or may not have."""

    include_seen: bool = False
    cold_targets: Literal["keep", "drop"] = "keep"

    @abstractmethod
    def cut(self, data: Preferences, number: int, seed: int) -> Nested:
        """The split with all its targets."""

    def describe_choice(self, data: DataFacts | None) -> str:
        splits = counted(self.inner_repeats, "inner split")
        return f"For validation, the training data is split again in the same way ({splits})."

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        nested = self.cut(data, number, seed)
        if self.cold_targets == "keep":
            return nested
        outer, *inner = map(Split.without_cold_targets, (nested.outer, *nested.inner))
        return Nested(outer, inner)

    def departures(self, data: DataFacts | None) -> str:
        text = ""
        if self.goes_by and data and data.has_baskets:
            text += " No basket (the events of one order, or of one moment) is cut in two."
        if self.include_seen:
            text += " A user's own items are ranked too, and a repeat can be a target."
        if self.cold_targets == "drop":
            text += " Targets whose item has no preference in training are left out."
        return text


class PerUser(HeldOutEvents):
    """Holds targets out of users' histories, at random or by time, and again for inner splits."""

    order: Literal["random", "time"] = "random"

    @model_validator(mode="after")
    def _once_by_time(self) -> Self:
        if self.order == "time" and "repeats" not in self.model_fields_set:
            self.repeats = 1
        return self

    @property
    def goes_by(self) -> Literal["order"] | None:
        return "order" if self.order == "time" else None

    @property
    def leaves_order_open(self) -> bool:
        return self.order == "random" and "order" not in self.model_fields_set

    @abstractmethod
    def hold_out(self, history: History, seed: int) -> tuple[Split, History]:
        """A split, and the part of the history that it trains on."""

    def history(self, data: Preferences) -> History:
        return history_of(data, bool(self.goes_by), self.include_seen)

    def cut(self, data: Preferences, number: int, seed: int) -> Nested:
        outer, training = self.hold_out(self.history(data), seed)
        inner = [self.hold_out(training, derived(seed, n))[0] for n in range(self.inner_repeats)]
        return Nested(outer, inner)

    def _which(self) -> str:
        return "the latest" if self.order == "time" else "a random"


class Refitting(PerUser):
    """One whose tested model need not have been fitted on the validation events."""

    refit: bool = True

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if not self.refit and self.inner_repeats > 1:
            raise ValueError(
                "`refit: false` tests the model of one inner split: remove `inner_repeats`"
            )
        return self

    @property
    def scores_new_users(self) -> bool:
        return not self.refit

    def cut(self, data: Preferences, number: int, seed: int) -> Nested:
        nested = super().cut(data, number, seed)
        if self.refit:
            return nested
        outer, [inner] = nested.outer, nested.inner
        shown = replace(outer, shown=outer.train, shown_events=outer.events)
        return Nested(replace(shown, train=inner.train, events=inner.events), [inner])

    def departures(self, data: DataFacts | None) -> str:
        frozen = (
            " The tested model does not learn from the validation events, and "
            "sees them only as part of a user's history."
        )
        return ("" if self.refit else frozen) + super().departures(data)


class RowsProtocol(Protocol):
    """A protocol for classifiers, which marks the rows to test.

    A subclass's docstring is its sentence in the methods, and its fields are its settings.

    Parameters
    ----------
    kind
        Its name in the config, as `file.py:Class`.
    repeats
        How many outer splits there are.
    inner_repeats
        How many inner folds each has.
    duplicates
        With "together", a row's copies stay on one side of every split. With "apart" they need not.
    """

    task = "classify"
    default_measures = ("accuracy",)

    inner_repeats: Annotated[int, Field(ge=2, le=10_000)] = 5
    duplicates: Literal["apart", "together"] = "together"

    @abstractmethod
    def test_rows(self, y: np.ndarray, number: int, seed: int) -> np.ndarray:
        """Marks the test rows of outer split `number`, from 1. All splits get the same `seed`."""

    def inner_folds(self, y: np.ndarray, seed: int) -> np.ndarray:
        """The fold, from 0, of each training row: by default, scikit-learn's shuffled KFold."""
        n, k = len(y), self.inner_repeats
        sizes, folds = n // k + (np.arange(k) < n % k), np.empty(n, int)
        folds[np.random.RandomState(seed).permutation(n)] = np.repeat(np.arange(k), sizes)
        return folds

    def describe_choice(self, data: DataFacts | None) -> str:
        return f"Tuning uses {self.inner_repeats}-fold cross-validation on the training rows."


def as_mask(marks: object, size: int, method: str) -> np.ndarray:
    """What a protocol's method returned. Numbers are refused: they could be positions."""
    mask = np.asarray(marks)
    if mask.dtype != bool or mask.shape != (size,):
        raise InputError(
            f"{method} must return True or False for each of the {size:,} rows that it is given, "
            f"and returned shape {mask.shape} of {mask.dtype}."
        )
    return mask


def counted(n: int, thing: str) -> str:
    return f"one {thing}" if n == 1 else f"{n} {thing}s"


def percent(share: float) -> str:
    return f"{100 * share:g}%"
