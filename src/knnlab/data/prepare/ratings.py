"""From a dataset's files to its preferences: read, binarise and filter."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import pyarrow as pa
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data.datasets import (
    NumberedRatings,
    PairRatings,
    RatingRows,
    entries_of,
    events_of,
    fingerprint,
    ids_of,
)
from knnlab.data.events import Events
from knnlab.data.prepare import preferences
from knnlab.data.prepare.account import Account
from knnlab.data.prepare.binarising import Binariser, binarised, count
from knnlab.data.prepared import Fold, Preferences
from knnlab.data.settings import RatingOptions, RatingsData, Reading
from knnlab.data.sources import films, published, published_splits, sequences
from knnlab.data.sources.catalogue import SOURCES

if TYPE_CHECKING:
    from knnlab.data.prepare.item_table import Catalogue


def prepare(
    data: RatingsData, files: dict[str, str], account: Account, has_core: bool = True
) -> Preferences:
    """`files` are the dataset's local files by role."""
    if data.given_folds:
        prepared, items = _given(data, files, account)
        names: dict[str, str] = {}
    else:
        ratings = _read(data, files, account)
        prepared = binarised(ratings, data, account, data.dislike_up_to)
        _add_order(prepared.events, account)
        items, names = ratings.items, ratings.names
    catalogue = _catalogue(data, files, items, account)
    least = data.min_per_user or 1, data.min_per_item or 1
    if not has_core:
        prepared.core = least
        account.say(f"the {preferences.core_name(*least)} is left to each cut in time")
    elif data.min_per_user or data.min_per_item:
        prepared, kept = _core(prepared, *least, account)
        items = [items[at] for at in kept]
    if "names" in files:
        names = _names(data, files["names"], items, account)
    prepared.item_table = catalogue.of(items) if catalogue else None
    account.item_names = [names.get(item, item) for item in items]
    by_default = bool(data.source and SOURCES[data.source].all_candidates)
    prepared.all_candidates = data.candidates == "all" if data.candidates else by_default
    return prepared


def _own(data: RatingsData, files: dict[str, str], account: Account) -> dict[str, RatingRows]:
    from knnlab.data.read.own_ratings import read_ratings

    by_role: dict[str, list[str]] = {}
    for role in [role for role in files if role not in ("names", "item_table", "encoder")]:
        by_role.setdefault(role.rstrip("0123456789"), []).append(files[role])
    parts: dict[str, RatingRows] = {}
    for role, locations in by_role.items():
        options = Reading.of(data)
        if first := next((part.reading for part in parts.values()), None):
            options.day_first = first.day_first
        parts[role], lines = read_ratings(locations, options, role)
        account.say(lines)
        account.warnings += parts[role].warnings
    return parts


def _catalogue(
    data: RatingsData, files: dict[str, str], items: list[str], account: Account
) -> "Catalogue | None":
    columns = SOURCES[data.source].item_columns if data.source else ()
    if "item_table" not in files and not columns:
        return None
    from knnlab.data.prepare.item_table import Catalogue
    from knnlab.data.read.own_items import ItemSheet, read_items
    from knnlab.data.read.tabular import from_arrow

    if "item_table" in files:
        table = read_items(files["item_table"], account.reading or data, items, *data.described)
        catalogue = Catalogue(table, data)
    else:
        sheet = from_arrow("the published items", _published_items(str(data.source), files))
        options = RatingOptions(
            tag_columns=[columns[0]], text_columns=[*columns[1:]], encoder=data.encoder
        )
        catalogue = Catalogue(ItemSheet(sheet, 0), options)
    account.say(catalogue.account(items))
    account.fingerprint = fingerprint([account.fingerprint, catalogue.fingerprint])
    return catalogue


def _published_items(source: str, files: dict[str, str]) -> pa.Table:
    if source in films.READERS:
        return pa.table(films.READERS[source](Path(files["main"])))
    return sequences.item_table(source, files)


def _add_order(events: Events, account: Account) -> None:
    """The events' times, order and baskets are part of the data's fingerprint."""
    pairs = events.pairs().astype(np.uint64) + np.uint64(1)
    # A sum does not depend on the order of the rows.
    sums = [
        int(np.sum(pairs * (1000.0 * part).astype(np.int64).view(np.uint64)))
        for part in (events.time, events.place, events.basket)
        if part is not None
    ]
    if sums:
        account.fingerprint = fingerprint([account.fingerprint, sums])


def _names(data: RatingsData, location: str, items: list[str], account: Account) -> dict[str, str]:
    from knnlab.data.read.own_items import read_names

    names, line = read_names(location, account.reading or data, items)
    named = len(names.keys() & items)
    account.say(f"{line}\n{named:,} of {len(items):,} items have names")
    if not named:
        account.warnings.append(f"No item has a name: {location} has other ids.")
    return names


