"""Each claim of a study, judged on each of its set-ups."""

import inspect
from functools import lru_cache
from typing import NamedTuple

from knnlab.config.description import Claim
from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.report import verdicts
from knnlab.report.results import Frame, NotRun, Results
from knnlab.report.tables.table import Cell, Row, Table
from knnlab.report.verdicts import HOLDS, NOT_SELECTED, Judge, Lead, Verdict

ALL = "all"
TESTS = {
    "recommend": "Differences are tested by a paired t-test over users, after averaging each "
    "user's splits.",
    "classify": "Differences are tested by a paired t-test over the splits, with Nadeau and "
    "Bengio's correction for the rows that they share.",
}


class Finding(NamedTuple):
    claim: str
    says: str
    dataset: str
    label: str
    verdict: str
    evidence: str


@lru_cache(1)  # the verdicts and the table of tests both ask
def judge_all(results: Results) -> tuple[list[Finding], list[Lead]]:
    """The verdicts, and the tests behind them."""
    labels = {ALL: "all datasets"} | results.dataset_labels
    findings: list[Finding] = []
    tests: list[Lead] = []
    for claim in results.study.claims:
        for name in list(results.dataset_labels) if claim.datasets is None else claim.datasets:
            if found := _verdict(results, claim, name):
                label = labels.get(name, name)
                findings.append(Finding(claim.name, claim.says, name, label, *found[:2]))
                tests += found.tests
    return findings, tests


def _verdict(results: Results, claim: Claim, dataset: str) -> Verdict | None:
    setup = results.setup(dataset)
    if setup is None and dataset != ALL:
        return Verdict(NOT_SELECTED)
    if setup and setup.not_run:
        return verdicts.not_run(results, setup, [])
    judge = _judge(claim)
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
    return found


def _judge(claim: Claim) -> Judge:
    return verdicts.beats if claim.judge is None else user_code.load(claim.judge)


def rules(results: Results) -> list[str]:
    """The rule of each judge in use."""
    texts = [inspect.getdoc(_judge(claim)) or "" for claim in results.study.claims]
    if any(claim.winner for claim in results.study.claims):
        texts.append(TESTS[results.study.task])
    return [" ".join(text.split()) for text in dict.fromkeys(texts) if text]


def table(findings: list[Finding], notes: list[str]) -> Table:
    header = ["claim", "dataset", "verdict", "evidence"]
    data = Frame(findings, columns=Finding._fields)[header[:3]]
    rows: list[Row] = [
        [found.says, found.label, Cell(found.verdict, found.verdict == HOLDS), found.evidence]
        for found in findings
    ]
    return Table("Verdicts", data, header, rows, notes, prose=4)
