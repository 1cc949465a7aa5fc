"""A split of labelled rows that comes as files. The config may call it `given`."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy import sparse

from knnlab.data.copies import first_copies, first_equals
from knnlab.data.prepared import Labelled
from knnlab.data.settings import Dataset
from knnlab.evaluate.protocols.base import DataFacts, Protocol
from knnlab.evaluate.protocols.folds import dealt
from knnlab.evaluate.splits import Nested
from knnlab.evaluate.stored import RowSplit


class GivenRows(Protocol):
    task = "classify"
    default_measures = ("accuracy",)

    repeats: Literal[1] = 1
    inner_repeats: Annotated[int, Field(ge=2, le=10_000)] = 5

    def split(self, data: Labelled, seed: int) -> Nested:
        roles, equals = data.roles, first_equals(data.X)
        train, test = np.flatnonzero(roles == "train"), np.flatnonzero(roles == "test")
        if sparse.issparse(data.X):  # the vocabulary is the training file's
            is_known = data.X[train].sum(axis=0) > 0
            data = data._replace(X=data.X[:, is_known], categorical=data.categorical[is_known])
        # The test rows come last, so the search's file can do without them.
        seen = Labelled(data.X[: test[0]], data.y[: test[0]], data.categorical, data.form)
        if len(validation := np.flatnonzero(roles == "validation")):
            inner = [RowSplit(seen, train, validation)]
        else:
            drawn, place = np.unique(first_copies(data.X[train]), return_inverse=True)
            folds = dealt(data.y[train][drawn], self.inner_repeats, seed)[place]
            inner = [RowSplit(seen, train[folds != n], train[folds == n]) for n in np.unique(folds)]
        duplicates = int(np.isin(equals[test], equals[train]).sum())
        return Nested(RowSplit(data, train, test, duplicates), inner)

    def refuses(self, data: Dataset) -> str | None:
        if not data.given_folds:
            return "the protocol `given` needs a dataset with `train` and `test` files"
        return super().refuses(data)

    def describe(self) -> str:
        return (
            "We use the given split into training and test rows. The tested classifier and its "
            "features are fitted on the training rows alone."
        )

    def describe_choice(self, data: DataFacts | None) -> str:
        if data is None:
            return super().describe_choice(data)
        if data.has_validation:
            return "Tuning uses the given validation rows."
        folds = self.inner_repeats
        return f"Tuning uses stratified {folds}-fold cross-validation on the training rows."
