"""The config entry under which a user's file runs as it stands."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import regex

from knnlab.core.errors import InputError
from knnlab.data import folders
from knnlab.data.prepare import classes, ratings
from knnlab.data.prepare.account import Account
from knnlab.data.prepare.terms import UNSPACED
from knnlab.data.read import columns
from knnlab.data.read.columns import QUANTITIES, RATINGS, USERS, YES_NO
from knnlab.data.read.dialect import NUMBER, TEXT_NAMES, UnevenRows, is_known, key
from knnlab.data.read.own_classes import LABELS, TEXTS, class_sheet
from knnlab.data.read.own_ratings import MEMBERS, WIDE, header_of
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.tabular import read_sheet
from knnlab.data.settings import (
    RatingOptions,
    RatingsData,
    TableData,
    TextData,
    TextOptions,
    parse,
)
from knnlab.data.sources.origins import origins

RATING_KEYS, TABLE_KEYS, TEXT_KEYS = ({*d.model_fields} for d in (RatingsData, TableData, TextData))
OF_RATINGS = RATING_KEYS - TABLE_KEYS - TEXT_KEYS
OF_CLASSES = (TABLE_KEYS | TEXT_KEYS) - RATING_KEYS
# The config's defaults are the poster's, whose stop words must be downloaded.
FOR_TEXT = {"stop_words": "none", "term_weights": "log"}
WHAT = {
    "ratings": "ratings, to recommend from",
    "table": "a table, to classify",
    "text": "text, to classify",
}
# Words in a cell, on average. A name or a title may be a phrase, and is seldom a sentence.
PHRASE, SENTENCE = 3, 6
SPOKEN_WORD = regex.compile(rf"{UNSPACED}{{1,2}}|\S*\p{{L}}\S*")


def entry_for(locations: Sequence[str], given: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """The entry, checked by preparing the data, and an account of what was chosen and read."""
    kind = given.get("kind", "ratings" if given.keys() & OF_RATINGS or locations[1:] else None)
    entry = _settings(locations[0], given, kind)
    entry = {"kind": entry["kind"], "path": [*locations] if locations[1:] else locations[0]} | entry
    data, account = parse(entry := entry | {**given}), Account(locations[0])
    if foreign := given.keys() - type(data).model_fields.keys():
        raise InputError(f"`{min(foreign)}` is not for data whose `kind` is {data.kind}.")
    files = {
        role: f"{o.location}#{o.member}" if o.member else o.location
        for role, o in origins(data).items()
        if role != "stop_words"  # which the study downloads
    }
    if isinstance(data, RatingsData):
        ratings.prepare(data, files, account)
    elif isinstance(data, TableData):
        classes.table(data, files, account)
    elif isinstance(data, TextData):
        classes.text(data, files, account)
    choice = f"Taking the data as {WHAT[data.kind]}. `kind` and the flags for columns change that."
    return entry, "\n".join([choice, *account.lines, *(f"Warning: {w}" for w in account.warnings)])


def of_classes(sheet: Sheet | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """The kind and the columns of labelled rows, under what is given. Folders have no sheet."""
    kind = given.get("kind")
    if sheet is None:
        if kind not in (None, "text"):
            raise InputError("Folders can hold only text. Name a file, or set `kind` to text.")
        return {"kind": "text"} | FOR_TEXT
    if kind is None and not given.keys() & (TABLE_KEYS - TEXT_KEYS):
        kind = "text" if given.keys() & (TEXT_KEYS - TABLE_KEYS) or _is_text(sheet) else None
    if kind == "text":
        return {"kind": "text"} | _text_columns(sheet, given) | FOR_TEXT
    if "label_column" in given or _names(sheet) & LABELS:
        return {"kind": "table"}
    if not _holds_classes(sheet, _last(sheet)):
        raise InputError(f"{sheet.name}: set `label_column` to the column of classes.")
    return {"kind": "table", "label_column": _name(sheet, _last(sheet))}


def _settings(location: str, given: Mapping[str, Any], kind: str | None) -> dict[str, object]:
    if kind != "ratings" and folders.has_classes(location):
        return of_classes(None, given)
    if kind in ("table", "text") or (not kind and given.keys() & OF_CLASSES):
        options = TextOptions(**{k: v for k, v in given.items() if k in TextOptions.model_fields})
        return of_classes(class_sheet(location, options), given)
    reading = RatingOptions(**{k: v for k, v in given.items() if k in RatingOptions.model_fields})
    if reading.layout in WIDE:
        return {"kind": kind}
    of_ratings = header_of(reading)
    try:
        sheet = read_sheet(location, reading, [of_ratings, [LABELS]], MEMBERS["main"])
    except UnevenRows:
        return {"kind": "ratings"}  # reading it as that names the line, and `layout`
    names, is_log = _names(sheet), is_known(sheet.header or [], [of_ratings])
    may_be_text = not names & USERS or names & TEXT_NAMES
    if may_be_text and not (kind or is_log) and _is_text(sheet):
        return of_classes(sheet, given)
    if kind or is_log or (names & USERS and not names & LABELS):
        is_open = not (names & RATINGS or given.keys() & {"rating_column", "combine"})
        return {"kind": "ratings"} | ({"combine": "sum"} if is_open and names & QUANTITIES else {})
    last = _last(sheet)
    could_be_ratings = not sheet.header and last < 4 and not _has_fractions(sheet)
    is_yes_no = all(cell.lower() in YES_NO for cell in sheet.sample(last))
    is_classes = _holds_classes(sheet, last) and not (could_be_ratings and (is_yes_no or last < 2))
    if names & LABELS or is_classes or _is_text(sheet):
        return of_classes(sheet, given)
    if could_be_ratings:
        return {"kind": "ratings"}
    raise InputError(
        f"{location}: its columns do not show what it holds. For classification, set "
        "`label_column`, and for text `text_column`. For ratings, set `user_column` and "
        "`item_column`, or `layout`."
    )


def _is_text(sheet: Sheet) -> bool:
    """Whether a column holds documents, rather than names beside other features."""
    if _names(sheet) & LABELS and _names(sheet) & TEXTS:
        return True
    longest = max((_words_in(sheet, at) for at in _varied(sheet)), default=0)
    is_prose = longest >= SENTENCE
    if len(sheet.columns) == 2:  # which leaves no room for other features
        is_prose = longest >= PHRASE or max(_words_in(sheet, 0), _words_in(sheet, 1)) >= SENTENCE
    return is_prose and bool(_names(sheet) & LABELS or _repeating(sheet))


def _text_columns(sheet: Sheet, given: Mapping[str, Any]) -> dict[str, object]:
    """A column that has no usual name is known by its cells, if no other could be meant."""
    known = {}
    usual_names = {"text_column": TEXTS, "label_column": LABELS, "vector_column": frozenset[str]()}
    for option, usual in usual_names.items():
        if option in given:
            known[option] = columns.named(sheet, given[option], option)
        elif (column := columns.find(sheet, usual, option)) is not None:
            known[option] = column
    found: dict[str, object] = {}
    for option in ("text_column", "label_column"):
        if option in known or (option == "text_column" and "vector_column" in known):
            continue
        could = [at for at in range(len(sheet.columns)) if at not in known.values()]
        if could[1:] and option == "text_column":
            phrases = [at for at in could if _words_in(sheet, at) > 1]
            could = [at for at in _varied(sheet) if at in phrases] or phrases
        elif could[1:]:
            could = [at for at in _repeating(sheet) if at in could]
        if len(could) != 1:
            which = f"one of the columns {sheet.titles(could)}" if could else "its name or number"
            raise InputError(f"{sheet.name}: set `{option}` to {which}.")
        known[option], found[option] = could[0], _name(sheet, could[0])
    return found


def _varied(sheet: Sheet) -> list[int]:
    """The columns whose cells do not repeat as classes do."""
    return [at for at in range(len(sheet.columns)) if 2 * _distinct(sheet, at) > len(sheet)]


def _repeating(sheet: Sheet) -> list[int]:
    return [at for at in range(len(sheet.columns)) if 2 < 2 * _distinct(sheet, at) <= len(sheet)]


def _distinct(sheet: Sheet, column: int) -> int:
    return len(sheet.columns[column].unique())


def _words_in(sheet: Sheet, column: int) -> float:
    return float(np.mean([len(SPOKEN_WORD.findall(cell)) for cell in sheet.sample(column) or [""]]))


def _names(sheet: Sheet) -> set[str]:
    return set(map(key, sheet.header or []))


def _name(sheet: Sheet, column: int) -> str | int:
    return sheet.header[column] if sheet.header and sheet.header[column] else column + 1


def _last(sheet: Sheet) -> int:
    return max((at for at in range(len(sheet.columns)) if sheet.sample(at)), default=0)


def _holds_classes(sheet: Sheet, column: int) -> bool:
    """A few words, such as the names of species."""
    values = sheet.sample(column)
    is_few = len(values) <= min(30, len(sheet) / 3)
    is_word = not any(NUMBER.fullmatch(value) or value[0].isdecimal() for value in values)
    return column in sheet.nominal or (is_few and is_word)


def _has_fractions(sheet: Sheet) -> bool:
    cells = [cell for column in range(len(sheet.columns))[:2] for cell in sheet.sample(column)]
    return any(NUMBER.fullmatch(cell) and float(cell.replace(",", ".")) % 1 for cell in cells)
