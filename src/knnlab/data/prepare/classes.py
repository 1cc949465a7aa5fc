"""From a dataset's files to labelled rows: features, vectors, or the term counts of documents."""

from collections.abc import Mapping
from pathlib import Path
from typing import cast

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError, require_among
from knnlab.data.datasets import Corpus, Examples, fingerprint, require_classes
from knnlab.data.prepare.account import Account
from knnlab.data.prepared import Form, Labelled
from knnlab.data.read.alike import lookalikes
from knnlab.data.settings import TableData, TextData
from knnlab.data.sources import corpora, published
from knnlab.data.sources.catalogue import SOURCES

ROLES = "main", "train", "validation", "test"  # of the one file, or of a given split's


def table(data: TableData, files: dict[str, str], account: Account) -> Labelled:
    return _labelled(_tables(data, files, account), files, account)


def text(data: TextData, files: dict[str, str], account: Account) -> Labelled:
    if data.vector_column is not None:
        tables = _tables(data, files, account)
        kept = chosen_rows({role: part.y for role, part in tables.items()}, data, account.dataset)
        return _labelled({role: tables[role].where(kept[role]) for role in kept}, files, account)
    whole = _corpora(data, files, account)
    kept = chosen_rows({role: part.labels for role, part in whole.items()}, data, account.dataset)
    chosen = {role: Corpus([whole[role].documents[at] for at in kept[role]]) for role in kept}
    labels = {role: part.labels for role, part in chosen.items()}
    _check_classes(labels, files, account)
    for role, part in chosen.items():
        account.say(f"{_named(role)}of {len(whole[role].documents):,} documents, {part.summary()}")
    y = np.concatenate(list(labels.values()))
    texts = [text for part in chosen.values() for _, text in part.documents]
    if data.encoder:
        account.count("read", rows=len(y), classes=len(set(y)))
        nothing, no_codes = np.empty((len(y), 0)), np.zeros(0, bool)
        return Labelled(nothing, y, no_codes, "vectors", _roles(labels), np.array(texts, object))
    read = [pair for part in whole.values() for pair in part.documents]
    counts = _term_counts(texts, len(set(y)), read, data, files, account)
    return Labelled(counts, y, np.zeros(counts.shape[1], bool), data.term_weights, _roles(labels))


def _term_counts(
    texts: list[str],
    classes: int,
    read: list[tuple[str, str]],
    data: TextData,
    files: dict[str, str],
    account: Account,
) -> sparse.csr_array:
    """Of the texts that were chosen among the labelled ones that were `read`."""
    from knnlab.data.prepare import terms

    terms.stemmer(data.language)  # so that a wrong one is named before its stop words are missed
    split = terms.poster_words if data.source and SOURCES[data.source].is_posters else terms.words

    def count(step: str, documents: list[list[str]], classes: int = classes) -> None:
        distinct = len(set().union(*documents))
        account.count(step, rows=len(documents), features=distinct, classes=classes)

    if len(texts) < len(read):
        count("read", [split(text) for _, text in read], len({label for label, _ in read}))
    documents = [split(text) for text in texts]
    count("chosen" if account.filters else "read", documents)
    stop_words = terms.stop_words(data.stop_words)
    if "stop_words" in files:
        stop_words = frozenset(published.stop_words(Path(files["stop_words"]), data.language).words)
    analyser = terms.Analyser(data.language, stop_words)
    documents = list(map(analyser.kept, documents))
    count("stop words removed", documents)
    documents = list(map(analyser.stemmed, documents))
    count("stemmed", documents)
    if not any(documents):
        raise InputError("no document has a word left after cleaning and removing stop words.")
    counts = terms.counts(documents)
    account.say(f"{counts.shape[0]:,} documents, {counts.shape[1]:,} terms")
    return counts


def _labelled(parts: dict[str, Examples], files: dict[str, str], account: Account) -> Labelled:
    labels = {role: part.y for role, part in parts.items()}
    _check_classes(labels, files, account)
    for role, part in parts.items():
        account.say(f"{_named(role)}{part.summary()}")
    first, *_ = tables = list(parts.values())
    X, y = np.vstack([part.X for part in tables]), np.concatenate(list(labels.values()))
    account.count("read", rows=len(y), features=X.shape[1], classes=len(set(y)))
    texts = None if first.texts is None else np.concatenate([part.texts for part in tables])
    categorical = np.isin(np.arange(X.shape[1]), first.categorical)
    form: Form = "vectors" if first.has_only_vectors else "poster"
    return Labelled(X, y, categorical, form, _roles(labels), texts)


def _tables(
    data: TableData | TextData, files: dict[str, str], account: Account
) -> dict[str, Examples]:
    if data.source:
        parts = {"main": cast(Examples, published.load(data.source, files.get("main")))}
    else:
        from knnlab.data.read.own_classes import read_tables

        parts, lines = read_tables({role: files[role] for role in ROLES if role in files}, data)
        account.say(lines)
    account.fingerprint = _fingerprint(parts)
    return {role: part.sorted() for role, part in parts.items()}


def _corpora(data: TextData, files: dict[str, str], account: Account) -> dict[str, Corpus]:
    if data.source and data.given_folds:
        parts = corpora.load(data.source, files)
    elif data.source:
        parts = {"main": cast(Corpus, published.load(data.source, files.get("main")))}
    else:
        from knnlab.data.read.own_classes import read_corpus

        parts = {}
        for role in (role for role in ROLES if role in files):
            parts[role], lines = read_corpus(files[role], data.of_file(role))
            account.say(lines)
    account.fingerprint = _fingerprint(parts)
    return parts


def _fingerprint(parts: Mapping[str, Examples | Corpus]) -> str:
    by_role = {role: part.fingerprint() for role, part in parts.items()}
    return by_role.get("main") or fingerprint(by_role)


def chosen_rows(
    labels: dict[str, np.ndarray], data: TextData, dataset: str
) -> dict[str, list[int]]:
    """The positions that each part keeps, by class. `per_class` cuts only the first part."""
    first, *_ = labels
    require_among(data.classes, set(labels[first].tolist()), f"{dataset} has no class")
    kept = {}
    for role, y in labels.items():
        most = data.per_class if role == first else None
        classes = sorted(set(data.classes or y))
        kept[role] = [at for label in classes for at in np.flatnonzero(y == label)[:most]]
    return kept


def _check_classes(labels: dict[str, np.ndarray], files: dict[str, str], account: Account) -> None:
    first, *later = labels
    require_classes(labels[first], files.get(first, account.dataset))
    account.warnings += lookalikes(map(str, np.unique(labels[first])), "classes")
    for role in later:
        is_new = ~np.isin(labels[role], labels[first])
        if is_new.all():
            raise InputError(
                f"{files[role]} has no row of the training file's classes. Both must name their "
                "classes alike."
            )
        if is_new.any():
            account.warnings.append(
                f"{is_new.sum():,} rows of the {role} file have a class that training lacks, such "
                f"as '{labels[role][is_new][0]}'. They count as errors."
            )


def _roles(labels: dict[str, np.ndarray]) -> np.ndarray | None:
    return None if "main" in labels else np.repeat(list(labels), list(map(len, labels.values())))


def _named(role: str) -> str:
    return "" if role == "main" else f"{role}: "
