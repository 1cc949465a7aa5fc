"""Scores, ranks, top items and explanations of any neighbour model, one user at a time.

Every such model reduces to two sparse products,

    s(u, i) = item_weight[i] · Σ_v A[u, v] R[v, i]  +  Σ_j P[u, j] B[j, i],

a user part and an item part, whose entries may be negative. For a grid, A and B each have one
layer per value of k, and a grid point is a weighted sum of one layer of each part.

The kernels share this file because Numba's cache misses an edit to a callee in another.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.recommend.kernels.prefetch import CACHE_LINE, prefetch
from knnlab.recommend.kernels.rows import SPARSE_SHARE, Rows, in_chunks, rows_of
from knnlab.recommend.ranks import Ranks, empty_ranks

ABOVE_ZERO = np.finfo(np.float32).smallest_subnormal


class Mix(NamedTuple):
    """One grid point."""

    user_layer: int
    item_layer: int
    user_weight: float = 1
    item_weight: float = 1


class Scorer(NamedTuple):
    A: Rows  # its layers are stacked, as are B's
    R: Rows
    item_weight: np.ndarray
    P: Rows
    B: Rows
    known: Rows  # what is never listed; like A and P, it has a row per user who is scored
    user_layers: int
    item_layers: int
    cumulative: bool  # whether a layer adds to the one before it

    def scores(self, users: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(users), len(self.item_weight)), np.float32)
        in_chunks(_scores, len(users), self, users, scores)
        return scores

    def top(self, users: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
        items = np.full((len(users), n), -1, np.int32)
        scores = np.zeros((len(users), n), np.float32)
        in_chunks(_top, len(users), self, users, items, scores)
        return items.astype(np.int64), scores

    def ranks(
        self, mixes: Sequence[Mix], targets: sparse.csr_array, depth: int = 0, seconds: float = 0
    ) -> Ranks:
        """Ranks and top lists at each mix. `seconds` is what the fit took."""
        layers = np.array([mix[:2] for mix in mixes], np.int64)
        weights = np.array([mix[2:] for mix in mixes], np.float32)
        is_listed = np.diff(self.known.start) > 0
        ranks = empty_ranks(len(mixes), int(is_listed.sum()), targets.nnz, depth)
        place = np.where(is_listed & (depth > 0), np.cumsum(is_listed) - 1, -1)
        in_chunks(_ranks, len(place), self, layers, weights, rows_of(targets), place, *ranks[:3])
        ranks.seconds[:] = seconds
        return ranks

    def terms(self, user: int, item: int, overlap_weight: np.ndarray) -> np.ndarray:
        """s(user, item), divided among the columns of P."""
        return _shares(self, user, item, overlap_weight)

    def shares(self, user: int, item: int, overlap_weight: np.ndarray) -> dict[int, float]:
        """s(user, item), divided among the user's known items."""
        shares = self.terms(user, item, overlap_weight)
        known = self.known.column[self.known.start[user] : self.known.start[user + 1]]
        known = known[shares[known] != 0]
        return dict(zip(known.tolist(), shares[known].tolist(), strict=True))


class Products(NamedTuple):
    """The matrices of the formula above, with A and B as lists of layers."""

    A: list[sparse.csr_array]
    R: sparse.csr_array
    item_weight: np.ndarray
    P: sparse.csr_array
    B: list[sparse.csr_array]

    def scorer(self, cumulative: bool = False) -> Scorer:
        A, B = (
            rows_of(sparse.vstack(layers) if len(layers) > 1 else layers[0])
            for layers in (self.A, self.B)
        )
        R, weight, P = rows_of(self.R), self.item_weight.astype(np.float32), rows_of(self.P)
        return Scorer(A, R, weight, P, B, R, len(self.A), len(self.B), cumulative)


def item_products(R: sparse.csr_array, B: list[sparse.csr_array]) -> Products:
    """s = R B."""
    return Products([sparse.csr_array((R.shape[0],) * 2)], R, np.ones(R.shape[1]), R, B)


class Scratch(NamedTuple):
    """One user's parts. They are packed: column c is item `reached[c]`. Other items score 0."""

    user_part: np.ndarray
    item_part: np.ndarray
    mixed: np.ndarray
    total: np.ndarray
    reached: np.ndarray
    place: np.ndarray  # of an item in `reached`; stale unless the two agree
    is_new: np.ndarray  # of each item, while `reached` is listed
    is_whole: np.ndarray  # one flag: `reached` holds every item, in order


@kernel
def _scratch(model: Scorer) -> Scratch:
    n = len(model.item_weight)
    return Scratch(
        np.empty((model.user_layers, n), np.float32),
        np.empty((model.item_layers, n), np.float32),
        np.empty(n, np.float32),
        np.zeros(n, np.float32),
        np.empty(n, np.uint32),
        np.zeros(n, np.uint32),
        np.ones(n, np.bool_),
        np.zeros(1, np.bool_),
    )


