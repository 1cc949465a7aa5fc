import numpy as np
import pytest
from lab import ROOT

import knnlab
from knnlab.cli import main
from knnlab.core.built_in import RECOMMENDER_CLASSES
from knnlab.core.errors import InputError
from knnlab.data import generated
from knnlab.evaluate import contract, models

NOT_COLLABORATIVE = "Popularity", "OwnTop", "BuyAgain", "ContentKNN", "Random"
EXAMPLES = "svd.py:PureSVD", "next_item.py:NextItem", "early_stopping.py:Descent"


class Renumbering:
    """A sound model that numbers users and items in its own way, and never maps them back."""

    def __init__(self, users=None, items=None):
        self.numberings = users, items

    def fit(self, R):
        users, items = (
            numbering(axis, R) if numbering else np.arange(R.shape[axis])
            for axis, numbering in enumerate(self.numberings)
        )
        own = R[users][:, items]
        self.table = (own @ (own.T @ own)).toarray()

    def scores(self, users):
        return self.table[users]


def empty_ones_last(axis, R):
    return np.argsort(R.sum(axis=1 - axis) == 0, kind="stable")


def as_text(axis, R):
    return np.arange(R.shape[axis]).astype(str).argsort()


def after_a_padding(axis, R):
    return np.roll(np.arange(R.shape[axis]), 1)


def test_the_planted_ratings_keep_to_their_groups_and_leave_gaps():
    events, user_groups, item_groups = generated.planted()
    np.testing.assert_array_equal(user_groups[events.user], item_groups[events.item])
    for groups, rated in (user_groups, events.user), (item_groups, events.item):
        gaps = np.setdiff1d(np.arange(len(groups)), rated)
        assert gaps.tolist() == [2, len(groups) // 2, len(groups) - 1]
        assert (groups[gaps] == -1).all()


@pytest.mark.parametrize(
    "model",
    [
        *(name for name in RECOMMENDER_CLASSES if name not in NOT_COLLABORATIVE),
        *(f"examples/{example}" for example in EXAMPLES),
    ],
)
def test_a_collaborative_model_finds_the_groups(model, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert "It finds the groups" in contract.check(models.load(model), {})


@pytest.mark.parametrize("model", NOT_COLLABORATIVE)
def test_another_model_is_told_that_it_misses_them_and_passes(model, capsys):
    main(["check", model])
    said = capsys.readouterr().out
    assert "keeps the contract" in said and "not collaborative" in said and "not checked" in said


@pytest.mark.parametrize("numbering", [empty_ones_last, as_text, after_a_padding])
@pytest.mark.parametrize("sides", [["users"], ["items"], ["users", "items"]])
def test_a_model_that_scrambles_is_caught(numbering, sides):
    with pytest.raises(InputError, match="misses the groups"):
        contract.check(Renumbering, dict.fromkeys(sides, numbering))


def test_the_same_model_passes_if_it_keeps_the_numbering():
    assert "AUC 1.00" in contract.check(Renumbering, {})


def test_a_scrambler_with_tiny_scores_is_not_taken_for_a_model_of_content():
    class Tiny(Renumbering):
        def scores(self, users):
            return 1e-12 * super().scores(users)

    with pytest.raises(InputError, match="misses the groups"):
        contract.check(Tiny, {"items": as_text})


def test_a_model_that_learns_too_little_fails_the_command():
    with pytest.raises(SystemExit, match="learns too little"):
        main(["check", "BPRMF", "--param", "epochs=1", "--param", "learning_rate=0.001"])


def test_unseeded_randomness_is_caught():
    class Noisy(knnlab.Popularity):
        def scores(self, users):
            return np.random.default_rng().random(super().scores(users).shape)

    with pytest.raises(InputError, match="Two fits"):
        contract.check(Noisy, {})
