"""Which rows of a ratings file count: those that `where` keeps, of no guest, and complete."""

import re
from dataclasses import dataclass, field

import numpy as np
import yaml

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column
from knnlab.data.read import columns
from knnlab.data.read.alike import folded
from knnlab.data.read.dialect import NUMBER
from knnlab.data.read.sheet import MISSING, Sheet
from knnlab.data.settings import GUESTS, Condition, WhereValue

PLACEHOLDERS = {"0", "-1", "guest", "anonymous", "anon", "unknown", "none", "-"}
PLACEHOLDER_ROWS, PLACEHOLDER_LEAD = 10, 5  # the least rows, and times those of anyone else
NOT_AS_WRITTEN = re.compile(r"[+-]?0\d+|\d+(_\d+)+|\d+(:\d\d)+|0[xb][\da-fA-F]+")  # YAML's numbers


@dataclass
class KeptRows:
    sheet: Sheet
    mask: np.ndarray
    reasons: list[str] = field(default_factory=list)  # for the rows that are skipped
    warnings: list[str] = field(default_factory=list)

    def where(self, name: str, wanted: Condition, orders: np.ndarray | None) -> None:
        column = columns.named(self.sheet, name, "where")
        title, (codes, cells) = self.sheet.title(column), self.sheet.cells(column)
        values = wanted["not"] if isinstance(wanted, dict) else wanted
        is_blank = np.array([not cell for cell in cells])
        if orders is not None:
            codes = _of_whole_orders(codes, is_blank, orders)
        is_named, is_empty = _among(cells, values, title)[codes], is_blank[codes]
        if not is_named.any():
            found = f"It has other values {self.sheet.examples(column, 8)}."
            self.warnings.append(f"`where` matches no row in column {title}. {found}")
        if (empty := np.count_nonzero(is_empty & self.mask)) and "" not in values:
            self.warnings.append(
                f"`where` {'keeps' if isinstance(wanted, dict) else 'drops'} {empty:,} rows that "
                f"are empty in column {title}. An order's first row speaks for its others, where "
                "there is a `basket_column`."
            )
        is_dropped = is_named == isinstance(wanted, dict)
        dropped = self.sheet.only(np.flatnonzero(is_dropped)).examples(column, 5)
        self._skip(is_dropped, f"by `where` on column {title} {dropped}")

    def without_guests(self, users: Column, guest_ids: list[str]) -> None:
        codes, cells = users
        names = {guest.casefold() for guest in guest_ids}
        if not self.sheet.separator and names & {"nan", "null"}:
            names.add("")  # which is how a DataFrame or Parquet has them
        is_guest = np.array([cell.casefold() in names for cell in cells], bool)
        self._skip(is_guest[codes], "of guests (`guest_ids`)")
        if guest_ids == GUESTS:  # and so nobody has said who the guests are
            self._refuse_placeholder(np.bincount(codes[self.mask], minlength=len(cells)), cells)

    def _refuse_placeholder(self, counts: np.ndarray, users: list[str]) -> None:
        busiest, *_ = order = np.argsort(-counts)
        others = counts[order[1]] if len(users) > 1 else 0
        is_far_ahead = others and counts[busiest] >= max(
            PLACEHOLDER_ROWS, PLACEHOLDER_LEAD * others
        )
        if is_far_ahead and (user := users[busiest]).casefold() in PLACEHOLDERS:
            raise InputError(
                f"{self.sheet.name}: the user '{user}' has {counts[busiest]:,} rows, and the next "
                f"has {others:,}. If it stands for guests, set `guest_ids` to {user}. If it is one "
                "person, set `guest_ids` to ''."
            )

    def complete(self, user: int, item: int, rating: int | None) -> None:
        before, first = self.mask.sum(), len(self.reasons)
        for what, column in ("a user", user), ("an item", item), ("a rating", rating):
            if column is not None:
                codes, cells = self.sheet.cells(column)
                missing = MISSING if column == rating else {""}  # NA can be an id
                lacks = np.array([cell.lower() in missing for cell in cells])[codes]
                self._skip(lacks, f"without {what} in column {self.sheet.title(column)}")
        if 2 * self.mask.sum() < before:
            raise InputError(
                f"{self.sheet.name}: most of its {before:,} rows are incomplete: "
                f"{', '.join(self.reasons[first:])}. Check `user_column`, `item_column`, "
                "`rating_column` (which can be none) and `layout`. If guests have no id, put '' "
                "in `guest_ids`."
            )

    def _skip(self, marked: np.ndarray, reason: str) -> None:
        if count := np.count_nonzero(marked & self.mask):
            self.reasons.append(f"{count:,} {reason}")
            self.mask &= ~marked


def _among(cells: list[str], values: list[WhereValue], title: str) -> np.ndarray:
    """Text matches without regard to letter case and the like, and a number in any decimals."""
    texts = {folded(value) for value in values if isinstance(value, str)}
    numbers = {value for value in values if not isinstance(value, str)}
    for cell in filter(NOT_AS_WRITTEN.fullmatch, cells):
        if meant := numbers & {yaml.safe_load(cell), _number(cell)}:
            raise InputError(
                f"`where` has the number {min(meant)} for column {title}, which holds '{cell}'. A "
                f"number loses how it was written, so put each value in quotes, as in '{cell}'."
            )
    return np.array([folded(cell) in texts or _number(cell) in numbers for cell in cells], bool)


def _number(cell: str) -> float | None:
    if not NUMBER.fullmatch(cell):
        return None
    return int(cell) if cell.isdecimal() else float(cell.replace(",", "."))


def _of_whole_orders(codes: np.ndarray, is_blank: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """A value holds for a whole order if only its first row has one.

    Where every order has just one, as in an export that was sorted, any row may have it.
    """
    filled = np.flatnonzero(~is_blank[codes])
    _, speaker = np.unique(orders, return_index=True)
    counts = np.bincount(orders[filled], minlength=len(speaker))
    if np.all(counts == 1):
        speaker[orders[filled]] = filled
    speaks = (counts == 1) & ~is_blank[codes[speaker]]
    return np.where(speaks[orders], codes[speaker][orders], codes)
