"""How the results of release 1.0 differ from today's, so that `verify` can name the cause."""

from collections.abc import Collection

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
