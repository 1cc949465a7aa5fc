"""A user's files about items: an item table, their names, or a list of their ids."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column
from knnlab.data.read import columns, dialect
from knnlab.data.read.alike import require_zeros_kept
from knnlab.data.read.columns import ITEM_CODES, ITEMS, QUANTITIES, YES_NO, wanted_names
from knnlab.data.read.dialect import NUMBER, UnevenRows, key
from knnlab.data.read.sheet import MISSING, NoRows, Sheet
from knnlab.data.read.tabular import TOTAL, content_of, read_sheet, text_of
from knnlab.data.settings import ColumnName, FileOptions, RatingOptions

NAMES = frozenset({"name", "title", "itemname", "movietitle", "productname", "booktitle"})
DESCRIPTIONS = frozenset({"description", "itemdescription", "productdescription"})
MEMBERS = "movies.*", "items.*", "names.*", "u.item", "*.item"
STOCK = frozenset({"stock", "instock", "available", "availability", "inventory", "onhand"})
STOCK |= {name + end for name in STOCK | {"variantinventory"} for end in ("qty", "quantity")}
STOCK |= QUANTITIES | {"stocklevel", "stockstatus", "unitsinstock", "quantityonhand", "qtyonhand"}
IN_STOCK = YES_NO | {"instock": 1, "available": 1, "outofstock": 0, "soldout": 0, "unavailable": 0}
AMOUNT = re.compile(r"[-+]?[0-9][0-9\s.,']*")  # whichever marks are decimal, its sign is clear


class ItemSheet(NamedTuple):
    """A table with rows of items, and the column of their ids."""

    sheet: Sheet
    id_column: int

    @property
    def ids(self) -> Column:
        return self.sheet.ids(self.id_column)


def read_items(
    location: str, options: RatingOptions, items: Collection[str], *others: ColumnName | None
) -> ItemSheet:
    """`items` are those of the events. `others` are columns by which the header can be told."""
    named = (wanted_names(column, frozenset()) for column in others)
    wanted = _id_names(options).union(*named)
    # A header that is taken for data only names an item that does not exist.
    sheet = read_sheet(location, _plain(options), [[wanted]], MEMBERS, headerless=True)
    return with_ids(sheet, options, items, *others)


def with_ids(
    sheet: Sheet, options: RatingOptions, items: Collection[str], *others: ColumnName | None
) -> ItemSheet:
    at = _id_column(sheet, options, set(items), others)
    last = sheet.columns[at][-1].as_py().strip()
    if sheet.separator and TOTAL.fullmatch(last) and last not in items:
        sheet = sheet.only(np.arange(len(sheet) - 1))
        sheet.summary += "; the last row holds totals, and is left out"
    require_zeros_kept(sheet.ids(at).values, items, sheet.name)
    return ItemSheet(sheet, at)


def _id_column(
    sheet: Sheet, options: RatingOptions, items: set[str], others: Iterable[ColumnName | None]
) -> int:
    """The one that is named as the events' column, or else the one that holds their items."""
    own_name = wanted_names(options.item_column, frozenset({"item", "itemid"}))
    if (found := _first_named(sheet, [own_name])) is not None:
        return found
    keys = [*map(key, sheet.header or [""] * len(sheet.columns))]
    taken = STOCK | {key(str(name)) for name in others}
    # Ids that have lost their zeros or gained decimals still show which column was meant.
    bare = set(map(_bare, items))
    shared = {
        at: len(bare.intersection(map(_bare, filter(None, sheet.cells(at).values))))
        for at in range(len(keys))
        if keys[at] not in taken and str(at + 1) not in taken
    }
    possible = [at for at in shared if shared[at] and 2 * shared[at] >= max(shared.values())]
    usual = [at for at in possible or range(len(keys)) if keys[at] in _id_names(options)]
    if not possible:
        return min(usual, default=0)
    if len(usual or possible) > 1:
        name = options.item_column if isinstance(options.item_column, str) else "item"
        raise InputError(
            f"{sheet.name}: columns {sheet.titles(usual or possible)} could each hold the items' "
            f"ids. In its header, call the right one '{name}'."
        )
    return min(usual or possible)


def _bare(one: str) -> str:
    return one.removesuffix(".0").lstrip("0")


def _id_names(options: RatingOptions) -> frozenset[str]:
    return wanted_names(options.item_column, ITEMS) | ITEMS | ITEM_CODES | {"id"}


def _plain(options: RatingOptions) -> FileOptions:
    return FileOptions(encoding=options.encoding, max_megabytes=options.max_megabytes)


def read_ids(
    location: str, options: RatingOptions, items: Collection[str], in_stock: bool
) -> list[str]:
    """The ids of an item table, or of a file that has them one on each line or all on one."""
    name, content, plain = content_of(location, _plain(options), MEMBERS)
    uneven = None
    try:
        table = read_items(location, options, items)
        if table.sheet.separator != " " and (table.sheet.header or len(table.sheet) > 1):
            return ids_in(table, in_stock)
    except NoRows:
        return []
    except UnevenRows as error:  # as a single column is, too
        uneven = error
    text = text_of(name, content, plain).strip()
    separator = next((s for s in "\t;," if s in text), ",") if "\n" not in text else "\t"
    rows = [[*filter(None, row.cells)] for row in dialect.records(text, separator)]
    ids = [one for row in rows for one in row]
    strangers = set(ids) - set(items)
    if uneven and rows[1:] and (len(ids) > len(rows) or re.search("[,;|]", "".join(strangers))):
        raise uneven
    return ids[1:] if ids and key(ids[0]) in _id_names(options) else ids


def ids_in(table: ItemSheet, in_stock: bool) -> list[str]:
    """With `in_stock`, only of the rows for which no column of stock says that there is none."""
    sheet, is_kept = table.sheet, np.ones(len(table.sheet), bool)
    for at, name in enumerate(sheet.header or []):
        if in_stock and at != table.id_column and key(name) in STOCK:
            is_kept &= ~_has_none(sheet, at)
    return [one for one in table.ids.where(is_kept).values if one]


def _has_none(sheet: Sheet, column: int) -> np.ndarray:
    """An empty cell says that the stock is not tracked."""
    codes, cells = sheet.cells(column)
    has_none = np.zeros(len(cells), bool)
    for code, cell in enumerate(cells):
        if AMOUNT.fullmatch(cell):
            has_none[code] = cell.startswith("-") or not re.search("[1-9]", cell)
        elif key(cell) in IN_STOCK:
            has_none[code] = not IN_STOCK[key(cell)]
        elif cell.lower() not in MISSING:
            problem = f"'{cell[:40]}' does not say whether there is stock."
            sheet.fail(column, code, f"{problem} Write a number, yes or no, or delete the line.")
    return has_none[codes]


def read_names(
    location: str, options: RatingOptions, items: Collection[str]
) -> tuple[dict[str, str], str]:
    """Item names by id, and a line on the columns that they come from."""
    sheet, item = table = read_items(location, options, items, options.name_column)
    if options.name_column is not None:
        name = columns.named(sheet, options.name_column, "name_column")
    else:
        name = _name_column(sheet, item)
    names = dict(_pairs(table.ids, sheet.cells(name)))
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
