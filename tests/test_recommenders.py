from functools import partial

import numba
import numpy as np
import pytest
from literal import membership, weight
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import knnlab
from knnlab import BPRMF, EASE, KUNN, WRMF, RP3beta, contract
from knnlab.errors import InputError
from knnlab.evaluate import grids, models
from knnlab.evaluate.splits import hold_out, without
from knnlab.recommend import bprmf
from knnlab.recommend.base import as_preferences, top_items
from knnlab.recommend.ranks import rank_each

GRIDS = {
    "KUNN": {"k_users": [0, 3, 10, 500], "k_items": [0, 4, "all"]},
    "UserKNN": {"k": [0, 3, 20]},
    "ItemKNN": {"k": [2, 9, "all"], "normalize": [True, False]},
    "UserItemEnsemble": {"k_users": [3, 9], "k_items": [2, 8], "user_weight": [0, 0.5, 1]},
    "UnifiedKNN": {
        "neighbourhoods": [{"u": 1, "v": 1, "j": 2}, {"u": 2, "v": 2, "j": 1}, {"i": 1}],
        "rescale": ["none", "v"],
        "p_v": [-0.5, -1],
        "k_users": [2, 6],
    },
    "RP3beta": {"alpha": [0.5, 1], "k": [3, 10]},
    "Popularity": {},
    "EASE": {"regularization": [1, 10]},
    "WRMF": {"factors": [2, 4], "regularization": 1, "epochs": [1, 3]},
    "BPRMF": {"factors": [3, 16], "epochs": [2, 5]},
}


def random_matrix(density, shape=(70, 90)):
    return as_preferences(np.random.default_rng(0).random(shape) < density)


@pytest.mark.parametrize("density", [0.03, 0.25])
@pytest.mark.parametrize("name", GRIDS)
def test_a_shared_grid_ranks_as_one_fit_per_point_does(name, density):
    R, make = random_matrix(density), getattr(knnlab, name)
    split, points = without(R, hold_out(R, 0)), grids.points(grids.canonical(GRIDS[name]))[::-1]
    targets = as_preferences(split.hits + hold_out(as_preferences(R.toarray() == 0), 1))
    fast = make.rank_grid(split.train, points, targets)
    plain = rank_each(make, split.train, points, targets)
    # Sums in another order may split a tie, which keeps the two ranges of ranks overlapping.
    assert np.mean((fast.above == plain.above) & (fast.tied == plain.tied)) > 0.98
    assert np.all(fast.above <= plain.above + plain.tied + 1)
    assert np.all(plain.above <= fast.above + fast.tied + 1)


@pytest.mark.parametrize("density", [0.02, 0.3])
@pytest.mark.parametrize("name", GRIDS)
def test_recommend_lists_the_best_unknown_items(name, density):
    R, users = random_matrix(density), np.arange(70)
    model = getattr(knnlab, name)().fit(R)
    scores = np.where(R.toarray() > 0, -np.inf, model.scores(users))
    order = np.argsort(-scores, axis=1, kind="stable")
    expected = np.where(np.take_along_axis(scores, order, axis=1) > -np.inf, order, -1)
    assert_array_equal(model.recommend(users, n=5), expected[:, :5])
    assert_array_equal(model.recommend(users, n=1000), expected)


@pytest.mark.parametrize(
    "model",
    [*GRIDS, "KernelKNNClassifier", "examples/svd.py:PureSVD", "examples/centroids.py:Centroids"],
)
def test_contract(model):
    assert "repeat" in contract.check(models.load(model), {})


class Broken:
    def __init__(self, scores):
        self.scores = scores

    def fit(self, R):
        pass


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (lambda users: np.full((len(users), 90), np.nan), "Broken.scores returned NaN"),
        (lambda users: np.zeros(90), r"Broken.scores returned shape \(90,\)"),
        (lambda users: None, "Broken.scores returned shape"),
    ],
)
def test_bad_scores_are_an_error_and_never_a_rank(scores, message):
    R = random_matrix(0.2)
    with pytest.raises(InputError, match=message):
        rank_each(partial(Broken, scores), R, [{}], hold_out(R, 0))
    with pytest.raises(InputError, match=message):
        top_items(Broken(scores), R, np.arange(3), 2)


def test_the_contract_catches_unseeded_randomness():
    def noisy():
        return Broken(lambda users: np.random.default_rng().random((len(users), 41)))

    with pytest.raises(InputError, match="Two fits"):
        contract.check(noisy, {})


def test_threads_change_no_score():
    R, most, results = random_matrix(0.2), numba.config.NUMBA_NUM_THREADS, []
    if most < 2:
        pytest.skip("needs two threads")
    for threads in (1, most):
        numba.set_num_threads(threads)
        results.append(KUNN(10, 10).fit(R).scores(np.arange(70)))
    assert_array_equal(*results)


