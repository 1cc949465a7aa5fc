"""Values from a separate dense float64 calculation, and from two R packages, on the real data."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from knnlab import KUNN, ItemKNN, KernelKNNClassifier, Popularity, UserItemEnsemble, UserKNN
from knnlab.data.prepare.preferences import binarise
from knnlab.data.sources import published
from knnlab.data.sources.catalogue import SOURCES
from knnlab.evaluate import measures, splits
from knnlab.evaluate.fitting import results
from knnlab.evaluate.protocols.random_selected import among_rated
from knnlab.recommend.matrices import as_preferences


def means(make, point, split, *names):
    [ranking] = results(make, [point], split, seed=0)
    return [measures.parse(name, "recommend").of(ranking).mean() for name in names]


def load(real_file, source):
    return published.load(source, real_file(SOURCES[source].url.rpartition("/")[2]))


def binarised(data, entries):
    return binarise(entries, (len(data.users), len(data.items)), 4, 2, "")


@pytest.fixture(scope="module")
def movielens(real_file):
    """A user's preference at position (user id mod count) is held out."""
    data = load(real_file, "movielens")
    R, _ = binarised(data, data.train)
    counts = np.diff(R.indptr)
    users = np.flatnonzero(counts >= 2)
    items = R.indices[R.indptr[users] + np.array(data.users, int)[users] % counts[users]]
    hits = sparse.csr_array((np.ones(len(users)), (users, items)), shape=R.shape)
    hits = as_preferences(hits)
    return splits.Split(R - hits, hits)


def test_movielens_counts(movielens):
    counts = np.diff(movielens.train.indptr)
    counts = counts[counts > 0]
    assert (movielens.train.shape, movielens.train.nnz, len(movielens.users)) == (
        (6040, 3706),
        569_244,
        6037,
    )
    assert (round(counts.mean(), 1), round(counts.std(ddof=1), 1)) == (94.3, 105.0)


@pytest.mark.parametrize(
    ("make", "point", "expected"),
    [
        (Popularity, {}, (0.0936, 0.0338, 0.8871)),
        (UserKNN, {"k": 50}, (0.2088, 0.0900, 0.9259)),
        (ItemKNN, {"k": 500}, (0.1600, 0.0694, 0.9217)),
        (ItemKNN, {"k": 500, "normalize": False}, (0.1542, 0.0659, 0.9180)),
        (
            UserItemEnsemble,
            {"k_users": 50, "k_items": 500, "user_weight": 0.75},
            (0.2082, 0.0902, 0.9371),
        ),
        (KUNN, {"k_users": 400, "k_items": 100}, (0.2177, 0.0931, 0.9464)),
    ],
)
def test_movielens(movielens, make, point, expected):
    found = means(make, point, movielens, "hr@10", "arhr@10", "auc_aman")
    assert found == pytest.approx(expected, abs=0.001)


def test_coat(real_file):
    data = load(real_file, "coat")
    split = among_rated(binarised(data, data.train)[0], *binarised(data, data.test))
    assert len(split.users) == 216
    for make, point, expected in [
        (Popularity, {}, 0.6665),
        (UserKNN, {"k": 50}, 0.6654),
        (ItemKNN, {"k": 50}, 0.6380),
        (ItemKNN, {"k": 50, "normalize": False}, 0.6363),
        (UserItemEnsemble, {"k_users": 50, "k_items": 50, "user_weight": 0.75}, 0.6642),
        (KUNN, {"k_users": 50, "k_items": 50}, 0.6594),
    ]:
        assert means(make, point, split, "auc_amau") == pytest.approx([expected], abs=0.006)


@pytest.mark.parametrize(("package", "bandwidth"), [("kknn", "next"), ("kernelknn", "range")])
@pytest.mark.parametrize("dataset", ["ionosphere", "seeds", "wine"])
def test_probabilities_match_r(real_file, golden, dataset, package, bandwidth):
    table, expected = load(real_file, dataset), pd.read_csv(golden / f"{package}_{dataset}.csv")
    is_training = np.arange(len(table.y)) % 5 != 4
    deviation = table.X[is_training].std(axis=0, ddof=1)
    X = (table.X - table.X[is_training].mean(axis=0)) / np.where(deviation > 0, deviation, 1)
    assert expected.kernel.nunique() >= 3
    for kernel, rows in expected.groupby("kernel"):
        model = KernelKNNClassifier(7, kernel, bandwidth).fit(X[is_training], table.y[is_training])
        np.testing.assert_allclose(
            model.predict_proba(X[rows.row]), rows.filter(like="p_"), atol=1e-4
        )
