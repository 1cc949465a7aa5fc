"""A column of a user's table that holds a vector in each cell."""

import re

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.read.sheet import Sheet

BETWEEN = re.compile(r"[\s,|\[\]]+")


def vectors_in(sheet: Sheet, column: int, may_be_empty: bool = False) -> np.ndarray:
    """Rows × dimensions, from lists or from text such as [0.1, 0.2]. An empty cell gives zeros."""
    rows = [_numbers(sheet, row, column) for row in range(len(sheet))]
    width = next((len(numbers) for numbers in rows if len(numbers)), 0)
    if width < 2:
        raise InputError(
            f"{sheet.name}: column {sheet.title(column)} holds no vectors. `vector_column` takes "
            "a column with a list of numbers in each cell."
        )
    vectors = np.zeros((len(rows), width))
    for row, numbers in enumerate(rows):
        if len(numbers) == width:
            vectors[row] = numbers
        elif len(numbers) or not may_be_empty:
            problem = (
                f"it has {len(numbers)} numbers, and the first of `vector_column` has {width}."
            )
            sheet.fail_at(row, column, problem)
    return vectors


def _numbers(sheet: Sheet, row: int, column: int) -> np.ndarray:
    if column in sheet.lists:
        cell = sheet.lists[column][row].as_py() or []
    else:
        cell = BETWEEN.split(sheet.columns[column][row].as_py())
    try:
        numbers = np.array([part for part in cell if part != ""], float)
    except (ValueError, TypeError):
        numbers = np.array([np.nan])
    if numbers.ndim != 1 or not np.isfinite(numbers).all():
        sheet.fail_at(row, column, "a cell of `vector_column` must be a list of finite numbers.")
    return numbers
