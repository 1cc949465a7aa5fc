"""Comparing the tables of two runs, cell by cell."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from knnlab.config.compat.corrections import (
    FAMILIES,
    FIRST_RELEASE,
    NEW_COLUMNS,
    NEW_FILES,
    SECOND_RELEASE,
)
from knnlab.config.compat.names import renamed
from knnlab.config.description import Study
from knnlab.core.errors import InputError
from knnlab.publish.verify import runs
from knnlab.publish.verify.runs import OVERVIEW, CsvRow, KeyedRows, Run, StudyRun
from knnlab.publish.verify.tolerance import Dependencies, number
from knnlab.report import contents

SHOWN = 50


@dataclass
class Verification:
    cells: int = 0
    differences: list[str] = field(default_factory=list)
    near_ties: list[str] = field(default_factory=list)
    corrections: list[str] = field(default_factory=list)
    corrected: Counter[str] = field(default_factory=Counter)  # cells, by the table and the reason
    not_compared: Counter[str] = field(default_factory=Counter)  # cells, by the reason
    not_run: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)

    def text(self) -> str:
        lines = [f"DIFFERS    {line}" for line in self.differences[:SHOWN]]
        lines += [f"near tie   {line}" for line in self.near_ties]
        lines += [f"corrected  {line}" for line in self.corrections]
        lines += [f"corrected  {n:,} cells of {what}" for what, n in self.corrected.items()]
        lines += [f"set aside  {n:,} cells: {why}" for why, n in self.not_compared.items()]
        lines += [f"not run    {line}" for line in self.not_run]
        lines += [f"new        {line}" for line in self.new]
        return "\n".join(
            [*lines, f"{self.cells:,} cells compared, {len(self.differences):,} differ."]
        )


def compare(run: Path, reference: Path) -> Verification:
    """Each of the two is a folder of results, one study's folder, or an archive."""
    try:
        outcome = _Comparison(*_aligned(runs.read(run), runs.read(reference))).all_tables()
    except InputError:
        raise
    except (KeyError, ValueError) as error:
        raise InputError(f"{run} or {reference} has a damaged file: {error!r}.") from error
    if not outcome.cells and not outcome.differences:
        raise InputError(f"{run} and {reference} have no result in common. Run the workflow first.")
    return outcome


def _aligned(ours: Run, theirs: Run) -> tuple[Run, Run]:
    """One study's folder is compared with that study alone, whatever a copy of it is called."""
    if ours.is_one_study and theirs.is_one_study:
        return ours, Run(dict(zip(ours.studies, theirs.studies.values(), strict=True)))
    for one, other in (ours, theirs), (theirs, ours):
        if one.is_one_study:
            other.studies = {n: study for n, study in other.studies.items() if n in one.studies}
    return ours, theirs


