"""How the results of earlier releases differ from today's, so that `verify` can name the cause."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from knnlab.evaluate.significance import FEW

FIRST_RELEASE = "knnlab 1.0"
FAMILIES = f"{FIRST_RELEASE} corrected p over other families of tests"
LEAK = f"{FIRST_RELEASE} let test dislikes reach the choice of parameters"
UNRECORDED_INEXACT = ("wrmf", "bprmf")  # where neither run has records to say so
MAIN_TABLE = "table3.csv"  # in the place of table.csv


def is_first_release(tables: Collection[str]) -> bool:
    """Since 1.1 every study has claims.csv among its own tables."""
    return "claims.csv" not in tables


def may_have_leaked(setup: str, counts: list[dict[str, int]]) -> bool:
    """Whether this is a random-selected set-up whose test file shares pairs with training."""
    return setup.endswith("_random") and (not counts or any(split["overlap"] for split in counts))


SECOND_RELEASE = "knnlab 1.1"
RUNS = f"{SECOND_RELEASE} left out the variance between a seeded model's runs"
FEW_USERS = f"{SECOND_RELEASE} took the t-test for few users, and p = 0 for equal differences"
FRIEDMAN = f"{SECOND_RELEASE} took Friedman's chi-square for few datasets"
POPULARITY = f"{SECOND_RELEASE} divided popularity by untrained users too"
FUTURE = f"{SECOND_RELEASE} let rows after a cut in time change the training data"
NARROWED = f"{SECOND_RELEASE} searched the study `published` in spaces that favoured LearnedKNN"
NEW_FILES = "spaces.csv", "validation.csv"
NEW_COLUMNS = {
    "claims.csv": ("finding",),
    "significance.csv": ("runs",),
    "leads.csv": ("runs",),
    "budget.csv": ("failed",),
    "groups.csv": ("fewest", "most", "low", "high"),
    "splits.csv": ("duplicates", "repeats", "tied"),
}
OF_TESTS = "low", "high", "p", "p_holm"
UNTUNED = (
    "pop",
    "learned_defaults",
    "ease_authors",
    "rp3beta_authors",
    "item_authors",
    "user_authors",
)
Cells = Mapping[str, str]


class Corrections:
    """One study, in a run of 1.1 or earlier and in a later one. Each has its rows by table."""

    def __init__(
        self,
        older: Mapping[str, Sequence[Cells]],
        newer: Mapping[str, Sequence[Cells]],
        description: Mapping[str, Any],
    ) -> None:
        self._tests = newer.get("significance.csv", [])
        self._is_published = "validation.csv" in newer and "exponent.csv" in older
        kinds = {s["name"]: s["protocol"].get("kind") for s in description.get("setups", [])}
        self._of_new_users = {name for name in kinds if kinds[name] == "new_users"}
        cored = {r["dataset"] for r in older.get("filters.csv", []) if r["step"].startswith("core")}
        again = {r["dataset"] for r in newer.get("splits.csv", []) if float(r.get("repeats") or 0)}
        self._of_future = {name for name in cored | again if kinds.get(name) == "time"}

    def of_row(self, row: Cells) -> str | None:
        """Why the row may hold anything else, or be missing."""
        named = {row[column] for column in ("algorithm", "baseline") if column in row}
        is_summary = "datasets" in row or row.get("dataset") == "all"
        if row.get("dataset") in self._of_future or (is_summary and self._of_future):
            return FUTURE
        is_tuned = is_summary or "claim" in row or "p_i" in row or named - set(UNTUNED)
        return (
            NARROWED if self._is_published and is_tuned and row.get("origin") != "printed" else None
        )

    def of_cell(self, column: str, row: Cells) -> str | None:
        """Why this cell of the newer run's row may differ."""
        if column == "friedman_p" and float(row["datasets"]) < FEW:
            return FRIEDMAN
        is_popularity = row.get("measure", "").startswith("popularity@")
        if is_popularity and row.get("dataset") in self._of_new_users:
            return POPULARITY
        if column in OF_TESTS and "difference" in row:
            is_alone = column != "p_holm" and "baseline" in row  # Holm's p moves with its family
            named = (
                {row["algorithm"], row["baseline"]} if is_alone and "algorithm" in row else set()
            )
            return _of_test(row) or self.of_tests(row["dataset"], named) or self.of_row(row)
        return self.of_row(row)

    def of_tests(self, dataset: str, named: set[str]) -> str | None:
        """Why a test between these algorithms, or between any, may differ."""
        tests = [test for test in self._tests if dataset in (test["dataset"], "all")]
        own = [
            test for test in tests if not named or {test["algorithm"], test["baseline"]} <= named
        ]
        return next(filter(None, map(_of_test, own)), None)


def _of_test(row: Cells) -> str | None:
    if float(row.get("runs") or 0):
        return RUNS
    is_flat = row.get("low", "none") == row.get("high") and float(row["difference"]) != 0
    return FEW_USERS if is_flat or float(row.get("users", FEW)) < FEW else None
