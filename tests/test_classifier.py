import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from knnlab import KernelKNNClassifier
from knnlab.classify.features import PosterTfidf, features
from knnlab.classify.kernels import KERNELS
from knnlab.evaluate.classifiers import best_point
from knnlab.evaluate.holdouts import holdout
from knnlab.evaluate.readings import Searched, readings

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


@parametrize_with_checks([KernelKNNClassifier(), KernelKNNClassifier(5, "gaussian", 2.0)])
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


def test_tfidf_is_equation_6_on_the_training_rows_and_stays_sparse():
    train, test = (
        sparse.csr_array([[1.0, 1, 0], [0, 2, 0]]),
        sparse.csr_array([[2.0, 1, 1], [0, 0, 0]]),
    )
    assert_allclose(
        PosterTfidf().fit(train).transform(test).toarray(), [[math.log(2) / 2, 0, 0], [0, 0, 0]]
    )


def test_shared_searches_give_what_a_fitted_classifier_gives():
    data = holdout(X, Y, 1, 0.4, seed=0)
    for outcome in readings(data, 3, [1, 3, 7], ["next", 1.0]):
        scale = outcome.reading in ("standardised", "tuned", "curve_standardised")
        k, kernel, bandwidth, truncate = outcome.setting
        model = make_pipeline(
            features(X, scale), KernelKNNClassifier(k, kernel, bandwidth, truncate=truncate)
        )
        assert model.fit(*data[:2]).score(*data[2:]) == pytest.approx(outcome.accuracy)


@pytest.mark.parametrize("rows", [X, sparse.csr_array(RNG.poisson(0.4, (80, 30)).astype(float))])
def test_scaling_idf_and_tuning_see_no_test_row(rows):
    data = holdout(rows, Y, 1, 0.25, seed=0)
    others = sparse.csr_array(data.X_test).toarray()
    others[1:] = 100 * (others[1:] == 0)
    others = sparse.csr_array(others) if sparse.issparse(rows) else others
    changed = data._replace(X_test=others, y_test=data.y_test[::-1])
    for standardised in (False, True):  # the one unchanged test row keeps its neighbours
        before, after = (
            Searched(d, standardised, 5).test_rows().distances for d in (data, changed)
        )
        assert_allclose(before[0], after[0])
        assert not np.allclose(before[1:], after[1:])
    before, after = (
        [(o.setting, o.chosen) for o in readings(d, 3, [1, 3, 7, 15], ["next"])]
        for d in (data, changed)
    )
    assert before == after


def test_a_classifiers_grid_is_searched_by_cross_validation():
    folds, points = KFold(3, shuffle=True, random_state=0), [{"n_neighbors": k} for k in (1, 5, 90)]
    rows, labels = load_wine(return_X_y=True)
    reference = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 5, 90]}, cv=folds)
    assert (
        best_point(KNeighborsClassifier, points, rows, labels, False, folds)
        == reference.fit(rows, labels).best_params_
    )


def test_holdouts_are_disjoint_and_each_its_own():
    first, second = (holdout(np.arange(100), np.arange(100), n, 0.2, seed=0) for n in (1, 2))
    assert sorted([*first.X_train, *first.X_test]) == list(range(100))
    assert len(first.X_test) == 20
    assert set(first.X_test) != set(second.X_test)