@kernel
def _factors(model: Scorer, u: int, layer: int) -> tuple[np.ndarray, Rows, int]:
    """For a layer of either part: the rows that u links to, their matrix, and its first row."""
    if layer < model.user_layers:
        A, row = model.A, layer * (len(model.known.start) - 1) + u
        return A.column[A.start[row] : A.start[row + 1]], model.R, 0
    P, n_links = model.P, (len(model.B.start) - 1) // model.item_layers
    return P.column[P.start[u] : P.start[u + 1]], model.B, (layer - model.user_layers) * n_links


@kernel
def _reaches_few(model: Scorer, u: int) -> bool:
    budget = SPARSE_SHARE * len(model.item_weight)
    budget -= model.known.start[u + 1] - model.known.start[u]
    for layer in range(model.user_layers + model.item_layers):
        links, right, offset = _factors(model, u, layer)
        for link in links:
            budget -= right.start[offset + link + 1] - right.start[offset + link]
            if budget < 0:
                return False
    return budget >= 0


@kernel
def _reach(model: Scorer, u: int, work: Scratch) -> int:
    """List u's known items and those that the products reach, or all items if they are many."""
    reached, place, is_new, known = work.reached, work.place, work.is_new, model.known
    if not _reaches_few(model, u):
        if not work.is_whole[0]:
            for i in range(len(reached)):
                reached[i] = place[i] = i
        work.is_whole[0] = True
        return len(reached)
    work.is_whole[0], m = False, 0
    for p in range(known.start[u], known.start[u + 1]):
        reached[m], is_new[known.column[p]] = known.column[p], False
        m += 1
    for layer in range(model.user_layers + model.item_layers):
        links, right, offset = _factors(model, u, layer)
        for link in links:
            for q in range(right.start[offset + link], right.start[offset + link + 1]):
                reached[m] = i = right.column[q]
                m += is_new[i]  # an `if` would often be guessed wrong
                is_new[i] = False
    for c in range(m):
        place[reached[c]], is_new[reached[c]] = c, True
    return m


@kernel
def _pack(total: np.ndarray, reached: np.ndarray, part: np.ndarray, clear: bool) -> None:
    """Move the totals of the reached items into `part`."""
    zero = np.float32(0)
    if len(reached) == len(total):
        for i in range(len(total)):
            part[i] = total[i]
            total[i] = zero if clear else total[i]
    else:
        for c in range(len(reached)):
            part[c] = total[reached[c]]
            total[reached[c]] = zero if clear else part[c]


@kernel(inline="always")
def _coming(rows: Rows, p: int) -> int:
    """The column that a loop at entry p will soon reach."""
    return rows.column[np.minimum(np.int64(p) + 2, len(rows.column) - 1)]


@kernel(inline="always")
def _load(values: np.ndarray, at: int) -> None:
    """Start to load the row that begins here, as rows are too short for the processor to guess."""
    for line in range(5):
        prefetch(values.ctypes.data + np.uintp(4 * np.int64(at) + line * CACHE_LINE))


