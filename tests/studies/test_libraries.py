"""The tables and the judge of the study `libraries`."""

from types import SimpleNamespace

import pytest
import yaml
from lab import ROOT

from knnlab.config.description import Claim
from knnlab.core import user_code
from knnlab.extend import FAILS, HOLDS, NOISE
from knnlab.report.results import Comparison

agree = user_code.load("studies/libraries/agreement.py:agree")


def test_the_two_tables_hold_every_algorithm_of_the_study():
    study = yaml.safe_load((ROOT / "studies/libraries/study.yaml").read_text())
    matched, tuned = study["exhibits"].values()
    shown = {name for names in [*matched["groups"].values(), tuned["algorithms"]] for name in names}
    assert shown == study["algorithms"].keys()


@pytest.mark.parametrize(
    ("interval", "verdict", "finding"),
    [
        ((0.001, 0.004), HOLDS, None),
        ((-0.006, 0.004), NOISE, "inconclusive"),
        ((-0.02, -0.004), FAILS, "inconclusive"),
        ((-0.02, -0.006), FAILS, "refuted"),
        ((0.006, 0.02), FAILS, "refuted"),
    ],
)
def test_libraries_agree_if_every_interval_is_within_the_margin(interval, verdict, finding):
    intervals = {"same": (0, 0), "other": interval}

    def compare(setup, measure, name, ours):
        return Comparison(
            setup, measure, name, ours, 9, sum(intervals[name]) / 2, *intervals[name], 1
        )

    results = SimpleNamespace(compare=compare, labels={name: name for name in intervals})
    claim = Claim(
        name="c", says="So.", winner=["ours"], over=[*intervals], settings={"margin": 0.005}
    )
    found = agree(results, claim, "films")
    assert (found.verdict, found.finding) == (verdict, finding)
    assert "Farthest: other" in found.evidence