class _Comparison:
    def __init__(self, ours: Run, theirs: Run) -> None:
        self.outcome = Verification()
        self.corrected = ours.is_first_release != theirs.is_first_release
        self.studies = {
            name: Dependencies(
                ours.studies.get(name, StudyRun()),
                theirs.studies.get(name, StudyRun()),
                self.corrected,
            )
            for name in sorted(ours.studies.keys() | theirs.studies.keys())
        }

    def all_tables(self) -> Verification:
        for name, study in self.studies.items():
            ours, theirs = study.runs
            if name != OVERVIEW and not (ours.tables and theirs.tables):
                (self.outcome.new if ours.tables else self.outcome.not_run).append(f"{name}/")
                continue
            for table in sorted(ours.tables.keys() | theirs.tables.keys()):
                self._table(name, table)
        return self.outcome

    def _table(self, name: str, table: str) -> None:
        study, path = self.studies[name], f"{name}/{table}".lstrip("/")
        ours, theirs = (runs.measured(run.tables.get(table, {})) for run in study.runs)
        first = next(iter([*ours.values(), *theirs.values()]), {})
        if theirs and "datasets" in first and not study.have_same_scope:
            why = f"{path} sums up other algorithms or datasets"
            self.outcome.not_compared[why] += len(theirs) * len(first)
            return
        self._absent(name, table, 0, {k: row for k, row in theirs.items() if k not in ours})
        self._absent(name, table, 1, {k: row for k, row in ours.items() if k not in theirs})
        others_ran = {(ours | theirs)[key].get("dataset") for key in ours.keys() ^ theirs.keys()}
        new = [
            column
            for column in NEW_COLUMNS.get(table, ())
            if study.corrections
            and len({column in row for row in [*ours.values(), *theirs.values()]}) > 1
        ]
        self.outcome.new += [f"{path}, column {column}" for column in new]
        for key in [key for key in theirs if key in ours]:
            a, b = ours[key], theirs[key]
            for column in [c for c in b | a if c not in (*runs.keys_of(b), *new)]:
                if column == "p_holm" and self.corrected:
                    self.outcome.not_compared[FAMILIES] += 1
                elif column == "p_holm" and a.get("dataset") in others_ran:
                    self.outcome.not_compared["Holm's p, where other algorithms ran"] += 1
                else:
                    self._cell(name, table, f"{path} [{key}] {column}", column, a, b)

    def _cell(self, name: str, table: str, where: str, column: str, a: CsvRow, b: CsvRow) -> None:
        study, got, wanted = self.studies[name], a.get(column), b.get(column)
        self.outcome.cells += 1
        if (got or "") == (wanted or ""):  # a column may be there only for other datasets' rows
            return
        line, newer = f"{where}: {got}, expected {wanted}", a if study.runs[0].has_findings else b
        correction = study.corrections and study.corrections.of_cell(column, newer)
        if got is None or wanted is None:
            self.outcome.differences.append(f"{where}: only one of the runs has this column")
        elif column in ("verdict", "finding"):
            reasons = (other.on_threshold(a, b) for other in self._behind(name))
            self._explained(line, next(filter(None, reasons), None))
        elif abs(number(got) - number(wanted)) <= study.tolerance(table, column, a, b):
            return
        elif correction:
            self.outcome.corrected[f"{name}/{table} ({correction})"] += 1
        elif column == "parameters":
            self._explained(line, study.other_choice(a))
        elif reason := study.other_choice(a):
            self.outcome.cells -= 1
            self.outcome.not_compared[reason] += 1
        else:
            self.outcome.differences.append(line)

    def _explained(self, line: str, reason: str | None) -> None:
        if reason is None:
            self.outcome.differences.append(line)
        elif FIRST_RELEASE in reason or SECOND_RELEASE in reason:
            self.outcome.corrections.append(f"{line} ({reason})")
        else:
            self.outcome.near_ties.append(f"{line} ({reason})")

    def _absent(self, name: str, table: str, side: int, rows: KeyedRows) -> None:
        """Rows that one run lacks. They are lost if it ran all that they stand for."""
        study, path = self.studies[name], f"{name}/{table}".lstrip("/")
        run, lost, left_out = study.runs[side], [], []
        is_due = table in run.tables or bool(rows and table in _files_due(run))
        for key, row in rows.items():
            has_run = any(
                set(runs.parts(row)) <= other.runs[side].ran or "dataset" not in row
                for other in self._behind(name)
            )
            is_waived = "verdict" in row and key in run.tables.get(table, {})
            is_waived = is_waived and any(s.lacks_for(side, row) for s in self._behind(name))
            # Worked examples are chosen by several algorithms together.
            lacks_partner = "example" in row and not study.have_same_scope
            if not is_due or not has_run or is_waived or lacks_partner:
                left_out.append(key)
            elif reason := study.corrections and study.corrections.of_row(row):
                self.outcome.corrected[f"{path} ({reason})"] += len(row)
            elif "split" not in row and "mean" not in row and study.other_choice(row):
                self.outcome.not_compared["trials that only one of the searches made"] += len(row)
            else:
                lost.append(key)
        if lost:
            where = "the reference" if side else "this run"
            self.outcome.differences.append(f"{path}: {where} lacks {_some(lost)}")
        if left_out:
            lines = self.outcome.new if side else self.outcome.not_run
            lines.append(f"{path}: {_some(left_out)}")

    def _behind(self, name: str) -> list[Dependencies]:
        """The studies that a folder's tables draw on."""
        return list(self.studies.values()) if name == OVERVIEW else [self.studies[name]]


def _files_due(run: StudyRun) -> list[str]:
    """Descriptions of format 2 list no files, and name no exhibits but knnlab's own."""
    if not run.records or "files" in run.description:
        return run.description.get("files", [])
    files = contents.files(Study.model_validate(renamed(run.description)))
    return [name for name in files if name not in NEW_FILES]


def _some(keys: list[str]) -> str:
    examples = "; ".join(keys[:2] if len(keys) <= 2 else [*keys[:2], "…"])
    return f"{len(keys):,} row{'s' if len(keys) > 1 else ''} ({examples})"