def _read(data: RatingsData, files: dict[str, str], account: Account) -> NumberedRatings:
    if data.source and SOURCES[data.source].files:
        ratings = NumberedRatings.of(sequences.events(data.source, files))
        ratings.events = ratings.events.in_order_of_rows()
    elif data.source:
        ratings = cast(NumberedRatings, published.load(data.source, files.get("main")))
    else:
        parts = _own(data, files, account)
        ratings = NumberedRatings.of(parts["main"], parts.get("test"))
    account.fingerprint = ratings.fingerprint()
    return ratings


def _core(
    whole: Preferences, min_per_user: int, min_per_item: int, account: Account
) -> tuple[Preferences, np.ndarray]:
    """The core, numbered anew, and the items that it keeps."""
    users, items = preferences.core(whole.likes, min_per_user, min_per_item)
    if not users.any():
        raise InputError(
            f"{account.dataset}: nothing is left when every user needs {min_per_user} preferences "
            f"and every item {min_per_item}. Lower `min_per_user` or `min_per_item`."
        )

    def kept(matrix: sparse.csr_array) -> sparse.csr_array:
        return matrix[users][:, items].sorted_indices()

    core = Preferences(whole.events.among(users, items), kept(whole.likes), kept(whole.dislikes))
    core.test_likes, core.test_dislikes, core.test_rated = (
        None if matrix is None else kept(matrix)
        for matrix in (whole.test_likes, whole.test_dislikes, whole.test_rated)
    )
    step = preferences.core_name(min_per_user, min_per_item)
    account.say(
        f"the {step} keeps {users.sum():,} users, {items.sum():,} items and "
        f"{core.likes.nnz:,} preferences"
    )
    count(step, core.likes, account)
    return core, np.flatnonzero(items)


def _published_parts(
    source: str, files: dict[str, str], account: Account
) -> list[dict[str, RatingRows]]:
    folds: list[dict[str, RatingRows]] = []
    for number, fold in enumerate(SOURCES[source].folds, 1):
        folds.append({})
        for role, part in fold.items():
            path = Path(files[f"{role}{number}"])
            folds[-1][role], warnings = published_splits.load(source, part, path)
            account.warnings += warnings
    return folds


def _given(
    data: RatingsData, files: dict[str, str], account: Account
) -> tuple[Preferences, list[str]]:
    """The folds in one numbering, and the items' ids."""
    if data.source:
        parts = _published_parts(data.source, files, account)
    else:
        parts = [_own(data, files, account)]
    users, items = ids_of([rated for fold in parts for rated in fold.values()])
    shape, folds = (len(users), len(items)), []
    read: list[PairRatings] = []
    for number, fold in enumerate(parts, 1):
        events = {role: events_of(rated, users, items) for role, rated in fold.items()}
        entries = {role: entries_of(part) for role, part in events.items()}
        binariser = Binariser(entries["train"], data, shape, account, data.dislike_up_to)
        binariser.record(fold["train"].reading)
        likes = {}
        for role, part in entries.items():
            where = f"{account.dataset}'s {role} file" + (f" {number}" if parts[1:] else "")
            likes[role] = binariser.matrices(part, where)[0]
            if repeats := len(fold[role].users.codes) - len(part.user):
                account.lines[-1] += f"; dropped {repeats:,} repeated rows"
        trained = binariser.events(events["train"], entries["train"])
        _add_order(trained, account)
        later = None
        if "validation" in fold and trained.clock is not None:
            like_from = binariser.threshold(entries["validation"], account.dataset)
            later = replace(events["validation"], like_from=like_from)
            trained = replace(trained, combine=events["train"].combine)
        folds.append(Fold(likes["train"], likes.get("validation"), likes["test"], trained, later))
        read += entries.values()
    named = [users, items, *filter(None, [account.fingerprint])]  # which is set if order counts
    account.fingerprint = fingerprint(named, *(array for part in read for array in part))
    union = _union([matrix for fold in folds for matrix in fold[:3] if matrix is not None])
    rated_pairs = _union([part.all(shape) for part in read])
    account.count("read", users=shape[0], items=shape[1], preferences=rated_pairs.nnz)
    count("binarised", union, account)
    none = sparse.csr_array(shape, dtype=np.float32)
    pairs = replace(Events.of(union), no_times="Only the protocol `given` reads a given split's.")
    return Preferences(pairs, union, none, folds=folds), items


def _union(matrices: list[sparse.csr_array]) -> sparse.csr_array:
    return sum(matrices[1:], matrices[0]).sign()
