import re

import made_up
import numpy as np
import pytest
from scipy import stats

from knnlab.core.errors import InputError
from knnlab.report import claims
from knnlab.report.results import Results
from knnlab.report.standard import comparisons

LEVELS = {"a": 0.30, "b": 0.25, "c": 0.2999, "d": 0.35}


def claim(over, **changes):
    return {"name": "c", "says": "A wins.", "winner": ["a"], "over": over} | changes


def judged(root, *claimed, setups=None, levels=LEVELS, **options):
    study = made_up.study(setups or [made_up.setup("shop", "abcd")], claims=list(claimed))
    results = made_up.results(study, root, levels, **options)
    return results, *claims.judge_all(results)


@pytest.mark.parametrize("task", ["recommend", "classify"])
@pytest.mark.parametrize(
    ("claimed", "verdict"),
    [
        (claim(["b"]), "holds"),
        (claim(["b", "c"]), "holds but within noise"),
        (claim(["b", "d"]), "does not hold"),
        (claim(["b", "absent"]), "not run: not selected"),
        (claim(["b"], datasets=["absent"]), "not run: not selected"),
        (claim(["b"], datasets=["closed"]), "not run: needs a licence"),
        (claim(["e"]), "not run: needs more memory"),
        (claim(["b"], datasets=["all"]), "not run: needs a licence"),
        (claim(["d"], datasets=["all"]), "does not hold"),
    ],
)
def test_every_kind_of_verdict(tmp_path, task, claimed, verdict):
    setups = [
        made_up.setup("shop", "abcde", task, grid={}, splits=8),
        made_up.setup("closed", "abcde", task, not_run="needs a licence"),
    ]
    levels = LEVELS | {"e": 0}
    _, found, _ = judged(tmp_path, claimed, setups=setups, levels=levels, too_large=[("shop", "e")])
    assert found[0].verdict == verdict


def test_a_tie_is_no_lead(tmp_path):
    _, found, _ = judged(tmp_path, claim(["b"]), levels=dict.fromkeys("abcd", 0.5), noise=0)
    assert found[0].verdict == "does not hold"


def test_a_claim_on_all_datasets_has_one_verdict_that_names_the_weakest(tmp_path):
    setups = [made_up.setup(name, "ab") for name in ("shop", "films")]
    levels = {"a": 0.3, "b": {"shop": 0.1, "films": 0.2}}
    claimed = claim(["b"], datasets=["all"], measures=["hr@10"])
    _, found, _ = judged(tmp_path, claimed, setups=setups, levels=levels)
    assert [(finding.dataset, finding.verdict, finding.evidence) for finding in found] == [
        (
            "all",
            "holds",
            "Ahead in 2 of 2, 2 significantly. Weakest: A minus B is +.1000 in HR@10 on Films "
            "(p < .001).",
        )
    ]


def test_a_claim_is_tested_on_its_measures_that_have_a_value_per_user(tmp_path):
    setups = [made_up.setup("shop", "ab", measures=["hr@10", "mrr@5", "coverage@10"])]
    for asked, tested in (None, ["hr@10", "mrr@5"]), (["mrr@5"], ["mrr@5"]), (["map@3"], []):
        _, _, tests = judged(tmp_path, claim(["b"], measures=asked), setups=setups)
        assert [test.comparison.measure for test in tests] == tested
    with pytest.raises(InputError, match="coverage@10, which has no value per user"):
        judged(tmp_path, claim(["b"], measures=["coverage@10"]), setups=setups)


def test_adding_an_algorithm_changes_no_verdict_or_evidence(tmp_path):
    levels = LEVELS | {"b": 0.297}
    few, many = (
        judged(tmp_path / names, claim(["b"]), setups=[made_up.setup("shop", names)], levels=levels)
        for names in ("ab", "dabc")
    )
    assert any(0.001 < test.p_holm < 0.5 for test in few[2])  # so a larger family would show
    assert few[1:] == many[1:]


def test_significance_has_each_p_as_corrected_within_its_claim(tmp_path):
    one, four = claim(["b"], measures=["hr@10"]), claim(["b", "c"])
    results, _, tests = judged(tmp_path, one, four, levels=LEVELS | {"a": 0.256, "c": 0.254})
    table = comparisons.significance(results, tests).data
    columns = "dataset,measure,algorithm,baseline,users,difference,low,high,p,p_holm,runs"
    assert ",".join(table) == columns
    assert list(table.algorithm + table.baseline) == ["ab", "ac", "ad", "bc", "bd", "cd"] * 2
    is_claimed = (table.algorithm == "a") & (table.baseline != "d")
    claimed = table[is_claimed].sort_values("p")
    expected = np.minimum(np.maximum.accumulate(claimed.p * [4, 3, 2, 1]), 1)
    np.testing.assert_allclose(claimed.p_holm, expected)
    assert table.p_holm[~is_claimed].equals(table.p[~is_claimed])


