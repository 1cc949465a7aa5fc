"""irspack's side of each comparison: python irspack_tasks.py FOLDER TASK [ARGUMENTS]"""

import sys
from typing import Any

import irspack
import numpy as np
import shared
from harness import report
from scipy import sparse
from shared import TOP, K

NEIGHBOURS = {
    "item-based": (irspack.CosineKNNRecommender, {"normalize": True}),
    "item-based, shrunk Jaccard": (irspack.JaccardKNNRecommender, {"shrinkage": shared.SHRINKAGE}),
    "user-based": (irspack.CosineUserKNNRecommender, {"normalize": True}),
    "RP3β": (irspack.RP3betaRecommender, shared.WALK | {"normalize_weight": False}),
    "RP3β, normalised": (irspack.RP3betaRecommender, shared.WALK | {"normalize_weight": True}),
}


def lists(model: Any) -> np.ndarray:
    """By irspack's own compiled selection."""
    from irspack.utils._util_cpp import retrieve_recommend_from_score_f32 as select

    found = np.full((R.shape[0], TOP), -1)
    for first in range(0, R.shape[0], 256):
        scores = model.get_score_remove_seen_block(first, min(first + 256, R.shape[0]))
        best = select(np.ascontiguousarray(scores, np.float32), [], TOP, 1)
        for user, row in enumerate(best, first):
            found[user, : len(row)] = [item for item, _ in row]
    return found


def recall(model: Any) -> float:
    return shared.recall(lists(model), hits)


def neighbours(name: str) -> None:
    make, settings = NEIGHBOURS[name]
    report(
        lambda: lists(make(R, top_k=K, n_threads=1, **settings).learn()),
        lambda found: shared.recall(found, hits),
        3 if R.shape[1] < 10_000 else 1,  # a run on Gowalla takes a minute
    )


def ease() -> None:
    report(lambda: irspack.DenseSLIMRecommender(R, reg=shared.RIDGE).learn(), recall, 1)


def slim() -> None:
    report(lambda: irspack.SLIMRecommender(R, n_threads=1).learn(), recall, 1)


def wrmf() -> None:
    ours = shared.WRMF

    def fit() -> Any:
        # Its confidence is alpha0 + R_ui under the original loss, and nu = 0 makes the ridge plain.
        return irspack.IALSRecommender(
            R * ours["alpha"],
            n_components=ours["factors"],
            alpha0=1.0,
            reg=ours["regularization"],
            nu=0.0,
            loss_type="ORIGINAL",
            train_epochs=ours["epochs"],
            n_threads=1,
        ).learn()

    report(fit, recall, 3)


def tune() -> None:
    def suggest(trial: Any) -> dict[str, Any]:
        return {
            "top_k": trial.suggest_int("top_k", **shared.SPACE["k"]),
            "shrinkage": trial.suggest_float("shrinkage", **shared.SPACE["shrinkage"]),
            "normalize": trial.suggest_categorical("normalize", [True]),
        }

    def search() -> dict[str, Any]:
        return irspack.CosineKNNRecommender.tune(
            R,
            irspack.Evaluator(hits, cutoff=TOP, target_metric="recall", n_threads=1),
            n_trials=shared.TRIALS,
            parameter_suggest_function=suggest,
            tuning_random_seed=0,
            n_threads=1,
        )[0]

    report(search, lambda best: recall(irspack.CosineKNNRecommender(R, **best).learn()), 1)


if __name__ == "__main__":
    R, hits = (sparse.load_npz(f"{sys.argv[1]}/{name}.npz") for name in ("train", "hits"))
    globals()[sys.argv[2]](*sys.argv[3:])
