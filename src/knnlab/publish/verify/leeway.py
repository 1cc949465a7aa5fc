"""What an honest rerun of a study may change.

An algorithm that is not `exact` sums in an order that depends on the processor, so a few of its
test cases can fall the other way. If it is trained, it can carry that on until the rerun is like
one with other seeds. Everything else that may move, moves only because of that.
"""

import math
from collections import defaultdict
from functools import cached_property

from knnlab.evaluate.significance import LEVEL
from knnlab.publish.old_archives import INEXACT_WITHOUT_RECORDS
from knnlab.publish.verify.runs import KINDS, CsvRow, StudyRun, Trials

INEXACT = 0.002  # or one test case, if that weighs more
DEVIATIONS = 3  # between seeds
# A row's other columns depend only on the algorithms that it names.
OF_ALL_ALGORITHMS = "p_holm", "rank_run", "mean_rank", "friedman_p"


class Leeway:
    """One study in two runs."""

    def __init__(self, ours: StudyRun, theirs: StudyRun) -> None:
        self.runs, self._counts = (ours, theirs), theirs.counts | ours.counts
        models = [*theirs.models.items(), *ours.models.items()]
        self._inexact = {key for key, model in models if not model["exact"]}
        self._seeded = {key for key, model in models if model.get("seed") == "varied"}
        if not models:
            ran = {(dataset, name) for dataset, kind, name in ours.ran if kind == "algorithm"}
            self._inexact = {key for key in ran if key[1] in INEXACT_WITHOUT_RECORDS}

    def is_inexact(self, row: CsvRow, column: str = "") -> bool:
        """Whether the row, or this cell of it, depends on an inexact algorithm."""
        return any(
            row.get("dataset", "all") in (dataset, "all")
            and (name in algorithms_of(row) or column in OF_ALL_ALGORITHMS)
            for dataset, name in self._inexact
        )

    def noise(self, row: CsvRow) -> float:
        """What the processor can do to the score in this row."""
        if not self.is_inexact(row):
            return 0
        if not (counts := self._counts.get(row.get("dataset", ""))):
            return INEXACT
        cases = min(split.get("test_rows") or split["test_users"] for split in counts)
        splits = 1 if "split" in row else len(counts)
        return max(INEXACT, 1.001 / (cases * splits))

    def noise_of_seeds(self, ours: CsvRow, theirs: CsvRow) -> float:
        """What training can make of that. Only on one split is a deviation the seeds' alone."""
        dataset, algorithm = ours.get("dataset", ""), ours.get("algorithm", "")
        has_one_split = len(self._counts.get(dataset, [])) == 1
        if not has_one_split or (dataset, algorithm) not in self._inexact & self._seeded:
            return 0
        deviations = [number(row.get("std", "")) for row in (ours, theirs)]
        return DEVIATIONS * max((d for d in deviations if not math.isnan(d)), default=0)

    def follows_near_tie(self, row: CsvRow) -> bool:
        """Whether the row is of a model that was tested at other parameters, after a near tie."""
        for (dataset, algorithm), by_measure in self._near_ties.items():
            if algorithm in algorithms_of(row) and row.get("dataset", dataset) == dataset:
                # A measure that chose nothing for itself is taken at the first one's choice.
                first = next(iter(by_measure.values()))
                if by_measure.get(row["measure"], first) if "measure" in row else first:
                    return True
        return False

    def on_threshold(self, ours: CsvRow, theirs: CsvRow) -> str | None:
        """Why a verdict or a finding may differ: a test of an inexact algorithm changed sides."""
        named = self._named_by(ours["claim"])
        # Significance only ever moves a finding, or a verdict to or from "within noise".
        verdicts = ours["verdict"], theirs["verdict"]
        may_be_of_p = "noise" in "".join(verdicts) or verdicts[0] == verdicts[1]
        for dataset, family in self._families:
            if ours["dataset"] not in (dataset, "all"):
                continue
            for a, b in family:
                if not self.is_inexact(a) or (named and not set(algorithms_of(a)) <= named):
                    continue
                if _sign(a["difference"]) != _sign(b["difference"]):
                    return "a lead near 0 changed sides"
                low, high = sorted(number(row["p"]) for row in (a, b))
                sizes = range(1, len(family) + 1)  # Holm multiplies a p by one of these
                if may_be_of_p and any(low * size < LEVEL <= high * size for size in sizes):
                    return f"a p-value near {LEVEL} changed sides"
        return None

    def lacks_for(self, side: int, verdict: CsvRow) -> bool:
        """Whether one run lacks something that the other's verdict rests on."""
        named, other = self._named_by(verdict["claim"]), self.runs[1 - side].ran
        has_claim = ("", "claim", verdict["claim"]) in other | self.runs[side].ran
        if not (has_claim and all(run.tables.keys() - {"claims.csv"} for run in self.runs)):
            return False
        return any(
            verdict["dataset"] in (dataset, "all")
            and (kind != "algorithm" or not named or name in named)
            for dataset, kind, name in other - self.runs[side].ran
            if kind not in ("claim", "split")
        )

    @cached_property
    def have_same_scope(self) -> bool:
        ours, theirs = ({part for part in run.ran if part[1] == "algorithm"} for run in self.runs)
        return ours == theirs

    @cached_property
    def _near_ties(self) -> dict[tuple[str, str], dict[str, bool]]:
        """By set-up, algorithm and measure: whether choices differ, and each by a near tie."""
        changes: dict[tuple[str, str], dict[str, list[bool]]] = defaultdict(dict)
        for ours, theirs in self._pairs("parameters.csv"):
            found = changes[ours["dataset"], ours["algorithm"]].setdefault(ours["measure"], [])
            if ours["parameters"] != theirs["parameters"]:
                found.append(self.is_inexact(ours) and self._is_near_tie(ours, theirs))
        return {
            key: {measure: bool(found) and all(found) for measure, found in by_measure.items()}
            for key, by_measure in changes.items()
        }

    def _is_near_tie(self, ours: CsvRow, theirs: CsvRow) -> bool:
        """Whether the choices scored nearly alike, or a small move parted the searches' paths."""
        searches = []
        for run in self.runs:
            by_split = run.trials(ours["dataset"], ours["algorithm"])
            searches.append(by_split.get(ours["split"]) or by_split.get("1", []))
        if 0 < _move_before_parting(*searches) <= self.noise(ours):
            return True
        for trials in map(dict, searches):
            if {ours["parameters"], theirs["parameters"]} <= trials.keys():
                a, b = (trials[row["parameters"]][ours["measure"]] for row in (ours, theirs))
                return abs(a - b) <= self.noise(ours)
        return False

    @cached_property
    def _families(self) -> list[tuple[str, list[tuple[CsvRow, CsvRow]]]]:
        """The paired tests of each table and dataset. Any claim's own lie within one of these."""
        found = defaultdict(list)
        for table in self.runs[0].tables:
            for ours, theirs in self._pairs(table):
                if {"dataset", "difference", "p"} <= ours.keys() & theirs.keys():
                    found[table, ours["dataset"]].append((ours, theirs))
        return [(dataset, family) for (_, dataset), family in found.items()]

    def _pairs(self, table: str) -> list[tuple[CsvRow, CsvRow]]:
        ours, theirs = (run.tables.get(table, {}) for run in self.runs)
        return [(row, theirs[key]) for key, row in ours.items() if key in theirs]

    def _named_by(self, claim: str) -> set[str]:
        """The algorithms that a claim compares; none if its own judge may look at any."""
        return {
            name
            for run in self.runs
            for entry in run.description.get("claims", [])
            if entry["name"] == claim and entry["winner"] and entry["over"]
            for name in entry["winner"] + entry["over"]
        }


def algorithms_of(row: CsvRow) -> list[str]:
    return [row[c] for c, kind in KINDS.items() if kind == "algorithm" and c in row]


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _sign(text: str) -> int:
    return (number(text) > 0) - (number(text) < 0)


def _move_before_parting(ours: Trials, theirs: Trials) -> float:
    """The largest move of a score before the searches tried different points; 0 if none did."""
    moves = [0.0]
    for (point, scores), (other_point, other) in zip(ours, theirs, strict=False):
        if point != other_point:
            return max(move for move in moves if not math.isnan(move))  # a failed trial has NaN
        moves += [abs(scores[name] - other.get(name, math.inf)) for name in scores]
    return 0