@kernel
def _parts(model: Scorer, u: int, work: Scratch) -> int:
    """Compute every layer of both parts for user u, and return the number of packed columns."""
    A, R, P, B, total = model.A, model.R, model.P, model.B, work.total
    m = _reach(model, u, work)
    reached = work.reached[:m]
    for layer in range(model.user_layers):
        part = work.user_part[layer]
        if len(A.column) == 0:
            part[:m] = 0
            continue
        row = layer * (len(model.known.start) - 1) + u
        for p in range(A.start[row], A.start[row + 1]):
            v, weight = A.column[p], A.value[p]
            _load(R.column, R.start[_coming(A, p)])
            for q in range(R.start[v], R.start[v + 1]):
                total[R.column[q]] += weight
        _pack(total, reached, part, layer == model.user_layers - 1 or not model.cumulative)
        if m == len(total):
            for i in range(m):
                part[i] *= model.item_weight[i]
        else:
            for c in range(m):
                part[c] *= model.item_weight[reached[c]]
    for layer in range(model.item_layers):
        offset = layer * ((len(B.start) - 1) // model.item_layers)
        for p in range(P.start[u], P.start[u + 1]):
            j, weight = offset + P.column[p], P.value[p]
            soon = B.start[offset + _coming(P, p)]
            _load(B.column, soon)
            _load(B.value, soon)
            for q in range(B.start[j], B.start[j + 1]):
                total[B.column[q]] += weight * B.value[q]
        clear = layer == model.item_layers - 1 or not model.cumulative
        _pack(total, reached, work.item_part[layer], clear)
    return m


@kernel
def _mix(
    known: Rows, u: int, work: Scratch, m: int, layers: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The packed scores of one mix. Known items get NaN, which fails every comparison."""
    users, items, scores = work.user_part[layers[0]], work.item_part[layers[1]], work.mixed[:m]
    a, b = weights[0], weights[1]
    for c in range(m):
        scores[c] = a * users[c] + b * items[c]
    for p in range(known.start[u], known.start[u + 1]):
        scores[work.place[known.column[p]]] = np.nan
    return scores


@kernel(inline="always")
def _score_of(item: int, scores: np.ndarray, work: Scratch) -> np.float32:
    c = work.place[item]
    return scores[c] if c < len(scores) and work.reached[c] == item else np.float32(0)


@kernel
def _count(scores: np.ndarray, target: np.float32) -> tuple[np.int32, np.int32]:
    higher, equal = np.int32(0), np.int32(0)
    for c in range(len(scores)):
        higher = np.int32(higher + (scores[c] > target))
        equal = np.int32(equal + (scores[c] == target))
    return higher, equal


@kernel
def _insert(
    scores: np.ndarray,
    items: np.ndarray,
    floor: np.float32,
    ceiling: np.float32,
    best: np.ndarray,
    top: np.ndarray,
) -> int:
    """Put the best items that score within the bounds in `best`, and return their number."""
    n, size = len(best), 0
    for c in range(len(scores)):
        score = scores[c]
        if not floor <= score <= ceiling:
            continue
        item, at = items[c], size
        while at > 0 and (score, best[at - 1]) > (top[at - 1], item):
            if at < n:
                best[at], top[at] = best[at - 1], top[at - 1]
            at -= 1
        if at < n:
            best[at], top[at] = item, score
        size = min(size + 1, n)
        if size == n:
            floor = top[n - 1]
    return size


@kernel
def _list(scores: np.ndarray, work: Scratch, best: np.ndarray, top: np.ndarray) -> None:
    """The best unknown items: those above 0, then those at 0, reached or not, then the rest."""
    infinity = np.float32(np.inf)
    size = _insert(scores, work.reached, ABOVE_ZERO, infinity, best, top)
    for item in range(len(work.total)):
        if size == len(best):
            return
        if _score_of(item, scores, work) == 0:
            best[size], top[size] = item, 0
            size += 1
    if size < len(best):
        _insert(scores, work.reached, -infinity, -ABOVE_ZERO, best[size:], top[size:])


@kernel
def _scores(first: int, last: int, model: Scorer, users: np.ndarray, scores: np.ndarray) -> None:
    work = _scratch(model)
    for row in range(first, last):
        for c in range(_parts(model, users[row], work)):
            scores[row, work.reached[c]] = work.user_part[0, c] + work.item_part[0, c]


@kernel
def _top(
    first: int, last: int, model: Scorer, users: np.ndarray, items: np.ndarray, scores: np.ndarray
) -> None:
    work, layers, weights = _scratch(model), np.zeros(2, np.int64), np.ones(2, np.float32)
    for row in range(first, last):
        m = _parts(model, users[row], work)
        _list(
            _mix(model.known, users[row], work, m, layers, weights), work, items[row], scores[row]
        )


@kernel
def _ranks(
    first: int,
    last: int,
    model: Scorer,
    layers: np.ndarray,
    weights: np.ndarray,
    targets: Rows,
    list_of: np.ndarray,
    above: np.ndarray,
    tied: np.ndarray,
    lists: np.ndarray,
) -> None:
    work, top, known = _scratch(model), np.empty(lists.shape[2], np.float32), model.known
    for u in range(first, last):
        if targets.start[u] == targets.start[u + 1] and list_of[u] < 0:
            continue
        m = _parts(model, u, work)
        unreached = len(work.total) - m
        for point in range(len(layers)):
            scores = _mix(known, u, work, m, layers[point], weights[point])
            if list_of[u] >= 0:
                _list(scores, work, lists[point, list_of[u]], top)
            for t in range(targets.start[u], targets.start[u + 1]):
                target = _score_of(targets.column[t], scores, work)
                if np.isnan(target):
                    above[point, t] = len(work.total) - np.int64(
                        known.start[u + 1] - known.start[u]
                    )
                    continue
                higher, equal = _count(scores, target)
                above[point, t] = higher + (unreached if target < 0 else 0)
                tied[point, t] = equal - 1 + (unreached if target == 0 else 0)


@kernel
def _shares(model: Scorer, u: int, item: int, overlap_weight: np.ndarray) -> np.ndarray:
    """Each item's share of s(u, item). A neighbour's term is divided among the shared items."""
    A, R, P, B, known = model.A, model.R, model.P, model.B, model.known
    shares, own = np.zeros(max(len(overlap_weight), len(B.start))), np.zeros(len(overlap_weight))
    for p in range(known.start[u], known.start[u + 1]):
        own[known.column[p]] = overlap_weight[known.column[p]]
    for p in range(A.start[u], A.start[u + 1]):
        theirs = R.column[R.start[A.column[p]] : R.start[A.column[p] + 1]]
        prefers, overlap = False, 0.0
        for c in range(len(theirs)):
            prefers |= theirs[c] == item
        if not prefers:
            continue
        for j in theirs:
            overlap += float(own[j])
        if overlap > 0:
            term = np.float64(A.value[p]) * model.item_weight[item] / overlap
            for j in theirs:
                shares[j] += term * own[j]
    for p in range(P.start[u], P.start[u + 1]):
        j = P.column[p]
        for q in range(B.start[j], B.start[j + 1]):
            if B.column[q] == item:
                shares[j] += np.float64(P.value[p]) * B.value[q]
    return shares
