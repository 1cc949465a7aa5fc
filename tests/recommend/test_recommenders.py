import subprocess
import sys
from functools import partial

import literal
import numba
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from literal import matrices, membership, nearest, weight
from numpy.testing import assert_allclose, assert_array_equal
from ranked import GRIDS, Broken, assert_ranks, random_matrix, random_targets, rank_points
from scipy import sparse
from sklearn.base import clone
from threadpoolctl import threadpool_limits

import knnlab
from knnlab import BPRMF, EASE, KUNN, WRMF, ItemKNN, Popularity, RP3beta, UnifiedKNN
from knnlab.core.compiled import thread_count
from knnlab.core.errors import InputError
from knnlab.evaluate import contract, grids, models
from knnlab.recommend import iterative, memory
from knnlab.recommend.base import top_items
from knnlab.recommend.kernels import gram, inverse
from knnlab.recommend.matrices import as_preferences
from knnlab.recommend.models import bprmf
from knnlab.recommend.neighbours import engine, similarity
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import Mix, item_products
from knnlab.recommend.ranks import rank_targets


@pytest.mark.parametrize("density", [0.03, 0.25])
@pytest.mark.parametrize("name", GRIDS)
def test_a_shared_grid_ranks_as_the_scores_of_each_point_do(name, density):
    R, targets, make = random_matrix(density), random_targets(), getattr(knnlab, name)
    points, is_known = grids.points(grids.canonical(GRIDS[name]))[::-1], R.toarray() > 0
    ranks = rank_points(make, points, R, targets, depth=5)
    assert ranks.seconds.shape == (len(points),)
    users, items = targets.nonzero()
    for at, point in enumerate(points):
        scores = np.where(is_known, -np.inf, make(**point).fit(R).scores(np.arange(70)))
        # Sums in another order may split or join a tie, and do no more.
        own = scores[users, items][:, None]
        close, ranked = np.isclose(scores[users], own, 1e-5, 0), ~is_known[users, items]
        surely_above = ((scores[users] > own) & ~close).sum(axis=1)
        assert np.all(ranks.above[at] >= surely_above)
        assert np.all((ranks.above[at] + ranks.tied[at] < surely_above + close.sum(axis=1))[ranked])
        assert np.mean((ranks.tied[at] == (scores[users] == own).sum(axis=1) - 1)[ranked]) > 0.9
        listed = scores[is_known.any(axis=1)]
        best = np.take_along_axis(listed, ranks.top[at], axis=1)
        assert_allclose(best, -np.sort(-listed)[:, :5], rtol=1e-5)


@pytest.mark.parametrize("depth", [0, 4, 100])
@pytest.mark.parametrize("density", [0.02, 0.3])
@pytest.mark.parametrize("name", GRIDS)
def test_ranks_and_lists_of_a_fitted_model_are_those_of_its_scores(name, density, depth):
    R, targets = random_matrix(density), random_targets()
    model = getattr(knnlab, name)(**grids.points(grids.canonical(GRIDS[name]))[-1]).fit(R)
    scores = model.scores(np.arange(70))
    if not model.exact:  # BLAS rounds by the rows that are asked for together
        model = Broken(lambda users: scores[users])
    for known in R, as_preferences(R + sparse.eye_array(70, 90)):
        assert_ranks(rank_targets(model, known, targets, depth), scores, known, targets)


@pytest.mark.parametrize("density", [0.01, 0.3])
def test_negative_weights_rank_below_items_that_nothing_reaches(density):
    R, targets, rng = random_matrix(0.04), random_targets(), np.random.default_rng(2)
    B = (rng.integers(-2, 3, (90, 90)) * (rng.random((90, 90)) < density)).astype(np.float32)
    scorer, scores = item_products(R, [sparse.csr_array(B)]).scorer(), R @ B
    assert_array_equal(scorer.scores(np.arange(70)), scores)
    for depth in 3, 85, 95:
        assert_ranks(scorer.ranks([Mix(0, 0)], targets, depth), scores, R, targets)
    u, i = np.unravel_index(scores.argmin(), scores.shape)
    shares = scorer.shares(int(u), int(i), np.ones(90))
    assert shares == {j: B[j, i] for j in R[[u]].indices if B[j, i]}
    assert min(shares.values()) < 0


