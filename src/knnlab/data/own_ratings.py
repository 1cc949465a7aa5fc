"""A user's ratings or plain interactions, and the names of their items."""

from dataclasses import dataclass

from knnlab.data.datasets import Rated
from knnlab.data.layout import NUMBER, key
from knnlab.data.sheet import Sheet
from knnlab.data.tabular import Options, read_sheet
from knnlab.errors import InputError


def _with_ids(*names: str) -> frozenset[str]:
    return frozenset(name + ending for name in names for ending in ("", "id"))


USERS = _with_ids("user", "customer", "visitor", "member", "reviewer") | {"uid", "username"}
ITEMS = _with_ids("item", "movie", "film", "product", "song", "track", "book", "article", "artist")
ITEMS |= {"iid", "isbn", "asin", "sku"}
RATINGS = frozenset({"rating", "ratings", "score", "stars", "overall", "bookrating"})
NAMES = frozenset({"name", "title", "itemname", "movietitle", "productname", "booktitle"})
TIMES = ("time", "date", "year")
MEMBERS = {
    "main": ("ratings.*", "u.data", "*.inter", "train.*", "interactions.*"),
    "test": ("test.*",),
    "names": ("movies.*", "items.*", "names.*", "u.item", "*.item"),
}


@dataclass(frozen=True)
class RatingOptions(Options):
    user_column: str | int | None = None
    item_column: str | int | None = None
    rating_column: str | int | None = None


def read_ratings(location: str, options: RatingOptions, role: str = "main") -> tuple[Rated, str]:
    """The file's rows, and a line on what was read."""

    def recognise(cells: list[str]) -> bool:
        wanted = (options.user_column, USERS), (options.item_column, ITEMS)
        return all(_names(given, usual) & set(map(key, cells)) for given, usual in wanted)

    return ratings_of(read_sheet(location, options, recognise, MEMBERS[role]), options)


def ratings_of(sheet: Sheet, options: RatingOptions) -> tuple[Rated, str]:
    user, item = id_columns(sheet, options)
    rating = _rating_column(sheet, options.rating_column, (user, item))
    ratings = None if rating is None else sheet.numbers([rating], options.decimal)[:, 0]
    rated = "every row is a preference" if rating is None else f"ratings in {sheet.title(rating)}"
    used = f"users in column {sheet.title(user)}, items in {sheet.title(item)}, {rated}"
    return Rated(sheet.text(user), sheet.text(item), ratings), f"{sheet.summary}; {used}"


def id_columns(sheet: Sheet, options: RatingOptions) -> tuple[int, int]:
    user = _column(sheet, options.user_column, USERS, 0, "user_column")
    item = _column(sheet, options.item_column, ITEMS, 1, "item_column")
    if user == item:
        raise InputError(f"{sheet.name}: `user_column` and `item_column` are the same column.")
    return user, item


def read_names(location: str, options: RatingOptions) -> dict[str, str]:
    """Item names by id: the columns with usual names, or else the first two."""
    ids = _names(options.item_column, ITEMS) | ITEMS | {"id"}

    def recognise(cells: list[str]) -> bool:
        return bool(ids & set(map(key, cells)))

    # A header that is taken for data only names an item that does not exist.
    plain = Options(encoding=options.encoding, max_megabytes=options.max_megabytes)
    sheet = read_sheet(location, plain, recognise, MEMBERS["names"], headerless=True)
    keys = list(map(key, sheet.header or []))
    item = next((at for at, name in enumerate(keys) if name in ids), 0)
    name = next((at for at, name in enumerate(keys) if name in NAMES), int(item == 0))
    columns = sheet.text(item), sheet.cells(name)
    pairs = zip(*([values[code] for code in codes] for codes, values in columns), strict=True)
    return {item_id: title for item_id, title in sorted(pairs) if title}


def _names(given: str | int | None, usual: frozenset[str]) -> frozenset[str]:
    return frozenset({key(given)}) if isinstance(given, str) and not given.isdecimal() else usual


def _column(
    sheet: Sheet, given: str | int | None, usual: frozenset[str], position: int, option: str
) -> int:
    if given is not None:
        return sheet.named(given, option)
    found = sheet.find(usual, option) if sheet.header else position
    if found is None:
        raise InputError(
            f"{sheet.name}: no column has a usual name for the {option.removesuffix('_column')}. "
            f"Set `{option}` to one of: {', '.join(sheet.header or [])}."
        )
    return found


def _rating_column(sheet: Sheet, given: str | int | None, taken: tuple[int, int]) -> int | None:
    if given is not None:
        return None if str(given).lower() == "none" else sheet.named(given, "rating_column")
    others = [column for column in range(len(sheet.columns)) if column not in taken]
    if not sheet.header:
        return next((column for column in others if any(sheet.cells(column).values)), None)
    if (found := sheet.find(RATINGS, "rating_column")) is not None:
        return found
    for column in others:
        name, sample = key(sheet.header[column]), sheet.columns[column][:100].to_pylist()
        is_aside = not name or name.endswith("id") or any(word in name for word in TIMES)
        if not is_aside and any(NUMBER.fullmatch(cell.strip()) for cell in sample):
            raise InputError(
                f"{sheet.name}: column {sheet.title(column)} could hold ratings. Set "
                "`rating_column` to it, or to 'none' if every row is a preference."
            )
    return None
