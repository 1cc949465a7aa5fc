import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import matrices, membership, weight
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError
from ranked import rank_points
from scipy import sparse

from knnlab.recommend import memory
from knnlab.recommend.kernels import learned_blocks, learned_solver, rows
from knnlab.recommend.models import learned
from knnlab.recommend.models.learned import LearnedKNN

parameters = st.fixed_dictionaries(
    {
        "k": st.sampled_from([1, 2, 5, 9, 500]),
        "ridge": st.sampled_from([0.1, 2, 100]),
        "relative_ridge": st.sampled_from([0, 0.3, 4]),
        "popularity": st.sampled_from([-0.5, 0, 3]),
        "mirror": st.sampled_from([0, 0.3, 2]),
        "p_v": st.sampled_from([-1, -0.5, 0]),
        "learn": st.sampled_from([True, True, False]),
    }
)


def relative(counts, exponent):
    return weight(counts / counts[counts > 0].mean() if counts.any() else counts, exponent)


def literal_weights(R, m):
    """[j, i] is j's term in s(u, i), by Equations L1 to L4 with a dense G and a direct solver."""
    G = R.T @ np.diag(relative(R.sum(axis=1), m.p_v)) @ R
    near = membership(G * weight(G.diagonal(), -0.3), m.k)
    B = np.zeros_like(G)
    for i in range(len(G)):
        N = np.flatnonzero(near[i])
        local = G[np.ix_(N, N)] + np.diag(m.ridge + m.relative_ridge * G[N, N])
        B[N, i] = np.linalg.solve(local if m.learn else np.diag(local.diagonal()), G[N, i])
    d = G.diagonal() + m.ridge + m.relative_ridge * G.diagonal()
    return (B + m.mirror * B.T * np.outer(1 / d, d)) * relative(R.sum(axis=0), m.popularity)


def weights(model):
    return model.scores_new(np.eye(model.R_.shape[1]))


def generated(users=120, items=70, seed=0):
    """Preferences in which some items are far more popular than others."""
    rng = np.random.default_rng(seed)
    return (rng.random((users, items)) < rng.permutation(np.geomspace(0.01, 0.6, items))) * 1.0


@given(R=matrices(largest=16), point=parameters)
def test_scores_and_shares_are_the_equations(R, point):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learned_solver, "TOLERANCE", 1e-7)
        model = LearnedKNN(**point).fit(R)
    B = literal_weights(R, model)
    close = {"rtol": 1e-4, "atol": 1e-4 * np.abs(B).max()}
    scores = model.scores(np.arange(len(R)))
    assert_allclose(scores, R @ B, **close)
    for place in scores.argmax(), scores.argmin():
        u, i = np.unravel_index(place, R.shape)
        shares = model.explain(u, i)
        assert_allclose([shares.get(j, 0) for j in range(len(B))], R[u] * B[:, i], **close)
        assert sum(shares.values()) == pytest.approx(scores[u, i], abs=1e-5 * np.abs(B).max())


@pytest.mark.parametrize("R", [generated(), generated(40, 300) * (generated(40, 300, 1) > 0)])
def test_the_solver_stops_near_the_exact_weights(R):
    model = LearnedKNN(k=37, ridge=5, relative_ridge=0.5).fit(R)
    B = literal_weights(R, model)
    assert np.all(np.linalg.norm(weights(model) - B, axis=0) <= 5e-3 * np.linalg.norm(B, axis=0))


def test_the_mirror_lets_a_rare_item_speak_for_a_popular_one():
    R = np.array([[1, 1, 0]] * 9 + [[1, 0, 1], [0, 0, 1]])
    assert LearnedKNN(k=1, mirror=0).fit(R).explain(10, 0) == {}
    assert LearnedKNN(k=1).fit(R).explain(10, 0)[2] > 0