def test_points_that_differ_in_k_or_p_i_share_one_search(monkeypatch):
    sizes = []

    def counted(search, R, *arguments, **named):
        sizes.append(R.shape[0])
        return search(R, *arguments, **named)

    for module in engine, similarity:
        monkeypatch.setattr(module, "search", partial(counted, module.search))
    R, targets = random_matrix(0.2), random_targets()
    rank_points(UnifiedKNN, [{"p_i": 0, "k_users": 3}, {"p_i": -1, "k_items": 4}], R, targets)
    assert [size for size in sizes if size > 4] == [70, 90]
    sizes.clear()
    rank_points(ItemKNN, [{"k": 3, "alpha": 0.1}, {"k": 8, "direction": "target"}], R, targets)
    assert [size for size in sizes if size > 4] == [90]


def overriding(parent, method):
    """A subclass whose method gives other scores than its parent's."""
    changes = {
        "scores": lambda self, users: -parent.scores(self, users),
        "_scores": lambda self, users: -parent._scores(self, users),
        "fit": lambda self, R: parent.fit(self, R[:, ::-1]),
        "_fit": lambda self, R: parent._fit(self, as_preferences(R[:, ::-1])),
    }
    return type("Mine", (parent,), {method: changes[method], "__module__": __name__})


@pytest.mark.parametrize("method", ["fit", "_fit", "scores", "_scores"])
@pytest.mark.parametrize("name", GRIDS)
def test_a_subclass_is_scored_as_itself(name, method):
    R, targets, parent = random_matrix(0.2), random_targets(), getattr(knnlab, name)
    make, point = overriding(parent, method), grids.points(grids.canonical(GRIDS[name]))[-1]
    model, everyone = make(**point).fit(R), np.arange(70)
    scores = model.scores(everyone)
    assert not np.allclose(scores, parent(**point).fit(R).scores(everyone))
    assert_ranks(rank_points(make, [point], R, targets, depth=5), scores, R, targets)
    assert_array_equal(model.recommend(everyone, 5), rank_top(scores, model.R_, 5))
    with pytest.raises(InputError, match="needs its own scores_new"):
        rank_points(make, [point], R, targets, shown=R)
    if isinstance(model, NeighbourModel) and "scores" in method:
        with pytest.raises(InputError, match="needs its own explain"):
            model.explain(0, 0)


def test_a_model_that_writes_to_its_arguments_changes_no_result():
    R, targets = random_matrix(0.2), random_targets()
    table = np.random.default_rng(3).random(R.shape)

    class Careless:
        def __init__(self, signs):
            self.sign = signs.pop()

        def fit(self, R):
            R.indices[:] = 0

        def scores(self, users):
            scores = self.sign * table[users]
            users[:] = 0
            return scores

        def scores_new(self, histories):
            scores = histories @ table.T @ table
            histories.indices[:] = 0
            return scores

    ranks = rank_points(Careless, [{"signs": [-1, 1]}] * 2, R, targets, depth=3)
    for point in range(2):
        assert_ranks(ranks, table, R, targets, point)
    ranks = rank_points(Careless, [{"signs": [1]}], R, targets, shown=R, depth=3)
    assert_ranks(ranks, R @ table.T @ table, R, targets)
    assert_array_equal(top_items(Careless([1]), R, np.arange(70), 3)[0], rank_top(table, R, 3))


def rank_top(scores, R, depth):
    return literal.ranks(scores, R.toarray(), np.zeros(R.shape), depth)[2]


@pytest.mark.parametrize("name", GRIDS)
def test_parameters_can_be_read_changed_and_cloned(name):
    point = grids.points(grids.canonical(GRIDS[name]))[0]
    model = getattr(knnlab, name)().fit(np.eye(3)).set_params(**point)
    assert model.get_params() == getattr(knnlab, name)().get_params() | point
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(InputError, match="Call fit"):
        model.scores([0])
    with pytest.raises(InputError, match="has no parameter 'kk'"):
        model.set_params(kk=1)


