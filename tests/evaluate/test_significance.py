"""The tests behind a verdict: how often they are wrong, and what they do with little data."""

from itertools import product

import made_up
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from knnlab.evaluate.significance import friedman, paired
from knnlab.report import claims
from knnlab.report.results import ModelRecord, Results

CLAIMS, USERS = 400, 200
BETWEEN_RUNS, WITHIN_RUN = 0.02, 0.1  # standard deviations: of a run's level, and of a user in it


def share_that_holds(seeds, standard_errors):
    """Each claim is about two models of its own, which differ by so many standard errors."""
    rng = np.random.default_rng(seeds)
    error = np.sqrt(2 * (BETWEEN_RUNS**2 + WITHIN_RUN**2 / USERS) / seeds)
    names = [f"{side}{n}" for n in range(CLAIMS) for side in "ab"]
    values = rng.random(USERS) + rng.normal(0, WITHIN_RUN, (len(names), seeds, USERS))
    values += rng.normal(0, BETWEEN_RUNS, (len(names), seeds, 1))
    values[::2] += standard_errors * error
    claimed = [
        {"name": f"c{n}", "says": "", "winner": [f"a{n}"], "over": [f"b{n}"]} for n in range(CLAIMS)
    ]
    setups = [made_up.setup("shop", names, grid={}, splits=1, measures=["hr@10"])]
    results = Results(made_up.study(setups, claims=claimed), [])
    index = pd.MultiIndex.from_product([["shop"], names, [1], range(seeds), range(USERS)])
    rows = pd.Series(
        values.ravel(), index.set_names(["dataset", "algorithm", "split", "run", "user"])
    )
    results.users = rows.reset_index(name="hr@10")
    results.models = {
        ("shop", name): ModelRecord(False, False, None, [], "varied") for name in names
    }
    return np.mean([found.verdict == "holds" for found in claims.judge_all(results)[0]])


@pytest.mark.parametrize("seeds", [1, 3, 5])
def test_at_most_a_twentieth_of_false_claims_about_seeded_models_hold(seeds):
    assert share_that_holds(seeds, 0) <= 0.05


def test_with_five_seeds_a_lead_of_four_standard_errors_mostly_holds():
    assert share_that_holds(5, 4) >= 0.8


def test_where_users_agree_the_test_is_welchs_over_the_runs():
    a, b = np.array([0.31, 0.35, 0.3, 0.36]), np.array([0.28, 0.29, 0.27])
    differences = np.full(1000, a.mean() - b.mean())
    expected = stats.ttest_ind(a, b, equal_var=False)
    assert paired(differences, runs=[a, b])[1:] == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


@pytest.mark.parametrize(("users", "p"), [(2, 0.5), (5, 0.0625), (30, 2**-29)])
def test_equal_differences_have_the_p_of_equal_signs(users, p):
    test = paired(np.full(users, 0.3) - 0.2)
    assert test.p == p and np.isnan(test.low) == (p > 0.05)


def test_few_users_are_tested_by_flipping_signs():
    differences = np.array([0.3, 0.2, 0, 0.25, -0.05, 0.31, 0.1])
    flipped = np.abs(np.array([*product([1, -1], repeat=7)]) @ differences)
    assert paired(differences).p == pytest.approx(np.mean(flipped >= differences.sum() - 1e-9))


def test_friedmans_test_is_exact_on_a_tiny_table():
    assert friedman(np.array([[1, 2]] * 4)) == 0.125  # by chi-square, .046
