"""Judges of the KUNN paper's claims that are not of the form "A beats B"."""

from knnlab.config.description import Claim, Setup
from knnlab.report.results import Results
from knnlab.report.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOISE,
    NOT_SELECTED,
    REFUTED,
    SUPPORTED,
    Lead,
    Verdict,
    corrected,
    finding_of,
    not_run,
)

RIVALS = ["wrmf", "bprmf", "ub_ib", "item_based", "user_based", "pop"]
PARTS = ["user_based", "item_based"]
ROWS = {  # of Table 3
    "movielens": ("hr", "arhr", "auc_aman"),
    "yahoo_user": ("hr", "arhr", "auc_aman"),
    "yahoo_random": ("auc_amau",),
}


def five_of_seven(results: Results, claim: Claim, setup: Setup | None) -> Verdict:
    """Five of seven: holds if KUNN significantly leads the paper's six other algorithms in five
    rows of Table 3, and within noise if it leads them in five. It is refuted if KUNN significantly
    trails in three. Each p has Holm's correction for those comparisons on that dataset.
    """
    setups = [part for part in results.study.setups if part.name in ROWS and part.source]
    leads = []
    for part in setups:
        if not not_run(results, part, ["kunn", *RIVALS]):
            leads += _family(results, part, _paper_measures(results, part), "kunn", RIVALS)
    rows, ahead, clear = _rows_led(leads)
    evidence = f"KUNN leads in {ahead} of the {rows} rows that ran, {clear} significantly."
    lost = {(t.comparison.dataset, t.comparison.measure) for t in leads if t.is_clear_deficit}
    if rows == 7:
        verdict = HOLDS if clear >= 5 else NOISE if ahead >= 5 else FAILS
        return Verdict(verdict, evidence, leads, finding_of(verdict, len(lost) > 2))
    if ahead + 7 - rows < 5:
        evidence += f" The other {7 - rows} rows cannot make that five."
        return Verdict(FAILS, evidence, leads, finding_of(FAILS, len(lost) > 2))
    reasons = [f"not run: {part.not_run}" for part in setups if part.not_run]
    return Verdict(reasons[0] if reasons else NOT_SELECTED, evidence if rows else "", leads)


def ensemble_adds_nothing(results: Results, claim: Claim, setup: Setup) -> Verdict:
    """UB+IB cannot outperform: holds if it leads both its parts on no measure, holds but within
    noise if it does so only without significance, and otherwise does not hold. It is supported
    only if UB+IB significantly trails a part on every measure, since a test cannot show that two
    are equal. Each p has Holm's correction for those comparisons on that dataset.
    """
    if reason := not_run(results, setup, ["ub_ib", *PARTS]):
        return reason
    measures = [name for name in results.tested(setup) if name in (claim.measures or [name])]
    leads = _family(results, setup, measures, "ub_ib", PARTS)
    rows, ahead, clear = _rows_led(leads)
    if not rows:
        return Verdict(NOT_SELECTED)
    evidence = f"UB+IB leads both on {ahead} of {rows} measures, {clear} significantly."
    verdict = FAILS if clear else NOISE if ahead else HOLDS
    is_shown = len({lead.comparison.measure for lead in leads if lead.is_clear_deficit}) == rows
    finding = REFUTED if clear else SUPPORTED if is_shown else INCONCLUSIVE
    return Verdict(verdict, evidence, leads, finding)


def _paper_measures(results: Results, setup: Setup) -> list[str]:
    """The set-up's rows of Table 3. Of several cut-offs, the first counts."""
    first: dict[str, str] = {}
    for name in results.tested(setup):
        first.setdefault(name.partition("@")[0], name)
    return [first[kind] for kind in ROWS[setup.name] if kind in first]


def _family(
    results: Results, setup: Setup, measures: list[str], winner: str, rivals: list[str]
) -> list[Lead]:
    return corrected(results.compare(setup, m, winner, rival) for m in measures for rival in rivals)


def _rows_led(leads: list[Lead]) -> tuple[int, int, int]:
    """The rows (a measure on a dataset), those with every rival led, and those led clearly."""
    rows: dict[tuple[str, str], list[Lead]] = {}
    for lead in leads:
        rows.setdefault((lead.comparison.dataset, lead.comparison.measure), []).append(lead)
    ahead = sum(all(lead.is_ahead for lead in row) for row in rows.values())
    clear = sum(all(lead.is_clear for lead in row) for row in rows.values())
    return len(rows), ahead, clear