@pytest.mark.parametrize("name", GRIDS)
def test_every_corner_of_a_space_is_a_valid_model(name):
    make = getattr(knnlab, name)
    ends = {
        name: values if isinstance(values, list) else [values["low"], values["high"]]
        for name, values in make.space.items()
    }
    assert ends or make is Popularity
    for point in grids.points(grids.canonical(ends)):
        assert make(**point).get_params().items() >= point.items()


@pytest.mark.filterwarnings("ignore:User .* has no preferences")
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


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (lambda users: np.full((len(users), 90), np.nan), "Broken.scores returned NaN"),
        (lambda users: np.zeros(90), r"Broken.scores returned shape \(90,\)"),
        (lambda users: np.ma.masked_all((len(users), 90)), "Broken.scores returned masked"),
        (lambda users: None, "Broken.scores returned shape"),
    ],
)
def test_bad_scores_are_an_error_and_never_a_rank(scores, message):
    R = random_matrix(0.2)
    with pytest.raises(InputError, match=message):
        rank_points(partial(Broken, scores), [{}], R, random_targets())
    with pytest.raises(InputError, match=message):
        top_items(Broken(scores), R, np.arange(3), 2)


@pytest.mark.parametrize("name", [*GRIDS, "LearnedKNN"])
def test_threads_change_no_score_rank_or_list(name, monkeypatch):
    R, make, results = random_matrix(0.2), getattr(knnlab, name), []
    points = grids.points(grids.canonical(GRIDS.get(name, {})))
    for threads in 1, 3:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        assert thread_count() == threads
        ranks = rank_points(make, points, R, random_targets(), depth=5)
        results.append([*ranks[:3], make(**points[-1]).fit(R).scores(np.arange(70))])
    for one, several in zip(*results, strict=True):
        assert_array_equal(one, several)


def test_the_threads_of_blas_change_no_digit_of_ease():
    R, weights = np.random.default_rng(0).random((900, 400)) < 0.2, []
    for threads in 1, 2:
        with threadpool_limits(threads, "blas"):
            weights.append(EASE(5).fit(R)._learned["B"])
    assert_array_equal(*weights)


def test_a_fit_leaves_the_start_method_of_multiprocessing_open():
    script = (
        "import knnlab, multiprocessing; knnlab.KUNN().fit([[1, 1], [0, 1]]).recommend([1]); "
        "multiprocessing.set_start_method('spawn')"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "model",
    [KUNN(9, 7), ItemKNN(5), ItemKNN(5, similarity="jaccard", include_self=True), RP3beta(k=6)],
)
def test_holding_all_overlaps_changes_no_score(model, threads, monkeypatch):
    R, found = random_matrix(0.2), []
    monkeypatch.setattr("knnlab.recommend.kernels.rows.thread_count", lambda: threads)
    for least in 0, np.inf:
        monkeypatch.setattr(gram, "LEAST_TERMS", least)
        found.append(model.fit(R).scores(np.arange(70)))
    assert_array_equal(*found)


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


def test_a_user_without_preferences_gets_a_warning():
    model = KUNN().fit([[1, 1, 0], [0, 0, 0], [0, 1, 1]])
    with pytest.warns(UserWarning, match="User 1 has no preferences"):
        model.recommend([0, 1])


@pytest.mark.parametrize(("small", "dtype"), [(0, np.float32), (1000, np.float64)])
@pytest.mark.parametrize(("shape", "held"), [((30, 8), "B"), ((7, 30), "K")])
def test_ease_is_a_ridge_regression_of_each_item_on_the_others(
    monkeypatch, shape, held, small, dtype
):
    monkeypatch.setattr(inverse, "SMALL", small)
    monkeypatch.setattr(inverse, "BLOCK", 3)
    R = random_matrix(0.3, shape).toarray()
    R[2] = R[:, 4] = 0
    model = EASE(5).fit(R)
    assert model._state()[held].dtype == dtype
    scores = model.scores(np.arange(len(R)))
    for item in range(shape[1]):
        X = np.delete(R, item, axis=1)
        expected = X @ np.linalg.solve(X.T @ X + 5 * np.eye(shape[1] - 1), X.T @ R[:, item])
        assert_allclose(scores[:, item], expected, atol=1e-5)
    assert EASE(1e-4).fit(R)._state()[held].dtype == np.float64


