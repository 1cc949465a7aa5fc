"""The config entry under which a user's file runs as it stands."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from knnlab.core.errors import InputError
from knnlab.data.prepare import classes, ratings
from knnlab.data.prepare.account import Account
from knnlab.data.read.columns import QUANTITIES, RATINGS, USERS, YES_NO
from knnlab.data.read.dialect import NUMBER, UnevenRows, is_known, key
from knnlab.data.read.own_classes import LABELS, TEXTS
from knnlab.data.read.own_ratings import MEMBERS, WIDE, header_of
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.tabular import read_sheet
from knnlab.data.settings import FileOptions, RatingOptions, RatingsData, TableData, parse
from knnlab.data.sources.origins import origins

OF_RATINGS = {*RatingOptions.model_fields, "names", "item_table"} - {*FileOptions.model_fields}


def entry_for(locations: Sequence[str], given: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """The entry, checked by preparing the data, and an account of what was chosen and read."""
    kind = "table" if "label_column" in given else None
    kind = given.get("kind", "ratings" if given.keys() & OF_RATINGS or locations[1:] else kind)
    entry = _settings(locations[0], given, kind)
    entry = {"kind": entry["kind"], "path": [*locations] if locations[1:] else locations[0]} | entry
    data, account = parse(entry := entry | {**given}), Account(locations[0])
    if foreign := given.keys() - type(data).model_fields.keys():
        raise InputError(f"`{min(foreign)}` is not for data whose `kind` is {data.kind}.")
    files = {
        role: f"{o.location}#{o.member}" if o.member else o.location
        for role, o in origins(data).items()
    }
    if isinstance(data, RatingsData):
        ratings.prepare(data, files, account)
    elif isinstance(data, TableData):
        classes.table(data, files, account)
    what = "ratings, to recommend from" if data.kind == "ratings" else "a table, to classify"
    choice = f"Taking the data as {what}. `kind` and the flags for columns change that."
    return entry, "\n".join([choice, *account.lines, *(f"Warning: {w}" for w in account.warnings)])


def _settings(location: str, given: Mapping[str, Any], kind: str | None) -> dict[str, object]:
    if Path(location).is_dir():
        raise InputError(f"{location} is a folder. For .txt files by class, set kind to text.")
    options = RatingOptions(**{k: v for k, v in given.items() if k in RatingOptions.model_fields})
    if options.layout in WIDE or "label_column" in given:
        return {"kind": kind}
    of_ratings = header_of(options)
    try:
        sheet = read_sheet(location, options, [of_ratings, [LABELS]], MEMBERS["main"])
    except UnevenRows:
        return {"kind": kind or "ratings"}  # reading it as that names the line, and `layout`
    names = set(map(key, sheet.header or []))
    is_log = is_known(sheet.header or [], [of_ratings]) or (names & USERS and not names & LABELS)
    if kind == "ratings" or (is_log and not kind):
        is_open = not (names & RATINGS or given.keys() & {"rating_column", "combine"})
        return {"kind": "ratings"} | ({"combine": "sum"} if is_open and names & QUANTITIES else {})
    if names & LABELS and names & TEXTS:
        raise InputError(f"{location} holds labelled text. Set kind to text.")
    if names & LABELS:
        return {"kind": "table"}
    last = max((at for at in range(len(sheet.columns)) if sheet.sample(at)), default=0)
    could_be_ratings = not sheet.header and last < 4 and not _has_fractions(sheet)
    is_yes_no = all(cell.lower() in YES_NO for cell in sheet.sample(last))
    if _holds_classes(sheet, last) and not (could_be_ratings and (is_yes_no or last < 2)):
        return {"kind": "table", "label_column": sheet.header[last] if sheet.header else last + 1}
    if could_be_ratings and not kind:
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