def test_fit_takes_any_positive_entry_as_a_preference_and_leaves_its_argument_alone():
    R = random_matrix(0.2)
    stars = sparse.csr_matrix(R * 5)
    assert_array_equal(KUNN().fit(stars).scores([3]), KUNN().fit(R).scores([3]))
    assert stars.max() == 5


def test_misuse_is_named():
    with pytest.raises(InputError, match="Call fit"):
        KUNN().scores([0])
    with pytest.raises(InputError, match="negative"):
        KUNN().fit([[1, -1]])
    model = KUNN().fit(np.eye(3))
    for call in (
        partial(model.scores, [3]),
        partial(model.recommend, [-1]),
        partial(model.explain, 0, 9),
    ):
        with pytest.raises(InputError, match="There is no"):
            call()


def test_ease_is_a_ridge_regression_of_each_item_on_the_others():
    R = random_matrix(0.3, (30, 8)).toarray()
    scores = EASE(5).fit(R).scores(np.arange(30))
    for item in range(8):
        X = np.delete(R, item, axis=1)
        expected = X @ np.linalg.solve(X.T @ X + 5 * np.eye(7), X.T @ R[:, item])
        assert_allclose(scores[:, item], expected, atol=1e-5)


def test_ease_refuses_more_items_than_memory_holds():
    with pytest.raises(InputError, match="EASE on 5,000,000 items needs"):
        EASE().fit(sparse.csr_array((2, 5_000_000)))


def test_rp3beta_is_the_discounted_walk():
    R = random_matrix(0.3, (30, 12)).toarray().astype(float)
    to_item, to_user = (M * weight(M.sum(axis=1), -0.8)[:, None] for M in (R, R.T))
    walk = to_user @ to_item * weight(R.sum(axis=0), -0.4)
    scores = RP3beta(alpha=0.8, beta=0.4, k=4).fit(R).scores(np.arange(30))
    assert_allclose(scores, R @ (walk * membership(walk, 4)), rtol=1e-5)


def test_wrmf_solves_the_objective_with_confidence_one_plus_alpha():
    R = random_matrix(0.3, (30, 12)).toarray()
    als = WRMF(factors=2, regularization=1, alpha=4, epochs=30).fit(R)._als
    X = als.user_factors
    for preferences, y in zip(R.T, als.item_factors, strict=True):
        weighted = X.T * (1 + 4 * preferences)
        assert_allclose(
            y, np.linalg.solve(weighted @ X + np.eye(2), weighted @ preferences), atol=1e-3
        )


def test_bprmf_draws_a_uniform_user_then_preference_then_non_preference():
    R = as_preferences([[1, 1, 1, 0, 0], [0, 0, 0, 0, 1]])
    start, items, flags = (
        R.indptr.astype(np.uint32),
        R.indices.astype(np.uint32),
        np.zeros(16, np.uint8),
    )
    bprmf._hashed_preferences(start, items, flags)
    triples = bprmf._sample(1, 100_000, np.arange(2, dtype=np.uint32), start, items, flags, 5)
    seen = np.zeros((2, 5, 5))
    np.add.at(seen, tuple(triples), 1e-5)
    pairs = np.einsum("ui,uj->uij", R.toarray(), 1 - R.toarray())
    assert_allclose(seen, pairs / pairs.sum(axis=(1, 2), keepdims=True) / 2, rtol=0.04)


def test_a_bprmf_step_is_the_gradient_step():
    rng = np.random.default_rng(0)
    W, H, b = (rng.normal(size=shape).astype(np.float32) for shape in ((1, 20), (2, 20), 2))
    w, (h_i, h_j), (b_i, b_j) = W[0].copy(), H.copy(), b.copy()
    g = 1 / (1 + np.exp(b_i - b_j + w @ (h_i - h_j)))
    bprmf._ascend(
        np.array([[0], [0], [1]], np.uint32), W, H, b, np.float32([0.5, 0.1, 0.2, 0.3, 0.4])
    )
    assert_allclose(W[0], w + 0.5 * (g * (h_i - h_j) - 0.1 * w), atol=1e-5)
    assert_allclose(
        H, [h_i + 0.5 * (g * w - 0.2 * h_i), h_j + 0.5 * (-g * w - 0.3 * h_j)], atol=1e-5
    )
    assert_allclose(b, [b_i + 0.5 * (g - 0.4 * b_i), b_j + 0.5 * (-g - 0.4 * b_j)], atol=1e-5)


def test_bprmf_passes_over_users_who_prefer_everything_or_nothing():
    assert np.isfinite(BPRMF(epochs=2).fit([[1, 1], [0, 0]]).scores([0, 1])).all()
