import copy
from pathlib import Path

import pytest
import yaml

from knnlab.errors import InputError
from knnlab.evaluate import grids
from knnlab.workflow import code
from knnlab.workflow.plan import MAIN, _merged, make_plans

ROOT = Path(__file__).parents[1]
DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_text())


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNNLAB_DATA", raising=False)
    return lambda text: make_plans(_merged(copy.deepcopy(DEFAULTS), yaml.safe_load(text)))[MAIN]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("sead: 1", "unknown key 'sead'. The nearest valid one is 'seed'"),
        ("kunn: {split: 3}", "kunn: unknown key 'split'.*'splits'"),
        ("kunn: {splits: 0}", "kunn.splits is 0.*greater than 0"),
        ("kwknn: {bandwidths: [nxt]}", "'nxt'.*'next'"),
        ("skip: [movielense]", "'movielense'.*'movielens'"),
        ("datasets: {bbc: {stop_words: ntlk}}", "datasets.bbc.stop_words is 'ntlk'.*'nltk'"),
        ("datasets: {x: {kind: rating, path: x}}", "'rating'.*'ratings'"),
        ("datasets: {x: {path: nowhere.csv}}", "datasets.x: nowhere.csv does not exist"),
        ("datasets: {x: {kind: table}}", "either `path` or `url`"),
        ("datasets: {'a b': {path: x}}", "a name is a letter"),
        ("datasets: {coat_user: {path: x}}", "both have the name 'coat_user'"),
        ("datasets: {coat: {like_from: 2}}", "must be below"),
        ("datasets: {coat: {grids: {kun: {}}}}", "'kun'.*'kunn'"),
        ("algorithms: {kunn: {model: KUN}}", "algorithms.kunn.*'KUNN'"),
        ("algorithms: {kunn: {grid: {k_user: [1]}}}", "no parameter 'k_user'.*'k_users'"),
        ("algorithms: {kunn: {grid: {k_users: [-1]}}}", "k_users is -1, but should be greater"),
        ("algorithms: {kunn: {grid: {k_users: []}}}", "'k_users' has no value"),
        ("algorithms: {x: {model: 'no.py:X'}}", "no.py, which should hold X, does not exist"),
        ("algorithms: {x: {model: sklearn.svm.SVC}}", "needs the methods `fit` and `scores`"),
        ("classifiers: {svm: {grid: {C: [-1]}}}", "classifiers.svm.*'C'"),
        ("demo: {kunn: {splitz: 1}}", "demo.kunn: unknown key"),
        ("version: 2", "reads version 1"),
    ],
)
def test_mistakes_are_named_with_the_nearest_valid_form(plan, change, message):
    with pytest.raises(InputError, match=message):
        plan(change)


def test_selection(plan):
    default = plan("{}")
    assert list(default.setups) == [
        "movielens",
        "yahoo_user",
        "yahoo_random",
        "coat_user",
        "coat_random",
    ]
    assert default.runnable == ["movielens", "coat_user", "coat_random"]
    assert grids.size(default.config.algorithms["kunn"].grid) == 25
    narrow = plan("{only: [coat, pop, kunn], skip: [coat_user]}")
    assert (list(narrow.setups), narrow.algorithms, narrow.kwknn()) == (
        ["coat_random"],
        ["kunn", "pop"],
        [],
    )


def test_the_long_bprmf_search_has_267_points(plan):
    config = plan((ROOT / "configs/bprmf_267.yaml").read_text()).config
    for grid in config.algorithms["bprmf"].grid, config.datasets["movielens"].grids["bprmf"]:
        assert len(grids.points(grid)) == 267


def test_a_users_model_is_followed_through_its_imports(tmp_path):
    (tmp_path / "mine.py").write_text("import os, helper\nfrom knnlab import (\n    KUNN,\n)\n")
    (tmp_path / "helper.py").write_text("def f():\n    from deeper import g\n")
    for name in ("deeper.py", "unused.py"):
        (tmp_path / name).touch()
    names = {path.name for path in code.of_model(f"{tmp_path}/mine.py:Mine")}
    assert {"mine.py", "helper.py", "deeper.py", "kunn.py", "scorer.py"} <= names
    assert not {"unused.py", "wrmf.py", "user_knn.py"} & names


def test_no_computation_reads_the_papers_numbers():
    steps = [path.stem for path in (code.PACKAGE / "steps").glob("*.py")]
    readers = [step for step in steps if "paper.csv" in {path.name for path in code.of_step(step)}]
    assert readers == ["kunn_tables"]
