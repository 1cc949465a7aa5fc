"""The authors' baselines on their own splits, against a separate NumPy calculation.

The files are read and the lists are measured here, so that only the models are under test.
Popularity is in test_protocol.py, where it goes through knnlab's own readers and measures.
"""

from functools import cache

import numpy as np
import pytest
from scipy import sparse

from knnlab import ItemKNN, RP3beta, UserKNN
from knnlab.recommend.matrices import as_preferences

ITEMS = {"direction": "target", "include_self": True, "normalize": False}
USERS = {"direction": "source", "include_self": True, "normalize": False, "weighted": True}
WALK = {"normalize": True, "keep_per_target": True}


def pairs(path):
    if path.suffix == ".tsv":
        return np.loadtxt(path, np.int64, usecols=(0, 1))
    lines = [list(map(int, line.split())) for line in path.read_text().splitlines()]
    is_counted = path.suffix == ".dat"  # a line starts with its length, not with its user
    return np.array(
        [
            (at if is_counted else line[0], item)
            for at, line in enumerate(lines)
            for item in line[1:]
        ]
    )


@cache
def matrices(train, test):
    """Training's users and items come first. The test matrix is wider by the unseen items."""
    train, test = pairs(train), pairs(test)
    users, items = np.unique(train[:, 0]), np.unique(train[:, 1])
    test = test[np.isin(test[:, 0], users)]
    columns = np.append(items, np.setdiff1d(test[:, 1], items))
    order = np.argsort(columns)

    def matrix(rows, width):
        at = users.searchsorted(rows[:, 0]), order[columns[order].searchsorted(rows[:, 1])]
        return as_preferences(sparse.coo_array((np.ones(len(rows)), at), (len(users), width)))

    return matrix(train, len(items)), matrix(test, len(columns))


def recall_and_ndcg(model, R, test, n):
    users = np.flatnonzero(np.diff(test.indptr))
    lists, counts = model.fit(R).recommend(users, n), np.diff(test.indptr)[users]
    hits = test[users.repeat(n), lists.ravel()].reshape(lists.shape)
    gains = 1 / np.log2(np.arange(n) + 2)
    ideal = gains.cumsum()[np.minimum(counts, n) - 1]
    return np.mean(hits.sum(axis=1) / counts), np.mean(hits @ gains / ideal)


@pytest.mark.parametrize(
    ("dataset", "model", "expected"),
    [
        ("movielens_folds", ItemKNN(95, **ITEMS), 0.2916),
        ("movielens_folds", UserKNN(117, similarity="correlation", **USERS), 0.3152),
        ("movielens_folds", RP3beta(1.4350197, 0.3265517, 158, **WALK), 0.3147),
        ("epinions", ItemKNN(137, **ITEMS), 0.1376),
        ("epinions", UserKNN(139, **USERS), 0.1640),
        ("epinions", RP3beta(0.8719344, 0.2483698, 144, **WALK), 0.1633),
    ],
)
def test_ndcg_at_10_over_five_folds(real_file, dataset, model, expected):
    folds = [
        matrices(*(real_file(f"{dataset}/{fold}/{part}.tsv") for part in ("train", "test")))
        for fold in range(5)
    ]
    ndcg = np.mean([recall_and_ndcg(model, *fold, 10)[1] for fold in folds])
    assert ndcg == pytest.approx(expected, abs=0.001)


def test_rp3beta_on_citeulike_where_counts_tie(real_file):
    split = matrices(
        *(real_file(f"citeulike/cf-{part}-10-users.dat") for part in ("train", "test"))
    )
    recall, _ = recall_and_ndcg(RP3beta(0, 0, 710, **WALK), *split, 50)
    assert recall == pytest.approx(0.0937, abs=0.003)
