"""From a dataset's files to its preferences: read, binarise and filter."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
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
from knnlab.data.prepared import Fold, Preferences
from knnlab.data.settings import RatingOptions, RatingsData
from knnlab.data.sources import published, published_splits, sequences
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
        prepared, items, names = _binarised(data, ratings, account), ratings.items, ratings.names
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
    for role in [role for role in files if role not in ("names", "item_table")]:
        by_role.setdefault(role.rstrip("0123456789"), []).append(files[role])
    parts = {}
    for role, locations in by_role.items():
        parts[role], lines = read_ratings(locations, data, role)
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
    from knnlab.data.read.tabular import from_arrow

    if "item_table" in files:
        catalogue = Catalogue(files["item_table"], data)
    else:
        sheet = from_arrow("The published items", sequences.item_table(str(data.source), files))
        options = RatingOptions(tag_columns=[columns[0]], text_columns=[*columns[1:]])
        catalogue = Catalogue(sheet, options)
    account.say(catalogue.account(items))
    account.fingerprint = fingerprint([account.fingerprint, catalogue.fingerprint])
    return catalogue


def _events(data: RatingsData, read: Events, like_from: float, account: Account) -> Events:
    """Their order and their baskets, where the settings ask for them, are part of the data."""
    events = replace(read.in_order_of_rows() if data.is_ordered else read, like_from=like_from)
    if data.is_ordered or data.has_baskets:
        ordered = events.oldest_first()
        baskets = [] if events.basket is None else [events.basket[events.by_pair()]]
        account.fingerprint = fingerprint(account.fingerprint, ordered.user, ordered.item, *baskets)
    return events


def _names(data: RatingsData, location: str, items: list[str], account: Account) -> dict[str, str]:
    from knnlab.data.read.own_items import read_names

    names, line = read_names(location, data)
    named = len(names.keys() & items)
    account.say(f"{line}\n{named:,} of {len(items):,} items have names")
    if not named:
        account.warnings.append(f"No item has a name: {location} has other ids.")
    return names


def _read(data: RatingsData, files: dict[str, str], account: Account) -> NumberedRatings:
    if data.source and SOURCES[data.source].files:
        ratings = NumberedRatings.of(sequences.events(data.source, files))
    elif data.source:
        ratings = cast(NumberedRatings, published.load(data.source, files.get("main")))
    else:
        parts = _own(data, files, account)
        ratings = NumberedRatings.of(parts["main"], parts.get("test"))
        ratings.fingerprint_has_times = True
    account.say(ratings.summary())
    account.fingerprint = ratings.fingerprint()
    return ratings


def _binarised(data: RatingsData, ratings: NumberedRatings, account: Account) -> Preferences:
    shape, name = (len(ratings.users), len(ratings.items)), account.dataset
    like_from = preferences.threshold(ratings.train, data.threshold, name)
    account.warnings += preferences.warnings(ratings.train, like_from)
    events = _events(data, ratings.events, like_from, account)
    prepared = Preferences(events, *_binarise(data, ratings.train, shape, like_from, name, account))
    if ratings.times is not None:
        prepared.times = ratings.times[ratings.train.rating >= like_from]
    if ratings.test is not None:
        where = f"{name}'s test file"
        like_from = _test_threshold(data, ratings.train, ratings.test, like_from, where)
        prepared.test_likes, prepared.test_dislikes = _binarise(
            data, ratings.test, shape, like_from, where, account
        )
        prepared.test_rated = _rated(ratings.test, shape)
    account.count("read", users=shape[0], items=shape[1], preferences=len(ratings.train.user))
    _count("binarised", prepared.likes, account)
    return prepared


def _test_threshold(
    data: RatingsData, train: PairRatings, test: PairRatings, like_from: float, where: str
) -> float:
    """The training file's threshold, unless that file has no ratings on the same scale."""
    if np.isinf(train.rating[0]) or test.rating.max() > train.rating.max():
        return preferences.threshold(test, data.threshold, where)
    return like_from


def _binarise(
    data: RatingsData,
    entries: PairRatings,
    shape: tuple[int, int],
    like_from: float,
    where: str,
    account: Account,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    likes, dislikes = preferences.binarise(entries, shape, like_from, data.dislike_up_to, where)
    account.say(f"{where}: {preferences.summary(entries, likes, dislikes, like_from)}")
    return likes, dislikes


def _count(step: str, likes: sparse.csr_array, account: Account) -> None:
    """The users and items that have a preference."""
    users, items = np.flatnonzero(np.diff(likes.indptr)), np.flatnonzero(np.bincount(likes.indices))
    account.count(step, users=len(users), items=len(items), preferences=likes.nnz)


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
    if whole.times is not None:
        is_kept = users.repeat(np.diff(whole.likes.indptr)) & items[whole.likes.indices]
        core.times = whole.times[is_kept]
    core.test_likes, core.test_dislikes, core.test_rated = (
        None if matrix is None else kept(matrix)
        for matrix in (whole.test_likes, whole.test_dislikes, whole.test_rated)
    )
    step = preferences.core_name(min_per_user, min_per_item)
    account.say(
        f"the {step} keeps {users.sum():,} users, {items.sum():,} items and "
        f"{core.likes.nnz:,} preferences"
    )
    _count(step, core.likes, account)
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
        entries = {role: entries_of(part)[0] for role, part in events.items()}
        train = entries["train"]
        like_from = preferences.threshold(train, data.threshold, account.dataset)
        account.warnings += preferences.warnings(train, like_from)
        likes = {}
        for role, part in entries.items():
            where = f"{account.dataset}'s {role} file" + (f" {number}" if parts[1:] else "")
            from_ = _test_threshold(data, train, part, like_from, where)
            likes[role] = _binarise(data, part, shape, from_, where, account)[0]
            if repeats := len(fold[role].users.codes) - len(part.user):
                account.lines[-1] += f"; dropped {repeats:,} repeated rows"
        trained = _events(data, events["train"], like_from, account)
        folds.append(Fold(likes["train"], likes.get("validation"), likes["test"], trained))
        read += entries.values()
    named = [users, items, *filter(None, [account.fingerprint])]  # which is set if order counts
    account.fingerprint = fingerprint(named, *(array for part in read for array in part))
    union = _union([matrix for fold in folds for matrix in fold[:3] if matrix is not None])
    rated_pairs = _union([_rated(part, shape) for part in read])
    account.count("read", users=shape[0], items=shape[1], preferences=rated_pairs.nnz)
    _count("binarised", union, account)
    none = sparse.csr_array(shape, dtype=np.float32)
    pairs = replace(Events.of(union), no_times="Only the protocol `given` reads a given split's.")
    return Preferences(pairs, union, none, folds=folds), items


def _rated(entries: PairRatings, shape: tuple[int, int]) -> sparse.csr_array:
    return entries.where(np.ones(len(entries.user), bool), shape)


def _union(matrices: list[sparse.csr_array]) -> sparse.csr_array:
    return sum(matrices[1:], matrices[0]).sign()
