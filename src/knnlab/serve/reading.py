"""Ratings from files or DataFrames, added to any earlier ones, with an account of what was read."""

import hashlib
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from knnlab.config.schema import naming
from knnlab.core.errors import InputError, require_among
from knnlab.data.datasets import NumberedRatings, RatingRows, basket_ids
from knnlab.data.prepare import preferences
from knnlab.data.read import files
from knnlab.data.read.joining import Portion, joined
from knnlab.data.read.own_items import read_names
from knnlab.data.read.own_ratings import MEMBERS, read_part
from knnlab.data.read.sheet import Sheet
from knnlab.data.settings import RatingOptions
from knnlab.serve import frames
from knnlab.serve.ids import Ids, text
from knnlab.serve.ledger import Ledger
from knnlab.serve.model_data import ModelData
from knnlab.serve.output import Log

File = str | PathLike[str]
Input: TypeAlias = pd.DataFrame | File
OPTIONS = [*RatingOptions.model_fields, "names", "item_table"]
FOR_NAMES = ("names", "name_column", "encoding", "max_megabytes")
# These give all the rows their meaning, so an update cannot change them.
FIXED = ("like_from", "combine", "ordered", "text_columns", "tag_columns", "language", "stop_words")


@dataclass
class _Rows:
    """What has been read so far."""

    parts: list[Portion] = field(default_factory=list)
    users: frames.Originals = field(default_factory=dict)
    items: frames.Originals = field(default_factory=dict)
    files: list[str] = field(default_factory=list)

    def add(self, source: Input, options: RatingOptions, log: Log) -> None:
        if isinstance(source, pd.DataFrame):
            name = f"the DataFrame (part {len(self.parts) + 1})" if self.parts else "the DataFrame"
            rated, account, users, items = frames.rows_in(source, options)
            self.users, self.items = _typed(users, self.users), _typed(items, self.items)
        elif not isinstance(source, str | PathLike):
            raise InputError(
                f"Give the ratings as a DataFrame or a path, not as {type(source).__name__}. "
                "A matrix goes straight to a model, as in KUNN().fit(R)."
            )
        elif (digest := _digest(name := fspath(source), options)) in self.files:
            return warnings.warn(f"{name} has been added before, and is skipped.", stacklevel=4)
        else:
            rated, account = read_part(name, options)
            self.files.append(digest)
            for known, column in (self.users, rated.users), (self.items, rated.items):
                known |= _typed({one: one for one in column.values}, known)
        log(account)
        return self.parts.append((name, rated, account))


def read(
    sources: Input | Sequence[Input],
    given: Mapping[str, Any],
    log: Log,
    needs: frozenset[str] | None = None,
    earlier: ModelData | None = None,
) -> ModelData:
    """Ids from a file are text, and those from a DataFrame stay as they are.

    `given` has any of OPTIONS, and `needs` are the model's. With nothing new, it gives `earlier`.
    """
    given = {name: value for name, value in given.items() if value is not None}
    ledger = earlier.ledger if earlier else None
    options, rows = checked(given, ledger), _Rows()
    kept = ledger.options if ledger else options.model_copy(update={"ignore_lines": []})
    if not {"order", "times"} & (needs or set()):
        options.time_column, options.ordered = "none", False
    if earlier and ledger:
        users, items = ({text(v): v for v in ids.values} for ids in (earlier.users, earlier.items))
        held = "the model", ledger.rows(earlier.users, earlier.items), ""
        rows = _Rows([held], users, items, [*ledger.files])
    sources = sources if isinstance(sources, list | tuple) else [sources]
    for source in sources:
        rows.add(source, options, log)
    if not rows.parts:
        raise InputError("Give at least one file of ratings.")
    if earlier and not rows.parts[1:] and not given.keys() & {"names", "item_table"}:
        return earlier
    rated = joined(rows.parts, options)
    for warning in rated.warnings:
        warnings.warn(warning, stacklevel=3)
    if earlier and ledger:
        _check_update(earlier, ledger, rated)
    table = _item_table(given.get("item_table"), ledger.item_table if ledger else None, options)
    names = (ledger.names if ledger else {}) | names_in(given.get("names", {}), options, log)
    data, ratings = _data(rated, rows, table, options, needs, log)
    ledger = Ledger(kept, ratings.events, basket_ids(rated), table, names, rows.files)
    data = replace(data, ledger=ledger)
    return with_names(data, names, log) if names or "names" in given else data


def refuse_for_frames(ratings: object, given: Mapping[str, object]) -> None:
    for name in ("separator", "decimal", "header", "sheet", "ignore_lines", "layout"):
        if isinstance(ratings, pd.DataFrame) and given.get(name) is not None:
            raise InputError(
                f"`{name}` is for files. A DataFrame has a row for each user and item."
            )


