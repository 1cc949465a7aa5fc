"""A column of times, as Unix seconds. Dates without a time zone are taken as UTC."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knnlab.core.errors import InputError
from knnlab.data.read.sheet import Sheet
from knnlab.data.settings import Reading

EARLIEST, LATEST = 1e8, 1e11  # in seconds, 1973 and 5138: a larger number is in a finer unit
YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d)")
YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/., ]+\d{4}(?!\d)")
MONTH_NAME = re.compile(r"(?i)(?=.*\b\d{4}\b).*(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)")
# As in GMT+2 or GMT-0500 (Eastern Time). pandas would take the sign the other way round.
ZONE = re.compile(r"(?i)\s*(?<![a-z])(?:GMT|UTC?|Z)\s*([+-][\d:]+)(\s*\(.*\))?")


class Times(NamedTuple):
    seconds: np.ndarray
    has_dates: bool
    day_first: bool | None = None  # None unless some date ends with its year


def read_times(sheet: Sheet, column: int, reading: Reading, is_certain: bool) -> Times:
    """Unless it `is_certain` that the column holds times, small numbers are not taken for them."""
    time_format = reading.time_format
    numbers = None if time_format else _numbers(sheet.columns[column])
    if numbers is not None and not np.isfinite(numbers).all():
        sheet.fail_at(int(np.argmin(np.isfinite(numbers))), column, "the time is missing.")
    if numbers is not None and numbers.min() >= 19000101 and numbers.max() <= 21001231:
        numbers, time_format = None, "%Y%m%d"
    if numbers is not None and numbers.min() >= 1.9e13 and numbers.max() <= 2.1e13:
        numbers, time_format = None, "%Y%m%d%H%M%S"
    if numbers is None:
        times = _dates(sheet, column, time_format, reading.day_first)
    else:
        times = _in_seconds(sheet, column, numbers, is_certain)
    if reading.has_dates not in (None, times.has_dates):
        kinds = {True: "dates", False: "plain numbers"}
        raise InputError(
            f"{sheet.name}, column {sheet.title(column)} holds {kinds[times.has_dates]}, and the "
            f"earlier rows' times are {kinds[not times.has_dates]}. Write them in the same way."
        )
    return times


def _in_seconds(sheet: Sheet, column: int, times: np.ndarray, is_certain: bool) -> Times:
    if times.max() < EARLIEST and not is_certain:
        where = f"{sheet.name}, column {sheet.title(column)}"
        raise InputError(f"{where} is too small for Unix times. Set `time_column` to use it.")
    while times.max() > LATEST:
        times = times / 1000
    if times.max() >= 10 * EARLIEST and times.min() < EARLIEST / 10:
        problem = "the time is missing, or in another unit than the rest. See `time_column`."
        sheet.fail_at(int(times.argmin()), column, problem)
    return Times(times, bool(times.max() >= EARLIEST))


def _numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        return pc.utf8_trim_whitespace(cells).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _dates(sheet: Sheet, column: int, time_format: str | None, earlier: bool | None) -> Times:
    import pandas as pd

    codes, values = sheet.text(column)
    day_first = None if time_format else _is_day_first(sheet, column, values, earlier)
    try:
        dates = pd.to_datetime(
            values if time_format else [ZONE.sub(r" \1", value) for value in values],
            format=time_format or "mixed",
            dayfirst=bool(day_first),
            utc=True,
            errors="coerce",
        )
    except (ValueError, re.error) as error:
        raise InputError(f"{sheet.name}: check `time_format`: {error}") from error
    if dates.hasnans:
        code = int(dates.isna().argmax())
        sheet.fail(column, code, f"'{values[code][:40]}' is not a date. Check `time_format`.")
    seconds = (dates - pd.Timestamp(0, tz="UTC")).total_seconds().to_numpy()
    return Times(seconds[codes], True, day_first)


def _is_day_first(
    sheet: Sheet, column: int, values: list[str], earlier: bool | None
) -> bool | None:
    """Only a number above 12 shows which is the day, unless an `earlier` file has shown it."""
    advice = "Set `time_format`, for example to '%d/%m/%Y' or '%m/%d/%Y %H:%M'."
    found = {}
    for code, value in enumerate(values):
        if match := YEAR_LAST.match(value):
            found[code] = int(match[1]), int(match[2])
        elif not YEAR_FIRST.match(value) and not MONTH_NAME.match(value):
            sheet.fail(column, code, f"'{value[:40]}' is no date in a known form. {advice}")
    if not found:
        return None
    day_first = earlier is True or any(first > 12 for first, _ in found.values())
    month_first = earlier is False or any(second > 12 for _, second in found.values())
    if day_first == month_first or (day_first and len(found) < len(values)):
        code = next(iter(found))
        sheet.fail(column, code, f"day and month are ambiguous, as in '{values[code]}'. {advice}")
    return day_first
