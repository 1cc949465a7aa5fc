"""Which rows of a ratings file count: those that `where` keeps, of no guest, and complete."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.read import columns
from knnlab.data.read.alike import folded
from knnlab.data.read.dialect import NUMBER
from knnlab.data.read.sheet import MISSING, Sheet


@dataclass
class KeptRows:
    sheet: Sheet
    mask: np.ndarray
    reasons: list[str] = field(default_factory=list)  # for the rows that are skipped
    warnings: list[str] = field(default_factory=list)

    def where(
        self, name: str, wanted: list[str] | dict[str, list[str]], basket: int | None
    ) -> None:
        column = columns.named(self.sheet, name, "where")
        title, (codes, cells) = self.sheet.title(column), self.sheet.cells(column)
        values = wanted["not"] if isinstance(wanted, dict) else wanted
        if basket is not None:
            codes = _of_whole_orders(codes, _among(cells, [""]), self.sheet.cells(basket).codes)
        is_named, is_empty = _among(cells, values)[codes], _among(cells, [""])[codes]
        if not is_named.any():
            found = f"It has other values {self.sheet.examples(column, 8)}."
            self.warnings.append(f"`where` matches no row in column {title}. {found}")
        if (empty := np.count_nonzero(is_empty & self.mask)) and "" not in values:
            self.warnings.append(
                f"`where` {'keeps' if isinstance(wanted, dict) else 'drops'} {empty:,} rows that "
                f"are empty in column {title}. If only an order's first row has the value, set "
                "`basket_column`."
            )
        is_dropped = is_named == isinstance(wanted, dict)
        dropped = self.sheet.only(np.flatnonzero(is_dropped)).examples(column, 5)
        self._skip(is_dropped, f"by `where` on column {title} {dropped}")

    def without_guests(self, user: int, guest_ids: list[str]) -> None:
        codes, cells = self.sheet.cells(user)
        if not self.sheet.separator and _among(guest_ids, ["nan", "null"]).any():
            guest_ids = [*guest_ids, ""]  # which is how a DataFrame or Parquet has them
        names = {guest.casefold() for guest in guest_ids}
        is_guest = np.array([cell.casefold() in names for cell in cells], bool)
        self._skip(is_guest[codes], "of guests (`guest_ids`)")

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


def _among(cells: Iterable[str], values: Iterable[str]) -> np.ndarray:
    """Without regard to letter case and the like, or to how a number is written."""

    def plain(text: str) -> str | Decimal:
        text = folded(text)
        return Decimal(text.replace(",", ".")) if NUMBER.fullmatch(text) else text

    wanted = set(map(plain, values))
    return np.array([plain(cell) in wanted for cell in cells], bool)


def _of_whole_orders(codes: np.ndarray, is_empty: np.ndarray, baskets: np.ndarray) -> np.ndarray:
    """A column that every order fills in on just one of its rows holds for all its rows."""
    filled = np.flatnonzero(~is_empty[codes])
    if np.any(np.bincount(baskets[filled], minlength=baskets.max() + 1) != 1):
        return codes
    return codes[filled[np.argsort(baskets[filled])]][baskets]
