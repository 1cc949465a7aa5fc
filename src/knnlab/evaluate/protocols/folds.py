"""Stratified cross-validation. Splits past the last fold start on a new shuffle."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from knnlab.core.errors import InputError
from knnlab.evaluate.protocols.base import DataFacts, RowsProtocol, counted
from knnlab.evaluate.seeds import derived


class Folds(RowsProtocol):
    folds: Annotated[int, Field(ge=2, le=10_000)] = 5

    @model_validator(mode="after")
    def _each_fold_once(self) -> Self:
        if "repeats" not in self.model_fields_set:
            self.repeats = self.folds
        return self

    def test_rows(self, y: np.ndarray, number: int, seed: int) -> np.ndarray:
        if self.folds > len(y):
            raise InputError(f"{len(y)} rows cannot fill {self.folds} folds. Lower `folds`.")
        shuffle, fold = divmod(number - 1, self.folds)
        return dealt(y, self.folds, derived(seed, "shuffle", shuffle)) == fold

    def inner_folds(self, y: np.ndarray, seed: int) -> np.ndarray:
        return dealt(y, self.inner_repeats, seed)

    def describe(self) -> str:
        return (
            f"Testing is by stratified {self.folds}-fold cross-validation "
            f"({counted(self.repeats, 'split')} in all)."
        )

    def describe_choice(self, data: DataFacts | None) -> str:
        folds = self.inner_repeats
        return f"Tuning uses stratified {folds}-fold cross-validation on the training rows."


def dealt(y: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each row's fold, when the shuffled rows of one class after another are dealt in turn."""
    folds = np.empty(len(y), int)
    order = np.lexsort((np.random.default_rng(seed).random(len(y)), y))
    folds[order] = np.arange(len(y)) % n_folds
    return folds
