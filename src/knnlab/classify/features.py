"""From a table or from term counts to features. Whatever is fitted sees training rows only."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    Normalizer,
    OneHotEncoder,
    StandardScaler,
    normalize,
)


class PosterTfidf(TransformerMixin, BaseEstimator):
    """count / document length · ln(N / df) (Eq. 6). A term unseen in training gets weight 0."""

    def fit(self, counts: sparse.csr_array, y: Any = None) -> Self:
        df = (counts > 0).sum(axis=0)
        self.idf_ = np.log(counts.shape[0] / np.maximum(df, 1)) * (df > 0)
        return self

    def transform(self, counts: sparse.csr_array) -> sparse.csr_array:
        return normalize(counts, norm="l1") @ sparse.diags_array(self.idf_, format="csr")


def features(
    X: Any, standardised: bool, categorical: np.ndarray | None = None, impute: bool = True
) -> Pipeline:
    """Sparse X is term counts, for which standardising means rows of length 1.

    A missing number becomes its column's mean; `impute=False` saves that step where none is.
    A `categorical` column becomes one 0/1 column for each value in training, missing included.
    """
    if sparse.issparse(X):
        return make_pipeline(PosterTfidf(), Normalizer() if standardised else FunctionTransformer())
    steps = [SimpleImputer(keep_empty_features=True)] if impute else []
    numbers = make_pipeline(*steps, StandardScaler() if standardised else FunctionTransformer())
    if categorical is None or not categorical.any():
        return numbers
    texts = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(make_column_transformer((numbers, ~categorical), (texts, categorical)))
