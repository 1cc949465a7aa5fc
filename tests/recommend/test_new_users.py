"""What a fitted model offers beyond its own users: new ones, similar items, and its state."""

import numpy as np
import pytest
from literal import cosine, membership, weight
from numpy.testing import assert_allclose, assert_array_equal
from ranked import Broken, assert_ranks, random_matrix, random_targets, rank_points
from scipy import sparse

from knnlab import (
    BPRMF,
    EASE,
    KUNN,
    WRMF,
    ItemKNN,
    Popularity,
    RP3beta,
    UnifiedKNN,
    UserItemEnsemble,
    UserKNN,
)
from knnlab.core.errors import InputError
from knnlab.recommend.matrices import as_preferences
from knnlab.recommend.neighbours import model as neighbour_model

R = random_matrix(0.15)
HISTORIES = as_preferences(np.random.default_rng(5).random((6, 90)) < 0.1)
ITEM_MODELS = [ItemKNN(9), RP3beta(k=9), KUNN(0, 9), EASE(5), Popularity()]
MODELS = [
    *ITEM_MODELS,
    KUNN(5, 5),
    UnifiedKNN(neighbourhoods={"v": 1, "j": 1}, rescale="v", k_users=5, k_items=5),
    UserKNN(5),
    UserKNN(5, direction="source"),
    UserItemEnsemble(5, 5),
    WRMF(4, 1, epochs=2),
    BPRMF(4, 2),
]


def named(model):
    return type(model).__name__


@pytest.mark.parametrize("model", ITEM_MODELS, ids=named)
def test_item_models_give_a_known_history_that_users_scores(model):
    assert_array_equal(model.fit(R).scores_new(R), model.scores(np.arange(70)))


def test_the_ensemble_mixes_its_parts_for_new_users_too():
    users, items, both = (
        model.fit(R).scores_new(HISTORIES)
        for model in (UserKNN(4), ItemKNN(6), UserItemEnsemble(4, 6, 0.3))
    )
    assert_allclose(both, 0.3 * users + 0.7 * items, rtol=1e-5)


def test_a_new_wrmf_user_minimises_the_objective():
    model = WRMF(3, 1, alpha=4, epochs=3).fit(R)
    for h, scores in zip(HISTORIES.toarray(), model.scores_new(HISTORIES), strict=True):
        weighted = model._H.T * (1 + 4 * h)
        x = np.linalg.solve(weighted @ model._H + np.eye(3), weighted @ h)
        assert_allclose(scores, model._H @ x, atol=1e-5)


def test_a_new_bprmf_user_is_the_ridge_regression_of_all_margins_on_two():
    model = BPRMF(3, 5, reg_user=0.01).fit(R)
    H, b = model._H, model._bias
    for h, scores in zip(HISTORIES.toarray(), model.scores_new(HISTORIES), strict=True):
        i, j = np.nonzero(np.outer(h, 1 - h))
        D = H[i] - H[j]
        w = np.linalg.solve(D.T @ D / len(D) + 0.04 * np.eye(3), D.T @ (2 - b[i] + b[j]) / len(D))
        assert_allclose(scores, H @ w + b, atol=1e-4)


@pytest.mark.parametrize("model", MODELS, ids=named)
def test_new_users_are_ranked_by_scores_new(model, monkeypatch):
    monkeypatch.setattr(neighbour_model, "BLOCK_CELLS", 300)
    is_new = (np.arange(70) % 3 == 1)[:, None]
    train, shown = as_preferences(R * ~is_new), as_preferences(R * is_new)
    targets = as_preferences(random_targets() * is_new)
    ranks = rank_points(type(model), [model.get_params()], train, targets, shown, depth=4)
    scores, rows = np.zeros(R.shape), np.flatnonzero(is_new)
    scores[rows] = model.fit(train).scores_new(shown[rows])
    assert_ranks(ranks, scores, shown, targets)


def test_a_model_without_scores_new_is_told_what_it_lacks():
    with pytest.raises(InputError, match=r"Broken cannot score new users.*scores_new"):
        rank_points(Broken, [{"scores": None}], R, random_targets(), shown=R)
    with pytest.raises(InputError, match="each of R's 90 items"):
        KUNN().fit(R).scores_new([[1, 0]])


@pytest.mark.parametrize("model", [m for m in MODELS if hasattr(m, "explain")], ids=named)
def test_a_new_users_shares_add_up(model):
    for row, scores in enumerate(model.fit(R).scores_new(HISTORIES)):
        shares = model.explain_new(HISTORIES[[row]], scores.argmax())
        assert set(shares) <= set(HISTORIES[[row]].indices)
        assert sum(shares.values()) == pytest.approx(scores.max(), rel=1e-5)


def test_a_refit_forgets_the_earlier_one():
    model, other = KUNN(5, 5).fit(R), random_matrix(0.3)
    model.scores_new(HISTORIES[[0]])
    expected = KUNN(5, 5).fit(other).scores_new(HISTORIES[[0]])
    assert_array_equal(model.fit(other).scores_new(HISTORIES[[0]]), expected)


@pytest.mark.parametrize("model", MODELS, ids=named)
def test_a_restored_model_is_the_same_model(model):
    state, copy = model.fit(R)._state(), type(model)(**model.get_params())
    copy._restore({name: part.copy() for name, part in state.items()})
    assert_array_equal(copy.scores(np.arange(70)), model.scores(np.arange(70)))
    assert_array_equal(copy.scores_new(HISTORIES), model.scores_new(HISTORIES))
    if hasattr(model, "explain"):
        [[item]] = model.recommend([3], 1)
        assert copy.explain(3, item) == model.explain(3, item) != {}
    for name in state.keys() - {"R"}:
        with pytest.raises(InputError, match="does not fit"):
            copy._restore(state | {name: state[name][:0]})


def test_similar_items_are_those_of_each_models_own_formula():
    X = R.toarray().astype(float)
    scaled = X * weight(X.sum(axis=1), -0.25)[:, None] * weight(X.sum(axis=0), -0.5)
    P = np.linalg.inv(X.T @ X + 5 * np.eye(90))
    factors = WRMF(4, 1, epochs=2).fit(R)._H
    factors = factors / np.linalg.norm(factors, axis=1, keepdims=True)
    for model, expected in [
        (ItemKNN(3, False), cosine(X.T) * membership(cosine(X.T), 3)),
        (ItemKNN(3, False, direction="target"), cosine(X.T) * membership(cosine(X.T), 3)),
        (KUNN(), scaled.T @ scaled),
        (EASE(5), -P / P.diagonal()),
        (WRMF(4, 1, epochs=2), factors @ factors.T),
    ]:
        items, scores = model.fit(R).similar(7, 5)
        row = np.delete(expected[7], 7)
        assert_allclose(scores, np.sort(row[row > 0])[::-1][:5], rtol=1e-4)
        assert_allclose(scores, expected[7, items], rtol=1e-4)


@pytest.mark.parametrize("model", [Popularity(), UserKNN(), UserItemEnsemble(user_weight=1)])
def test_models_that_relate_no_items_say_so(model):
    with pytest.raises(InputError, match="does not relate items"):
        model.fit(sparse.eye_array(3)).similar(0)
