"""Our side of each comparison: python our_tasks.py FOLDER TASK [ARGUMENTS]"""

import json
import sys
from itertools import product
from pathlib import Path

import numpy as np
import shared
from harness import report
from scipy import sparse
from shared import K_ITEMS, K_USERS, TOP, K

import knnlab
from knnlab import (
    BPRMF,
    EASE,
    KUNN,
    WRMF,
    AdaptiveKNN,
    ItemKNN,
    LearnedKNN,
    RP3beta,
    UnifiedKNN,
    UserKNN,
)
from knnlab.core.processes import peak_bytes
from knnlab.data import store
from knnlab.data.events import Events
from knnlab.evaluate import environments, measures, selection
from knnlab.evaluate.fitting import results
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.search import build as build_search
from knnlab.evaluate.splits import Split
from knnlab.recommend.base import Recommender
from knnlab.recommend.context import Context
from knnlab.recommend.neighbours.search import search
from knnlab.recommend.ranks import rank_targets

GRID = list(product([50, 100, 200, 400, 800], [10, 25, 50, 100, 200]))
ITEM_VARIANT = {"include_self": True, "normalize": False}  # irspack's
ALPHA, BETA = shared.WALK.values()
NEIGHBOURS = {
    "item-based": ItemKNN(K, **ITEM_VARIANT),
    "item-based, shrunk Jaccard": ItemKNN(
        K, **ITEM_VARIANT, similarity="jaccard", shrinkage=shared.SHRINKAGE
    ),
    "user-based": UserKNN(K, include_self=True, weighted=True, normalize=False),
    # irspack keeps k per target, the item itself among them. That is a member of KUNN's family.
    "RP3β": UnifiedKNN(
        neighbourhoods={"i": 1}, k_users=0, k_items=K - 1, p_v=-ALPHA, p_j=-ALPHA, p_i=-BETA
    ),
    "RP3β, normalised": RP3beta(**shared.WALK, k=K, normalize=True, keep_per_target=True),
}


def hit_rates(points: list[dict[str, int]], split: Split) -> list[float]:
    hit_rate = measures.parse("hr@10", "recommend")
    return [float(hit_rate.of(found).mean()) for found in results(KUNN, points, split, 0)]


def grid() -> None:
    points = [{"k_users": k_users, "k_items": k_items} for k_users, k_items in GRID]
    sampled = [GRID.index(point) for point in shared.SAMPLED_POINTS]
    report(
        lambda: hit_rates(points, Split(R, hits)),
        lambda values: [values[at] for at in sampled],
    )


def point() -> None:
    report(
        lambda: KUNN(K_USERS, K_ITEMS).fit(R).scores(everyone),
        lambda scores: shared.hit_rate(scores.__getitem__, R, hits),
    )


def fit(name: str) -> None:
    report(
        lambda: getattr(knnlab, name)().fit(R),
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


def rules() -> None:
    """As RecPack's, from the latest item alone."""
    context = Context.of(Events(*np.load(f"{sys.argv[1]}/events.npy")))
    model = knnlab.SequentialRules(window=10, k=200, length=1)
    report(
        lambda: model.fit(R, context).recommend(everyone, 10),
        lambda lists: shared.listed_hit_rate(lists, hits),
    )


def bpr() -> None:
    report(
        lambda: BPRMF(64, shared.EPOCHS).fit(R),
        lambda model: shared.hit_rate(model.scores, R, hits),
        3,
    )


def recall(model: Recommender) -> float:
    return shared.recall(model.recommend(everyone, TOP), hits)


def neighbours(name: str) -> None:
    report(
        lambda: NEIGHBOURS[name].fit(R).recommend(everyone, TOP),
        lambda found: shared.recall(found, hits),
    )


def ease() -> None:
    report(lambda: EASE(shared.RIDGE).fit(R), recall, 1)


def wrmf() -> None:
    WRMF(epochs=1).fit(np.eye(2))  # loads the compiled kernels
    report(lambda: WRMF(**shared.WRMF).fit(R), recall, 3)


def learned() -> None:
    LearnedKNN().fit(np.tri(4))  # loads the compiled kernels
    report(lambda: LearnedKNN().fit(R), recall, 3)


def adaptive() -> None:
    AdaptiveKNN(epochs=1).fit(np.tri(99))  # loads the compiled kernels
    report(lambda: AdaptiveKNN().fit(R), recall, 1)


def next_item(model: str, point: str) -> None:
    """One fit on the whole split, which has the events and the item table."""
    split, ndcg = store.load(Path(sys.argv[1], "split")), measures.parse("ndcg@10", "recommend")
    make = environments.load(model, shared.TORCH if model == shared.SASREC else None)
    [ranking] = results(make, [json.loads(point)], split, 0)
    answer = float(ndcg.of(ranking).mean())
    print(json.dumps({"seconds": ranking.seconds, "mb": peak_bytes() / 2**20, "answer": answer}))


def tune() -> None:
    tpe = build_search({"kind": "tpe", "trials": shared.TRIALS})
    space = shared.SPACE | {name: [value] for name, value in ITEM_VARIANT.items()}
    measure, domain = measures.parse(f"recall@{TOP}", "recommend"), tpe.domain([{}], space, {})
    report(
        lambda: selection.tune(ItemKNN, [Split(R, hits)], [measure], tpe, domain, 0),
        lambda trials: recall(ItemKNN(**selection.best(trials, measure).point).fit(R)),
        1,
    )


def lists() -> None:
    model = KUNN().fit(R)
    model.recommend([0])
    report(lambda: model.recommend(everyone, 100), lambda top: shared.recall(top[:, :TOP], hits), 1)


def evaluation() -> None:
    model, split = KUNN().fit(R), Split(R, hits)
    names = [f"{name}@{cutoff}" for name in ("recall", "ndcg", "coverage") for cutoff in (TOP, 100)]
    wanted = [measures.parse(name, "recommend") for name in names]
    model.recommend([0])

    def measure() -> list[float]:
        above, tied, top, _ = rank_targets(model, R, hits, depth=100)
        ranking = Ranking(split, above[0], tied[0], top[0])
        return [float(np.mean(each.of(ranking))) for each in wanted]

    report(measure, lambda values: values[0], 1)


def kernels() -> None:
    from knnlab import KernelKNNClassifier
    from knnlab.classify.grid import SharedSearch
    from knnlab.classify.kernels import KERNELS

    holdouts, settings = shared.wine_holdouts(), list(product(shared.SIZES, KERNELS))

    def accuracies() -> list[list[float]]:
        found = []
        for X, y, X_test, y_test, _ in holdouts:
            search = SharedSearch(KernelKNNClassifier(max(shared.SIZES)).fit(X, y), X_test)
            right = (search.predict(*setting, "next", True) == y_test for setting in settings)
            found.append([np.count_nonzero(row) / len(row) for row in right])
        return found

    report(accuracies, lambda values: np.mean(values, axis=0).tolist())


if __name__ == "__main__":
    R, hits = (
        sparse.csr_array(sparse.load_npz(f"{sys.argv[1]}/{n}.npz")) for n in ("train", "hits")
    )
    everyone = np.arange(R.shape[0])
    globals()[sys.argv[2]](*sys.argv[3:])
