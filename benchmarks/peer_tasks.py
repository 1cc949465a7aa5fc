"""The peers' side of each comparison: python peer_tasks.py FOLDER TASK [ARGUMENTS]"""

import sys
from itertools import product
from typing import Any

import numpy as np
import shared
from harness import report
from scipy import sparse
from shared import K_ITEMS, K_USERS


def point(k_users: str, k_items: str) -> None:
    from recpack.algorithms import KUNN

    report(
        lambda: KUNN(Ku=int(k_users), Ki=int(k_items)).fit(R).predict(R),
        lambda scores: shared.hit_rate(lambda users: scores[users].toarray(), R, hits),
        repeats=1,
    )


def searches() -> None:
    import similaripy

    def one(M: sparse.csr_matrix, k: int) -> tuple[Any, int]:
        own, common = (sparse.diags(shared.inverse_root(M.getnnz(axis))) for axis in (1, 0))
        left, right = (own @ M @ common).tocsr(), (own @ M).T.tocsr()
        # One more, as it counts a row among its own neighbours.
        return similaripy.dot_product(left, right, k=k + 1, verbose=False, num_threads=1), k

    def sums(found: Any, k: int) -> list[float]:
        others = (found - sparse.diags(found.diagonal())).tocsr()
        return [
            float(np.sort(row)[-k:].sum()) for row in np.split(others.data, others.indptr[1:-1])
        ]

    report(
        lambda: [one(R, K_USERS), one(R.T.tocsr(), K_ITEMS)],
        lambda both: [value for side in both for value in sums(*side)],
    )


def item_based() -> None:
    from implicit.nearest_neighbours import CosineRecommender

    def lists() -> np.ndarray:
        model, M = CosineRecommender(K=K_ITEMS + 1, num_threads=1), R.astype(float)
        model.fit(M, show_progress=False)
        return model.recommend(np.arange(R.shape[0]), M, N=10)[0]

    report(lists, lambda found: shared.listed_hit_rate(found, hits))


def rules() -> None:
    import pandas as pd
    from recpack.algorithms.sequential_rules import SequentialRules
    from recpack.matrix import InteractionMatrix
    from recpack.util import get_top_K_ranks

    user, item = np.load(f"{sys.argv[1]}/events.npy")
    events = pd.DataFrame({"user": user, "item": item, "place": np.arange(len(user))})
    X = InteractionMatrix(events, "item", "user", "place", R.shape)

    def ranks() -> sparse.csr_matrix:
        scores = SequentialRules(K=200, max_steps=10).fit(X).predict(X)
        return get_top_K_ranks(scores - scores.multiply(R), 10)

    report(ranks, lambda top: top.multiply(hits).count_nonzero() / hits.nnz, repeats=1)


def bpr() -> None:
    from implicit.cpu.bpr import BayesianPersonalizedRanking

    def fit() -> Any:
        model = BayesianPersonalizedRanking(
            64, learning_rate=0.05, iterations=shared.EPOCHS, num_threads=1, random_state=0
        )
        model.fit(R, show_progress=False)
        return model

    report(
        fit,
        lambda m: shared.hit_rate(lambda users: m.user_factors[users] @ m.item_factors.T, R, hits),
        3,
    )


def kernels() -> None:
    from sklearn.neighbors import KNeighborsClassifier

    from knnlab.classify.kernels import KERNELS, scaled, weights

    def accuracy(data: Any, k: int, kernel: str) -> float:
        def weigh(
            distances: np.ndarray,
        ) -> np.ndarray:  # the last neighbour only sets the bandwidth
            return np.c_[weights(scaled(distances, k, "next"), kernel), np.zeros(len(distances))]

        model = KNeighborsClassifier(k + 1, weights=weigh).fit(data.X_train, data.y_train)
        return np.mean(model.predict(data.X_test) == data.y_test)

    holdouts = shared.wine_holdouts()
    report(
        lambda: [[accuracy(data, *s) for s in product(shared.SIZES, KERNELS)] for data in holdouts],
        lambda values: np.mean(values, axis=0).tolist(),
        repeats=1,
    )


if __name__ == "__main__":
    R, hits = (sparse.load_npz(f"{sys.argv[1]}/{name}.npz") for name in ("train", "hits"))
    globals()[sys.argv[2]](*sys.argv[3:])
