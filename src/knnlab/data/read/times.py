"""A column of times, as Unix seconds. Dates without a time zone are taken as UTC."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knnlab.core.errors import InputError
from knnlab.data.read.sheet import Sheet

EARLIEST, LATEST = 1e8, 1e11  # in seconds, 1973 and 5138: a larger number is in a finer unit
YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d)")
YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/., ]+\d{4}(?!\d)")
MONTH_NAME = re.compile(r"(?i)(?=.*\b\d{4}\b).*(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)")
# As in GMT+2 or GMT-0500 (Eastern Time). pandas would take the sign the other way round.
ZONE = re.compile(r"(?i)\s*(?<![a-z])(?:GMT|UTC?|Z)\s*([+-][\d:]+)(\s*\(.*\))?")


def seconds(sheet: Sheet, column: int, time_format: str | None, is_certain: bool) -> np.ndarray:
    """Unless it `is_certain` that the column holds times, small numbers are not taken for them."""
    numbers = None if time_format else _numbers(sheet.columns[column])
    where = f"{sheet.name}, column {sheet.title(column)}"
    if numbers is not None and not np.isfinite(numbers).all():
        sheet.fail_at(int(np.argmin(np.isfinite(numbers))), column, "the time is missing.")
    if numbers is not None and numbers.min() >= 19000101 and numbers.max() <= 21001231:
        numbers, time_format = None, "%Y%m%d"
    if numbers is not None and numbers.min() >= 1.9e13 and numbers.max() <= 2.1e13:
        numbers, time_format = None, "%Y%m%d%H%M%S"
    times = _dates(sheet, column, time_format) if numbers is None else numbers
    if numbers is None:
        return times
    if times.max() < EARLIEST and not is_certain:
        raise InputError(f"{where} is too small for Unix times. Set `time_column` to use it.")
    while times.max() > LATEST:
        times = times / 1000
    if times.max() >= 10 * EARLIEST and times.min() < EARLIEST / 10:
        problem = "the time is missing, or in another unit than the rest. See `time_column`."
        sheet.fail_at(int(times.argmin()), column, problem)
    return times


def _numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        return pc.utf8_trim_whitespace(cells).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _dates(sheet: Sheet, column: int, time_format: str | None) -> np.ndarray:
    import pandas as pd

    codes, values = sheet.text(column)
    day_first = False if time_format else _is_day_first(sheet, column, values)
    try:
        dates = pd.to_datetime(
            values if time_format else [ZONE.sub(r" \1", value) for value in values],
            format=time_format or "mixed",
            dayfirst=day_first,
            utc=True,
            errors="coerce",
        )
    except (ValueError, re.error) as error:
        raise InputError(f"{sheet.name}: check `time_format`: {error}") from error
    if dates.hasnans:
        code = int(dates.isna().argmax())
        sheet.fail(column, code, f"'{values[code][:40]}' is not a date. Check `time_format`.")
    return (dates - pd.Timestamp(0, tz="UTC")).total_seconds().to_numpy()[codes]


def _is_day_first(sheet: Sheet, column: int, values: list[str]) -> bool:
    """Only a number above 12 shows which is the day."""
    advice = "Set `time_format`, for example to '%d/%m/%Y' or '%m/%d/%Y %H:%M'."
    found = {}
    for code, value in enumerate(values):
        if match := YEAR_LAST.match(value):
            found[code] = int(match[1]), int(match[2])
        elif not YEAR_FIRST.match(value) and not MONTH_NAME.match(value):
            sheet.fail(column, code, f"'{value[:40]}' is no date in a known form. {advice}")
    day_first, month_first = (any(pair[at] > 12 for pair in found.values()) for at in (0, 1))
    if found and (day_first == month_first or (day_first and len(found) < len(values))):
        code = next(iter(found))
        sheet.fail(column, code, f"day and month are ambiguous, as in '{values[code]}'. {advice}")
    return day_first
