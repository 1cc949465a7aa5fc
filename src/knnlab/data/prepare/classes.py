"""From a dataset's files to labelled rows: features, or the term counts of documents."""

from collections.abc import Callable
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from knnlab.core.errors import InputError, require_among
from knnlab.data.datasets import Corpus, Examples, require_classes
from knnlab.data.prepare.account import Account
from knnlab.data.prepared import Labelled
from knnlab.data.settings import TableData, TextData
from knnlab.data.sources import published
from knnlab.data.sources.catalogue import SOURCES


def table(data: TableData, files: dict[str, str], account: Account) -> Labelled:
    examples = _read(data, files, account)
    assert isinstance(examples, Examples)
    examples = examples.sorted()
    require_classes(examples.y, files.get("main", account.dataset))
    account.say(examples.summary())
    rows, features = examples.X.shape
    account.count("read", rows=rows, features=features, classes=len(set(examples.y)))
    return Labelled(examples.X, examples.y, np.isin(np.arange(features), examples.categorical))


def text(data: TextData, files: dict[str, str], account: Account) -> Labelled:
    from knnlab.data.prepare import terms

    stem = terms.stemmer(data.language)
    split = terms.poster_words if data.source and SOURCES[data.source].is_posters else terms.words
    corpus = _read(data, files, account)
    assert isinstance(corpus, Corpus)
    chosen = _chosen(corpus, data, account.dataset)
    labels = np.array([label for label, _ in chosen.documents])
    require_classes(labels, files.get("main", account.dataset))
    account.say(f"of {len(corpus.documents):,} documents, {chosen.summary()}")

    def count(step: str, documents: list[list[str]], classes: int = len(set(labels))) -> None:
        distinct = len(set().union(*documents))
        account.count(step, rows=len(documents), features=distinct, classes=classes)

    if len(chosen.documents) < len(corpus.documents):
        read = [split(text) for _, text in corpus.documents]
        count("read", read, len({label for label, _ in corpus.documents}))
    documents = [split(text) for _, text in chosen.documents]
    count("chosen" if account.filters else "read", documents)
    stop_words = terms.stop_words(data.stop_words)
    if "stop_words" in files:
        stop_words = frozenset(published.stop_words(Path(files["stop_words"]), data.language).words)
    documents = [[word for word in words if word not in stop_words] for words in documents]
    count("stop words removed", documents)
    documents = [list(map(stem, words)) for words in documents]
    count("stemmed", documents)
    if not any(documents):
        raise InputError("no document has a word left after cleaning and removing stop words.")
    counts = terms.counts(documents)
    account.say(f"{counts.shape[0]:,} documents, {counts.shape[1]:,} terms")
    return Labelled(counts, labels, np.zeros(counts.shape[1], bool), data.term_weights)


def _read(data: TableData | TextData, files: dict[str, str], account: Account) -> published.Parsed:
    if data.source:
        found = published.load(data.source, files.get("main"))
    else:
        from knnlab.data.read.own_classes import read_corpus, read_table

        read: Callable = read_table if isinstance(data, TableData) else read_corpus
        found, lines = read(files["main"], data)
        account.say(lines)
    account.fingerprint = found.fingerprint()
    return found


def _chosen(corpus: Corpus, data: TextData, dataset: str) -> Corpus:
    labels = {label for label, _ in corpus.documents}
    require_among(data.classes, labels, f"{dataset} has no class")
    wanted = [pair for pair in corpus.documents if pair[0] in (data.classes or labels)]
    groups = groupby(sorted(wanted, key=lambda pair: pair[0]), lambda pair: pair[0])
    return Corpus([pair for _, group in groups for pair in islice(group, data.per_class)])
