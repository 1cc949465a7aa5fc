from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from knnlab import KUNN, ItemKNN, UserItemEnsemble
from knnlab.data import generated, store
from knnlab.data.preferences import binarise
from knnlab.evaluate import grids, selection, splits
from knnlab.evaluate.measures import measure
from knnlab.evaluate.significance import holm, paired
from knnlab.recommend.base import as_preferences
from knnlab.recommend.ranks import rank_targets
from knnlab.steps import search, split, test
from knnlab.steps.io import read_json


class Fixed:
    def __init__(self, *rows):
        self.scores = np.array(rows).__getitem__


@given(st.lists(st.integers(0, 2), min_size=6, max_size=6))
def test_measures_are_the_mean_over_every_order_of_the_ties(scores):
    held_out = splits.Split(
        as_preferences([[1, 0, 0, 0, 0, 0]]), as_preferences([[0, 1, 0, 0, 0, 0]])
    )
    orders = [sorted(order, key=lambda item: -scores[item]) for order in permutations(range(1, 6))]
    r = np.array([order.index(1) + 1 for order in orders])
    values = measure(rank_targets(Fixed(scores), held_out.train, held_out.targets), held_out, n=2)
    assert {name: value.item() for name, value in values.items()} == pytest.approx(
        {
            "hr@2": np.mean(r <= 2),
            "arhr@2": np.mean((r <= 2) / r),
            "ndcg@2": np.mean((r <= 2) / np.log2(r + 1)),
            "auc_aman": np.mean((6 - r) / 5),
        }
    )


def test_amau_drops_known_items_and_counts_a_tie_as_half():
    train, hits, dislikes = map(
        as_preferences,
        ([[1, 0, 0, 0, 0]] * 2, [[0, 1, 1, 0, 0]] * 2, [[1, 0, 0, 1, 1], [1, 0, 0, 0, 0]]),
    )
    tested = splits.random_selected(train, hits, dislikes)
    ranks = rank_targets(Fixed([9, 3, 1, 1, 2], [0] * 5), train, tested.targets)
    assert measure(ranks, tested, 10)["auc_amau"].tolist() == [[(1 + 1 + 0.5 + 0) / 4]]


def test_one_preference_is_held_out_of_each_user_who_has_two():
    R = as_preferences(np.tri(6, k=-1))
    held_out = splits.without(R, splits.hold_out(R, seed=3))
    assert held_out.hits.sum(axis=1).tolist() == [0, 0, 1, 1, 1, 1]
    assert (held_out.train + held_out.hits != R).nnz == 0
    with pytest.raises(ValueError, match="also a training"):
        splits.Split(R, held_out.hits)


@pytest.mark.parametrize("random_selected", [False, True])
def test_other_outer_test_items_change_no_chosen_parameter(tmp_path, random_selected):
    data = generated.ratings(120, 60, 20, tested=15)
    likes, dislikes = binarise(data.train, (120, 60), 4, 2, "")
    good, bad = binarise(data.test, (120, 60), 4, 2, "")
    job = {
        "model": "KUNN",
        "top_n": 10,
        "seed": 0,
        "key": {"dataset": "d", "algorithm": "a", "split": 1},
    }
    job["grid"] = grids.canonical({"k_users": [0, 2, 10, 50], "k_items": [0, 2, 10, 50]})
    source, train, held, counts, grid, users, chosen = (
        tmp_path / name
        for name in ("p.npz", "r.npz", "t.npz", "c.json", "g.csv", "u.csv", "x.json")
    )
    outcomes = []
    for is_changed in (False, True):
        tests = (bad, good) if is_changed else (good, bad)
        store.save(
            source, likes=likes, dislikes=dislikes, test_likes=tests[0], test_dislikes=tests[1]
        )
        split.run([source], [train, held, counts], "d", random_selected, inner_splits=2, seed=1)
        if is_changed and not random_selected:
            store.save(held, hits=splits.hold_out(dislikes, 0))
        search.run([train], [grid], **job)
        test.run([train, held, grid], [users, chosen], **job)
        outcomes.append((read_json(chosen), users.read_text()))
    assert outcomes[0][0] == outcomes[1][0]
    assert outcomes[0][1] != outcomes[1][1]


def test_the_order_of_a_grid_is_its_own():
    one = grids.canonical([{"b": [2, "all", 10], "a": 1}, {"a": 0, "b": 2}])
    other = grids.canonical([{"b": 2, "a": [0]}, {"a": 1, "b": ["all", 10, 2]}])
    assert one == other
    assert [tuple(point.values()) for point in grids.points(one)] == [
        (0, 2),
        (1, 2),
        (1, 10),
        (1, "all"),
    ]
    assert selection.best(np.array([[0.1, 0.5, 0.3], [0.1, 0.1, 0.3]])) == 1


@pytest.mark.parametrize(
    ("make", "grid", "chosen", "expected"),
    [
        (ItemKNN, {"k": [5, 10, 20]}, {"k": 5}, ["k (lowest)"]),
        (ItemKNN, {"k": [5, 10, 20]}, {"k": 10}, []),
        (ItemKNN, {"k": [5, 10, 20]}, {"k": 20}, ["k (highest)"]),
        (ItemKNN, {"k": [5, 20, "all"]}, {"k": 20}, []),
        (KUNN, {"k_users": [0, 500]}, {"k_users": 0}, []),
        (KUNN, {"k_users": [0, 500]}, {"k_users": 500}, []),
        (UserItemEnsemble, {"user_weight": [0, 0.5, 1]}, {"user_weight": 1}, []),
    ],
)
def test_only_edges_that_could_be_extended_warn(make, grid, chosen, expected):
    assert (
        selection.edges(make, grids.points(grids.canonical(grid)), chosen, (100, 100)) == expected
    )


def test_paired_tests():
    differences = np.random.default_rng(0).normal(0.3, size=20)
    plain, reference = paired(differences), stats.ttest_1samp(differences, 0)
    assert plain[1:] == pytest.approx((*reference.confidence_interval(), reference.pvalue))
    corrected = paired(differences, overlap=0.25)
    assert (corrected.high - corrected.low) / (plain.high - plain.low) == pytest.approx(6**0.5)
    assert paired(np.zeros(5)).p == 1
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])