def checked(given: Mapping[str, object], ledger: Ledger | None = None) -> RatingOptions:
    """The options that are given, over those that a model was fitted with."""
    require_among(given, OPTIONS, "There is no option")
    chosen = {k: v for k, v in given.items() if v is not None and k in RatingOptions.model_fields}
    with naming(""):
        options = RatingOptions.model_validate((dict(ledger.options) if ledger else {}) | chosen)
    for name in FIXED:
        if ledger and getattr(options, name) != getattr(ledger.options, name):
            raise InputError(f"An update keeps the model's `{name}`. To change it, fit anew.")
    return options


def names_in(source: Mapping[Any, str] | File, options: RatingOptions, log: Log) -> dict[str, str]:
    if not isinstance(source, str | PathLike):
        return {text(one): str(name) for one, name in source.items() if pd.notna(name)}
    names, account = read_names(fspath(source), options)
    log(account)
    return names


def with_names(data: ModelData, names: Mapping[str, str], log: Log) -> ModelData:
    found = data.names_among(names)
    log(f"{len(found):,} of {len(data.items):,} items have names")
    return replace(data, names=found)


def _data(
    rated: RatingRows,
    rows: _Rows,
    table: Sheet | None,
    options: RatingOptions,
    needs: frozenset[str] | None,
    log: Log,
) -> tuple[ModelData, NumberedRatings]:
    """An item that is only in the table is an item all the same."""
    catalogue, items = None, rows.items
    if table is not None:
        from knnlab.data.prepare.item_table import Catalogue  # which imports scikit-learn

        catalogue, (codes, ids) = Catalogue(table, options), rated.items
        log(catalogue.account(list(dict.fromkeys(ids[at] for at in np.unique(codes)))))
        rated = rated._replace(items=rated.items._replace(values=ids + catalogue.ids))
        items = _typed({one: one for one in catalogue.ids}, items)
    ratings = NumberedRatings.of(rated)
    log(ratings.summary())
    shape, entries = (len(ratings.users), len(ratings.items)), ratings.train
    like_from = preferences.threshold(entries, options.threshold, "The data")
    likes, dislikes = preferences.binarise(entries, shape, like_from, None, "The data")
    log(preferences.summary(entries, likes, dislikes, like_from))
    for warning in preferences.warnings(entries, like_from):
        log(warning)
    data = ModelData(
        Ids([rows.users[one] for one in ratings.users], "user"),
        Ids([items[one] for one in ratings.items], "item"),
        likes,
        entries.where(np.ones(len(entries.user), bool), shape),
    )
    if needs is not None:
        events = ratings.events.in_order_of_rows() if options.ordered else ratings.events
        events = replace(events, like_from=like_from).oldest_first()
        data = replace(
            data, events=events, item_table=catalogue.of(ratings.items) if catalogue else None
        )
    return data, ratings


def _item_table(source: Input | None, old: Sheet | None, options: RatingOptions) -> Sheet | None:
    if source is None:
        if old is None and (options.text_columns or options.tag_columns):
            raise InputError("`text_columns` and `tag_columns` are columns of an `item_table`.")
        return old
    from knnlab.data.prepare.item_table import read_table, renewed

    if isinstance(source, pd.DataFrame):
        new = frames.table_of("The item table", source)
    else:
        new = read_table(fspath(source), options)
    return new if old is None else renewed(old, new, options)


def _typed(new: frames.Originals, known: frames.Originals) -> frames.Originals:
    """Both together. Where the known ids are all text or all whole numbers, new ones follow."""
    kinds = set(map(type, known.values()))
    if kinds == {str}:
        new = {one: one for one in new}
    if kinds == {int}:
        new = {k: int(k) if re.fullmatch(r"0|-?[1-9][0-9]*", k) else v for k, v in new.items()}
    return new | known


def _digest(location: str, options: RatingOptions) -> str:
    """Of the file's content, whatever its name, and of what is taken from it."""
    name, content = files.read_bytes(location, options.max_megabytes, MEMBERS["main"])
    file, sheet = files.split_member(location)
    part = repr([(file == name and sheet) or options.sheet, options.where])
    return hashlib.sha256(hashlib.sha256(content).digest() + part.encode()).hexdigest()


def _check_update(earlier: ModelData, ledger: Ledger, rated: RatingRows) -> None:
    """Refuse rows that would cost the model its times, and warn of those that seem to be wrong."""
    if ledger.events.time is not None and rated.times is None:
        raise InputError(f"The model's rows have times, and the new ones none. {rated.no_times}")
    for ids, column in (earlier.users, rated.users), (earlier.items, rated.items):
        ids.warn_of_lost_zeros(column.values[len(ids) :], "The new rows have")
    if rated.times is not None and len(new := rated.times[(n := len(ledger.events)) :]):
        users, items = (pd.factorize(np.array(c.values, object))[0][c.codes] for c in rated[:2])
        rows = pd.DataFrame({"user": users, "item": items, "time": rated.times})
        near = rows[:n][rows.time[:n] >= new.min()].drop_duplicates()
        if again := len(rows[n:].merge(near)):
            message = f"{again:,} new rows have the user, item and time of an earlier one."
            warnings.warn(f"{message} They count twice: do the files overlap?", stacklevel=4)
