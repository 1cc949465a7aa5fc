"""From a table or from term counts to features. Whatever is fitted sees training rows only."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    Normalizer,
    OneHotEncoder,
    StandardScaler,
)

from knnlab.data.prepare.terms import LogTfidf, PosterTfidf
from knnlab.data.prepared import Form


def features(
    X: Any,
    standardised: bool,
    categorical: np.ndarray | None = None,
    impute: bool = True,
    form: Form = "poster",
) -> Pipeline:
    """Sparse X is term counts. For those and for vectors, standardising means rows of length 1.

    A missing number becomes its column's mean; `impute=False` saves that step where none is.
    A `categorical` column becomes one 0/1 column for each value in training, missing included.
    """
    lengths = Normalizer() if standardised else FunctionTransformer()
    if form == "vectors":
        return make_pipeline(lengths)
    if sparse.issparse(X):
        return make_pipeline(LogTfidf() if form == "log" else PosterTfidf(), lengths)
    steps = [SimpleImputer(keep_empty_features=True)] if impute else []
    numbers = make_pipeline(*steps, StandardScaler() if standardised else FunctionTransformer())
    if categorical is None or not categorical.any():
        return numbers
    texts = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(make_column_transformer((numbers, ~categorical), (texts, categorical)))
