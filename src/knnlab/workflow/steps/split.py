"""Prepared data to a batch of outer splits, each with its inner splits."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from knnlab.core.errors import InputError
from knnlab.core.user_code import running
from knnlab.data import copies, store
from knnlab.data.prepared import Labelled, Preferences
from knnlab.evaluate import protocols, stored
from knnlab.evaluate.protocols.base import RatingsProtocol, RowsProtocol, as_mask
from knnlab.evaluate.protocols.given_rows import GivenRows
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import WHOLE_BASKETS, Nested, Untestable, per_row
from knnlab.evaluate.stored import RowSplit
from knnlab.workflow.steps.io import write_json


def run(
    *,
    prepared: Path,
    plain: Path | None = None,
    train: Path,
    test: Path,
    counts: Path,
    setup: str,
    protocol: Mapping[str, object],
    numbers: list[int],
    seed: int,
) -> None:
    """With `plain`, the same splits are made again, with the events for a model's context."""
    data, splitter = store.load(prepared), protocols.build(protocol)
    with running(splitter.kind, setup):
        if isinstance(splitter, RatingsProtocol) and isinstance(data, Preferences):
            data.has_context = plain is not None
            nested = {n: _nested(splitter, data, n, derived(seed, setup, n)) for n in numbers}
        elif isinstance(splitter, RowsProtocol) and isinstance(data, Labelled):
            nested = _all_rows(splitter, data, numbers, derived(seed, setup))
        elif isinstance(splitter, GivenRows) and isinstance(data, Labelled):
            nested = {1: splitter.split(data, derived(seed, setup))}
        else:
            raise InputError(f"The protocol `{splitter.kind}` is not for this kind of data.")
        if plain:
            _require_same(nested, stored.Splits(plain))
    stored.save(train, test, nested)
    write_json(counts, [{"dataset": setup, "split": n, **_counts(nested[n])} for n in numbers])


def _nested(protocol: RatingsProtocol, data: Preferences, number: int, seed: int) -> Nested:
    try:
        nested = protocol.split(data, number, seed)
    except Untestable as error:
        problem = f"{error} The protocol `{protocol.kind}` needs {protocol.needs}."
        if protocol.goes_by and (data.events.basket is not None or data.events.ties_are_baskets):
            problem += f" {WHOLE_BASKETS}"
        raise InputError(problem) from None
    if not data.has_context:
        return nested
    outer, *inner = (replace(s, item_table=data.item_table) for s in (nested.outer, *nested.inner))
    return Nested(outer, inner)


def _require_same(nested: dict[int, Nested], plain: stored.Splits) -> None:
    for number, own in nested.items():
        [other] = plain[number]
        pairs = (own.outer.train, other.train), (own.outer.targets, other.targets)
        if any(a.shape != b.shape or (a != b).nnz for a, b in pairs):
            raise InputError(
                "It gave two splits for one seed. Draw random numbers from `rng` alone."
            )


def _all_rows(
    protocol: RowsProtocol, data: Labelled, numbers: list[int], seed: int
) -> dict[int, Nested]:
    is_together = protocol.duplicates == "together"
    leaders = copies.first_copies(data.X) if is_together else np.arange(len(data.y))
    equals = copies.first_equals(data.X)
    return {number: _rows(protocol, data, leaders, equals, number, seed) for number in numbers}


def _rows(
    protocol: RowsProtocol,
    data: Labelled,
    leaders: np.ndarray,
    equals: np.ndarray,
    number: int,
    seed: int,
) -> Nested:
    """Only the leaders are drawn, and every other row follows its own."""
    y = data.y
    drawn, place = np.unique(leaders, return_inverse=True)
    is_test = as_mask(protocol.test_rows(y[drawn], number, seed), len(drawn), "test_rows")[place]
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    if len(train) < 2 or not len(test):
        raise InputError(
            f"{len(y)} rows are too few for the protocol `{protocol.kind}`: it leaves "
            f"{len(train)} for training and {len(test)} for testing."
        )
    drawn, place = np.unique(leaders[train], return_inverse=True)
    folds = protocol.inner_folds(y[drawn], derived(seed, number, "folds"))[place]
    inner = [RowSplit(data, train[folds != n], train[folds == n]) for n in np.unique(folds)]
    duplicates = int(np.isin(equals[test], equals[train]).sum())
    return Nested(RowSplit(data, train, test, duplicates), inner)


def _counts(nested: Nested) -> dict[str, float]:
    if isinstance(split := nested.outer, RowSplit):
        rows = {"train_rows": len(split.train), "test_rows": len(split.test)}
        return {**rows, "duplicates": split.duplicates}
    tested = split.hits if split.dislikes is None else split.hits + split.dislikes
    cold_items = np.count_nonzero(split.item_counts[np.unique(tested.indices)] == 0)
    if split.unreachable is not None:
        cold_items += len(np.unique(split.unreachable.indices))
    n_users, n_items = split.train.shape
    counts: dict[str, float] = {"users": n_users, "test_users": len(split.users), "items": n_items}
    counts |= _spread("preferences", per_row(split.train)) | _spread("hits", split.relevant)
    if split.dislikes is not None:
        counts |= _spread("dislikes", per_row(split.dislikes))
    return counts | {"cold_users": 0, "cold_items": int(cold_items), "overlap": 0} | split.facts


def _spread(name: str, counts: np.ndarray) -> dict[str, float]:
    """Over the users who have any."""
    counts = counts[counts > 0]
    return {f"{name}_mean": counts.mean(), f"{name}_std": counts.std(ddof=min(1, len(counts) - 1))}
