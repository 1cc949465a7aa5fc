"""How far a cell may move in an honest rerun, derived from what the cell depends on.

An algorithm that is not `exact` sums in an order that depends on the processor, so a few of its
test cases can fall the other way. Everything else that may move, moves only because of that.
"""

import math
from collections import defaultdict
from functools import cached_property
from itertools import combinations

from scipy.special import stdtr, stdtrit

from knnlab.config.compat.corrections import (
    FAMILIES,
    LEAK,
    MAIN_TABLE,
    UNRECORDED_INEXACT,
    Corrections,
    may_have_leaked,
)
from knnlab.evaluate.significance import FEW, LEVEL
from knnlab.publish.verify.runs import KINDS, CsvRow, StudyRun, Trials, measured

EXACT = 1e-4
INEXACT = 0.002  # or one test case, if that weighs more
RANKS = ("rank_run", "mean_rank", "friedman_p")
TALLIES = ("wins", "ties", "losses", "significant_wins", "significant_losses")
NEAR_TIE = "a near tie fell the other way"

Pair = tuple[CsvRow, CsvRow]


class Dependencies:
    """One study in two runs. With `corrected`, one of them was made by knnlab 1.0."""

    def __init__(self, ours: StudyRun, theirs: StudyRun, corrected: bool) -> None:
        self.runs, self.corrected = (ours, theirs), corrected
        self._models = [*theirs.models.items(), *ours.models.items()]
        self._counts = theirs.counts | ours.counts
        older, newer = sorted(self.runs, key=lambda run: run.has_findings)
        self.corrections = None
        if newer.has_findings and not older.has_findings:
            old, new = ({n: [*t.values()] for n, t in run.tables.items()} for run in (older, newer))
            self.corrections = Corrections(old, new, newer.description or older.description)
        self._inexact = {key for key, model in self._models if not model["exact"]}

    def tolerance(self, table: str, column: str, ours: CsvRow, theirs: CsvRow) -> float:
        if column in RANKS:
            return self._of_rank(column, ours)
        if column in TALLIES:
            return self._of_tally(ours)
        if column == "p_holm":
            return self._of_holm(table, ours, theirs)
        noise = sum(self._noise(ours, name, column) for name in algorithms_of(ours))
        if not noise:
            return EXACT
        if column == "rank_printed":  # a mean that moved at all may pass a printed figure
            return 1 if ours["mean"] != theirs["mean"] else EXACT
        if column == "share" and "best" in ours:  # one score over another
            return 2 * noise / max(abs(number(ours["best"])), noise)
        if "difference" not in ours or column not in ("difference", "low", "high", "p"):
            return noise
        if column == "p":
            if number(ours.get("runs", "0")) > 1 or self._observations(ours) < FEW:
                # No t of known freedom gives this p, so it is held only while its interval is.
                return (
                    1 if (ours["low"], ours["high"]) != (theirs["low"], theirs["high"]) else EXACT
                )
            implied = [self._implied_p(row) for row in (ours, theirs)]
            return EXACT + _distance(*implied)
        if column == "difference":
            return min(noise, EXACT + self._move_of_means(ours, theirs))
        # The interval lies evenly about the difference, so each end follows from the other.
        other = "high" if column == "low" else "low"
        ends = [2 * number(row["difference"]) - number(row[other]) for row in (ours, theirs)]
        return min(2 * noise, EXACT + _distance(*ends))

    def other_choice(self, row: CsvRow) -> str | None:
        """Why the row cannot be held to the other run's: it follows from other parameters."""
        for (dataset, algorithm), reasons in self._other_choices.items():
            if algorithm in algorithms_of(row) and row.get("dataset", dataset) == dataset:
                # A measure that chose nothing for itself is taken at the first one's choice.
                own = reasons.get(row.get("measure", ""), next(iter(reasons.values())))
                if reason := own if "measure" in row else next(filter(None, reasons.values()), ""):
                    return reason
        return None

    def on_threshold(self, ours: CsvRow, theirs: CsvRow) -> str | None:
        """Why a verdict may differ, although the tests behind it agree."""
        named, both = self._named_by(ours["claim"]), ours["verdict"] + theirs["verdict"]
        # Significance only ever moves a finding, or a verdict to or from "within noise".
        may_be_of_p = "noise" in both or ours["verdict"] == theirs["verdict"]
        if self.corrections and ("", "claim", ours["claim"]) in self.runs[0].ran:
            of_tests = self.corrections.of_tests(ours["dataset"], named) if may_be_of_p else None
            if reason := self.corrections.of_row(ours) or of_tests:
                return reason
        for (_, dataset), family in self._tests.items():
            for a, b in family if ours["dataset"] in (dataset, "all") else ():
                if named and not set(algorithms_of(a)) <= named:
                    continue
                if self.other_choice(a) == LEAK:
                    return LEAK
                low, high = sorted(number(row["p"]) for row in (a, b))
                if _sign(number(a["difference"])) != _sign(number(b["difference"])):
                    return "a lead near 0 changed sides"
                if not may_be_of_p:
                    continue
                if any(low * size < LEVEL <= high * size for size in range(1, len(family) + 1)):
                    return f"a p-value near {LEVEL} changed sides"
                if self.corrected and low < LEVEL <= high * len(family):
                    return FAMILIES
        return None

    def lacks_for(self, side: int, verdict: CsvRow) -> bool:
        """Whether one run lacks something that the other's verdict rests on."""
        named, other = self._named_by(verdict["claim"]), self.runs[1 - side].ran
        has_claim = ("", "claim", verdict["claim"]) in other | self.runs[side].ran
        if not (has_claim and all(run.tables.keys() - {"claims.csv"} for run in self.runs)):
            return False
        return any(
            verdict["dataset"] in (dataset, "all")
            and (kind != "algorithm" or name in (named or [name]))
            for dataset, kind, name in other - self.runs[side].ran
            if kind not in ("claim", "split")
        )

    @cached_property
    def _other_choices(self) -> dict[tuple[str, str], dict[str, str | None]]:
        """By set-up, algorithm and measure: why choices differ, if all of them have a reason."""
        changes: dict[tuple[str, str], dict[str, list[str | None]]] = defaultdict(dict)
        for ours, theirs in self._pairs("parameters.csv"):
            key = ours["dataset"], ours["algorithm"]
            found = changes[key].setdefault(ours["measure"], [])
            if key in self._parted_searches:
                found.append(NEAR_TIE)
            elif ours["parameters"] != theirs["parameters"] and self._has_leaked(key[0]):
                found.append(LEAK)
            elif ours["parameters"] != theirs["parameters"]:
                found.append(NEAR_TIE if self._is_near_tie(ours, theirs) else None)
        return {
            key: {m: found[0] if found and all(found) else None for m, found in measures.items()}
            for key, measures in changes.items()
        }

    def _has_leaked(self, dataset: str) -> bool:
        return self.corrected and may_have_leaked(dataset, self._counts.get(dataset, []))

    @cached_property
    def have_same_scope(self) -> bool:
        ours, theirs = ({p[:2] for p in self._means(run)} for run in self.runs)
        return ours == theirs

    def _is_near_tie(self, ours: CsvRow, theirs: CsvRow) -> bool:
        noise = self._noise(ours, ours["algorithm"], "best")
        for run in self.runs if noise else ():
            by_split = run.trials(ours["dataset"], ours["algorithm"])
            trials = dict(by_split.get(ours["split"]) or by_split.get("1", []))
            if {ours["parameters"], theirs["parameters"]} <= trials.keys():
                a, b = (trials[row["parameters"]][ours["measure"]] for row in (ours, theirs))
                return abs(a - b) <= noise
        return False

    @cached_property
    def _parted_searches(self) -> set[tuple[str, str]]:
        """Searches that choose trials by earlier scores, and whose paths a small move parted."""
        adaptive = {
            setup["name"]
            for setup in self.runs[0].description.get("setups", [])
            if setup["search"]["kind"] not in ("grid", "random")
        }
        found = set()
        for setup, name in (key for key in self._inexact if key[0] in adaptive):
            ours, theirs = (run.trials(setup, name) for run in self.runs)
            noise = self._noise({"dataset": setup, "split": ""}, name, "best")
            moves = [_move_before_parting(ours[n], theirs[n]) for n in ours.keys() & theirs.keys()]
            if (parted := [m for m in moves if m is not None]) and all(
                0 < move <= noise for move in parted
            ):
                found.add((setup, name))
        return found

    def _noise(self, row: CsvRow, algorithm: str, column: str) -> float:
        """What the processor can do to one algorithm's figure in this row."""
        if "dataset" not in row and self._counts:
            return max(self._noise(row | {"dataset": d}, algorithm, column) for d in self._counts)
        dataset = row.get("dataset", "")
        if self._models and (dataset, algorithm) not in self._inexact:
            return 0
        if not self._models and algorithm not in UNRECORDED_INEXACT:
            return 0
        counts = self._counts.get(dataset)
        if not counts:
            return INEXACT
        cases = min(split.get("test_rows") or split["test_users"] for split in counts)
        if "size" in row:
            cases = min(cases, number(row["size"]))
        if "split" in row or "holdout" in row:
            return max(INEXACT, 1.001 / cases)
        splits = math.sqrt(len(counts)) if column == "std" else len(counts)
        return max(INEXACT, 1.001 / (cases * splits))

    def _move_of_means(self, ours: CsvRow, theirs: CsvRow) -> float:
        """Where a difference is that of two means, it moves exactly as they do."""
        gaps = []
        for means, row in zip(self._both_means, (ours, theirs), strict=True):
            a, b = (
                means.get((row["dataset"], name, row.get("measure", "")), math.nan)
                for name in (row.get("algorithm", ""), row.get("baseline", ""))
            )
            gaps.append((a - b, number(row["difference"])))
        if any(abs(gap - difference) < 2e-6 for gap, difference in gaps):
            return _distance(gaps[0][0], gaps[1][0])
        return math.inf

    def _implied_p(self, row: CsvRow) -> float:
        """The p of a t-test with this difference and this 95% interval."""
        difference, margin = number(row["difference"]), number(row["high"]) - number(row["low"])
        if not margin > 0:
            return float(difference == 0 or math.isnan(margin))
        freedom = self._observations(row) - 1
        t = 2 * abs(difference) / margin * float(stdtrit(freedom, 0.975))
        return 2 * float(stdtr(freedom, -t))

    def _observations(self, row: CsvRow) -> float:
        """Recommenders are tested over users, and classifiers over splits."""
        splits = self._counts.get(row["dataset"], [])
        counted = max((split.get("test_users") or len(splits) for split in splits), default=0)
        return number(row["users"]) if "users" in row else counted or math.inf

    def _of_holm(self, table: str, ours: CsvRow, theirs: CsvRow) -> float:
        """Holm's p is a multiple of its own p or of a smaller one, and moves by the same factor."""
        family = self._tests.get((table, ours["dataset"]), [])
        least, most = sorted(number(row["p_holm"]) for row in (ours, theirs))
        own = max(number(row["p"]) for row in (ours, theirs))
        factor = 1.0
        for a, b in family:
            low, high = sorted(number(row["p"]) for row in (a, b))
            if low <= own and high * len(family) >= least:
                factor = max(factor, high / low if low else math.inf)
        return EXACT + most * (1 - 1 / factor)

    def _of_rank(self, column: str, row: CsvRow) -> float:
        """A rank moves by one for each pair of means that changed places."""
        swaps = [pair for pair in self._swaps if row.get("dataset", pair[0]) == pair[0]]
        if column == "friedman_p":
            return 1 if swaps else EXACT
        own = sum(row.get("algorithm") in pair[1:] for pair in swaps)
        return EXACT + own / (number(row.get("datasets", "1")) or 1)

    def _of_tally(self, row: CsvRow) -> float:
        """A count of wins moves by one for each of its tests that changed sides."""

        def side(test: CsvRow) -> tuple[int, bool]:
            return _sign(number(test["difference"])), number(test["p"]) < LEVEL

        return EXACT + sum(
            set(algorithms_of(a)) == set(algorithms_of(row)) and side(a) != side(b)
            for a, b in self._pairs("significance.csv")
        )

    @cached_property
    def _swaps(self) -> list[tuple[str, str, str]]:
        ours, theirs = self._both_means
        rivals = defaultdict(list)
        for key in ours.keys() & theirs.keys():
            rivals[key[0], key[2]].append(key)
        return [
            (a[0], a[1], b[1])
            for keys in rivals.values()
            for a, b in combinations(keys, 2)
            if _sign(ours[a] - ours[b]) != _sign(theirs[a] - theirs[b])
        ]

    @cached_property
    def _both_means(self) -> list[dict[tuple[str, str, str], float]]:
        return [self._means(run) for run in self.runs]

    @staticmethod
    def _means(run: StudyRun) -> dict[tuple[str, str, str], float]:
        table = run.tables.get("table.csv") or run.tables.get(MAIN_TABLE, {})
        rows = measured(table).values()
        return {(r["dataset"], r["algorithm"], r["measure"]): number(r["mean"]) for r in rows}

    @cached_property
    def _tests(self) -> dict[tuple[str, str], list[Pair]]:
        """The paired tests, by table and dataset. Any claim's family lies within one list."""
        found = defaultdict(list)
        for table in self.runs[0].tables:
            for ours, theirs in self._pairs(table):
                if {"dataset", "difference", "p"} <= ours.keys() & theirs.keys():
                    found[table, ours["dataset"]].append((ours, theirs))
        return dict(found)

    def _pairs(self, table: str) -> list[Pair]:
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


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)


def _distance(a: float, b: float) -> float:
    return 0 if math.isnan(a - b) else abs(a - b)


def _move_before_parting(ours: Trials, theirs: Trials) -> float | None:
    """The largest move of a score before the searches tried different points, if they did."""
    move = 0.0
    for (point, scores), (other_point, other) in zip(ours, theirs, strict=False):
        if point != other_point:
            return move
        move = max([move, *(_distance(scores[name], other.get(name, math.inf)) for name in scores)])
    return None