@given(X=matrices(largest=12), ridge=st.sampled_from([0.01, 3]))
@example(X=np.eye(5), ridge=3)
def test_eliminating_rows_that_share_nothing_gives_the_plain_inverse(X, ridge):
    X = X[X.any(axis=1)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inverse, "BLOCK", 2)
        found = inverse.ridge_inverse(sparse.csr_array(X), ridge, "It")
    assert_allclose(found, np.linalg.inv(X @ X.T + ridge * np.eye(len(X))), atol=1e-9)


def test_ease_refuses_more_items_than_memory_holds():
    with pytest.raises(memory.OutOfRoom, match="EASE on 1,000,000 items needs 4,006"):
        EASE().fit(sparse.eye_array(10**6))


@pytest.mark.parametrize("keep_per_target", [False, True])
@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(("alpha", "beta"), [(0.8, 0.4), (0, 0)])
def test_rp3beta_is_the_discounted_walk(alpha, beta, normalize, keep_per_target):
    R = random_matrix(0.3, (30, 12)).toarray().astype(float)
    to_item, to_user = (M * weight(M.sum(axis=1), -alpha)[:, None] for M in (R, R.T))
    walk = to_user @ to_item * weight(R.sum(axis=0), -beta)
    B = walk * membership(walk, 4)
    if normalize:
        B /= B.sum(axis=1, keepdims=True)
    if keep_per_target:
        B *= np.array([nearest(column, 4) for column in B.T]).T
    model = RP3beta(alpha, beta, 4, normalize=normalize, keep_per_target=keep_per_target)
    assert_allclose(model.fit(R).scores(np.arange(30)), R @ B, rtol=1e-5)


@pytest.mark.parametrize("depth", [0, 5, 90])
@pytest.mark.parametrize("density", [0, 0.03, 0.5, 1])
def test_popularity_ranks_without_scoring_as_its_scores_would(density, depth):
    model, targets = Popularity().fit(random_matrix(0.05)), random_targets()
    known = random_matrix(density, (90, 70)).T.tocsr()
    ranks = rank_targets(model, known, targets, depth)
    scores = model.scores(np.arange(70))
    expected = literal.ranks(scores, known.toarray(), targets.toarray(), depth)
    assert tuple(found[0].tolist() for found in ranks[:3]) == expected


def test_wrmf_solves_the_objective_with_confidence_one_plus_alpha():
    R = random_matrix(0.3, (30, 12)).toarray()
    model = WRMF(factors=2, regularization=1, alpha=4, epochs=30).fit(R)
    assert np.abs(model._H).max() > 0.1
    for preferences, y in zip(R.T, model._H, strict=True):
        weighted = model._W.T * (1 + 4 * preferences)
        expected = np.linalg.solve(weighted @ model._W + np.eye(2), weighted @ preferences)
        assert_allclose(y, expected, atol=1e-3)


@pytest.mark.parametrize("factors", [1, 8, 21])
def test_a_wrmf_turn_is_the_best_point_that_three_conjugate_gradient_steps_can_reach(factors):
    R = random_matrix(0.3, (30, 40)).toarray()
    R[3] = R[:, 5] = 0
    X, Y = map(np.float64, iterative.initial_factors(R, factors, np.random.default_rng(0)))
    for rows, own, others in [(R, X, Y), (R.T, Y, X)] * 2:
        for preferences, x in zip(rows, own, strict=True):
            weighted = others.T * (1 + 4 * preferences)
            A = weighted @ others + 0.5 * np.eye(factors)
            residual = weighted @ preferences - A @ x
            K, _ = np.linalg.qr(np.column_stack([residual, A @ residual, A @ A @ residual]))
            x[:] = x + K @ np.linalg.solve(K.T @ A @ K, K.T @ residual) if preferences.any() else 0
    model = WRMF(factors, regularization=0.5, alpha=4, epochs=2).fit(R)
    assert_allclose(model.scores(np.arange(30)), X @ Y.T, atol=1e-4)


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
    W, H, b = (rng.normal(size=shape).astype(np.float32) for shape in ((1, 24), (2, 24), 2))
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