def test_an_item_that_speaks_against_another_has_a_negative_share():
    # Item 2 goes with item 0, except among those who also have item 1.
    R = np.array([[1, 0, 1]] * 8 + [[1, 1, 1]] + [[1, 1, 0]] * 8)
    model = LearnedKNN(ridge=1, relative_ridge=0, popularity=0, mirror=0, p_v=0).fit(R)
    # [[18, 9], [9, 10]] b = [9, 1]
    assert model.explain(16, 2) == pytest.approx({0: 81 / 99, 1: -63 / 99}, rel=1e-4)


@pytest.mark.parametrize("held_up_to", [0, 13, 70])
@pytest.mark.parametrize("k", [1, 3, 21, 500])
@pytest.mark.parametrize(("threads", "cells"), [(3, 2**27), (1, 1), (2, 1000)])
def test_threads_the_buffer_and_holding_g_change_no_weight(
    threads, cells, k, held_up_to, monkeypatch
):
    R, model = generated(), LearnedKNN(k=k, ridge=5)
    monkeypatch.setattr(rows, "thread_count", lambda: 1)
    expected = weights(model.fit(R))
    monkeypatch.setattr(rows, "thread_count", lambda: threads)
    monkeypatch.setattr(learned_blocks, "BUFFER_CELLS", cells)
    monkeypatch.setattr(learned_blocks, "HELD_UP_TO", held_up_to)
    assert_array_equal(weights(model.fit(R)), expected)


def held_out():
    R = generated()
    targets = R * (np.random.default_rng(1).random(R.shape) < 0.2)
    return sparse.csr_array(R - targets), sparse.csr_array(targets)


@given(points=st.lists(parameters, min_size=1, max_size=4), share=st.booleans())
def test_shared_work_gives_the_ranks_of_separate_fits(points, share):
    if share:
        points = [point | {"k": 9, "p_v": -0.5, "learn": True} for point in points]
    R, targets = held_out()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learned, "RIDGES_AT_ONCE", 2)
        shared = rank_points(LearnedKNN, points, R, targets, depth=5)
    separate = rank_points(
        type("Plain", (LearnedKNN,), {"__module__": __name__}), points, R, targets, depth=5
    )
    for field in "above", "tied", "top":
        assert_array_equal(getattr(shared, field), getattr(separate, field))


def test_points_share_their_blocks_and_equal_ridges_their_solutions(monkeypatch):
    (R, targets), ridges_per_call = held_out(), []

    def counted(data, user_weight, overlaps, diagonals):
        if data.shape == R.shape:
            ridges_per_call.append(len(diagonals))
        return learned_solver.solve(data, user_weight, overlaps, diagonals)

    monkeypatch.setattr(learned, "solve", counted)
    points = [{"ridge": r, "popularity": a} for a in (-0.2, 0) for r in (1, 10, 100)]
    rank_points(LearnedKNN, points, R, targets)
    assert ridges_per_call == [3]


@pytest.mark.parametrize("R", [np.zeros((3, 4)), np.eye(4), np.ones((5, 1))])
def test_items_that_never_meet_score_nothing(R):
    assert not LearnedKNN().fit(R).scores(np.arange(len(R))).any()


def test_copies_of_an_item_share_their_weight_at_the_smallest_ridge():
    model = LearnedKNN(ridge=1e-3, relative_ridge=0, mirror=0).fit(np.ones((3000, 11)))
    assert_allclose(weights(model), (1 - np.eye(11)) / 10, rtol=1e-3)


@pytest.mark.parametrize(
    "point", [{"k": 0}, {"k": 5001}, {"ridge": 0}, {"relative_ridge": -1}, {"popularity": 9}]
)
def test_parameters_out_of_range_are_refused(point):
    with pytest.raises(ValidationError, match=next(iter(point))):
        LearnedKNN(**point)


def test_the_buffer_counts_toward_a_memory_limit(monkeypatch):
    monkeypatch.setattr(learned_blocks, "HELD_UP_TO", 8)
    with memory.limited(4e-4), pytest.raises(memory.OverBudget, match="Learning"):
        LearnedKNN().fit(generated())
