from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from literal import equation_4, equation_5, list_weights, matrices, new_member, new_user_knn, terms
from numpy.testing import assert_allclose
from scipy import sparse

from knnlab import KUNN, ItemKNN, UnifiedKNN, UserItemEnsemble, UserKNN
from knnlab.core.errors import InputError
from knnlab.recommend.neighbours.search import RUN, TILE, search

PATH = "R_uj R_vj R_vi"
sizes = st.sampled_from([0, 1, 2, 3, 50, "all"])
exponents = st.sampled_from([-1, -0.75, -0.5, 0, 0.3])
SUBSETS = [
    [role for role, on in zip("uvij", flags, strict=True) if on]
    for flags in product([0, 1], repeat=4)
][1:]


def all_scores(model, R):
    return model.fit(sparse.csr_array(R)).scores(np.arange(len(R)))


def shares(model, R, user, item):
    explained = model.explain(user, item)
    assert all(R[user, known] for known in explained)
    assert list(explained.values()) == sorted(explained.values(), reverse=True)
    return np.array([explained.get(j, 0) for j in range(R.shape[1])])


@pytest.mark.parametrize("rescale", ["none", "u", "v", "i", "j"])
@pytest.mark.parametrize("p_g", [0, 1])
@pytest.mark.parametrize("local", ["R_vi", PATH])
@settings(max_examples=8)
@given(R=matrices(), p=st.tuples(*[exponents] * 4), k=st.tuples(sizes, sizes))
def test_every_member_is_equation_3_and_its_shares_add_up(local, p_g, rescale, R, p, k):
    for roles in SUBSETS:
        model = UnifiedKNN(
            local=local,
            neighbourhoods={role: 0.5 + at for at, role in enumerate(roles)},
            p_g=p_g,
            rescale=rescale,
            **dict(zip(["p_u", "p_i", "p_v", "p_j", "k_users", "k_items"], p + k, strict=True)),
        )
        expected, scores = terms(R, model), all_scores(model, R)
        assert_allclose(scores, expected.sum(axis=(2, 3)), rtol=1e-5)
        u, i = np.unravel_index(scores.argmax(), R.shape)
        if local == PATH:
            assert_allclose(shares(model, R, u, i), expected[u, i].sum(axis=0), rtol=1e-5)
        elif set(roles) <= {"u", "v"}:
            assert shares(model, R, u, i).sum() == pytest.approx(scores[u, i], rel=1e-5)
        else:
            with pytest.raises(InputError, match="cannot be explained"):
                model.explain(u, i)


@given(matrices(), sizes, sizes)
def test_named_models_are_their_equations(R, k_users, k_items):
    kunn = terms(R, UnifiedKNN(k_users=k_users, k_items=k_items)).sum(axis=(2, 3))
    user_based, item_based = equation_5(R, k_users), equation_4(R, k_items, True)
    for model, expected in [
        (KUNN(k_users, k_items), kunn),
        (UserKNN(k_users), user_based),
        (ItemKNN(k_items), item_based),
        (ItemKNN(k_items, normalize=False), equation_4(R, k_items, False)),
        (UserItemEnsemble(k_users, k_items, 0.3), 0.3 * user_based + 0.7 * item_based),
        (UnifiedKNN.preset("user_based", k_users=k_users), R.shape[1] * user_based),
    ]:
        assert_allclose(all_scores(model, R), expected, rtol=1e-5)
        for u, i in [(0, 0), (1, 1), np.unravel_index(expected.argmax(), R.shape)]:
            assert shares(model, R, u, i).sum() == pytest.approx(expected[u, i], abs=1e-5)


variants = st.fixed_dictionaries(
    {
        "k": sizes,
        "shrinkage": st.sampled_from([0, 2.5]),
        "alpha": st.sampled_from([0, 0.3, 1.5]),
        "beta": st.sampled_from([0, 0.8]),
        "direction": st.sampled_from(["source", "target"]),
        **dict.fromkeys(["include_self", "weighted", "normalize"], st.booleans()),
    }
)


