"""Which columns of a user's table are features, and whether they are numbers or categories."""

import re
from typing import NamedTuple

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import MIN_ROWS, Column
from knnlab.data.read.alike import folded, lookalikes
from knnlab.data.read.dialect import NUMBER, key, words
from knnlab.data.read.numbers import decimal_mark, numbers_in
from knnlab.data.read.sheet import MISSING, Sheet

ROW_NAMES = frozenset({"", "id", "index", "unnamed0"})
MAX_CATEGORIES = 1000
FOR_TRAINING = "`categorical_columns` takes a column as text; `ignore_columns` leaves it out."
# $3.20, 1 250 and 12 kg are refused as numbers, rather than taken for categories.
QUANTITY = re.compile(r"[$€£(]?\s*[+−-]?[$€£]?[.,]?\d[\d.,'’\s]*(%|[^\d\s-]{1,4})?")


class FeatureColumns(NamedTuple):
    """What the first file settled. Later files are held to it."""

    header: list[str] | None
    used: list[int]
    categories: dict[int, list[str]]  # of the columns of text, in the order of their codes


def feature_columns(
    sheet: Sheet, taken: set[int], ignored: set[int], kept: set[int], categorical: set[int]
) -> tuple[FeatureColumns, list[str]]:
    """Those that are not `taken`, and lines on the columns that were used and left out."""
    lines, numeric, coded = [], [], {}
    for column in (at for at in range(len(sheet.columns)) if at not in taken):
        cells = sheet.cells(column)
        is_text = column in categorical or column in sheet.nominal or _is_text(cells)
        if column in ignored:
            lines.append(f"left out column {sheet.title(column)}: it is in `ignore_columns`")
        elif column in sheet.lists:
            lines.append(f"left out column {sheet.title(column)}: only `vector_column` takes lists")
        elif all(value.lower() in MISSING for value in cells.values):
            lines.append(f"left out column {sheet.title(column)}: it is empty")
        elif column not in kept | categorical and (why := _names_rows(sheet, column, is_text)):
            lines.append(f"left out column {sheet.title(column)}: {why} (`keep_columns` keeps it)")
        elif is_text:
            coded[column] = _categories(sheet, column)
            alike = lookalikes(cells.values, f"categories in column {sheet.title(column)}")
            lines += [f"Warning: {warning}" for warning in alike]
        else:
            numeric.append(column)
    if coded:
        lines.insert(0, f"categories in columns {sheet.titles(coded)}")
    if numeric:
        more = f" and {len(numeric) - 20:,} more" if len(numeric) > 20 else ""
        lines.insert(0, f"numbers in columns {sheet.titles(numeric[:20])}{more}")
    return FeatureColumns(sheet.header, sorted([*numeric, *coded]), coded), lines


def features_in(
    sheet: Sheet, settled: FeatureColumns, decimal: str | None, advice: str = FOR_TRAINING
) -> np.ndarray:
    """Rows × features, with NaN for missing. Categories that are new share the next code.

    The `advice` follows the complaint about a cell that is no number.
    """
    places = [place(sheet, settled.header, column) for column in settled.used]
    features = {
        at: _codes(sheet, at, settled.categories[column])
        for column, at in zip(settled.used, places, strict=True)
        if column in settled.categories
    }
    features |= _numbers(sheet, [at for at in places if at not in features], decimal, advice)
    return np.column_stack([np.empty((len(sheet), 0)), *(features[at] for at in places)])


def decimal_of(sheet: Sheet, settled: FeatureColumns, given: str | None) -> str | None:
    """The features' decimal mark, if they are written with one."""
    cells = {at: sheet.cells(at) for at in settled.used if at not in settled.categories}
    has_mark = any("." in v or "," in v for column in cells.values() for v in column.values)
    return given or (decimal_mark(sheet, cells) if has_mark and sheet.separator else None)


def place(sheet: Sheet, header: list[str] | None, column: int) -> int:
    """Of the first file's column in this one: by its name, or without a header by its number."""
    if header and header != sheet.header:
        titles = sheet.header or []
        if titles.count(header[column]) == 1:  # which tells a% from a
            return titles.index(header[column])
        if header.count(header[column]) > 1 and titles[column : column + 1] == [header[column]]:
            return column
        keys = list(map(key, titles))
        if keys.count(key(header[column])) != 1:
            raise InputError(
                f"{sheet.name} needs one column '{header[column]}', as the training file has."
            )
        return keys.index(key(header[column]))
    if column >= len(sheet.columns):
        raise InputError(f"{sheet.name} lacks column {column + 1}, which the training file has.")
    return column


def _is_text(cells: Column) -> bool:
    """Whether most cells are words. A few among numbers are a fault, to be reported."""
    counts = np.bincount(cells.codes)
    filled = np.array([value.lower() not in MISSING for value in cells.values])
    numbers = np.array([bool(NUMBER.fullmatch(v) or QUANTITY.fullmatch(v)) for v in cells.values])
    return bool(2 * counts[numbers].sum() < counts[filled].sum())


def _names_rows(sheet: Sheet, column: int, is_text: bool) -> str | None:
    """Why the column identifies rows. In a file sorted by class, that gives the class away."""
    title = sheet.header[column] if sheet.header else None
    if title is not None and key(title) in ROW_NAMES:
        return "it has no name, or that of a row's id"
    if len(sheet) < MIN_ROWS:
        return None
    codes, values = sheet.cells(column)
    distinct = len(set(values))
    if 2 * distinct > len(sheet) and title and words(title)[-1:] == ["id"]:
        return "it holds ids"
    if is_text:
        return "its text differs from row to row" if 2 * distinct > len(sheet) else None
    if distinct < len(sheet) or not all(re.fullmatch(r"\d{1,18}(\.0)?", v) for v in values):
        return None
    numbers = np.array([int(value.removesuffix(".0")) for value in values])[codes]
    if np.ptp(numbers) == len(sheet) - 1:
        return "it numbers the rows"
    steps = np.diff(numbers)
    is_dense = np.ptp(numbers) < 1.5 * len(sheet)
    if column == 0 and (is_dense or (steps > 0).all() or (steps < 0).all()):
        raise InputError(
            f"{sheet.name}: column {sheet.title(column)} could be a row number, which can give "
            "away the class. Put it in `ignore_columns`, or in `keep_columns` if it is a feature."
        )
    return None


def _categories(sheet: Sheet, column: int) -> list[str]:
    values = sheet.cells(column).values
    categories = sorted({value for value in values if value.lower() not in MISSING})
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"{sheet.name}: column {sheet.title(column)} has {len(categories):,} categories; the "
            f"limit is {MAX_CATEGORIES:,}. Put it in `ignore_columns`."
        )
    return categories


def _codes(sheet: Sheet, column: int, categories: list[str]) -> np.ndarray:
    codes, values = sheet.cells(column)
    number = {category: float(at) for at, category in enumerate(categories)}
    alike = {folded(category): code for category, code in number.items()}
    if len(alike) < len(number):  # in the first file, spelling tells categories apart
        alike = {}
    found = np.array([number.get(v, alike.get(folded(v), len(number))) for v in values], float)
    found[[value.lower() in MISSING for value in values]] = np.nan
    return found[codes]


def _numbers(
    sheet: Sheet, columns: list[int], decimal: str | None, advice: str
) -> dict[int, np.ndarray]:
    if not columns:
        return {}
    try:
        return dict(zip(columns, numbers_in(sheet, columns, decimal).T, strict=True))
    except InputError as error:
        raise InputError(f"{error} {advice}") from error
