"""Each claim of a study, judged on each of its set-ups."""

import inspect
from functools import lru_cache
from typing import NamedTuple

from knnlab.config.description import ALL, Claim, Setup
from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.evaluate.significance import FEW
from knnlab.report import names, verdicts
from knnlab.report.results import Frame, NotRun, Results
from knnlab.report.tables.table import Cell, Row, Table
from knnlab.report.verdicts import HOLDS, NOISE, NOT_SELECTED, SUPPORTED, Judge, Lead, Verdict

BY_USER = "Differences are tested by a paired t-test over users"
SEEDED = (
    " The variance between the runs of a model that takes a seed is added, with Satterthwaite's "
    "degrees of freedom."
)
BY_SPLIT = (
    "Differences are tested by a paired t-test over the splits, with Nadeau and Bengio's "
    "correction for the rows that they share."
)
BY_ROW = (
    "On a dataset with one split, differences are tested by a paired t-test over its test rows{}. "
    "That compares the fitted classifiers, and leaves out the variation between training sets and "
    "seeds."
)
FINDINGS = SUPPORTED, verdicts.INCONCLUSIVE, verdicts.REFUTED, verdicts.NOT_RUN
FREE_SEED = "take its seed out of the grid, and "


class Judged(NamedTuple):
    claim: str
    says: str
    dataset: str
    label: str
    verdict: str
    evidence: str
    finding: str


@lru_cache(1)  # the verdicts and the table of tests both ask
def judge_all(results: Results) -> tuple[list[Judged], list[Lead]]:
    """The verdicts, and the tests behind them."""
    labels = {ALL: "all datasets"} | results.dataset_labels
    findings: list[Judged] = []
    tests: list[Lead] = []
    for claim in results.study.claims:
        for name in list(results.dataset_labels) if claim.datasets is None else claim.datasets:
            if found := _verdict(results, claim, name):
                label = labels.get(name, name)
                finding = found.finding or verdicts.finding_of(found.verdict, True)
                findings.append(Judged(claim.name, claim.says, name, label, *found[:2], finding))
                tests += found.tests
    return findings, tests


def _verdict(results: Results, claim: Claim, dataset: str) -> Verdict | None:
    setup = results.setup(dataset)
    if setup is None and dataset != ALL:
        return Verdict(NOT_SELECTED)
    if setup and setup.not_run:
        return verdicts.not_run(results, setup, [])
    judge = _judge(claim)
    results.compared.clear()
    with user_code.running(claim.judge or "", is_foreign=bool(claim.judge)):
        try:
            found = judge(results, claim, setup)
        except NotRun as missing:
            return verdicts.not_run(results, *missing.args)
    if found is not None and not isinstance(found, Verdict):
        raise InputError(
            f"The judge {claim.judge} returned {found!r}. Return a "
            "knnlab.report.verdicts.Verdict(verdict, evidence), or None."
        )
    if found and found.finding not in (None, *FINDINGS):
        raise InputError(
            f"The judge {claim.judge} gave the finding {found.finding!r}. Give one of: "
            f"{', '.join(FINDINGS)}."
        )
    return found and _with_leaks(results, claim, setup, _with_doubts(results, found))


def _with_doubts(results: Results, found: Verdict) -> Verdict:
    """One run of a seeded model says nothing of the next, whoever judges."""
    advice = {}
    for test in (test for test in results.compared if test.runs == 1):
        setup = results.setup(test.dataset)
        for name in (test.algorithm, test.baseline):
            if setup and len(results.runs(setup, test.measure, name)) == 1:
                first = FREE_SEED if results.models[test.dataset, name].seed == "fixed" else ""
                advice[name] = f"{results.labels[name]} has one run: {first}raise `seeds`."
    if advice and found.verdict == HOLDS and found.finding is None:
        found = found._replace(verdict=NOISE)
    return found._replace(evidence=" ".join([found.evidence, *advice.values()]).strip())


def _with_leaks(results: Results, claim: Claim, setup: Setup | None, found: Verdict) -> Verdict:
    """Nothing follows from the score of a model that could read the answers."""
    named = {*claim.winner, *claim.over}
    named |= {name for test in results.compared for name in (test.algorithm, test.baseline)}
    opened = [
        name for s in ([setup] if setup else results.setups) for name in results.opened_data(s)
    ]
    labels = [results.labels[name] for name in dict.fromkeys(opened) if name in (named or [name])]
    if not labels or found.verdict.startswith(verdicts.NOT_RUN):
        return found
    return Verdict(
        NOISE if found.verdict == HOLDS else found.verdict,
        f"{names.listed(labels)} opened the dataset's file or a copy, with the test data. Declare "
        f"`needs` instead. {found.evidence}".strip(),
        found.tests,
        verdicts.INCONCLUSIVE,
    )


def _judge(claim: Claim) -> Judge:
    return verdicts.beats if claim.judge is None else user_code.load(claim.judge)


def how_tested(results: Results) -> str:
    """With only the clauses that apply to this study."""
    counts = results.counts.reindex(columns=["dataset", "test_users", "test_rows"])
    cases = "users" if results.study.task == "recommend" else "rows"
    has_few = (counts[f"test_{cases}"] < FEW).any()
    exact = f", or by a permutation test below {FEW} {cases}" if has_few else ""
    if cases == "users":
        has_splits = counts.dataset.duplicated().any()
        averaged = ", after averaging each user's splits" if has_splits else ""
        is_seeded = any(model.seed == "varied" for model in results.models.values())
        return f"{BY_USER}{averaged}{exact}.{SEEDED if is_seeded else ''}"
    if not (by_row := results.tested_by_row):
        return BY_SPLIT
    text = BY_ROW.format(exact)
    return text if len(by_row) == len(results.setups) else f"{BY_SPLIT} {text}"


def rules(results: Results) -> list[str]:
    """The rule of each judge in use."""
    texts = [inspect.getdoc(_judge(claim)) or "" for claim in results.study.claims]
    if any(claim.winner for claim in results.study.claims):
        texts.append(how_tested(results))
    return [" ".join(text.split()) for text in dict.fromkeys(texts) if text]


def table(findings: list[Judged], notes: list[str]) -> Table:
    data = Frame(findings, columns=Judged._fields)[["claim", "dataset", "verdict", "finding"]]
    rows: list[Row] = [
        [f.says, f.label, Cell(f.finding, f.finding == SUPPORTED), f.verdict, f.evidence]
        for f in findings
    ]
    header = ["claim", "dataset", "finding", "verdict", "evidence"]
    return Table("Findings", data, header, rows, notes, prose=5)
