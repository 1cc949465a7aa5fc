"""What the tests of fitted models share. Run it to save models for a new format version."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import knnlab
from knnlab.core.errors import InputError

ITEM_MODELS = [
    knnlab.ItemKNN(k=6),
    knnlab.RP3beta(k=6),
    knnlab.EASE(5),
    knnlab.LearnedKNN(ridge=0.1, relative_ridge=0.1),
]
MODELS = [
    *ITEM_MODELS,
    knnlab.KUNN(5, 3),
    knnlab.UserKNN(k=5),
    knnlab.UserItemEnsemble(5, 3),
    knnlab.UnifiedKNN(neighbourhoods={"u": 1, "v": 0.5, "j": 2}, k_users="all", k_items=3),
    knnlab.WRMF(factors=3, regularization=1, epochs=3),
    knnlab.BPRMF(factors=3, epochs=3),
    knnlab.Popularity(),
]
EVERY_MODEL = [
    *MODELS,
    knnlab.ContentKNN(4),
    knnlab.OwnTop(),
    knnlab.BuyAgain(),
    knnlab.Random(3),
    knnlab.Markov(),
    knnlab.SequentialRules(),
    knnlab.PCTM(smoothing=20, popularity=0.1),
    knnlab.SequenceKNN(),
]
ADAPTIVE = [knnlab.AdaptiveKNN(epochs=1), knnlab.AdaptiveSequenceKNN(epochs=1)]  # since format 3
ITEMS = pd.DataFrame(
    {"item": [f"sku-{n:02}" for n in range(26)], "tags": [f"a{n % 3}|b{n % 5}" for n in range(26)]}
)


class Counts:
    """A user's own model."""

    def fit(self, R):
        self.both = R @ R.T @ R

    def scores(self, users):
        return self.both[users].toarray()


def generated_ratings(users=30):
    """Users of three tastes, and 24 items."""
    rng, rows = np.random.default_rng(0), []
    for user in range(users):
        for item in range(24):
            fits = item % 3 == user % 3
            if rng.random() < (0.6 if fits else 0.15):
                rows.append((1001 + user, f"sku-{item:02}", rng.integers(4 if fits else 1, 6)))
    return pd.DataFrame(rows, columns=["user", "item", "rating"])


def answers(fitted):
    """One of each kind of question, as JSON."""
    explain = hasattr(fitted.model, "explain")
    frames = [
        fitted.recommend(fitted.users[:4], n=3, explain=explain),
        fitted.recommend(items=fitted.items[:3], n=3, explain=explain),
    ]
    try:
        frames.append(fitted.similar(fitted.items[0], n=3))
    except InputError:
        assert isinstance(
            fitted.model, knnlab.Popularity | knnlab.UserKNN | knnlab.OwnTop | knnlab.Random
        )
    return [json.loads(frame.to_json(orient="records", double_precision=15)) for frame in frames]


def save_all(folder):
    """Every model, with the answers that it gave before it was saved."""
    expected = {}
    for model in *EVERY_MODEL, *ADAPTIVE:
        told = {"item_table": ITEMS, "tag_columns": "tags", "ordered": True}
        told = told if hasattr(model, "needs") else {}
        ratings = generated_ratings(300 if model in ADAPTIVE else 30)  # enough to learn from
        fitted = knnlab.fit(ratings, model, names={"sku-03": "Thé vert"}, **told)
        fitted.save(folder / f"{type(model).__name__}.knnlab")
        expected[type(model).__name__] = answers(fitted)
    return expected


def load_all(folder):
    return {path.stem: answers(knnlab.load(path)) for path in Path(folder).glob("*.knnlab")}


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir(parents=True)
    Path(target, "answers.json").write_text(json.dumps(save_all(target)) + "\n")
