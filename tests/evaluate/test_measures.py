"""Each measure against trec_eval, scikit-learn or its literal formula."""

from itertools import permutations, product
from math import log2

import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics

from knnlab.core.errors import InputError
from knnlab.evaluate import groups, measures, splits
from knnlab.evaluate.predictions import Predictions
from knnlab.evaluate.protocols.random_selected import among_rated
from knnlab.evaluate.ranking import Ranking


def ones(rows):
    return sparse.csr_array(np.array(rows, np.float32))


def ranked(split, scores):
    """By counting, with no help from the engine."""
    scores = np.where(split.known.toarray() > 0, np.nan, scores)
    pairs = list(zip(*split.targets.nonzero(), strict=True))
    above = [np.sum(scores[u] > scores[u, i]) for u, i in pairs]
    tied = [np.sum(scores[u] == scores[u, i]) - 1 for u, i in pairs]
    top = np.argsort(-scores, axis=1, kind="stable")
    top[np.isnan(np.take_along_axis(scores, top, 1))] = -1
    return Ranking(split, np.array(above), np.array(tied), top[split.listed])


def value(name, result):
    task = "classify" if isinstance(result, Predictions) else "recommend"
    return measures.parse(name, task).of(result)


@pytest.mark.parametrize("seed", range(5))
def test_without_ties_the_measures_are_trec_evals(seed):
    rng = np.random.default_rng(seed)
    role = rng.choice(3, (30, 40), p=[0.65, 0.2, 0.15])
    role[:, :4] = np.where(role[:, :4] == 1, 0, role[:, :4])  # items that only the test set has
    split = splits.warm_only(ones(role == 1), ones(role == 2), all_items=False)
    scores = rng.permuted(np.tile(np.arange(40.0), (30, 1)), axis=1)
    ranking = ranked(split, scores[split.rows][:, split.columns])
    assert split.unreachable.nnz
    users = split.dataset_users(split.users)
    truth = {str(u): {str(i): 1 for i in np.flatnonzero(role[u] == 2)} for u in users}
    run = {str(u): {str(i): scores[u, i] for i in split.columns if role[u, i] != 1} for u in users}
    theirs = {"hr": "success", "precision": "P", "recall": "recall", "ndcg": "ndcg_cut"}
    theirs |= {"map": "map_cut"}
    asked = {f"{name}.1,3,10,100" for name in theirs.values()} | {"recip_rank"}
    expected = pytrec_eval.RelevanceEvaluator(truth, asked).evaluate(run)
    pairs = {f"{a}@{k}": f"{b}_{k}" for (a, b), k in product(theirs.items(), (1, 3, 10, 100))}
    for name, other in (pairs | {"mrr@100": "recip_rank"}).items():
        column = [expected[str(u)][other] for u in users]
        np.testing.assert_allclose(value(name, ranking), column, rtol=0, atol=1e-9, err_msg=name)


def literal(order, targets, k, n_items):
    r = [place for place, item in enumerate(order, 1) if item in targets]
    top, n = [place for place in r if place <= k], len(targets)
    ahead = [sum(item not in targets for item in order[:place]) for place in r]
    return {
        f"hr@{k}": bool(top),
        f"arhr@{k}": sum(1 / place for place in top),
        f"mrr@{k}": 1 / top[0] if top else 0,
        f"precision@{k}": len(top) / k,
        f"recall@{k}": len(top) / n,
        f"ndcg@{k}": sum(1 / log2(p + 1) for p in top)
        / sum(1 / log2(p + 2) for p in range(min(k, n))),
        f"map@{k}": sum(count / place for count, place in enumerate(top, 1)) / n,
        "auc_aman": sum(1 - rivals / (n_items - n) for rivals in ahead) / n,
    }


USER = st.tuples(
    st.lists(st.integers(0, 2), min_size=6, max_size=6), st.sets(st.integers(1, 5), min_size=1)
)


@given(st.lists(USER, min_size=1, max_size=2), st.integers(1, 7))
def test_measures_are_the_mean_over_every_order_of_the_ties(users, k):
    hits = ones([[item in targets for item in range(6)] for _, targets in users])
    split = splits.Split(ones([[1, 0, 0, 0, 0, 0]] * len(users)), hits)
    ranking = ranked(split, [scores for scores, _ in users])
    for user, (scores, targets) in enumerate(users):
        orders = [
            sorted(o, key=scores.__getitem__, reverse=True) for o in permutations(range(1, 6))
        ]
        values = [literal(order, targets, k, 6) for order in orders]
        for name in values[0]:
            expected = np.mean([row[name] for row in values])
            assert value(name, ranking)[user] == pytest.approx(expected, abs=1e-12), name


