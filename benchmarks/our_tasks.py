"""Our side of each comparison: python our_tasks.py FOLDER TASK"""

import sys
from itertools import product

import numpy as np
import shared
from harness import report
from scipy import sparse
from shared import K_ITEMS, K_USERS

from knnlab import BPRMF, KUNN, ItemKNN
from knnlab.evaluate.selection import evaluate
from knnlab.evaluate.splits import Split
from knnlab.recommend.neighbours import search

GRID = list(product([50, 100, 200, 400, 800], [10, 25, 50, 100, 200]))


def grid() -> None:
    points = [{"k_users": k_users, "k_items": k_items} for k_users, k_items in GRID]
    sampled = [GRID.index(point) for point in shared.SAMPLED_POINTS]
    report(
        lambda: evaluate(KUNN, points, Split(R, hits), 10),
        lambda values: values["hr@10"][sampled].mean(axis=1).tolist(),
    )


def point() -> None:
    report(
        lambda: KUNN(K_USERS, K_ITEMS).fit(R).scores(everyone),
        lambda scores: shared.hit_rate(scores.__getitem__, R, hits),
    )


def fit() -> None:
    report(
        lambda: KUNN(K_USERS, K_ITEMS).fit(R),
        lambda model: model.scores(everyone[:500]).sum(axis=1).tolist(),
        9,
    )


def explain() -> None:
    model = KUNN(K_USERS, K_ITEMS).fit(R)
    users = np.argsort(np.diff(R.indptr))[-100:]  # those with most preferences cost most
    pairs = list(zip(users, model.recommend(users, 1)[:, 0], strict=True))
    report(lambda: [model.explain(user, item) for user, item in pairs], len)


def searches() -> None:
    def one(M: sparse.csr_array, transposed: sparse.csr_array, k: int) -> sparse.csr_array:
        own, common = (shared.inverse_root(np.diff(m.indptr)) for m in (M, transposed))
        return search(M, transposed, k, common, own).band(0, k, own, own)

    def both() -> list[sparse.csr_array]:
        transposed = R.T.tocsr()
        return [one(R, transposed, K_USERS), one(transposed, R, K_ITEMS)]

    report(both, lambda found: np.concatenate([m.sum(axis=1) for m in found]).tolist())


def item_based() -> None:
    report(
        lambda: ItemKNN(K_ITEMS, normalize=False).fit(R).recommend(everyone, 10),
        lambda lists: shared.listed_hit_rate(lists, hits),
    )


def bpr() -> None:
    report(
        lambda: BPRMF(64, shared.EPOCHS).fit(R),
        lambda model: shared.hit_rate(model.scores, R, hits),
        3,
    )


def kernels() -> None:
    from knnlab.classify.kernels import KERNELS
    from knnlab.evaluate.readings import Searched, Setting

    holdouts, settings = (
        shared.wine_holdouts(),
        [Setting(*s) for s in product(shared.SIZES, KERNELS)],
    )

    def accuracies() -> list[list[float]]:
        found = (Searched(data, False, max(shared.SIZES)).test_rows() for data in holdouts)
        return [list(map(rows.accuracy, settings)) for rows in found]

    report(accuracies, lambda values: np.mean(values, axis=0).tolist())


if __name__ == "__main__":
    R, hits = (
        sparse.csr_array(sparse.load_npz(f"{sys.argv[1]}/{n}.npz")) for n in ("train", "hits")
    )
    everyone = np.arange(R.shape[0])
    globals()[sys.argv[2]]()
