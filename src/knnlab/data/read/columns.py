"""Finding a column by its name, and those of the user, the item, the rating and the time."""

import re
from collections.abc import Iterable

from knnlab.core.errors import InputError, nearest
from knnlab.data.read.dialect import NUMBER, key, words
from knnlab.data.read.sheet import Sheet
from knnlab.data.settings import is_none


def _with(endings: tuple[str, ...], *names: str) -> frozenset[str]:
    return frozenset(name + ending for name in names for ending in endings)


ColumnChoice = str | int | None

USERS = _with(("", "id"), "user", "customer", "visitor", "member", "reviewer") | {"uid", "username"}
BUYERS = _with(("", "id"), "buyer", "client", "shopper") | {"email", "customeremail"}
ITEMS = _with(("", "id"), "item", "movie", "film", "product", "song", "track", "book", "article")
ITEMS |= {"artist", "artistid", "iid", "isbn", "asin", "sku"}
ITEM_CODES = _with(("code", "no", "number"), "stock", "item", "product", "article")
ITEM_LINES = frozenset({"lineitemsku"})
QUANTITIES = frozenset({"quantity", "qty", "units", "lineitemquantity"})
RATINGS = frozenset({"rating", "ratings", "score", "stars", "overall", "bookrating"})
BASKETS = _with(("", "id", "no", "nr", "number"), "order", "invoice", "basket", "transaction")
TIMES = frozenset({"timestamp", "unixtime", "unixreviewtime", "datetime", "ts"})

TIME_WORDS = TIMES | {"time", "date"}
ID_WORDS = _with(("id",), "", "order", "session", "invoice", "transaction", "review", "event")
ID_WORDS |= {"no", "nr", "code", "index"}
ID_NAMES = USERS | BUYERS | ITEMS
SUMMARY_WORDS = frozenset({"avg", "average", "mean", "total", "n", "num", "number", "imdb"})
YES_NO = {
    **dict.fromkeys(["yes", "y", "true", "t", "like", "liked", "up", "positive"], 1.0),
    **dict.fromkeys(["no", "n", "false", "f", "dislike", "disliked", "down", "negative"], 0.0),
}
DATE = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})($|[T ]\d\d?:)")
UNIX = re.compile(r"(9\d{8}|1\d{9})(\d{3}|\.\d+)?$")  # seconds or milliseconds from 1998 to 2033


def wanted_names(given: ColumnChoice, usual: frozenset[str]) -> frozenset[str]:
    return frozenset({key(given)}) if isinstance(given, str) and not given.isdecimal() else usual


def find(sheet: Sheet, usual: Iterable[str], option: str) -> int | None:
    """The column with a usual name. If two have one, the user must choose."""
    found = [at for at, name in enumerate(sheet.header or []) if key(name) in usual]
    if len(found) > 1:
        titles = " and ".join(map(sheet.title, found))
        raise InputError(f"{sheet.name}: columns {titles} could both be meant. Set `{option}`.")
    return found[0] if found else None


def named(sheet: Sheet, wanted: str | int, option: str) -> int:
    """The column with this name, or this number counted from 1."""
    if (found := find(sheet, [key(str(wanted))], option)) is not None and isinstance(wanted, str):
        return found
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(sheet.columns):
        return int(wanted) - 1
    hint = nearest(wanted, sheet.header) if sheet.header else "The file has no header."
    raise InputError(
        f"{sheet.name} has no column '{wanted}'. {hint} "
        f"`{option}` takes a name, or a number from 1 to {len(sheet.columns)}."
    )


def lacks(sheet: Sheet, wanted: ColumnChoice) -> bool:
    """Whether a column was named that is not there."""
    is_there = key(str(wanted)) in map(key, sheet.header or [])
    is_there |= str(wanted).isdecimal() and int(str(wanted)) <= len(sheet.columns)
    return wanted is not None and not is_there


def id_column(sheet: Sheet, given: ColumnChoice, what: str) -> int:
    """The column of the "user" or the "item"."""
    option = f"{what}_column"
    if given is not None:
        return named(sheet, given, option)
    if not sheet.header:
        return 0 if what == "user" else 1
    tiers = [USERS, BUYERS] if what == "user" else [ITEMS, ITEM_CODES, ITEM_LINES]
    for usual in tiers:
        if (found := find(sheet, usual, option)) is not None:
            return found
    raise InputError(
        f"{sheet.name}: no column has a usual name for the {what}. Set `{option}` to one of: "
        f"{', '.join(sheet.header[:30])}. If each item has a column, set `layout` to matrix."
    )