@pytest.mark.parametrize("seed", range(3))
def test_amau_is_the_share_of_pairs_in_order_and_drops_known_items(seed):
    rng = np.random.default_rng(seed)
    known, rated, scores = rng.random((20, 9)) < 0.3, *rng.integers(0, 3, (2, 20, 9))
    split = among_rated(ones(known), ones(rated == 1), ones(rated == 2))
    expected = [
        np.mean((np.sign(row[(r == 1) & ~k, None] - row[(r == 2) & ~k]) + 1) / 2)
        for row, r, k in zip(scores, rated, known, strict=True)
        if {1, 2} <= set(r[~k])
    ]
    assert value("auc_amau", ranked(split, scores)) == pytest.approx(expected)


@pytest.fixture
def small():
    """Top lists: [1, 2, 3], [2, 3], [0, 1, 3]; the last user has no preference, and no list."""
    train = ones([[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]])
    hits = ones([[0, 1, 0, 1], [0, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0]])
    return ranked(splits.Split(train, hits), np.tile([4.0, 3, 2, 1], (4, 1)))


def test_measures_of_all_lists(small):
    assert value("coverage@1", small) == 3 / 4
    assert value("popularity@3", small) == pytest.approx(np.mean([1, 1, 0, 1, 0, 2, 1, 0]) / 4)
    counts = np.array([1, 2, 2, 3])
    gini = np.abs(counts[:, None] - counts).mean() / (2 * counts.mean())
    assert value("gini@3", small) == pytest.approx(gini)


def test_groups_keep_equal_counts_together(small):
    by_user = groups.by_activity(small.split, "m", np.array([0.25, 0.75]))
    assert [(g.group, g.size, g.value) for g in by_user] == [(1, 1, 0.25), (2, 1, 0.75)]
    by_item = groups.by_popularity(small, 2)
    assert [(g.group, g.size, g.value) for g in by_item] == [(1, 2, 0.5), (2, 1, 1.0)]


@pytest.mark.filterwarnings("ignore:y_pred contains")
@pytest.mark.parametrize("seed", range(3))
def test_measures_of_classifiers_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth, predicted = rng.choice(list("abc"), 20), rng.choice(list("bcd"), 20)
    ours = [value(n, Predictions(truth, predicted)).item() for n in CLASS_MEASURES]
    assert ours == pytest.approx([f(truth, predicted) for f in CLASS_MEASURES.values()])


CLASS_MEASURES = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "macro_f1": lambda *pair: metrics.f1_score(*pair, average="macro"),
}
OWN = """\
def found(top, targets):
    share = len(set(top) & targets) / len(targets)
    top.clear()
    targets.clear()
    return share

def errors(truth, predicted):
    wrong = (truth != predicted).sum()
    predicted[:] = truth
    return wrong

def broken(top, targets):
    return 1 / 0

def nothing(top, targets):
    return float("nan")

def listed(top, targets):
    return top
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    return tmp_path / "own.py"


def test_a_users_measure_sees_every_target_and_changes_nothing(own):
    rng = np.random.default_rng(0)
    role = rng.choice(3, (9, 30), p=[0.7, 0.1, 0.2])
    split = splits.warm_only(ones(role == 1), ones(role == 2), all_items=False)
    ranking = ranked(split, rng.random(split.train.shape))
    assert split.unreachable.nnz
    assert measures.parse(f"{own}:found@5", "recommend").name == "found@5"
    for _ in range(2):
        assert value(f"{own}:found@5", ranking) == pytest.approx(value("recall@5", ranking))
    predictions = Predictions(np.array([1, 2]), np.array([1, 1]))
    assert [value(f"{own}:errors", predictions).item() for _ in range(2)] == [1, 1]


def test_a_users_measure_may_be_called_novelty_but_not_ndcg(own):
    assert measures.parse(f"{own}:novelty@5", "recommend").file == str(own)
    with pytest.raises(InputError, match="name of a built-in"):
        measures.parse(f"{own}:ndcg@5", "recommend")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("broken", r"ZeroDivisionError.*own.py, line 13"),
        ("nothing", "returned nan"),
        ("listed", "one finite number"),
        ("fuond", "nearest valid one is 'found'"),
    ],
)
def test_a_users_measure_that_fails_is_named(own, small, function, message):
    with pytest.raises(InputError, match=message):
        value(f"{own}:{function}@2", small)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ndgc@10", "nearest valid one is 'ndcg'"),
        ("ndcg", "needs a cut-off"),
        ("ndcg@0", "needs a cut-off"),
        ("auc_aman@5", "takes no cut-off"),
        ("accuracy", "is for classifiers"),
        ("absent.py:f@3", "does not exist"),
        ("absent.py", "file.py:function"),
    ],
)
def test_a_wrong_name_is_refused_with_its_cause(name, message):
    with pytest.raises(InputError, match=message):
        measures.parse(name, "recommend")