@pytest.mark.parametrize(
    "similarity", ["cosine", "asymmetric", "jaccard", "tversky", "dot", "correlation"]
)
@given(R=matrices(), point=variants)
def test_every_variant_is_its_formula_for_known_and_new_users(similarity, R, point):
    items, users = (make(similarity=similarity, **point) for make in (ItemKNN, UserKNN))
    for model, expected in [
        (items, R @ list_weights(R.T, items)),
        (users, list_weights(R, users).T @ R),
    ]:
        assert_allclose(all_scores(model, R), expected, rtol=1e-5)
        u, i = np.unravel_index(expected.argmax(), R.shape)
        assert shares(model, R, u, i).sum() == pytest.approx(expected[u, i], rel=1e-5)
    histories = np.array([R[0], 1 - R[1], 0 * R[0]])
    expected = [new_user_knn(R, history, users) for history in histories]
    assert_allclose(users.scores_new(histories), expected, rtol=1e-5)


@pytest.mark.parametrize("rescale", ["none", "u", "v", "i", "j"])
@pytest.mark.parametrize("p_g", [0, 1])
@pytest.mark.parametrize("local", ["R_vi", PATH])
@settings(max_examples=8)
@given(R=matrices(), p=st.tuples(*[exponents] * 4), k=st.tuples(sizes, sizes))
def test_a_new_user_gets_equation_3_with_all_else_as_fitted(local, p_g, rescale, R, p, k):
    model = UnifiedKNN(
        local=local,
        neighbourhoods={"u": 1, "v": 2, "i": 3, "j": 4},
        p_g=p_g,
        rescale=rescale,
        **dict(zip(["p_u", "p_i", "p_v", "p_j", "k_users", "k_items"], p + k, strict=True)),
    ).fit(R)
    histories = np.array([R[0], 1 - R[1], 0 * R[0]])
    expected = [new_member(R, history, model) for history in histories]
    assert_allclose(model.scores_new(histories), expected, rtol=1e-5)


def test_a_list_that_holds_every_user_has_room_for_a_less_similar_newcomer():
    model = UserKNN("all", direction="source", include_self=True, normalize=False)
    assert model.fit(np.ones((2, 3))).scores_new([[1, 0, 0]]).tolist() == [[2, 2, 2]]


def test_a_user_based_neighbour_is_divided_evenly_among_shared_preferences():
    R = [[1, 1, 1, 0], [1, 1, 0, 1], [0, 1, 0, 1]]
    assert UserKNN(k=2).fit(R).explain(0, 3) == pytest.approx({1: 0.75, 0: 0.25})


@pytest.mark.parametrize("density", [0.004, 0.02, 0.3])
def test_larger_matrices_whether_rows_reach_few_items_or_most(density):
    R = (np.random.default_rng(1).random((300, 400)) < density).astype(float)
    assert_allclose(all_scores(UserKNN(7), R), equation_5(R, 7), rtol=1e-5)
    assert_allclose(all_scores(ItemKNN(5), R), equation_4(R, 5, True), rtol=1e-5)


def test_wrong_parameters_are_refused():
    for wrong in [
        {"k_users": -1},
        {"p_g": 2},
        {"rescale": "x"},
        {"neighbourhoods": {"w": 1}},
        {"k": 1},
    ]:
        with pytest.raises(ValueError, match=next(iter(wrong))):
            UnifiedKNN(**wrong)
    with pytest.raises(InputError, match="'kunn'"):
        UnifiedKNN.preset("knn")


@pytest.mark.parametrize("k", [1, 7, 200, 400])
@pytest.mark.parametrize("seed", range(2))
def test_long_rows_are_searched_in_tiles_and_runs_with_the_same_result(k, seed):
    rng, n, columns = np.random.default_rng(seed), 4 * TILE + RUN + 3, 3000
    heavy = rng.random((3, columns)) < [[0.3], [0.6], [1]]  # who each reach many of the others
    pairs = np.arange(n - 3).repeat(2), rng.integers(columns, size=2 * (n - 3))
    light = sparse.csr_array((np.ones(2 * (n - 3), bool), pairs), (n - 3, columns))
    R = sparse.vstack([light, sparse.csr_array(heavy)], "csr", np.float32)
    shared, other = rng.integers(1, 30, columns) / 1, rng.integers(1, 3, n) / 1  # many ties
    found = search(R, R.T.tocsr(), k, shared, other).band(0, k, np.ones(n), other)
    for x, similarity in enumerate((R @ (heavy * shared).T).T * other, n - 3):
        similarity[x] = 0
        best, row = np.argsort(-similarity, kind="stable")[:k], slice(*found.indptr[x : x + 2])
        assert found.indices[row].tolist() == best.tolist()
        assert found.data[row].tolist() == similarity[best].tolist()
