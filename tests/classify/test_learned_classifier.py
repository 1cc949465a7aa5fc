import math
import subprocess
import sys
import tracemalloc
from itertools import combinations

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal_ties import nearest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from knnlab import KernelKNNClassifier, LearnedKNNClassifier
from knnlab.core.errors import InputError
from knnlab.evaluate import classifiers, contract, grids, spaces
from knnlab.evaluate.holdouts import Holdout

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 12)) * (RNG.random((200, 12)) < 0.5)
Y = RNG.choice(["a", "b", "c"], 200)
FORMS = [np.asarray, sparse.csr_array]
in_both_forms = pytest.mark.parametrize("form", FORMS)


def literal(rows, x, k, gamma, ridge):
    """The equation as the docs print it."""

    def squared(a, b):
        return sum((a - b) ** 2)

    def K(a, b):
        return math.exp(-gamma * squared(a, b) / m)

    m = np.mean([squared(a, b) for a, b in combinations(rows, 2)])
    N = nearest(rows, x)[:k]
    K_NN = np.array([[K(rows[i], rows[j]) for j in N] for i in N])
    return N, np.linalg.solve(K_NN + ridge * np.eye(len(N)), [K(rows[i], x) for i in N])


@parametrize_with_checks([LearnedKNNClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


@given(
    seed=st.integers(0, 2**32),
    k=st.integers(1, 30),
    gamma=st.floats(0.05, 8),
    ridge=st.floats(0.001, 10),
)
@pytest.mark.parametrize("asked", FORMS)
@in_both_forms
def test_weights_and_votes_are_the_equations(form, asked, seed, k, gamma, ridge):
    """Small whole numbers give ties, duplicates and rows of zeros."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(6, 30), rng.integers(1, 12)
    table = rng.integers(-2, 3, shape) * (rng.random(shape) < rng.random())
    table[3:5, 0] = 0, 2  # so that m is above 0
    new, rows, y = table[:3], table[3:], rng.integers(3, size=len(table) - 3)
    model = LearnedKNNClassifier(k, gamma, ridge).fit(form(rows), y)
    answers = *model.explain(asked(new)), model.predict(asked(new)), model.predict_proba(asked(new))
    for x, positions, weights, predicted, shares in zip(new, *answers, strict=True):
        N, w = literal(rows, x, k, gamma, ridge)
        assert positions.tolist() == N
        if w.max() < 1e-200:  # far rows have a test of their own
            continue
        assert_allclose(weights, w, atol=1e-8 * w.max())
        votes = np.array([w[y[N] == c].sum() for c in model.classes_]) / w.max()
        assert votes[model.classes_ == predicted] >= votes.max() - 1e-8
        raised = votes - min(votes.min(), 0)
        assert_allclose(shares * raised.sum(), raised, atol=1e-7)


@in_both_forms
@pytest.mark.parametrize(
    "model",
    [
        LearnedKNNClassifier(20),
        LearnedKNNClassifier(999),
        KernelKNNClassifier(20),
        KernelKNNClassifier(999, "gaussian", "range"),
        KernelKNNClassifier(5, bandwidth=1.5),  # under which many rows get the plain vote
        KernelKNNClassifier(5, bandwidth=1, truncate=False),
    ],
    ids=repr,
)
def test_an_explanation_adds_up_to_the_vote(model, form):
    positions, weights = model.fit(form(X[:150]), Y[:150]).explain(form(X[150:]))
    assert positions.shape == weights.shape == (50, min(model.n_neighbors, 150))
    distances = np.linalg.norm(X[positions] - X[150:, None], axis=2)
    assert (np.diff(distances) > -1e-9).all()
    votes = np.column_stack([(weights * (Y[positions] == c)).sum(axis=1) for c in "abc"])
    assert_array_equal(model.classes_[votes.argmax(axis=1)], model.predict(form(X[150:])))
    votes -= np.minimum(votes.min(axis=1, keepdims=True), 0)
    assert_allclose(model.predict_proba(form(X[150:])), votes / votes.sum(axis=1, keepdims=True))


@pytest.mark.filterwarnings("error")
@in_both_forms
@pytest.mark.parametrize(
    ("rows", "x", "settings", "expected"),
    [
        ([0, 0, 0, 0], 0, {}, [1 / 4, 3 / 4]),  # nothing is stored
        ([0, 0, 0, 0], 99, {}, [1 / 4, 3 / 4]),
        ([0.1] * 7, 0.1, {}, [1 / 7, 6 / 7]),  # the variance is rounding alone
        ([0.1] * 7, 5, {}, [1 / 7, 6 / 7]),
        ([1, 1, 1, 1], 1, {"n_neighbors": 2}, [1 / 2, 1 / 2]),  # two of four equals
        ([-1, 1, 1, 1], 0, {"ridge": 1e-8}, [1 / 2, 1 / 2]),  # copies count once
        ([0, 1, 2, 3], 1e6, {"n_neighbors": 3}, [0, 1]),  # K_Nx underflows
        ([0, 1, 2, 3], 0.6, {"gamma": 1e9}, [0, 1]),
        ([7], 0, {}, [1]),
    ],
)
def test_awkward_neighbourhoods(form, rows, x, settings, expected):
    y = list("abbbbbb")[: len(rows)]
    model = LearnedKNNClassifier(**settings).fit(form(np.c_[rows]), y)
    assert_allclose(model.predict_proba(form([[x]]))[0], expected, atol=1e-6)


def test_neither_the_scale_nor_the_origin_of_a_table_matters():
    plain, moved = (LearnedKNNClassifier().fit(Z[9:], Y[9:]) for Z in (X, 1e3 * X + 1e9))
    assert_allclose(moved.predict_proba(1e3 * X[:9] + 1e9), plain.predict_proba(X[:9]), atol=1e-6)


def test_unsorted_and_repeated_entries_are_summed_and_left_alone():
    tidy = sparse.csr_array(X[:, ::-1])
    entries = (tidy.data / 2).repeat(2), (11 - tidy.indices).repeat(2), 2 * tidy.indptr
    untidy = sparse.csr_array(entries, X.shape)
    found = LearnedKNNClassifier(9).fit(untidy, Y).predict_proba(untidy)
    assert_allclose(found, LearnedKNNClassifier(9).fit(X, Y).predict_proba(X), atol=1e-9)
    assert untidy.nnz == 2 * tidy.nnz


@in_both_forms
def test_neither_threads_nor_the_other_rows_change_a_digit(form, monkeypatch):
    model = LearnedKNNClassifier(30).fit(form(X), Y)
    alone = np.vstack([model.explain(form(X[[i]]))[1] for i in range(70)])
    for threads in 1, 3:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        assert_array_equal(model.explain(form(X[:70]))[1], alone)


@in_both_forms
def test_rows_by_rows_are_never_held(form, monkeypatch):
    rows, y = form(np.random.default_rng(1).normal(size=(3000, 2))), np.arange(3000) % 2
    model = LearnedKNNClassifier(5)
    model.fit(rows, y).predict(rows[:1])  # compiles
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    tracemalloc.start()
    model.fit(rows, y).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 3000 * 8 / 10


@in_both_forms
@pytest.mark.parametrize("with_beliefs", [False, True])
def test_a_grid_shares_one_fit_and_a_subclass_does_not(form, with_beliefs, monkeypatch):
    data = Holdout(form(X[:60]), Y[:60], form(X[150:]), Y[150:])
    grid = {"n_neighbors": [1, 7, 99], "gamma": [0.5, 2], "ridge": [0.03, 1]}
    points, fit, fits = grids.points(grids.canonical(grid)), LearnedKNNClassifier.fit, []
    monkeypatch.setattr(LearnedKNNClassifier, "fit", lambda *given: fits.append(1) or fit(*given))
    shared = classifiers.predict_points(LearnedKNNClassifier, points, data, with_beliefs)
    assert len(fits) == 1
    subclass = type("Sub", (LearnedKNNClassifier,), {})
    plain = classifiers.predict_points(subclass, points, data, with_beliefs)
    assert len(fits) == 1 + len(points)
    np.testing.assert_equal([p.arrays() for p in shared], [p.arrays() for p in plain])


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_neighbors", value) for value in (0, 2.5, "all")]
    + [(name, value) for name in ("gamma", "ridge") for value in (0, -1, np.nan, np.inf, "scale")],
)
def test_wrong_settings_are_named(name, value):
    with pytest.raises(InputError, match=f"{name} must be"):
        LearnedKNNClassifier(**{name: value}).fit(X, Y)


@pytest.mark.filterwarnings("ignore:overflow")
@in_both_forms
def test_distances_that_overflow_are_refused(form):
    with pytest.raises(InputError, match="overflow"):
        LearnedKNNClassifier().fit(form(X), Y).predict(form(X[:3] * 1e200))


@pytest.mark.parametrize("make", [KernelKNNClassifier, LearnedKNNClassifier])
def test_a_space_holds_the_defaults_and_only_valid_points(make):
    space, defaults = spaces.parse(make.space), make().get_params()
    assert all(defaults[name] in values for name, values in space.items())
    for end in 0, 1:
        make(**spaces.point_at(space, dict.fromkeys(space, end)))._validate_params()


def test_contract():
    assert "repeat" in contract.check(LearnedKNNClassifier, {})


def test_numba_is_not_imported_before_a_fit():
    code = (
        "import sys, knnlab, knnlab.evaluate.classifiers;"
        "knnlab.LearnedKNNClassifier()._validate_params();"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
