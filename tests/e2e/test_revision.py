"""What a reviewer asks for: further measures, sensitivity plots and learning curves."""

import json

import numpy as np
import pandas as pd
import pytest
from lab import ROOT, Lab
from scipy import stats

from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.workflow.plan import MAIN, make_plans

CONFIG = """
datasets:
  shop: {path: shop.csv, item_table: items.csv, tag_columns: [shelf]}
  flowers: {source: sklearn_iris}
studies:
  mine:
    datasets: [shop]
    algorithms:
      descent: {model: "examples/early_stopping.py:Descent", grid: {patience: [1, 3]}}
      near: {model: ItemKNN, grid: {k: [3, 9]}}
    protocol: {kind: ratio, repeats: 2}
    measures: [ndcg@10, novelty@5, diversity@5, "own.py:shelves@5"]
    select_by: [ndcg@10, diversity@5]
    exhibits:
      sensitivity:
        - {algorithm: near, parameter: k, values: [9, 1, 3], measures: [ndcg@10, diversity@5]}
        - {algorithm: descent, parameter: patience, values: [1, 3]}
  classes:
    datasets: [flowers]
    algorithms: [svm]
    protocol: {kind: holdout, repeats: 4}
    exhibits:
      sensitivity: {algorithm: svm, parameter: C, values: [1e-2, 1]}
"""
OWN = """
def shelves(top, targets, context):
    pairs = [(i, j) for i in top for j in top if i != j]
    return sum(context.items.shelf[i] != context.items.shelf[j] for i, j in pairs) / len(pairs)

def lonely(top): ...
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("revision") / "study")
    main(["init", str(lab.folder)])
    rng = np.random.default_rng(0)
    likes = [(u, (u + i) % 30) for u in range(60) for i in rng.choice(14, 8, replace=False)]
    texts = {"shop.csv": "user,item\n" + "".join(f"u{u},i{i}\n" for u, i in likes)}
    texts["items.csv"] = "item,shelf\n" + "".join(f"i{i},s{i // 5}\n" for i in range(30))
    for name, text in (texts | {"config.yaml": CONFIG, "own.py": OWN}).items():
        (lab.folder / name).write_text(text)
    lab.run("snakemake --cores 2")
    return lab


def read(lab, name):
    return pd.read_csv(lab.folder / f"results/{name}.csv")


def users(lab, folder):
    return pd.concat(map(pd.read_csv, (lab.folder / "results/records" / folder).glob("users*")))


def test_diversity_and_a_measure_of_ones_own_read_the_item_table(lab):
    rows = users(lab, "mine/shop/descent")  # whose patience changes no list
    assert rows["diversity@5"].nunique() > 1
    chosen = read(lab, "mine/parameters").query("algorithm == 'descent'")
    assert {*chosen.measure} == {"ndcg@10", "diversity@5"}
    assert rows["shelves@5"].tolist() == pytest.approx(rows["diversity@5"].tolist())
    assert "cosine between the features" in (lab.folder / "results/mine/methods.md").read_text()


def test_a_new_measure_refits_nothing_and_a_new_value_only_itself(lab):
    more = "novelty@5, novelty@20, diversity@9,"
    with lab.edited("config.yaml", lambda text: text.replace("novelty@5,", more)):
        assert not [job for job in lab.would_run("mine") if job.startswith(("search", "test"))]
    with lab.edited("config.yaml", lambda text: text.replace("[9, 1, 3]", "[9, 1, 3, 5]")):
        fits = {job for job in lab.would_run("mine") if job.startswith(("search", "test"))}
    assert fits == {"test/shop/near/1-with", "test/shop/near/2-with"}


def test_the_chosen_value_scores_as_in_the_main_table(lab):
    data = read(lab, "mine/sensitivity_near_k")
    assert data.value.tolist() == [1, 3, 9] * 2 and data["mean"].nunique() == 6
    chosen = read(lab, "mine/parameters").query("algorithm == 'near'")
    for row in data.itertuples():
        same = chosen[(chosen.measure == row.measure) & (chosen.parameters == f"k={row.value}")]
        assert row.chosen == len(same)
    # Each value keeps the epoch that was chosen, and a final fit has no use for patience.
    means = read(lab, "mine/table").set_index(["algorithm", "measure"])["mean"]
    data, rows = read(lab, "mine/sensitivity_descent_patience"), users(lab, "mine/shop/descent")
    assert data["mean"].tolist() == [means["descent", "ndcg@10"]] * 2
    interval = stats.ttest_1samp(rows.groupby("user")["ndcg@10"].mean(), 0).confidence_interval()
    assert [data.low[0], data.high[0]] == pytest.approx(interval, abs=1e-6)
    assert "Nothing was chosen from these" in (lab.folder / "results/mine/report.html").read_text()


def test_a_classifiers_interval_allows_for_shared_rows_and_its_default_is_marked(lab):
    weak, usual = read(lab, "classes/sensitivity_svm_C").itertuples()
    scores, sizes = users(lab, "classes/flowers/svm").accuracy, read(lab, "classes/splits")
    variance = scores.var() * (1 / 4 + (sizes.test_rows / sizes.train_rows).mean())
    assert (weak.value, weak.chosen, usual.chosen) == (0.01, 0, 4) and weak.mean < usual.mean
    assert usual.mean == pytest.approx(scores.mean(), abs=1e-6)
    assert usual.high - usual.mean == pytest.approx(stats.t.ppf(0.975, 3) * variance**0.5, abs=1e-5)


def test_a_learning_curve_peaks_at_the_chosen_epoch_and_the_trials_score(lab):
    curves = read(lab, "mine/learning_curves")
    assert {*curves.algorithm} == {"descent"} and {*curves.split} == {1, 2}
    for split, curve in curves.groupby("split"):
        trials = read(lab, f"records/mine/shop/descent/grid{split}")
        trial, peak = trials.loc[trials["ndcg@10"].idxmax()], curve.loc[curve.score.idxmax()]
        assert peak.call == json.loads(trial.chosen)["epochs"]
        assert peak.score == pytest.approx(trial["ndcg@10"], abs=1e-6)
        assert len(curve) == peak.call + json.loads(trial.parameters)["patience"]
    assert "early stopping for descent" in (lab.folder / "results/mine/methods.md").read_text()
    assert not [*lab.folder.glob("results/classes/learning*")]


def planned(changes, **config):
    study = {"datasets": ["movielens_100k"], "algorithms": ["kunn", "pop"]} | changes
    plan = make_plans({"studies": {"mine": study}} | config, ROOT)[MAIN]
    plan.records("mine")
    return plan


SWEEP = {"algorithm": "kunn", "parameter": "k_users", "values": [5, 10]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (SWEEP | {"algorithm": "kun"}, "nearest valid one is 'kunn'"),
        (SWEEP | {"parameter": "k_user"}, "nearest valid one is 'k_users'"),
        (SWEEP | {"values": [5, -1]}, "k_users is -1"),
        (SWEEP | {"values": [5]}, "values is .5.*at least 2"),
        (SWEEP | {"measures": ["map@3"]}, "cannot show map@3"),
        (SWEEP | {"value": 3}, "unknown key 'value'"),
        ({}, "algorithm is missing"),
        ([SWEEP, SWEEP], "vary the same parameter"),
    ],
)
def test_planning_refuses_a_faulty_sensitivity(settings, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"exhibits.sensitivity.*{message}"):
        planned({"exhibits": {"sensitivity": settings}})


def test_planning_refuses_a_measure_with_a_wrong_signature(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(OWN)
    with pytest.raises(InputError, match=r"lonely takes \(top\)"):
        planned({"measures": ["hr@5", "own.py:lonely@5"], "select_by": "hr@5"})


def test_an_algorithm_that_only_leaves_out_takes_its_exhibits_along(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = {"changes": {"kunn": ["pop"]}}
    exhibits = {"sensitivity": SWEEP, "studies/next_item/parts.py:Parts": parts}
    plan = planned({"exhibits": exhibits}, only=["pop"])
    assert not [file for file in plan.report("mine") if "sensitivity" in file or "curves" in file]


def test_diversity_changes_no_fit_and_chooses_nothing_by_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before, after = (
        {key: vars(fit) for key, fit in planned({"measures": names}).work.fit.items()}
        for names in (["hr@10"], ["hr@10", "novelty@10", "diversity@10"])
    )
    assert before == after
