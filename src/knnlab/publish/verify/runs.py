"""A run as `verify` reads it: its tables by key, and what its records say about them."""

import csv
import io
import json
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from knnlab.core.errors import InputError
from knnlab.publish.manifest import ARCHIVED, FORMAT_VERSION, MANIFEST, read_manifest

KEYS = (
    *("claim", "source", "dataset", "measure", "reading", "features", "algorithm", "method"),
    *("baseline", "known_items", "split", "holdout", "example", "rank", "k", "parameter", "value"),
    *("step", "trial", "inner", "call", "by", "group", "p_i", "origin"),
)
KEY_ONLY_BESIDE = {"rank": "example", "value": "parameter"}  # anywhere else they are results
# What a run may leave out. Columns of one kind share their names.
KINDS = {
    **dict.fromkeys(("algorithm", "method", "baseline"), "algorithm"),
    **dict.fromkeys(("split", "holdout"), "split"),
    **{kind: kind for kind in ("dataset", "measure", "claim")},
}
NOT_STUDIES = ("records", "work", "logs", "reference", "demo", "redrawn")
OVERVIEW = ""  # stands for a study in the tables that lie above all studies

Node = Path | zipfile.Path
CsvRow = dict[str, str]
KeyedRows = dict[str, CsvRow]
Ingredient = tuple[str, str, str]  # a dataset (or "" for any), a kind and a name
Trials = list[tuple[str, dict[str, float]]]  # parameters as tables show them, and inner scores


@dataclass
class StudyRun:
    """One study's folder. `records` is None where only tables were kept, and before format 2."""

    tables: dict[str, KeyedRows] = field(default_factory=dict)
    records: Node | None = None

    @cached_property
    def description(self) -> dict[str, Any]:
        return json.loads((self.records / "study.json").read_bytes()) if self.records else {}

    @cached_property
    def models(self) -> dict[tuple[str, str], dict[str, Any]]:
        """Each model.json, by set-up and algorithm."""
        return {
            (setup["name"], name): json.loads(file.read_bytes())
            for setup in self.description.get("setups", [])
            for name in setup["entrants"]
            for file in self._files(f"{setup['name']}/{name}", "model.json")
        }

    @cached_property
    def counts(self) -> dict[str, list[dict[str, Any]]]:
        """The sizes of each set-up's splits."""
        return {
            name: [row for f in self._files(name, "counts") for row in json.loads(f.read_bytes())]
            for name in {setup for setup, _ in self.models}
        }

    @cached_property
    def ran(self) -> set[Ingredient]:
        """Everything that any table or record shows to have run."""
        rows = [row for table in self.tables.values() for row in measured(table).values()]
        rows += [{"claim": claim["name"]} for claim in self.description.get("claims", [])]
        for setup in self.description.get("setups", []):
            rows += [
                {"dataset": dataset, "algorithm": algorithm, "measure": measure}
                for (dataset, algorithm), model in self.models.items()
                if dataset == setup["name"] and not model["not_run"]
                for measure in setup["measures"]
            ]
        return {part for row in rows for part in parts(row)}

    def trials(self, setup: str, algorithm: str) -> dict[str, Trials]:
        """By split, each trial in its order, with its mean scores over the inner splits."""
        grouped: dict[tuple[str, int, str], list[CsvRow]] = defaultdict(list)
        for file in self._files(f"{setup}/{algorithm}", "grid"):
            for row in _rows(file):
                key = row.pop("split"), int(row.pop("trial")), row.pop("parameters")
                grouped[key].append(row)
        found: dict[str, Trials] = defaultdict(list)
        for (split, _, point), rows in sorted(grouped.items()):
            measures = rows[0].keys() - {"dataset", "algorithm", "inner", "failure", "chosen"}
            scores = {name: fmean(float(row[name] or "nan") for row in rows) for name in measures}
            found[split].append((_as_shown(json.loads(point)), scores))
        return dict(found)

    def _files(self, folder: str, prefix: str) -> list[Node]:
        inside = self.records / folder if self.records else None
        if inside is None or not inside.is_dir():
            return []
        return [file for file in inside.iterdir() if file.name.startswith(prefix)]


