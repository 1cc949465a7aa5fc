"""From articles to term counts. Each file between is a list of (label, words)."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from knnlab.errors import InputError, nearest
from knnlab.steps.io import read_json, write_json


def _each(source: Path, target: Path, change: Callable[[Any], list[str]]) -> None:
    write_json(target, [(label, change(text)) for label, text in read_json(source)])


def clean(inputs: list[Path], outputs: list[Path]) -> None:
    _each(inputs[0], outputs[0], lambda text: re.findall(r"[^\W\d_]+", text.lower()))


def remove_stop_words(
    inputs: list[Path], outputs: list[Path], stop_words: str, language: str
) -> None:
    listed: frozenset[str] = frozenset()
    if stop_words == "nltk":
        from knnlab.data import published

        listed = frozenset(published.stop_words(inputs[1], language).words)
    elif stop_words == "sklearn":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        listed = ENGLISH_STOP_WORDS
    _each(inputs[0], outputs[0], lambda words: [word for word in words if word not in listed])


def stem(inputs: list[Path], outputs: list[Path], language: str) -> None:
    from nltk.stem import SnowballStemmer

    if language not in SnowballStemmer.languages:
        hint = nearest(language, SnowballStemmer.languages)
        raise InputError(f"there is no stemmer for the language '{language}'. {hint}")
    stem_of = cache(SnowballStemmer(language).stem)
    _each(inputs[0], outputs[0], lambda words: list(map(stem_of, words)))


def count_terms(inputs: list[Path], outputs: list[Path]) -> None:
    from sklearn.feature_extraction.text import CountVectorizer

    from knnlab.data import store

    labels, documents = zip(*read_json(inputs[0]), strict=True)
    if not any(documents):
        raise InputError("no document has a word left after cleaning and removing stop words.")
    counts = CountVectorizer(analyzer=list, dtype=float).fit_transform(documents)
    print(f"{counts.shape[0]:,} documents, {counts.shape[1]:,} terms")
    store.save(outputs[0], X=counts, y=labels)
