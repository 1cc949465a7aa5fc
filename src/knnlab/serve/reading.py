"""Ratings from files or DataFrames, added to any earlier ones, and prepared as in a study."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import numpy as np
import pandas as pd

from knnlab.config.schema import naming
from knnlab.core.errors import InputError, require_among
from knnlab.data.datasets import NumberedRatings, RatingRows, basket_ids
from knnlab.data.prepare.account import Account
from knnlab.data.prepare.binarising import binarised
from knnlab.data.read.joining import FilePart, joined, settled
from knnlab.data.read.own_items import ItemSheet, read_items, read_names, with_ids
from knnlab.data.settings import RatingOptions, Reading, is_none
from knnlab.serve import frames
from knnlab.serve.ids import Id, Ids, text
from knnlab.serve.ledger import Ledger
from knnlab.serve.model_data import ModelData
from knnlab.serve.output import Log
from knnlab.serve.sources import File, Input, Sources, as_text, typed

OF_ITEMS = "names", "item_table"
FOR_NAMES = "names", "name_column", "encoding", "max_megabytes"
FOR_FILES = "separator", "decimal", "header", "sheet", "ignore_lines", "layout"
# These give all the rows their meaning, so an update cannot change them.
FIXED = (
    *("like_from", "combine", "ordered", "text_columns", "tag_columns", "language", "stop_words"),
    *("vector_column", "encoder", "encoder_revision"),
)


def read(
    inputs: Input | Sequence[Input], given: Mapping[str, Any], log: Log, taken: Mapping[str, Any]
) -> ModelData:
    """The options that are `given` lie over those that are `taken` from a study.

    Ids from a file are text, and those from a DataFrame stay as they are.
    """
    given, sources = _without_none(given), Sources()
    first = checked(given, taken)
    for source in _several(inputs):
        if part := sources.read(source, settled(sources.parts) or first, given):
            log(part.account)
            sources.parts.append(part)
    if not sources.parts:
        raise InputError("Give at least one file of ratings.")
    return _prepared(joined(sources.parts), sources, {**taken, **given}, None, log)


def updated(
    earlier: ModelData,
    inputs: Input | Sequence[Input],
    given: Mapping[str, Any],
    forget: list[Id],
    log: Log,
) -> ModelData:
    """With the new rows, read by the model's record. With nothing new, it gives `earlier`."""
    assert earlier.ledger
    ledger, given = earlier.ledger, _without_none(given)
    reading = checked(given, dict(ledger.reading))
    if changed := [key for key in FIXED if getattr(reading, key) != getattr(ledger.reading, key)]:
        raise InputError(f"An update keeps the model's `{changed[0]}`. To change it, fit anew.")
    held = ledger.rows(earlier.users, earlier.items)
    users, items = (
        {text(one): one for one in ids.values} for ids in (earlier.users, earlier.items)
    )
    sources = Sources([FilePart("the model", held, "")], users, items, [*ledger.files])
    for source in _several(inputs):
        if part := sources.read(source, reading, given):
            log(part.account)
            if part.rows.reading or part.rows.withdrawn:
                sources.parts.append(_with_times(part, sources.parts[-1].rows, held, reading))
    if not (sources.parts[1:] or forget or given.keys() & OF_ITEMS):
        return earlier
    rows = joined(sources.parts)
    if forget:
        rows = _without_users(rows, forget, log)
    return _prepared(rows, sources, given, ledger, log)


def checked(given: Mapping[str, object], under: Mapping[str, object] = {}) -> Reading:
    """The options that are given, over a record of reading."""
    require_among(given, [*RatingOptions.model_fields, *OF_ITEMS], "There is no option")
    values = {key: value for key, value in {**under, **given}.items() if key not in OF_ITEMS}
    with naming(""):
        return Reading.model_validate(values)


def refuse_for_frames(ratings: object, given: Mapping[str, object]) -> None:
    unfit = [key for key in FOR_FILES if given.get(key) is not None]
    if isinstance(ratings, pd.DataFrame) and unfit:
        raise InputError(
            f"`{unfit[0]}` is for files. A DataFrame has a row for each user and item."
        )


def names_in(
    source: Mapping[Any, str] | File, reading: Reading, items: Collection[str], log: Log
) -> dict[str, str]:
    if not isinstance(source, str | PathLike):
        return {text(one): str(name) for one, name in source.items() if pd.notna(name)}
    names, account = read_names(fspath(source), reading, items)
    log(account)
    return names


