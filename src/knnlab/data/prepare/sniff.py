"""The config entry under which a user's file runs as it stands."""

from pathlib import Path

from knnlab.core.errors import InputError
from knnlab.data.prepare import classes, ratings
from knnlab.data.prepare.account import Account
from knnlab.data.read.columns import USERS, YES_NO
from knnlab.data.read.dialect import NUMBER, UnevenRows, is_known, key
from knnlab.data.read.own_classes import LABELS, TEXTS
from knnlab.data.read.own_ratings import MEMBERS, header_of
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.tabular import read_sheet
from knnlab.data.settings import RatingOptions, RatingsData, TableData, parse


def entry_for(path: str | Path) -> dict[str, object]:
    """The entry, checked by preparing the data. An InputError says what a user must set."""
    location = str(path)
    entry = _settings(location)
    entry = {"kind": entry["kind"], "path": location} | entry
    data, files, account = parse(entry), {"main": location}, Account(location)
    if isinstance(data, RatingsData):
        ratings.prepare(data, files, account)
    elif isinstance(data, TableData):
        classes.table(data, files, account)
    return entry


def _settings(location: str) -> dict[str, object]:
    if Path(location).is_dir():
        raise InputError(f"{location} is a folder. For .txt files by class, set `kind` to text.")
    options = RatingOptions()
    of_ratings = header_of(options)
    try:
        sheet = read_sheet(location, options, [of_ratings, [LABELS]], MEMBERS["main"])
    except UnevenRows:
        return {"kind": "ratings"}  # reading it as that names the line, and `layout`
    names = set(map(key, sheet.header or []))
    if is_known(sheet.header or [], [of_ratings]) or (names & USERS and not names & LABELS):
        return {"kind": "ratings"}
    if names & LABELS and names & TEXTS:
        raise InputError(f"{location} holds labelled text. Set `kind` to text.")
    if names & LABELS:
        return {"kind": "table"}
    last = max((at for at in range(len(sheet.columns)) if sheet.sample(at)), default=0)
    could_be_ratings = not sheet.header and last < 4 and not _has_fractions(sheet)
    is_yes_no = all(cell.lower() in YES_NO for cell in sheet.sample(last))
    if _holds_classes(sheet, last) and not (could_be_ratings and (is_yes_no or last < 2)):
        return {"kind": "table", "label_column": sheet.header[last] if sheet.header else last + 1}
    if could_be_ratings:
        return {"kind": "ratings"}
    raise InputError(
        f"{location}: its columns do not show what it holds. For classification, set `kind` to "
        "table and `label_column`. For ratings, set `user_column` and `item_column`, or `layout`."
    )


def _holds_classes(sheet: Sheet, column: int) -> bool:
    """A few words, such as the names of species."""
    values = sheet.sample(column)
    is_few = len(values) <= min(30, len(sheet) / 3)
    is_word = not any(NUMBER.fullmatch(value) or value[0].isdecimal() for value in values)
    return column in sheet.nominal or (is_few and is_word)


def _has_fractions(sheet: Sheet) -> bool:
    cells = [cell for column in range(len(sheet.columns))[:2] for cell in sheet.sample(column)]
    return any(NUMBER.fullmatch(cell) and float(cell.replace(",", ".")) % 1 for cell in cells)
