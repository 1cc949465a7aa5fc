"""Which of the rows at equal distances are neighbours."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal_ties import nearest
from scipy import sparse

from knnlab import KernelKNNClassifier, LearnedKNNClassifier
from knnlab.classify import nearest as search
from knnlab.classify.grid import SharedSearch

FORMS = {
    "tree": np.asarray,
    "brute": lambda rows: np.pad(rows, [(0, 0), (0, 20)]),
    "sparse": sparse.csr_array,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@given(seed=st.integers(0, 2**32), k=st.integers(1, 9))
def test_the_neighbours_follow_the_rule_for_new_rows_and_for_training_rows(form, seed, k):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, 3, (rng.integers(15, 200), rng.integers(1, 4))).astype(float)
    new, rows = table[:5], table[5:]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "BLOCK_CELLS", 500)
        model = KernelKNNClassifier(k).fit(form(rows), np.arange(len(rows)) % 2)
        of_new, of_own = (model.kneighbors(X)[1].tolist() for X in (form(new), None))
    assert of_new == [nearest(rows, x)[:k] for x in new]
    for at in range(5):
        assert of_own[at] == [i for i in nearest(rows, rows[at]) if i != at][:k]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("model", [KernelKNNClassifier(15), LearnedKNNClassifier()], ids=repr)
def test_rows_that_are_sorted_by_class_do_not_favour_the_first(model, form):
    rows, y = np.ones((1000, 1)), ["no"] * 200 + ["yes"] * 800
    [shares] = model.fit(form(rows), y).predict_proba(form(rows[:1]))
    assert shares == pytest.approx([0.2, 0.8], abs=0.07)


def test_a_shared_search_decides_as_a_search_at_each_k_would():
    rng = np.random.default_rng(0)
    rows, y = rng.integers(0, 3, (300, 2)), rng.choice(["a", "b"], 300)
    shared = SharedSearch(KernelKNNClassifier(50).fit(rows[20:], y[20:]), rows[:20])
    for k in 1, 3, 9:
        alone = KernelKNNClassifier(k).fit(rows[20:], y[20:]).predict(rows[:20])
        assert shared.predict(k, "tricube", "next", True).tolist() == alone.tolist()


@pytest.mark.parametrize("k", [0, -1, 4])
def test_an_impossible_number_of_neighbours_is_refused(k):
    with pytest.raises(ValueError, match="n_neighbors"):
        KernelKNNClassifier().fit([[0], [1], [2]], list("aba")).kneighbors([[0]], k)
