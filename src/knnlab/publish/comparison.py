"""Comparing the tables of two runs, cell by cell."""

import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from knnlab.errors import InputError
from knnlab.publish.layout import ARCHIVED, MANIFEST, read_manifest

TOLERANCE = 1e-4
# These train by floating-point sums whose order depends on the processor.
ITERATIVE, ITERATIVE_TOLERANCE, ITERATIVE_P_TOLERANCE = {"wrmf", "bprmf"}, 0.002, 0.05
KEYS = (
    *("claim", "dataset", "measure", "reading", "features", "algorithm", "method", "baseline"),
    *("known_items", "split", "holdout", "example", "rank", "k", "parameter", "value"),
)
FOLDERS = ("", "kunn/", "kwknn/", "extended/")
TIMINGS = "training_times.csv"
SHOWN = 50

Row = dict[str, str]
Rows = dict[str, Row]


@dataclass
class Outcome:
    cells: int = 0
    differences: list[str] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)

    def text(self) -> str:
        lines = [f"DIFFERS  {line}" for line in self.differences[:SHOWN]]
        lines += [f"not run  {line}" for line in self.not_run]
        lines += [f"new      {line}" for line in self.new]
        return "\n".join(
            [*lines, f"{self.cells:,} cells compared, {len(self.differences):,} differ."]
        )


def compare(run: Path, reference: Path) -> Outcome:
    """Each of the two is a folder of results, or an archive, packed or not."""
    ours, theirs, outcome = _tables(run), _tables(reference), Outcome()
    for name in sorted(ours.keys() | theirs.keys()):
        actual, expected = ours.get(name, {}), theirs.get(name, {})
        outcome.not_run += _only_in(expected, actual, name)
        outcome.new += _only_in(actual, expected, name)
        # Holm's correction depends on which other algorithms ran.
        exempt = {"p_holm"} if _others_ran(actual, expected) else set()
        for key in [key for key in expected if key in actual]:
            for column in [c for c in expected[key] if c not in {*KEYS, *exempt}]:
                wanted, got = expected[key][column], actual[key].get(column)
                outcome.cells += 1
                if not _agree(got, wanted, _tolerance(expected[key], column)):
                    outcome.differences.append(f"{name} [{key}] {column}: {got}, expected {wanted}")
    if not outcome.cells:
        raise InputError(f"{run} and {reference} have no result in common. Run the workflow first.")
    return outcome


def _others_ran(actual: Rows, expected: Rows) -> bool:
    ours, theirs = ({row.get("baseline") for row in rows.values()} for rows in (actual, expected))
    return ours != theirs


def _tolerance(row: Row, column: str) -> float:
    if not ITERATIVE & {row.get("algorithm"), row.get("baseline")}:
        return TOLERANCE
    return ITERATIVE_P_TOLERANCE if column in ("p", "p_holm") else ITERATIVE_TOLERANCE


def _agree(got: str | None, wanted: str, tolerance: float) -> bool:
    try:
        return got == wanted or abs(float(got or "nan") - float(wanted)) <= tolerance
    except (TypeError, ValueError):
        return False


def _only_in(rows: Rows, others: Rows, name: str) -> list[str]:
    keys = [key for key in rows if key not in others]
    examples = "; ".join(keys[:2]) + "; …" * (len(keys) > 2)
    return [f"{name}: {len(keys):,} rows ({examples})"] if keys else []


def _tables(location: Path) -> dict[str, Rows]:
    if not location.exists():
        raise InputError(f"{location} does not exist.")
    try:
        root = location if location.is_dir() else zipfile.Path(location)
        if not location.is_dir() or (root / MANIFEST).exists():
            read_manifest(root)
            root = root / f"{ARCHIVED}/"
        folders = {name: root / name if name else root for name in FOLDERS}
        return {
            prefix + file.name: dict(_measured(file.read_text(encoding="utf-8")))
            for prefix, folder in folders.items()
            for file in (folder.iterdir() if folder.exists() else ())
            if file.name.endswith(".csv") and file.name != TIMINGS
        }
    except (zipfile.BadZipFile, UnicodeError, csv.Error) as error:
        raise InputError(f"{location} cannot be read: {error}.") from error


def _measured(text: str) -> Iterator[tuple[str, Row]]:
    """The rows by key, without those that only stand for a dataset that was not run."""
    rows = list(csv.DictReader(io.StringIO(text)))
    ran = {row.get("dataset") for row in rows if row.get("mean") != ""}
    for row in rows:
        status = row.get("note") or row.get("verdict") or ""
        if row.get("dataset") in ran and not status.startswith("not run"):
            yield ", ".join(str(row[key]) for key in KEYS if key in row), row
