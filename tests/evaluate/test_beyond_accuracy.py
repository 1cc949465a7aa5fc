"""Novelty, diversity and a user's measure with a context, against their literal formulas."""

from dataclasses import replace
from itertools import combinations
from math import log2

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize
from steps import Steps, generated, pairs

from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.data.prepared import ItemTable
from knnlab.evaluate import fitting, measures, models, protocols
from knnlab.evaluate.measures.of_rankings import diversity

PROTOCOLS = [
    {"kind": "leave_one_out"},
    {"kind": "leave_one_out", "order": "time", "refit": False},
    {"kind": "ratio", "include_seen": True},
    {"kind": "last_basket"},
    {"kind": "new_users"},
    {"kind": "new_items"},
    {"kind": "random_selected"},
    {"kind": "time"},
    {"kind": "given"},
    {"kind": "given", "cold_targets": "drop"},
]
OWN = """
SEEN = []

def spy(top, targets, context):
    SEEN.append((top, context))
    return 0

def defaulted(top, targets, context=None): return context is not None
def setting(top, targets, weight=2): return weight == 2
def anything(*arguments): return len(arguments) == 2
def one(top): ...
def four(top, targets, context, more): ...
def by_name(top, targets, *, context): ...
number = 3
"""
N_ITEMS, K = 30, 4


def item_table(has_vectors):
    rng = np.random.default_rng(0)
    tags = sparse.csr_array(normalize(rng.random((N_ITEMS, 5)) < 0.3))  # some rows are empty
    vectors = normalize(rng.normal(size=(N_ITEMS, 3))) if has_vectors else None
    return ItemTable(pd.DataFrame({"id": range(N_ITEMS)}), tags, np.ones(5, bool), vectors)


def ranking_under(protocol, table, folder):
    """The items are in reverse, so that those that a protocol leaves out come first."""
    data = generated()
    folds = [f._replace(train=f.train[:, ::-1], test=f.test[:, ::-1]) for f in data.folds]
    events = replace(data.events, item=N_ITEMS - 1 - data.events.item)
    if protocol["kind"] in ("given", "time"):
        data = replace(data, folds=folds, events=events, likes=data.likes[:, ::-1])
    split = replace(protocols.build(protocol).split(data, 1, 0).outer, item_table=table)
    make = models.load(Steps(folder).model("Overlap"))
    return fitting.results(make, [{"damping": 0.5}], split, 0, 10)[0]


def lists_of(ranking):
    split = ranking.split
    rows = dict(zip(split.listed, ranking.top[:, :K], strict=True))
    return [[split.dataset_items(i) for i in rows.get(u, []) if i >= 0] for u in split.users]


def trained(split):
    R = np.zeros((50, N_ITEMS))
    for pair in pairs(split, split.train):
        R[pair] = 1
    return R


def cosine(a, b):
    return a @ b / np.sqrt((a @ a) * (b @ b)) if a.any() and b.any() else 0


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=str)
def test_novelty_and_diversity_are_their_formulas(protocol, tmp_path, monkeypatch):
    monkeypatch.setattr(diversity, "CELLS", 200)  # so that there are several blocks
    ranking = ranking_under(protocol, None, tmp_path)
    split, lists, R = ranking.split, lists_of(ranking), trained(ranking.split)
    users = split.shape[0] if split.shown is None else R.any(axis=1).sum()
    bits = [[-log2((R[:, i].sum() + 1) / (users + 1)) for i in top] for top in lists]
    novelty = measures.parse(f"novelty@{K}", "recommend").of(ranking)
    assert novelty == pytest.approx([np.mean(own or 0) for own in bits])
    tagged, embedded = item_table(False), item_table(True)
    bare = tagged._replace(features=tagged.features[:, :0])
    cases = (None, R.T), (bare, R.T), (tagged, tagged.features.toarray())
    for table, X in (*cases, (embedded, embedded.vectors)):
        cosines = [[cosine(X[i], X[j]) for i, j in combinations(top, 2)] for top in lists]
        with_table = replace(ranking, split=replace(split, item_table=table))
        found = measures.parse(f"diversity@{K}", "recommend").of(with_table)
        assert found == pytest.approx([1 - np.mean(own or 1) for own in cosines], abs=1e-6)


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    return tmp_path / "own.py"


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=str)
def test_a_context_is_the_training_side_in_the_datasets_numbering(protocol, own, tmp_path):
    ranking = ranking_under(protocol, table := item_table(True), tmp_path)
    split = ranking.split
    measures.parse(f"{own}:spy@{K}", "recommend").of(ranking)
    tops, contexts = zip(*user_code.load(f"{own}:SEEN"), strict=True)
    assert list(tops) == lists_of(ranking)
    known = pairs(split, split.known)
    for user, context in zip(split.dataset_users(split.users), contexts, strict=True):
        assert context.history == sorted(item for u, item in known if u == user)
    assert context.counts.tolist() == trained(split).sum(axis=0).tolist()
    assert context.items.equals(table.frame) and (context.features != table.features).nnz == 0
    assert (context.vectors == table.vectors).all() and context.vectors is not table.vectors


@pytest.mark.parametrize("function", ["defaulted", "setting", "anything"])
def test_only_a_function_that_asks_for_a_context_gets_one(function, own, tmp_path):
    ranking = ranking_under(PROTOCOLS[0], None, tmp_path)
    assert measures.parse(f"{own}:{function}@3", "recommend").of(ranking).all()


@pytest.mark.parametrize(
    ("name", "task", "message"),
    [
        ("one@3", "recommend", r"takes \(top\), and must take \(top, targets\) or"),
        ("four@3", "recommend", "must take"),
        ("by_name@3", "recommend", "must take"),
        ("number@3", "recommend", "is no function"),
        ("spy", "classify", r"must take \(truth, predicted\)"),
    ],
)
def test_a_wrong_signature_is_refused(name, task, message, own):
    with pytest.raises(InputError, match=message):
        measures.needs_items(f"{own}:{name}", task)
