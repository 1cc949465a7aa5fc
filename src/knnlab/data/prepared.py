"""Data that is ready to be split."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from scipy import sparse

from knnlab.data.events import Events

if TYPE_CHECKING:
    import pandas as pd

# How rows become features: as on the poster, as (1 + log tf) · idf, or as the vectors they are.
Form = Literal["poster", "log", "vectors"]


class Fold(NamedTuple):
    """A given split, as it was given: a pair can be in more than one part."""

    train: sparse.csr_array
    validation: sparse.csr_array | None
    test: sparse.csr_array
    events: Events  # of `train`
    validation_events: Events | None = None


class ItemTable(NamedTuple):
    """A row for each item."""

    frame: "pd.DataFrame"  # id, and the columns of the user's table
    features: sparse.csr_array  # of terms and tags, with rows of length 1 or 0
    is_tag: np.ndarray  # by column of `features`
    vectors: np.ndarray | None = None  # with rows of length 1 or 0
    texts: np.ndarray | None = None  # until an encoder has made vectors of them

    def where(self, items: np.ndarray) -> "ItemTable":
        frame = self.frame.iloc[items].reset_index(drop=True)
        vectors = None if self.vectors is None else self.vectors[items]
        return ItemTable(frame, self.features[items], self.is_tag, vectors)


@dataclass
class Preferences:
    """Events, and the users × items matrices of ones that sum them up, all in one numbering."""

    events: Events
    likes: sparse.csr_array  # of given folds, their union
    dislikes: sparse.csr_array
    test_likes: sparse.csr_array | None = None  # of randomly selected items
    test_dislikes: sparse.csr_array | None = None
    test_rated: sparse.csr_array | None = None  # every randomly selected pair, however rated
    folds: list[Fold] = field(default_factory=list)
    all_candidates: bool = False  # in a given split, also the items that training lacks
    core: tuple[int, int] = 1, 1  # the least per user and per item, if the protocol must see to it
    item_table: ItemTable | None = None
    has_context: bool = False  # whether splits are to carry their events, as few models need them


class Labelled(NamedTuple):
    X: np.ndarray | sparse.csr_array  # features, NaN where missing; or term counts
    y: np.ndarray
    categorical: np.ndarray  # by column: whether it holds codes 0, 1, … for text
    form: Form = "poster"
    roles: np.ndarray | None = None  # of a given split's rows: train, validation, and then test
    texts: np.ndarray | None = None  # until an encoder has added their vectors to X
