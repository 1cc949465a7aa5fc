"""From a table or from term counts to features. Whatever is fitted sees training rows only."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler, normalize


class PosterTfidf(TransformerMixin, BaseEstimator):
    """count / document length · ln(N / df) (Eq. 6). A term unseen in training gets weight 0."""

    def fit(self, counts: sparse.csr_array, y: Any = None) -> Self:
        df = (counts > 0).sum(axis=0)
        self.idf_ = np.log(counts.shape[0] / np.maximum(df, 1)) * (df > 0)
        return self

    def transform(self, counts: sparse.csr_array) -> sparse.csr_array:
        return normalize(counts, norm="l1") @ sparse.diags_array(self.idf_, format="csr")


def features(X: Any, standardised: bool) -> Pipeline:
    """Sparse X is term counts, for which standardising means rows of length 1."""
    if sparse.issparse(X):
        return make_pipeline(PosterTfidf(), Normalizer() if standardised else FunctionTransformer())
    return make_pipeline(StandardScaler() if standardised else FunctionTransformer())