def rating_column(
    sheet: Sheet, given: ColumnChoice, others: list[int], usual: frozenset[str]
) -> int | None:
    """One of `others`, or None. A column that could hold ratings is never passed over."""
    if given is not None:
        return None if is_none(given) else named(sheet, given, "rating_column")
    if not sheet.header:
        return next((column for column in others if sheet.sample(column)), None)
    if (found := find(sheet, usual, "rating_column")) is not None:
        return found
    possible = [at for at in others if _could_hold_ratings(sheet.header[at], sheet.sample(at))]
    if not possible:
        return None
    name = words(sheet.header[possible[0]])
    is_named = name[-1] in ("rating", "stars", "liked") and not SUMMARY_WORDS & set(name)
    if is_named and len(possible) == 1:
        return possible[0]
    raise InputError(
        f"{sheet.name}: column {' or '.join(map(sheet.title, possible[:5]))} could hold ratings. "
        "Set `rating_column` to it, or to 'none' if every row is a preference. For quantities, set "
        "`combine` to sum."
    )


def basket_column(sheet: Sheet, given: ColumnChoice, taken: Iterable[int | None]) -> int | None:
    if given is not None:
        return None if is_none(given) else named(sheet, given, "basket_column")
    usual = BASKETS - {key(sheet.header[at]) for at in taken if at is not None and sheet.header}
    return find(sheet, usual, "basket_column")


def as_option(sheet: Sheet, column: int | None) -> str | int:
    """What names this column in a later file too."""
    if column is None:
        return "none"
    keys = list(map(key, sheet.header or []))
    is_named = bool(keys) and keys[column] not in ("", "none") and keys.count(keys[column]) == 1
    return sheet.header[column] if sheet.header and is_named else column + 1


def refuse_times_as_items(sheet: Sheet, item: int) -> None:
    """Without a header, the second column is only assumed to hold the items."""
    sample = sheet.sample(item)
    is_each_new = len(sample) >= max(10, 0.9 * min(len(sheet), 200))
    if sample and (all(map(DATE.match, sample)) or (is_each_new and all(map(UNIX.match, sample)))):
        raise InputError(
            f"{sheet.name}: column {item + 1} holds times, such as '{sample[0]}', and would be "
            f"taken for the items. Set `item_column`, and `time_column` to {item + 1}."
        )


def time_column(sheet: Sheet, others: list[int]) -> int | None:
    """The one of `others` with a usual name or, without a header, the fourth column."""
    if sheet.header:
        found = [at for at in others if key(sheet.header[at]) in TIMES]
        found = found or [at for at in others if _is_time(words(sheet.header[at]))]
    else:
        found = [3] if 3 in others else []
    if len(found) > 1:
        raise InputError(
            f"{sheet.name}: columns {sheet.titles(found)} could hold the times. Set `time_column`."
        )
    return found[0] if found else None


def refuse_wide(sheet: Sheet) -> None:
    """A matrix, or lists of equal length, would pass for rows without a header."""
    if sheet.header or len(sheet.columns) < 3:
        return
    samples = [sheet.sample(column) for column in range(len(sheet.columns))]
    cells = [cell for sample in samples[1:] for cell in sample]
    if not all(map(NUMBER.fullmatch, cells)):
        return
    largest = max((float(cell.replace(",", ".")) for cell in cells), default=0)
    has_gaps = all({"0", "0.0", ""} & set(c[:1000].to_pylist()) for c in sheet.columns[1:3])
    is_wide = sum(map(bool, samples)) > 4 and largest < 1e8  # a time shows that they are rows
    if is_wide or (largest <= 10 and has_gaps and not re.match(r"\D", "".join(samples[0][-1:]))):
        raise InputError(
            f"{sheet.name} has {len(sheet.columns)} columns of numbers and no header. Set `layout` "
            "to matrix (users × items), lists (a user, then that user's items), baskets (items "
            "alone) or rows (user, item, rating)."
        )


def _is_time(name: list[str]) -> bool:
    return bool(TIME_WORDS & set(name)) or name[1:] == ["at"]


def _could_hold_ratings(title: str, sample: list[str]) -> bool:
    name = words(title)
    if not name or key(title) == "unnamed0" or name[-1] in ID_WORDS or key(title) in ID_NAMES:
        return False
    if name[-1] not in RATINGS and (_is_time(name) or "year" in name):
        return False
    if sample and all(cell.lower() in YES_NO for cell in sample):
        return True
    numbers = [float(cell.replace(",", ".")) for cell in sample if NUMBER.fullmatch(cell)]
    return any(number < 1e8 for number in numbers) or (name[-1] in RATINGS and bool(sample))
