"""Judges of the poster's claims. They read what the exhibit `readings` recorded."""

from collections.abc import Iterable

from knnlab.config.description import Claim, Setup
from knnlab.core.errors import InputError, nearest
from knnlab.report.results import Results
from knnlab.report.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOISE,
    REFUTED,
    SUPPORTED,
    Lead,
    Verdict,
    all_lead,
    corrected,
)

from .poster_records import METHODS, POSTER_METHODS, by_k, compared, recorded

POSTER_K = 3


def kernels_beat(results: Results, claim: Claim, setup: Setup) -> Verdict:
    """Kernels beat others under a reading: holds if each leads each rival with p below 0.05,
    holds but within noise if each leads but some p is higher, and otherwise does not hold. The
    test is Nadeau and Bengio's over the holdouts, with Holm's correction for the claim's own
    comparisons on that dataset.
    """
    readings = ["as_printed", "poster", "standardised", "tuned"]
    reading = _one_of(readings, claim.settings.get("reading", "poster"), claim)
    methods = METHODS if reading == "tuned" else POSTER_METHODS
    winners = [_one_of(methods, name, claim) for name in claim.winner]
    rivals = [_one_of(methods, name, claim) for name in claim.over]
    return _verdict(results, _leads(results, setup, reading, winners, rivals))


def kernels_help(results: Results, claim: Claim, setup: Setup) -> Verdict:
    """Kernel weights improve on plain KNN: the poster says so in general, so a kernel whose mean
    accuracy equals plain KNN's is set aside. Holm's correction is for all four kernels.
    """
    plain, *kernels = POSTER_METHODS
    leads = _leads(results, setup, "poster", kernels, [plain])
    return _verdict(results, [lead for lead in leads if lead.comparison.difference] or leads)


def k_is_chosen(results: Results, claim: Claim, setup: Setup) -> Verdict | None:
    """k = 3: holds if tuning plain KNN inside the training set picks it in most holdouts, holds
    but within noise if no k is picked more often, and otherwise does not hold. It is supported if
    k = 3 also has a significantly higher test accuracy than every other k, and refuted if another
    k has a significantly higher one, both with Holm's correction.
    """
    if setup.kind != claim.settings.get("kind", setup.kind):
        return None
    features = _one_of(["raw", "standardised"], claim.settings.get("features", "raw"), claim)
    rows = by_k(results, setup)
    shares = rows[(rows.features == features) & (rows.method == "knn")].set_index("k").chosen
    if POSTER_K not in shares:
        return Verdict(f"not run: {POSTER_K} is not in k_grid")
    share = shares[POSTER_K]
    verdict = HOLDS if share > 0.5 else NOISE if share == shares.max() else FAILS
    commonest = f"the commonest choice is k = {shares.idxmax()} ({shares.max():.0%})"
    leads = _against_other_k(results, setup, features)
    is_best = verdict == HOLDS and all(lead.is_clear for lead in leads)
    is_beaten = any(lead.is_clear_deficit for lead in leads)
    finding = SUPPORTED if is_best else REFUTED if is_beaten else INCONCLUSIVE
    return Verdict(verdict, f"Picked in {share:.0%} of the holdouts; {commonest}.", (), finding)


def _against_other_k(results: Results, setup: Setup, features: str) -> list[Lead]:
    rows = recorded(results, setup)
    rows = rows[(rows.reading == f"curve_{features}") & (rows.method == "knn")]
    others = rows[rows.k != POSTER_K].groupby("k")
    return corrected(compared(rows[rows.k == POSTER_K], other) for _, other in others)


def _leads(
    results: Results, setup: Setup, reading: str, winners: list[str], rivals: list[str]
) -> list[Lead]:
    rows = recorded(results, setup)
    of = dict(list(rows[rows.reading == reading].groupby("method")))
    return corrected(compared(of[winner], of[rival]) for winner in winners for rival in rivals)


def _verdict(results: Results, leads: list[Lead]) -> Verdict:
    """Without its tests: they are of methods, and an algorithm may have a method's name."""
    return all_lead(results, leads, METHODS)._replace(tests=())


def _one_of(valid: Iterable[str], value: object, claim: Claim) -> str:
    if not isinstance(value, str) or value not in valid:
        raise InputError(f"The claim '{claim.says}' names '{value}'. {nearest(value, valid)}")
    return value
