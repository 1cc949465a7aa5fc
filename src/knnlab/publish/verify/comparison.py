"""Comparing the tables of two runs, cell by cell."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from knnlab.core.errors import InputError
from knnlab.publish.verify import runs
from knnlab.publish.verify.leeway import Leeway, number
from knnlab.publish.verify.runs import OVERVIEW, CsvRow, KeyedRows, Run, StudyRun
from knnlab.report.verdicts import FAILS

SHOWN = 50
EXACT = 1e-4  # what any number may move by
NEAR_TIE = "a near tie fell the other way"
DERIVED = "derived from an inexact algorithm"


@dataclass
class Verification:
    cells: int = 0
    differences: list[str] = field(default_factory=list)
    near_ties: list[str] = field(default_factory=list)
    not_compared: Counter[str] = field(default_factory=Counter)  # cells, by the reason
    not_run: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)

    def text(self) -> str:
        lines = [f"DIFFERS    {line}" for line in self.differences[:SHOWN]]
        lines += [f"near tie   {line}" for line in self.near_ties]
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
        self.outcome, self.are_old = Verification(), (ours.is_old, theirs.is_old)
        self.studies = {
            name: Leeway(ours.studies.get(name, StudyRun()), theirs.studies.get(name, StudyRun()))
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
        new = self._new_columns(ours, theirs)
        self.outcome.new += [f"{path}, column {column}" for column in sorted(new)]
        for key in [key for key in theirs if key in ours]:
            a, b = ours[key], theirs[key]
            for column in [c for c in b | a if c not in (*runs.keys_of(b), *new)]:
                if column == "p_holm" and a.get("dataset") in others_ran:
                    self.outcome.not_compared["Holm's p, where other algorithms ran"] += 1
                elif reason := self._cell(name, f"{path} [{key}] {column}", column, a, b):
                    self.outcome.not_compared[reason] += 1
                else:
                    self.outcome.cells += 1

    def _new_columns(self, ours: KeyedRows, theirs: KeyedRows) -> set[str]:
        """Those that only one side has, if the other is an archive of an earlier format."""
        if not (ours and theirs) or self.are_old[0] == self.are_old[1]:
            return set()
        older, newer = (ours, theirs) if self.are_old[0] else (theirs, ours)
        return next(iter(newer.values())).keys() - next(iter(older.values())).keys()

    def _cell(self, name: str, where: str, column: str, a: CsvRow, b: CsvRow) -> str | None:
        """Note how the cell differs. If it is set aside instead, the reason comes back."""
        study, got, wanted = self.studies[name], a.get(column, ""), b.get(column, "")
        move, near_tie = abs(number(got) - number(wanted)), None
        if got == wanted or move <= EXACT:  # a column may be there only for other datasets' rows
            return None
        if column == "finding" and a["verdict"] == b["verdict"] and self._is_partial(name, a):
            return "findings that rest on other rivals"
        if column in ("verdict", "finding"):
            reasons = (other.on_threshold(a, b) for other in self._behind(name))
            near_tie = next(filter(None, reasons), None)
        elif column == "parameters" and "split" in a and "trial" not in a:
            near_tie = NEAR_TIE if study.follows_near_tie(a) else None
        elif study.follows_near_tie(a):
            return NEAR_TIE
        elif column == "mean" and "group" not in a:  # a group's few cases weigh more
            if move <= max(study.noise(a), study.noise_of_seeds(a, b)):
                return None
        elif study.is_inexact(a, column) and column in a and column in b:
            return DERIVED
        line = f"{where}: {got or 'nothing'}, expected {wanted or 'nothing'}"
        if near_tie:
            self.outcome.near_ties.append(f"{line} ({near_tie})")
        else:
            self.outcome.differences.append(line)
        return None

    def _is_partial(self, name: str, verdict: CsvRow) -> bool:
        """Whether one run judged it without something that the other had."""
        return any(s.lacks_for(side, verdict) for s in self._behind(name) for side in (0, 1))

    def _absent(self, name: str, table: str, side: int, rows: KeyedRows) -> None:
        """Rows that one run lacks. They are lost if it ran all that they stand for."""
        study, path = self.studies[name], f"{name}/{table}".lstrip("/")
        run, lost, left_out = study.runs[side], [], []
        is_due = table in run.tables or table in run.description.get("files", [])
        own_rows = run.tables.get(table, {})
        for key, row in rows.items():
            has_run = any(
                set(runs.parts(row)) <= other.runs[side].ran or "dataset" not in row
                for other in self._behind(name)
            )
            is_waived = "verdict" in row and key in own_rows
            is_waived = is_waived and any(s.lacks_for(side, row) for s in self._behind(name))
            # Earlier releases did not judge a claim by those of its rivals that ran.
            is_waived |= self.are_old[side] and row.get("verdict") == FAILS and key in own_rows
            # Worked examples are chosen by several algorithms together.
            lacks_partner = "example" in row and not study.have_same_scope
            if not is_due or not has_run or is_waived or lacks_partner:
                left_out.append(key)
            elif "split" not in row and "mean" not in row and study.follows_near_tie(row):
                self.outcome.not_compared[NEAR_TIE] += len(row)
            elif "call" in row and study.is_inexact(row):  # it may stop at another epoch
                self.outcome.not_compared[DERIVED] += len(row)
            else:
                lost.append(key)
        if lost:
            where = "the reference" if side else "this run"
            self.outcome.differences.append(f"{path}: {where} lacks {_some(lost)}")
        if left_out:
            lines = self.outcome.new if side else self.outcome.not_run
            lines.append(f"{path}: {_some(left_out)}")

    def _behind(self, name: str) -> list[Leeway]:
        """The studies that a folder's tables draw on."""
        return list(self.studies.values()) if name == OVERVIEW else [self.studies[name]]


def _some(keys: list[str]) -> str:
    examples = "; ".join(keys[:2] if len(keys) <= 2 else [*keys[:2], "…"])
    return f"{len(keys):,} row{'s' if len(keys) > 1 else ''} ({examples})"
