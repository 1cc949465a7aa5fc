"""Prepared data to a batch of outer splits, each with its inner splits."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from knnlab.core.errors import InputError
from knnlab.core.user_code import running
from knnlab.data import store
from knnlab.data.prepared import Labelled, Preferences
from knnlab.evaluate import protocols, stored
from knnlab.evaluate.protocols.base import RatingsProtocol, RowsProtocol, as_mask
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Nested, Untestable, per_row
from knnlab.evaluate.stored import RowSplit
from knnlab.workflow.steps.io import write_json


def run(
    *,
    prepared: Path,
    train: Path,
    test: Path,
    counts: Path,
    setup: str,
    protocol: Mapping[str, object],
    numbers: list[int],
    seed: int,
) -> None:
    data, splitter = store.load(prepared), protocols.build(protocol)
    with running(splitter.kind, setup):
        if isinstance(splitter, RatingsProtocol) and isinstance(data, Preferences):
            nested = {n: _nested(splitter, data, n, derived(seed, setup, n)) for n in numbers}
        elif isinstance(splitter, RowsProtocol) and isinstance(data, Labelled):
            nested = {n: _rows(splitter, data, n, derived(seed, setup)) for n in numbers}
        else:
            raise InputError(f"The protocol `{splitter.kind}` is not for this kind of data.")
    stored.save(train, test, nested)
    write_json(counts, [{"dataset": setup, "split": n, **_counts(nested[n])} for n in numbers])


def _nested(protocol: RatingsProtocol, data: Preferences, number: int, seed: int) -> Nested:
    try:
        return protocol.split(data, number, seed)
    except Untestable as error:
        raise InputError(
            f"{error} The protocol `{protocol.kind}` needs {protocol.needs}."
        ) from None


def _rows(protocol: RowsProtocol, data: Labelled, number: int, seed: int) -> Nested:
    y = data.y
    is_test = as_mask(protocol.test_rows(y.copy(), number, seed), len(y), "test_rows")
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    if len(train) < 2 or not len(test):
        raise InputError(
            f"{len(y)} rows are too few for the protocol `{protocol.kind}`: it leaves "
            f"{len(train)} for training and {len(test)} for testing."
        )
    folds = protocol.inner_folds(y[train], derived(seed, number, "folds"))
    inner = [RowSplit(data, train[folds != n], train[folds == n]) for n in np.unique(folds)]
    return Nested(RowSplit(data, train, test), inner)


def _counts(nested: Nested) -> dict[str, float]:
    if isinstance(split := nested.outer, RowSplit):
        return {"train_rows": len(split.train), "test_rows": len(split.test)}
    cold_items = np.count_nonzero(split.item_counts[np.unique(split.targets.indices)] == 0)
    if split.unreachable is not None:
        cold_items += len(np.unique(split.unreachable.indices))
    n_users, n_items = split.train.shape
    counts: dict[str, float] = {"users": n_users, "test_users": len(split.users), "items": n_items}
    counts |= _spread("preferences", per_row(split.train)) | _spread("hits", split.relevant)
    if split.dislikes is not None:
        counts |= _spread("dislikes", per_row(split.dislikes))
    return counts | {"cold_users": 0, "cold_items": int(cold_items), "overlap": 0} | nested.counts


def _spread(name: str, counts: np.ndarray) -> dict[str, float]:
    """Over the users who have any."""
    counts = counts[counts > 0]
    return {f"{name}_mean": counts.mean(), f"{name}_std": counts.std(ddof=min(1, len(counts) - 1))}