def test_a_user_in_several_splits_is_one_observation(tmp_path):
    results, *_ = judged(tmp_path)
    means = results.users.groupby(["algorithm", "user"])["hr@10"].mean()
    expected = stats.ttest_rel(means["a"], means["c"])
    test = results.compare(results.setups[0], "hr@10", "a", "c")
    assert test.users == 60
    assert (test.low, test.high, test.p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


def test_classifiers_are_tested_as_nadeau_and_bengio_do(tmp_path):
    setups = [made_up.setup("wine", "ab", "classify", splits=12)]
    results, *_ = judged(tmp_path, setups=setups, noise=0.05)
    runs = results.users.pivot(index="split", columns="algorithm", values="accuracy")
    t = 0.05 / np.sqrt((runs.a - runs.b).var() * (1 / 12 + 20 / 80))
    assert results.compare(setups[0], "accuracy", "a", "b").p == pytest.approx(
        2 * stats.t.sf(t, 11)
    )


JUDGES = '''
from knnlab.report.verdicts import Verdict

def margin(results, claim, setup):
    """Holds if the lead exceeds the margin."""
    lead = results.compare(setup, "hr@10", claim.winner[0], claim.over[0]).difference
    return Verdict("holds" if lead > claim.settings["by"] else "does not hold", f"{lead:.2f}")

def says(results, claim, setup):
    return Verdict("does not hold", **claim.settings)

def silent(results, claim, setup):
    return None

def wrong(results, claim, setup):
    return True
'''


def test_a_users_own_judge(tmp_path):
    file = tmp_path / "judges.py"
    file.write_text(JUDGES)
    margin = {"judge": f"{file}:margin", "settings": {"by": 0.1}}
    silent = claim(["b"], judge=f"{file}:silent")
    results, found, _ = judged(tmp_path, claim(["b"], **margin), claim(["x"], **margin), silent)
    assert [(finding.verdict, finding.evidence) for finding in found] == [
        ("does not hold", "0.05"),
        ("not run: not selected", ""),
    ]
    assert claims.rules(results)[0] == "Holds if the lead exceeds the margin."
    with pytest.raises(InputError, match="returned True"):
        judged(tmp_path, claim(["b"], judge=f"{file}:wrong"))


def test_printed_figures_are_dropped_for_a_users_data_under_a_built_in_name(tmp_path):
    printed = tmp_path / "printed.csv"
    printed.write_text(
        "source,dataset,measure,algorithm,printed\np,movielens,hr@10,a,.2\np,coat,hr@10,a,.3\n"
        "p,shop,hr@10,a,.4\n"
    )
    setups = [made_up.setup("movielens", "a"), made_up.setup("coat", "a", source="coat")]
    setups.append(made_up.setup("shop", "a"))
    assert list(Results(made_up.study(setups), [], printed=printed).printed.printed) == [0.3, 0.4]


def test_a_users_study_keeps_all_its_printed_figures_and_shows_them_first(tmp_path):
    printed = tmp_path / "printed.csv"
    printed.write_text("source,dataset,measure,algorithm,printed\np,movielens,hr@10,kunn,.2\n")
    study = made_up.study([made_up.setup("movielens", ["kunn", "pop"])], is_shipped=False)
    folder = made_up.written(study, tmp_path, {"kunn": 0.25, "pop": 0.1}, printed=printed)
    answer = (folder / "report.html").read_text().partition("<nav>")[0]
    assert re.search(r"beside the printed.*KUNN.*\.250.*\.200.*\+\.050", answer, re.S)


@pytest.mark.parametrize(
    ("rival", "level", "verdict", "finding"),
    [
        ("b", 0.25, "holds", "supported"),
        ("b", 0.2999, "holds but within noise", "inconclusive"),
        ("b", 0.3001, "does not hold", "inconclusive"),
        ("b", 0.35, "does not hold", "refuted"),
        ("absent", 0.25, "not run: not selected", "not run"),
    ],
)
def test_only_a_significant_deficit_refutes(tmp_path, rival, level, verdict, finding):
    _, [found], _ = judged(tmp_path, claim([rival]), levels=LEVELS | {"b": level})
    assert (found.verdict, found.finding) == (verdict, finding)


@pytest.mark.parametrize(("splits", "seed"), [(1, "varied"), (3, "fixed")])
def test_one_run_of_a_seeded_model_neither_supports_nor_refutes_whoever_judges(
    tmp_path, splits, seed
):
    (tmp_path / "judges.py").write_text(JUDGES)
    own = claim(["b"], judge=f"{tmp_path}/judges.py:margin", settings={"by": 0})
    options = {"setups": [made_up.setup("shop", "abcd", splits=splits)], "seeds": {"a": seed}}
    _, found, _ = judged(tmp_path, claim(["b"]), own, claim(["d"]), **options)
    assert [f.verdict for f in found] == ["holds but within noise"] * 2 + ["does not hold"]
    assert all(f.finding == "inconclusive" and "raise `seeds`" in f.evidence for f in found)


def test_a_judge_may_set_the_finding_and_otherwise_its_verdict_does(tmp_path):
    (file := tmp_path / "judges.py").write_text(JUDGES)
    said = [
        claim(["b"], judge=f"{file}:says", settings=s) for s in ({}, {"finding": "inconclusive"})
    ]
    assert [f.finding for f in judged(tmp_path, *said)[1]] == ["refuted", "inconclusive"]
    with pytest.raises(InputError, match="the finding 'maybe'"):
        judged(tmp_path, claim(["b"], judge=f"{file}:says", settings={"finding": "maybe"}))


@pytest.mark.parametrize("missing", ["absent", "e"])
def test_the_rivals_that_ran_can_refute_a_claim_and_cannot_support_it(tmp_path, missing):
    options = {"setups": [made_up.setup("shop", "abcde")], "too_large": [("shop", "e")]}
    claimed = claim(["d", missing]), claim(["b", missing])
    _, (behind, ahead), _ = judged(tmp_path, *claimed, levels=LEVELS | {"e": 0}, **options)
    assert (behind.finding, ahead.finding) == ("refuted", "not run")
    assert "Of its rivals, D ran." in behind.evidence and "Of its rivals, B ran." in ahead.evidence
