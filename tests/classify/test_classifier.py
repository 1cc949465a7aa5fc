import math
from copy import deepcopy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from knnlab import KernelKNNClassifier
from knnlab.classify.kernels import KERNELS

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(80, 3)), RNG.choice(["a", "b", "c"], 80)
FORMULAS = {
    "uniform": lambda u: 1,
    "gaussian": lambda u: math.exp(-u * u / 2),
    "exponential": lambda u: math.exp(-u),
    "epanechnikov": lambda u: max(0, 1 - u**2),
    "tricube": lambda u: max(0, 1 - u**3) ** 3,
    "triangular": lambda u: max(0, 1 - u),
    "biweight": lambda u: max(0, 1 - u**2) ** 2,
    "triweight": lambda u: max(0, 1 - u**2) ** 3,
    "cosine": lambda u: math.cos(math.pi * u / 2) * (u < 1),
    "inverse": lambda u: 1 / max(u, 1e-6),
}


@parametrize_with_checks(
    [
        KernelKNNClassifier(),
        KernelKNNClassifier(5, "gaussian", 2.0),
        KernelKNNClassifier(metric="precomputed"),
        KernelKNNClassifier(metric="nan_euclidean"),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("bandwidth", ["next", "range", 1.5])
@pytest.mark.parametrize("kernel", KERNELS)
def test_probabilities_are_equation_5(kernel, bandwidth):
    model = KernelKNNClassifier(5, kernel, bandwidth).fit(X[:60], Y[:60])
    for x, probabilities in zip(X[60:], model.predict_proba(X[60:]), strict=True):
        d, labels = zip(
            *sorted(zip(np.linalg.norm(X[:60] - x, axis=1), Y, strict=False)), strict=True
        )
        zero, width = {"next": (0, d[5]), "range": (d[0], d[4] - d[0]), 1.5: (0, 1.5)}[bandwidth]
        w = [FORMULAS[kernel]((distance - zero) / width) for distance in d[:5]]
        w = np.array(w if any(w) else [1] * 5)
        assert_allclose(
            probabilities, [w[np.array(labels[:5]) == c].sum() / w.sum() for c in "abc"], atol=1e-4
        )


def test_plain_voting_is_scikit_learns_on_dense_and_sparse_rows():
    expected = KNeighborsClassifier(5).fit(X[:60], Y[:60])
    for form in (np.asarray, sparse.csr_array):
        model = KernelKNNClassifier(5, "uniform").fit(form(X[:60]), Y[:60])
        assert_allclose(model.predict_proba(form(X[60:])), expected.predict_proba(X[60:]))
        assert_array_equal(model.predict(form(X[60:])), expected.predict(X[60:]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        ({}, X),
        ({"metric": "minkowski", "p": 3, "metric_params": {"w": np.array([1.0, 5, 0.1])}}, X),
        ({"metric": "mahalanobis", "metric_params": {"VI": np.diag([9.0, 1, 4])}}, X),
        ({"metric": lambda a, b, at: abs(a[at] - b[at]), "metric_params": {"at": 1}}, X),
        ({"metric": "precomputed"}, pairwise_distances(X, X[:60], metric="manhattan")),
        ({"metric": "nan_euclidean"}, np.where(np.arange(240).reshape(80, 3) % 7, X, np.nan)),
    ],
)
def test_metrics_and_neighbours_are_scikit_learns(settings, rows):
    for kernel, weights in ("uniform", "uniform"), ("inverse", "distance"):
        ours = KernelKNNClassifier(5, kernel, 1, **settings).fit(rows[:60], Y[:60])
        theirs = KNeighborsClassifier(5, weights=weights, **deepcopy(settings))  # it edits them
        theirs.fit(rows[:60], Y[:60])
        assert_allclose(ours.predict_proba(rows[60:]), theirs.predict_proba(rows[60:]))
    for question in (), (rows[60:],), (rows[60:], 9), (None, 2, False):
        assert_allclose(ours.kneighbors(*question), theirs.kneighbors(*question))


@pytest.mark.parametrize(("bandwidth", "size"), [("next", 6), ("range", 5), (2.0, 5)])
def test_precomputed_distances_give_what_the_rows_give(bandwidth, size):
    plain = KernelKNNClassifier(5, bandwidth=bandwidth)
    given = KernelKNNClassifier(5, bandwidth=bandwidth, metric="precomputed")
    expected = cross_val_predict(plain, X, Y, method="predict_proba")
    square = pairwise_distances(X)
    assert_allclose(cross_val_predict(given, square, Y, method="predict_proba"), expected)
    graph = make_pipeline(KNeighborsTransformer(n_neighbors=size - 1), given)  # it adds one
    assert_allclose(cross_val_predict(graph, X, Y, method="predict_proba"), expected)


def test_a_neighbour_with_no_feature_in_common_votes_only_if_none_has():
    model = KernelKNNClassifier(metric="nan_euclidean")
    model.fit([[1, np.nan], [np.nan, 2], [np.nan, 3]], list("abb"))
    assert_allclose(model.predict_proba([[0, np.nan], [np.nan] * 2]), [[1, 0], [1 / 3, 2 / 3]])
    with pytest.raises(ValueError, match="NaN"):
        KernelKNNClassifier().fit([[1], [np.nan]], list("ab"))


@pytest.mark.parametrize(
    ("rows", "settings", "expected"),
    [
        ([0, 0, 0, 0], {"n_neighbors": 4}, [1 / 4, 3 / 4]),  # all distances are 0
        ([0, 0, 0, 0], {"n_neighbors": 4, "bandwidth": "range"}, [1 / 4, 3 / 4]),
        ([1, 1, 1, 1], {"n_neighbors": 4}, [1 / 4, 3 / 4]),  # all on the bandwidth's edge
        ([0, 1, 2, 3], {"kernel": "inverse", "bandwidth": 1}, [1, 0]),  # a duplicate of the query
        ([5, 6, 7, 8], {"bandwidth": 1}, [1 / 3, 2 / 3]),  # all weights vanish
        ([50, 60, 70, 80], {"kernel": "gaussian", "bandwidth": 1}, [1 / 3, 2 / 3]),  # underflow
        ([1, 2, 3, 4], {"n_neighbors": 9, "kernel": "triangular"}, [1 / 2, 1 / 2]),  # u = d / d(n)
        ([1, 2, 3, 4], {"kernel": lambda u: u, "bandwidth": 1}, [1 / 6, 5 / 6]),
        ([2, 3, 4, 5], {"kernel": "epanechnikov", "bandwidth": 1, "truncate": False}, [1, 0]),
    ],
)
def test_awkward_neighbourhoods(rows, settings, expected):
    model = KernelKNNClassifier(**settings).fit(np.c_[rows], list("abbb"))
    assert_allclose(model.predict_proba([[0]])[0], expected, atol=1e-5)


def test_a_tied_vote_goes_to_the_first_class():
    assert KernelKNNClassifier(2).fit([[-1], [1], [5]], list("zaz")).predict([[0]]) == ["a"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernel": "tricubic"}, "'tricube'"),
        ({"bandwidth": 0}, "above 0"),
        ({"n_neighbors": 0}, "from 1"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        KernelKNNClassifier(**settings).fit(X, Y)


def test_it_works_in_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), KernelKNNClassifier())
    grid = {"kernelknnclassifier__kernel": ["gaussian", "tricube"]}
    assert GridSearchCV(pipeline, grid).fit(*load_wine(return_X_y=True)).best_score_ > 0.9
