"""Which columns of a user's table are features, and whether they are numbers or categories."""

import re

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import MIN_ROWS, Column, Examples
from knnlab.data.read.alike import lookalikes
from knnlab.data.read.dialect import NUMBER, key, words
from knnlab.data.read.numbers import numbers_in
from knnlab.data.read.sheet import MISSING, Sheet

ROW_NAMES = frozenset({"", "id", "index", "unnamed0"})
MAX_CATEGORIES = 1000
# $3.20, 1 250 and 12 kg are refused as numbers, rather than taken for categories.
QUANTITY = re.compile(r"[$€£(]?\s*[+−-]?[$€£]?[.,]?\d[\d.,'’\s]*(%|[^\d\s-]{1,4})?")


def examples_of(
    sheet: Sheet,
    label: int,
    labels: np.ndarray,
    ignored: set[int],
    kept: set[int],
    categorical: set[int],
    decimal: str | None,
) -> tuple[Examples, list[str]]:
    """The rows, and lines on the columns that were used and left out."""
    lines, numeric, coded = [], [], {}
    for column in (at for at in range(len(sheet.columns)) if at != label):
        cells = sheet.cells(column)
        is_text = column in categorical or column in sheet.nominal or _is_text(cells)
        if column in ignored:
            lines.append(f"left out column {sheet.title(column)}: it is in `ignore_columns`")
        elif all(value.lower() in MISSING for value in cells.values):
            lines.append(f"left out column {sheet.title(column)}: it is empty")
        elif column not in kept | categorical and (why := _names_rows(sheet, column, is_text)):
            lines.append(f"left out column {sheet.title(column)}: {why} (`keep_columns` keeps it)")
        elif is_text:
            coded[column] = _codes(sheet, column)
            alike = lookalikes(cells.values, f"categories in column {sheet.title(column)}")
            lines += [f"Warning: {warning}" for warning in alike]
        else:
            numeric.append(column)
    features = coded | _numbers(sheet, numeric, decimal)
    if not features:
        raise InputError("; ".join([f"{sheet.name} has no feature beside its label", *lines]) + ".")
    used = sorted(features)
    if coded:
        lines.insert(0, f"categories in columns {sheet.titles(coded)}")
    if numeric:
        more = f" and {len(numeric) - 20:,} more" if len(numeric) > 20 else ""
        lines.insert(0, f"numbers in columns {sheet.titles(numeric[:20])}{more}")
    X = np.column_stack([features[column] for column in used])
    return Examples(X, labels, tuple(used.index(column) for column in coded)), lines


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


def _codes(sheet: Sheet, column: int) -> np.ndarray:
    codes, values = sheet.cells(column)
    categories = sorted({value for value in values if value.lower() not in MISSING})
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"{sheet.name}: column {sheet.title(column)} has {len(categories):,} categories; the "
            f"limit is {MAX_CATEGORIES:,}. Put it in `ignore_columns`."
        )
    number = {category: float(at) for at, category in enumerate(categories)}
    return np.array([number.get(value, np.nan) for value in values])[codes]


def _numbers(sheet: Sheet, columns: list[int], decimal: str | None) -> dict[int, np.ndarray]:
    if not columns:
        return {}
    try:
        return dict(zip(columns, numbers_in(sheet, columns, decimal).T, strict=True))
    except InputError as error:
        raise InputError(
            f"{error} `categorical_columns` takes a column as text; `ignore_columns` leaves it out."
        ) from error
