"""What reading the training file settled. Training rows and new rows are both read by it."""

import unicodedata
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data.prepare import encoder, terms
from knnlab.data.prepared import Form
from knnlab.data.read.features import FeatureColumns, features_in, place
from knnlab.data.read.own_classes import joined_text
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.vectors import vectors_in

FOR_NUMBERS = "The classifier takes numbers there, and `decimal` sets their decimal mark."


class ClassReading(BaseModel):
    """Columns are counted from 0, as the training file had them."""

    model_config = ConfigDict(extra="forbid")

    header: list[str] | None = None  # a column that is not used has no name here
    width: int = 1
    label: int | None = None  # folders have none
    features: list[int] = []
    categories: dict[int, list[str]] = {}
    vector: int | None = None
    vector_length: int = 0
    texts: list[int] = []
    decimal: Annotated[str, Field(pattern="^[.,]$")] | None = None
    encoding: str | None = None
    form: Form = "poster"
    language: str = "none"
    stop_words: list[str] = []
    vocabulary: list[str] = []
    encoder: str | None = None
    encoder_revision: str | None = None

    @property
    def used(self) -> list[int]:
        return [*self.features, *self.texts, *([] if self.vector is None else [self.vector])]

    @property
    def takes_documents(self) -> bool:
        """Whether a row is one text and nothing else."""
        return len(self.used) == len(self.texts) == 1

    @cached_property
    def analyser(self) -> terms.Analyser:
        return terms.Analyser(self.language, frozenset(self.stop_words))

    def cells(self, sheet: Sheet, decimal: str | None) -> tuple[np.ndarray, list[str]]:
        """Each row's features and vector, and its text."""
        settled = FeatureColumns(self.header, self.features, self.categories)
        X = features_in(sheet, settled, decimal, FOR_NUMBERS)
        self._warn_of_new_categories(sheet, X)
        if self.vector is not None:
            vectors = vectors_in(sheet, place(sheet, self.header, self.vector))
            if vectors.shape[1] != self.vector_length:
                raise InputError(
                    f"{sheet.name} has vectors of {vectors.shape[1]} numbers, and the classifier "
                    f"takes {self.vector_length}."
                )
            X = np.hstack([X, vectors])
        if not self.texts:
            return X, [""] * len(sheet)
        return X, joined_text(sheet, [place(sheet, self.header, at) for at in self.texts]).tolist()

    def values(self, X: np.ndarray, texts: Sequence[str]) -> np.ndarray | sparse.csr_array:
        """The rows as a study prepares them: with their text as vectors, or as counts of terms."""
        if self.encoder:
            return np.hstack([X, self._encode(list(map(composed, texts)))])
        if self.vocabulary:
            return sparse.csr_array(self._counter.transform(map(self.terms_of, texts)))
        return X

    def terms_of(self, text: str) -> list[str]:
        return self.analyser(composed(text))

    @cached_property
    def _counter(self) -> Any:
        return terms.counter(self.vocabulary)

    @cached_property
    def _encode(self) -> Callable[[Sequence[str]], np.ndarray]:
        assert self.encoder
        return encoder.loaded(self.encoder, self.encoder_revision)

    def _warn_of_new_categories(self, sheet: Sheet, X: np.ndarray) -> None:
        for column, known in self.categories.items():
            if len(new := np.flatnonzero(X[:, self.features.index(column)] == len(known))):
                at = place(sheet, self.header, column)
                warnings.warn(
                    f"{len(new):,} rows have a category in column {sheet.title(at)} that training "
                    f"lacked, such as '{sheet.columns[at][new[0]]}'. It counts as none of them.",
                    stacklevel=5,
                )

    @model_validator(mode="after")
    def _has_its_columns(self) -> Self:
        is_inside = all(0 <= at < self.width for at in [*self.used, self.label or 0])
        is_named = self.header is None or len(self.header) == self.width
        if not (
            self.used and is_inside and is_named and self.categories.keys() <= {*self.features}
        ):
            raise ValueError("its columns are garbled")
        return self


def composed(text: str) -> str:
    """With é as one character, as it is in every file that knnlab has decoded."""
    return unicodedata.normalize("NFC", text)
