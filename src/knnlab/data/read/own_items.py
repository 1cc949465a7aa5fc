"""A user's files about items: an item table, their names, or a list of their ids."""

from collections import Counter
from contextlib import suppress

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column
from knnlab.data.read import columns, dialect
from knnlab.data.read.columns import ITEM_CODES, ITEMS, wanted_names
from knnlab.data.read.dialect import NUMBER, UnevenRows, key
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.tabular import TOTAL, content_of, read_sheet, text_of
from knnlab.data.settings import ColumnName, FileOptions, RatingOptions

NAMES = frozenset({"name", "title", "itemname", "movietitle", "productname", "booktitle"})
DESCRIPTIONS = frozenset({"description", "itemdescription", "productdescription"})
MEMBERS = "movies.*", "items.*", "names.*", "u.item", "*.item"


def read_items(location: str, options: RatingOptions, *others: ColumnName | None) -> Sheet:
    """A table with a row for each item. `others` are columns by which its header can be told."""
    named = (wanted_names(column, frozenset()) for column in others)
    wanted = frozenset().union(*_id_names(options), *named)
    # A header that is taken for data only names an item that does not exist.
    sheet = read_sheet(location, _plain(options), [[wanted]], MEMBERS, headerless=True)
    if sheet.separator and TOTAL.fullmatch(sheet.columns[item_ids(sheet, options)][-1].as_py()):
        sheet = sheet.only(np.arange(len(sheet) - 1))
        sheet.summary += "; the last row holds totals, and is left out"
    return sheet


def _plain(options: RatingOptions) -> FileOptions:
    return FileOptions(encoding=options.encoding, max_megabytes=options.max_megabytes)


def read_ids(location: str, options: RatingOptions) -> list[str]:
    """The ids of an item table, or of a file that has them one on each line or all on one."""
    name, content, plain = content_of(location, _plain(options), MEMBERS)
    with suppress(UnevenRows):
        sheet = read_items(location, options)
        if sheet.separator != " " and (sheet.header or len(sheet) > 1):
            return ids_in(sheet, options)
    text = text_of(name, content, plain).strip()
    separator = next((s for s in "\t;," if s in text), ",") if "\n" not in text else "\t"
    ids = [one for row in dialect.records(text, separator) for one in row.cells if one]
    usual = frozenset().union(*_id_names(options))
    return ids[1:] if ids and key(ids[0]) in usual else ids


def ids_in(sheet: Sheet, options: RatingOptions) -> list[str]:
    return [one for one in sheet.cells(item_ids(sheet, options)).values if one]


def item_ids(sheet: Sheet, options: RatingOptions) -> int:
    """The column of such a table that has a usual name for ids, or else the first."""
    return _first_named(sheet, _id_names(options)) or 0


def _id_names(options: RatingOptions) -> list[frozenset[str]]:
    return [wanted_names(options.item_column, ITEMS), ITEMS, ITEM_CODES, frozenset({"id"})]


def read_names(location: str, options: RatingOptions) -> tuple[dict[str, str], str]:
    """Item names by id, and a line on the columns that they come from."""
    sheet = read_items(location, options, options.name_column)
    item = item_ids(sheet, options)
    if options.name_column is not None:
        name = columns.named(sheet, options.name_column, "name_column")
    else:
        name = _name_column(sheet, item)
    names = dict(_pairs(sheet.cells(item), sheet.cells(name)))
    return names, (
        f"read {len(names):,} names from {sheet.name}: items in column {sheet.title(item)}, names "
        f"in {sheet.title(name)} {sheet.examples(name)}; `name_column` chooses another"
    )


def _first_named(sheet: Sheet, tiers: list[frozenset[str]]) -> int | None:
    keys = list(map(key, sheet.header or []))
    return next((at for usual in tiers for at, name in enumerate(keys) if name in usual), None)


def _pairs(items: Column, titles: Column) -> list[tuple[str, str]]:
    """Each id with each of its names, the most common last."""
    codes = zip(items.codes.tolist(), titles.codes.tolist(), strict=True)
    counts = Counter((items.values[i], titles.values[t]) for i, t in codes)
    return sorted(filter(all, counts), key=lambda pair: (counts[pair], pair))


def _name_column(sheet: Sheet, item: int) -> int:
    """The column with a usual name, or else the other one of the first two."""
    name = _first_named(sheet, [NAMES, DESCRIPTIONS])
    is_doubtful = False
    if name is None:
        name = 1 if item == 0 else 0
        is_doubtful = item > 1 or name == len(sheet.columns)
        is_doubtful = is_doubtful or all(map(NUMBER.fullmatch, sheet.sample(name)))
    if not is_doubtful:
        pairs = _pairs(sheet.cells(item), sheet.cells(name))
        if len(pairs) <= 1.5 * len(dict(pairs)):  # else it names the order or the customer
            return name
    raise InputError(
        f"{sheet.name}: it is unclear which column names the items. Set `name_column` to a "
        "column's name, or its number from 1."
    )
