"""From documents to terms and their weights: for the news, and for items' text."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize

from knnlab.core.errors import InputError, nearest


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem import SnowballStemmer

    if language not in SnowballStemmer.languages:
        hint = nearest(language, SnowballStemmer.languages)
        raise InputError(f"there is no stemmer for the language '{language}'. {hint}")
    return cache(SnowballStemmer(language).stem)


def stop_words(name: str) -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS if name == "sklearn" else frozenset()


def counts(documents: Iterable[list[str]]) -> sparse.csr_array:
    """Documents × terms, with the terms in alphabetical order."""
    from sklearn.feature_extraction.text import CountVectorizer

    return sparse.csr_array(CountVectorizer(analyzer=list, dtype=float).fit_transform(documents))


class PosterTfidf(TransformerMixin, BaseEstimator):
    """count / document length · ln(N / df) (Eq. 6). A term unseen in training gets weight 0."""

    def fit(self, counts: sparse.csr_array, y: Any = None) -> Self:
        df = (counts > 0).sum(axis=0)
        self.idf_ = np.log(counts.shape[0] / np.maximum(df, 1)) * (df > 0)
        return self

    def transform(self, counts: sparse.csr_array) -> sparse.csr_array:
        return normalize(counts, norm="l1") @ sparse.diags_array(self.idf_, format="csr")
