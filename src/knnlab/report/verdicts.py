"""The seam for claims, and the rule by which "A beats B" earns a verdict."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from knnlab.config.description import Claim, Setup
from knnlab.core.errors import InputError
from knnlab.evaluate import measures
from knnlab.evaluate.significance import LEVEL as LEVEL
from knnlab.evaluate.significance import holm
from knnlab.report import names
from knnlab.report.results import Comparison, Results

HOLDS, NOISE, FAILS = "holds", "holds but within noise", "does not hold"
SUPPORTED, INCONCLUSIVE, REFUTED, NOT_RUN = "supported", "inconclusive", "refuted", "not run"
NOT_SELECTED = "not run: not selected"
NO_ROOM = "not run: needs more memory"


class Lead(NamedTuple):
    """A comparison, with its p after Holm's correction within a claim."""

    comparison: Comparison
    p_holm: float

    @property
    def is_ahead(self) -> bool:
        return self.comparison.lead > 0

    @property
    def is_clear(self) -> bool:
        return self.comparison.sign(self.p_holm) > 0

    @property
    def is_clear_deficit(self) -> bool:
        return self.comparison.sign(self.p_holm) < 0


class Verdict(NamedTuple):
    """A judge's answer.

    Parameters
    ----------
    verdict
        `HOLDS`, `NOISE` or `FAILS`.
    evidence
        A sentence that says why.
    tests
        The paired tests behind it, where knnlab's own judges made them.
    finding
        "supported", "inconclusive" or "refuted". Without it, the verdict decides.
    """

    verdict: str
    evidence: str = ""
    tests: Sequence[Lead] = ()
    finding: str | None = None


class Judge(Protocol):
    """Gives a claim's verdict on a set-up, or None if the claim says nothing about it.

    `setup` is None for a claim on `datasets: [all]`. A judge's docstring is shown as its rule.
    """

    def __call__(self, results: Results, claim: Claim, setup: Setup | None) -> Verdict | None: ...


def finding_of(verdict: str, is_refuted: bool) -> str:
    if verdict == FAILS and is_refuted:
        return REFUTED
    return (
        SUPPORTED if verdict == HOLDS else NOT_RUN if verdict.startswith(NOT_RUN) else INCONCLUSIVE
    )


def corrected(comparisons: Iterable[Comparison]) -> list[Lead]:
    """These comparisons as one family."""
    family = list(comparisons)
    adjusted = holm(np.array([comparison.p for comparison in family], dtype=float))
    return [Lead(comparison, float(p)) for comparison, p in zip(family, adjusted, strict=True)]


def comparisons(results: Results, claim: Claim, setup: Setup) -> list[Comparison]:
    """Each winner against each rival, on each of the claim's measures that the set-up has."""
    tested = results.tested(setup)
    if claim.measures is not None:
        asked = [measures.parse(name, results.study.task) for name in claim.measures]
        if whole := [measure.name for measure in asked if not measure.per_user]:
            raise InputError(
                f"The claim '{claim.says}' cannot be tested on {whole[0]}, which has no value per "
                "user. Take it out of the claim's measures."
            )
        reported = [measure.name for measure in results.measures(setup)]
        tested = [name for name in reported if name in {measure.name for measure in asked}]
    return [
        results.compare(setup, measure, winner, rival)
        for measure in tested
        for winner in claim.winner
        for rival in claim.over
        if winner != rival
    ]


def not_run(results: Results, setup: Setup, algorithms: Sequence[str]) -> Verdict | None:
    """Why these algorithms cannot be compared on a set-up, if they cannot."""
    if setup.not_run:
        return Verdict(f"not run: {setup.not_run}")
    if not set(algorithms) <= set(results.entered(setup)):
        return Verdict(NOT_SELECTED)
    for name in algorithms:
        if reason := results.models[setup.name, name].not_run:
            return Verdict(NO_ROOM, f"{results.labels[name]}: {reason}")
    return None


def all_lead(
    results: Results, leads: Sequence[Lead], labels: dict[str, str] | None = None
) -> Verdict:
    """The verdict on "the algorithm is ahead in every one of these".

    `labels` are for comparisons of something other than the study's algorithms.
    """
    labels = labels or results.labels
    if not leads:
        return Verdict(NOT_SELECTED)
    ahead, clear = sum(lead.is_ahead for lead in leads), sum(lead.is_clear for lead in leads)
    doubtful = [lead for lead in leads if not lead.is_clear]
    weakest, p = min(doubtful or leads, key=lambda lead: lead.comparison.lead)
    where = results.label_of(weakest.measure)
    if len({lead.comparison.dataset for lead in leads}) > 1:
        where += f" on {results.dataset_labels[weakest.dataset]}"
    shown = f"p {names.p_value(weakest.p)}"
    if names.p_value(p) != names.p_value(weakest.p):
        shown += f", corrected {names.p_value(p)}"
    evidence = (
        f"Ahead in {ahead} of {len(leads)}, {clear} significantly. Weakest: "
        f"{labels[weakest.algorithm]} minus {labels[weakest.baseline]} is "
        f"{names.short(weakest.difference, 4, '+')} in {where} ({shown})."
    )
    verdict = HOLDS if clear == len(leads) else NOISE if ahead == len(leads) else FAILS
    finding = finding_of(verdict, any(lead.is_clear_deficit for lead in leads))
    return Verdict(verdict, evidence, leads, finding)


def beats(results: Results, claim: Claim, setup: Setup | None) -> Verdict:
    """A claim that A beats B is a set of paired comparisons, one per rival and measure. It is
    supported if A leads in all of them with p below 0.05, refuted if A trails in one with p below
    0.05, and otherwise inconclusive. Its verdict is "holds" if it is supported, "holds but within
    noise" if A merely leads in all, and otherwise "does not hold". Each p has Holm's correction
    for the claim's own comparisons on that dataset. If a rival did not run, the others can refute
    the claim, and cannot support it.
    """
    leads: list[Lead] = []
    missing = None
    for part in [setup] if setup else results.study.setups:
        missing = missing or not_run(results, part, [*claim.winner, *claim.over])
        ran = results.ran(part)
        sides = {side: [n for n in getattr(claim, side) if n in ran] for side in ("winner", "over")}
        leads += corrected(comparisons(results, claim.model_copy(update=sides), part))
    verdict = all_lead(results, leads)
    if not (missing and leads):
        return missing or verdict
    rivals = dict.fromkeys(results.labels[lead.comparison.baseline] for lead in leads)
    evidence = f"{missing.evidence} Of its rivals, {names.listed(rivals)} ran. {verdict.evidence}"
    if verdict.verdict == FAILS:  # whatever the others would have scored
        return verdict._replace(evidence=evidence.strip())
    return Verdict(missing.verdict, evidence.strip(), leads)