@dataclass
class Run:
    studies: dict[str, StudyRun]
    is_one_study: bool = False
    is_old: bool = False  # an archive of an earlier format, which lacks some tables and columns


def read(location: Path) -> Run:
    """From a folder of results, one study's folder, or an archive, packed or not."""
    if not location.exists():
        raise InputError(f"{location} does not exist.")
    try:
        root: Node = location if location.is_dir() else zipfile.Path(location)
        is_old = False
        if not location.is_dir() or (root / MANIFEST).exists():
            is_old = read_manifest(root)["format_version"] < FORMAT_VERSION
            root = root / f"{ARCHIVED}/"
        elif _tables(root).keys() - {"claims.csv"} and not _study_folders(root):
            folder = location.resolve()
            return Run({folder.name: _study(folder.parent, folder.name)}, is_one_study=True)
        studies = {name: _study(root, name) for name in _study_folders(root)}
        return Run({OVERVIEW: StudyRun(_tables(root)), **studies}, is_old=is_old)
    except (zipfile.BadZipFile, UnicodeError, csv.Error) as error:
        raise InputError(f"{location} cannot be read: {error}.") from error


def measured(table: KeyedRows) -> KeyedRows:
    """Without the rows that only stand for something that was not run."""
    ran = {row.get("dataset") for row in table.values() if row.get("mean") != ""}
    return {key: row for key, row in table.items() if row.get("dataset") in ran and not waived(row)}


def waived(row: CsvRow) -> bool:
    return (row.get("note") or row.get("verdict") or "").startswith("not run")


def parts(row: CsvRow) -> Iterator[Ingredient]:
    """What had to run for this row to exist."""
    for column, kind in KINDS.items():
        if column in row and (column, row[column]) != ("dataset", "all"):
            yield "" if kind == "claim" else row.get("dataset", ""), kind, row[column]


def keys_of(row: CsvRow) -> list[str]:
    return [key for key in KEYS if key in row and KEY_ONLY_BESIDE.get(key, key) in row]


def _study_folders(root: Node) -> list[str]:
    return sorted(
        folder.name
        for folder in root.iterdir()
        if folder.is_dir()
        and folder.name not in NOT_STUDIES
        and any(file.name.endswith(".csv") for file in folder.iterdir())
    )


def _study(root: Node, name: str) -> StudyRun:
    records = root / "records" / name
    return StudyRun(_tables(root / name), records if (records / "study.json").exists() else None)


def _tables(folder: Node) -> dict[str, KeyedRows]:
    return {
        file.name: _by_key(_rows(file))
        for file in folder.iterdir()
        if file.name.endswith(".csv") and "times" not in file.name.removesuffix(".csv").split("_")
    }


def _rows(file: Node) -> list[CsvRow]:
    reader = csv.DictReader(io.StringIO(file.read_bytes().decode("utf-8-sig"), newline=""))
    rows = list(reader)
    if any(None in row or None in row.values() for row in rows):
        raise InputError(f"{file} is damaged: a row has more or fewer cells than the header.")
    return rows


def _by_key(rows: list[CsvRow]) -> KeyedRows:
    """A key that comes again gets a number, so that no row hides another."""
    table, seen = {}, Counter[str]()
    for row in rows:
        key = ", ".join(row[name] for name in keys_of(row))
        seen[key] += 1
        table[key if seen[key] == 1 else f"{key} (again, no. {seen[key]})"] = row
    return table


def _as_shown(point: dict[str, Any]) -> str:
    text = ", ".join(f"{name}={json.dumps(value)}" for name, value in point.items())
    return text.replace('"', "")
