"""From documents to terms and their weights: for the news, and for items' text."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from html.parser import HTMLParser
from itertools import pairwise
from typing import Any, Self

import numpy as np
import regex
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize

from knnlab.core.errors import require_among

UNSPACED = r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
WORD = regex.compile(rf"(?V1)([\w&&{UNSPACED}]+)|([\w--_--{UNSPACED}]+)")
MARKUP = re.compile(r"</?[a-zA-Z!][^<>]*>|&#?\w+;")


def poster_words(text: str) -> list[str]:
    """Runs of letters, as on the poster."""
    return re.findall(r"[^\W\d_]+", text.lower())


def words(text: str) -> list[str]:
    """Unicode's words, without markup. A script that has no spaces gives pairs of characters.

    >>> words("<b>Size</b> 42, काला"), words("绿茶叶")
    (['size', '42', 'काला'], ['绿茶', '茶叶'])
    """
    found = []
    for unspaced, word in WORD.findall(without_markup(text).lower()):
        characters = regex.findall(r"\X", unspaced) if unspaced else []
        found += [a + b for a, b in pairwise(characters)] or [unspaced or word]
    return found


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:  # type: ignore[attr-defined]  # a script or a style
            self.parts.append(data)


def without_markup(text: str) -> str:
    if not MARKUP.search(text):
        return text
    parser = _Text()
    parser.feed(text)
    parser.close()
    return " ".join(parser.parts)


def stemmer(language: str) -> Callable[[str], str]:
    if language == "none":
        return str
    from nltk.stem import SnowballStemmer

    require_among(
        [language], [*SnowballStemmer.languages, "none"], "there is no stemmer for the language"
    )
    return cache(SnowballStemmer(language).stem)


def stop_words(name: str) -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS if name == "sklearn" else frozenset()


class Analyser:
    """From a document to its terms: its words, less the stop words, as stems."""

    def __init__(self, language: str, stop_words: frozenset[str]) -> None:
        self._stem, self._stop_words = stemmer(language), stop_words

    def __call__(self, text: str) -> list[str]:
        return self.stemmed(self.kept(words(text)))

    def kept(self, found: list[str]) -> list[str]:
        return [word for word in found if word not in self._stop_words]

    def stemmed(self, found: list[str]) -> list[str]:
        return list(map(self._stem, found))


def counts(documents: Iterable[list[str]]) -> sparse.csr_array:
    """Documents × terms, with the terms in alphabetical order."""
    return sparse.csr_array(counter().fit_transform(documents))


def counter(vocabulary: list[str] | None = None) -> Any:
    """With a vocabulary it needs no fitting, and passes over other terms."""
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer=list, dtype=float, vocabulary=vocabulary)


class PosterTfidf(TransformerMixin, BaseEstimator):
    """count / document length · ln(N / df) (Eq. 6). A term unseen in training gets weight 0."""

    def fit(self, counts: sparse.csr_array, y: Any = None) -> Self:
        df = (counts > 0).sum(axis=0)
        self.idf_ = np.log(counts.shape[0] / np.maximum(df, 1)) * (df > 0)
        return self

    def transform(self, counts: sparse.csr_array) -> sparse.csr_array:
        return normalize(counts, norm="l1") @ sparse.diags_array(self.idf_, format="csr")


class LogTfidf(TransformerMixin, BaseEstimator):
    """(1 + ln count) · (1 + ln((1 + N) / (1 + df))). A term unseen in training gets weight 0."""

    def fit(self, counts: sparse.csr_array, y: Any = None) -> Self:
        df = (counts > 0).sum(axis=0)
        self.idf_ = (1 + np.log((1 + counts.shape[0]) / (1 + df))) * (df > 0)
        return self

    def transform(self, counts: sparse.csr_array) -> sparse.csr_array:
        damped = counts.astype(float)
        damped.data = 1 + np.log(damped.data)
        return damped @ sparse.diags_array(self.idf_, format="csr")
