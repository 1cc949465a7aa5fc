"""Columns of numbers, with either decimal mark and with marks between thousands."""

import re
from collections.abc import Sequence

import numpy as np

from knnlab.data.datasets import Column
from knnlab.data.read.dialect import NUMBER
from knnlab.data.read.sheet import MISSING, Sheet

GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([.,]\d+)?") for mark in ".,"}


def numbers_in(sheet: Sheet, columns: Sequence[int], decimal: str | None) -> np.ndarray:
    """Rows × columns of finite numbers, or NaN for missing. They have one decimal mark."""
    cells = {
        column: Column(codes, [value.replace("−", "-") for value in values])
        for column, (codes, values) in zip(columns, map(sheet.cells, columns), strict=True)
    }
    decimal = decimal or decimal_mark(sheet, cells)
    other = "," if decimal == "." else "."
    parsed = []
    for column, (codes, values) in cells.items():
        numbers = np.empty(len(values))
        for code, value in enumerate(values):
            plain = value.replace(other, "") if GROUPED[other].fullmatch(value) else value
            is_number = NUMBER.fullmatch(plain) and other not in plain
            numbers[code] = float(plain.replace(",", ".")) if is_number else np.nan
            if not np.isfinite(numbers[code]) and value.lower() not in MISSING:
                mark = f" with '{decimal}' as its decimal mark" if other in plain else ""
                sheet.fail(column, code, f"'{value[:40]}' is not a number{mark}.")
        parsed.append(numbers[codes])
    return np.column_stack(parsed)


def decimal_mark(sheet: Sheet, cells: dict[int, Column]) -> str:
    """A comma, if some value can be read no other way."""
    doubtful, has_point = None, False
    for column, (_, values) in cells.items():
        for code, value in enumerate(values):
            if "," in value and NUMBER.fullmatch(value):
                if not GROUPED[","].fullmatch(value):
                    return ","
                doubtful = doubtful or (column, code, value)
            if "." in value and not GROUPED["."].fullmatch(value):
                has_point = True
            elif "." in value and sheet.separator == ";":  # where 1.250 is often 1250
                doubtful = doubtful or (column, code, value)
    if doubtful and not has_point:
        column, code, value = doubtful
        sheet.fail(column, code, f"'{value}' could be a decimal or thousands. Set `decimal`.")
    return "."