def with_names(data: ModelData, names: Mapping[str, str], log: Log) -> ModelData:
    found = data.names_among(names)
    log(f"{len(found):,} of {len(data.items):,} items have names")
    return replace(data, names=found)


def _prepared(
    rows: RatingRows, sources: Sources, given: Mapping[str, Any], old: Ledger | None, log: Log
) -> ModelData:
    """An item that is only in the item table is an item all the same."""
    assert rows.reading
    for warning in rows.warnings:
        warnings.warn(warning, stacklevel=4)
    of_items = {key: given[key] for key in FOR_NAMES if key in given and key != "names"}
    reading, items = rows.reading.model_copy(update=of_items), sources.items
    table, catalogue = _item_table(given.get("item_table"), old, reading, rows.items.values), None
    if table:
        from knnlab.data.prepare.item_table import Catalogue  # which imports scikit-learn

        catalogue = Catalogue(table, reading)
        log(catalogue.account(list(dict.fromkeys(rows.items.where(slice(None)).values))))
        rows = rows._replace(items=rows.items._replace(values=rows.items.values + catalogue.ids))
        items = typed(as_text(catalogue.ids), items)
    ratings, account = NumberedRatings.of(rows), Account("The data")
    prepared = binarised(ratings, reading, account)
    prepared.item_table = catalogue.of(ratings.items) if catalogue else None
    if reading.encoder:
        from knnlab.data.prepare.encoder import with_vectors

        prepared = with_vectors(prepared, reading.encoder, reading.encoder_revision)
    for line in *account.lines, *account.warnings:
        log(line)
    names = names_in(given.get("names", {}), reading, ratings.items, log)
    names = (old.names if old else {}) | names
    assert account.reading
    record = account.reading.model_copy(update={"ignore_lines": []})
    data = ModelData(
        Ids([sources.users.get(one, one) for one in ratings.users], "user"),
        Ids([items[one] for one in ratings.items], "item"),
        prepared.likes,
        ratings.train.all(prepared.likes.shape),
        ledger=Ledger(record, ratings.events, basket_ids(rows), table, names, sources.files),
        prepared=prepared,
    )
    return with_names(data, names, log) if names or "names" in given else data


def _item_table(
    source: Input | None, ledger: Ledger | None, reading: Reading, items: list[str]
) -> ItemSheet | None:
    old = ledger.item_table if ledger else None
    described = reading.described
    if source is None:
        if old is None and (reading.encoder or reading.vector_column is not None):
            raise InputError("`vector_column` and `encoder` need an `item_table`.")
        if old is None and described:
            raise InputError("`text_columns` and `tag_columns` are columns of an `item_table`.")
        return old
    from knnlab.data.prepare.item_table import renewed

    if old and old.sheet.header:  # whose name for the ids serves a table of new items too
        reading = reading.model_copy(update={"item_column": old.sheet.header[old.id_column]})
    if isinstance(source, pd.DataFrame):
        new = with_ids(frames.table_of("The item table", source), reading, items, *described)
    else:
        new = read_items(fspath(source), reading, items, *described)
    return renewed(old, new, reading) if old else new


def _with_times(
    part: FilePart, previous: RatingRows, held: RatingRows, reading: Reading
) -> FilePart:
    """A model keeps its times. Rows that are said to have none come after all that it holds."""
    if held.times is None or part.rows.times is not None or not part.rows.reading:
        return part
    if not is_none(reading.time_column):
        raise InputError(
            f"The model's rows have times, and the new ones none. {part.rows.no_times}"
        )
    latest = max(times.max() for times in (held.times, previous.times) if times is not None)
    return part._replace(
        rows=part.rows._replace(times=np.full(len(part.rows.users.codes), latest + 1))
    )


def _without_users(rows: RatingRows, forget: list[Id], log: Log) -> RatingRows:
    users = Ids(list(dict.fromkeys(rows.users.values)), "user")
    if unknown := [one for one in forget if users.find(one) is None]:
        raise InputError(
            f"There is no user '{unknown[0]}' to forget. Ids look like {users.sample}."
        )
    is_forgotten = users.mask(forget)[rows.users.numbers()]
    if is_forgotten.all():
        raise InputError("No row would be left. To forget everyone, delete the model.")
    log(f"forgot {np.count_nonzero(is_forgotten):,} rows of {users.mask(forget).sum():,} users")
    return rows.where(~is_forgotten)


def _several(inputs: Input | Sequence[Input]) -> Sequence[Input]:
    return inputs if isinstance(inputs, list | tuple) else [inputs]


def _without_none(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}
