"""The rules by which results earn a verdict."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from knnlab.report import names
from knnlab.report.records import Frame

LEVEL = 0.05
HOLDS, NOISE, FAILS = "holds", "holds but within noise", "does not hold"
NOT_SELECTED = "not run: not selected"
PAPER_SETUPS = ("movielens", "yahoo_user", "yahoo_random")
RIVALS = list(names.RECOMMENDERS)[1:]
POSTER_K = 3
RULES = [
    "A claim that A beats B is a set of paired comparisons, one per rival and measure. It holds "
    f"if A leads in all of them with p below {LEVEL}, holds but within noise if A leads in all "
    "but some p is higher, and does not hold if A fails to lead in one. Recommenders are tested "
    "over users with Holm's correction, and classifiers over holdouts with Nadeau and Bengio's.",
    "UB+IB cannot outperform: holds if it leads both parts on no measure, holds but within noise "
    "if it does so only without significance, and otherwise does not hold. Five of seven: holds "
    "if KUNN significantly leads all others in five rows, and within noise if it leads in five.",
    f"k = {POSTER_K}: holds if tuning plain KNN inside the training set picks it in most "
    "holdouts, holds but within noise if no k is picked more often, and otherwise does not hold.",
    "Kernel weights improve on plain KNN: the poster says so in general, so a kernel whose mean "
    "accuracy equals plain KNN's is set aside.",
    "Verdicts on datasets that the papers did not use show how far a claim carries, not whether "
    "the paper was right.",
]


class Results(NamedTuple):
    ratings: dict[str, str]  # labels by name
    unlicensed: list[str]
    classes: dict[str, str]
    texts: list[str]
    significance: Frame
    differences: Frame
    by_k: Frame


class Lead(NamedTuple):
    """How far a is ahead of b."""

    a: str
    b: str
    measure: str
    difference: float
    p: float

    def __str__(self) -> str:
        size = names.short(self.difference, 4, "+")
        a, b = ((names.RECOMMENDERS | names.METHODS)[name] for name in (self.a, self.b))
        return f"{a} minus {b} is {size} in {self.measure} (p {names.p_value(self.p)})"


Verdict = tuple[str, str]  # and the evidence for it
Judge = Callable[[Results, str], Verdict]


def _leads(tests: Frame, name: str, winners: Sequence[str], losers: Sequence[str]) -> list[Lead]:
    """The comparisons of winners with losers; none if one of them did not run."""
    leads = []
    for row in tests.to_dict("records"):
        a, b, p = row[name], row["baseline"], row.get("p_holm", row["p"])
        measure = names.measure(row["measure"]) if "measure" in row else "accuracy"
        for lead in (
            Lead(a, b, measure, row["difference"], p),
            Lead(b, a, measure, -row["difference"], p),
        ):
            leads += [lead] * (lead.a in winners and lead.b in losers)
    is_complete = len({lead[:2] for lead in leads}) == len(winners) * len(losers)
    return leads if is_complete else []


def _of(frame: Frame, dataset: str) -> Frame:
    return frame[frame.dataset == dataset]


def _all_lead(leads: list[Lead]) -> Verdict:
    if not leads:
        return NOT_SELECTED, ""
    ahead = [lead for lead in leads if lead.difference > 0]
    clear = [lead for lead in ahead if lead.p < LEVEL]
    weakest = min(
        [lead for lead in leads if lead not in clear] or leads, key=lambda x: x.difference
    )
    verdict = HOLDS if clear == leads else NOISE if ahead == leads else FAILS
    return (
        verdict,
        f"Ahead in {len(ahead)} of {len(leads)}, {len(clear)} significantly. Weakest: {weakest}.",
    )


def beats(winners: Sequence[str], losers: Sequence[str]) -> Judge:
    def judge(results: Results, dataset: str) -> Verdict:
        leads = _leads(_of(results.significance, dataset), "algorithm", winners, losers)
        return _all_lead(leads)

    return judge


def kernels_beat(reading: str, winners: Sequence[str], losers: Sequence[str]) -> Judge:
    def judge(results: Results, dataset: str) -> Verdict:
        tests = _of(results.differences, dataset)
        return _all_lead(_leads(tests[tests.reading == reading], "method", winners, losers))

    return judge


def kernels_help(results: Results, dataset: str) -> Verdict:
    """The poster says "in general", so kernels that change nothing do not count against it."""
    tests = _of(results.differences, dataset).query("reading == 'poster'")
    leads = _leads(tests, "method", names.POSTER_METHODS[1:], ["knn"])
    return _all_lead([lead for lead in leads if lead.difference] or leads)


def _row_verdicts(results: Results, dataset: str, winner: str, losers: Sequence[str]) -> list[str]:
    """For each measure, whether the winner beats all the losers."""
    leads = _leads(_of(results.significance, dataset), "algorithm", [winner], losers)
    measures = dict.fromkeys(lead.measure for lead in leads)
    return [_all_lead([lead for lead in leads if lead.measure == m])[0] for m in measures]


def ensemble_adds_nothing(results: Results, dataset: str) -> Verdict:
    rows = _row_verdicts(results, dataset, "ub_ib", ["user_based", "item_based"])
    if not rows:
        return NOT_SELECTED, ""
    clear, ahead = rows.count(HOLDS), len(rows) - rows.count(FAILS)
    evidence = f"UB+IB leads both on {ahead} of {len(rows)} measures, {clear} significantly."
    return FAILS if clear else NOISE if ahead else HOLDS, evidence


def five_of_seven(results: Results, _: str) -> Verdict:
    parts = [_row_verdicts(results, setup, "kunn", RIVALS) for setup in PAPER_SETUPS]
    rows = [verdict for part in parts for verdict in part]
    clear, ahead = rows.count(HOLDS), len(rows) - rows.count(FAILS)
    evidence = f"KUNN leads in {ahead} of the {len(rows)} rows that ran, {clear} significantly."
    if all(parts):
        return HOLDS if clear >= 5 else NOISE if ahead >= 5 else FAILS, evidence
    if ahead + 7 - len(rows) < 5:
        return FAILS, f"{evidence} The other {7 - len(rows)} rows cannot make that five."
    return names.UNLICENSED if results.unlicensed else NOT_SELECTED, evidence if rows else ""


def k_is_chosen(features: str) -> Judge:
    def judge(results: Results, dataset: str) -> Verdict:
        rows = _of(results.by_k, dataset)
        shares = rows[(rows.features == features) & (rows.method == "knn")].set_index("k").chosen
        if POSTER_K not in shares:
            return f"not run: {POSTER_K} is not in k_grid", ""
        share = shares[POSTER_K]
        verdict = HOLDS if share > 0.5 else NOISE if share == shares.max() else FAILS
        commonest = f"the commonest choice is k = {shares.idxmax()} ({shares.max():.0%})"
        return verdict, f"Picked in {share:.0%} of the holdouts; {commonest}."

    return judge
