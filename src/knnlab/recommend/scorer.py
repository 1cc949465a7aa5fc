"""Scores, ranks and top items of any neighbour model, one user at a time.

Every such model reduces to two sparse products,

    s(u, i) = item_weight[i] · Σ_v A[u, v] R[v, i]  +  Σ_j P[u, j] B[j, i],

a user part and an item part, with no negative entry. For a grid, A and B each have one layer
per value of k, and a grid point is a weighted sum of one layer of each part.

The kernels share this file because Numba's cache misses an edit to a callee in another.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from knnlab.recommend.prefetch import CACHE_LINE, prefetch
from knnlab.recommend.ranks import Ranks
from knnlab.recommend.rows import SPARSE_SHARE, Rows, in_chunks, rows_of


class Scorer(NamedTuple):
    A: Rows  # its layers are stacked, as are B's
    R: Rows
    item_weight: np.ndarray
    P: Rows
    B: Rows
    user_layers: int
    item_layers: int
    cumulative: bool  # whether a layer adds to the one before it

    def scores(self, users: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(users), len(self.item_weight)), np.float32)
        in_chunks(_scores, len(users), self, users, scores)
        return scores

    def top(self, users: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
        items, scores = np.full((len(users), n), -1), np.zeros((len(users), n), np.float32)
        in_chunks(_top, len(users), self, users, items, scores)
        return items, scores

    def ranks(self, mixes: Sequence["Mix"], targets: sparse.csr_array) -> Ranks:
        layers = np.array([mix[:2] for mix in mixes], np.int64)
        weights = np.array([mix[2:] for mix in mixes], np.float32)
        ranks = Ranks(*np.empty((2, len(mixes), targets.nnz), np.int32))
        in_chunks(_ranks, targets.shape[0], self, layers, weights, rows_of(targets), *ranks)
        return ranks


class Mix(NamedTuple):
    """One grid point."""

    user_layer: int
    item_layer: int
    user_weight: float = 1
    item_weight: float = 1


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
        return Scorer(A, R, weight, P, B, len(self.A), len(self.B), cumulative)


class Scratch(NamedTuple):
    """One user's parts. They are packed: column c is item `reached[c]`."""

    user_part: np.ndarray
    item_part: np.ndarray
    total: np.ndarray
    reached: np.ndarray
    place: np.ndarray  # of an item in `reached`; stale unless the two agree


@njit(nogil=True, cache=True)
def _scratch(model: Scorer) -> Scratch:
    n = len(model.item_weight)
    return Scratch(
        np.empty((model.user_layers, n), np.float32),
        np.empty((model.item_layers, n), np.float32),
        np.zeros(n, np.float32),
        np.empty(n, np.uint32),
        np.zeros(n, np.uint32),
    )


@njit(nogil=True, cache=True)
def _reach(model: Scorer, u: int, work: Scratch) -> int:
    """List the items that u's products reach and return their number, or all items if many."""
    n, n_users = len(model.item_weight), len(model.R.start) - 1
    n_links = (len(model.B.start) - 1) // model.item_layers
    reached, place = work.reached, work.place
    m, budget = 0, SPARSE_SHARE * n
    for layer in range(model.user_layers + model.item_layers):
        if layer < model.user_layers:
            left, row, right, offset = model.A, layer * n_users + u, model.R, 0
        else:
            left, row, right, offset = model.P, u, model.B, (layer - model.user_layers) * n_links
        for p in range(left.start[row], left.start[row + 1]):
            link = offset + left.column[p]
            budget -= right.start[link + 1] - right.start[link]
            if budget < 0:
                for i in range(n):
                    reached[i] = place[i] = i
                return n
            for q in range(right.start[link], right.start[link + 1]):
                i = right.column[q]
                if place[i] >= m or reached[place[i]] != i:
                    reached[m], place[i] = i, m
                    m += 1
    return m


@njit(nogil=True, cache=True)
def _pack(total: np.ndarray, reached: np.ndarray, part: np.ndarray, clear: bool) -> None:
    """Move the totals of the reached items into `part`."""
    keep = np.float32(not clear)
    if len(reached) == len(total):
        for i in range(len(total)):
            part[i] = total[i]
            total[i] *= keep
    else:
        for c in range(len(reached)):
            part[c] = total[reached[c]]
            total[reached[c]] *= keep


@njit(nogil=True, cache=True, inline="always")
def _coming(rows: Rows, p: int) -> int:
    """The column that a loop at entry p will soon reach."""
    return rows.column[np.minimum(np.int64(p) + 2, len(rows.column) - 1)]


@njit(nogil=True, cache=True, inline="always")
def _load(values: np.ndarray, at: int) -> None:
    """Start to load the row that begins here, as rows are too short for the processor to guess."""
    for line in range(5):
        prefetch(values.ctypes.data + np.uintp(4 * np.int64(at) + line * CACHE_LINE))


@njit(nogil=True, cache=True)
def _parts(model: Scorer, u: int, work: Scratch, hide_known: np.bool_) -> int:
    """Compute every layer of both parts for user u, and return the number of packed columns."""
    A, R, P, B, total = model.A, model.R, model.P, model.B, work.total
    m = _reach(model, u, work)
    reached = work.reached[:m]
    for layer in range(model.user_layers):
        row = layer * (len(R.start) - 1) + u
        for p in range(A.start[row], A.start[row + 1]):
            v, weight = A.column[p], A.value[p]
            _load(R.column, R.start[_coming(A, p)])
            for q in range(R.start[v], R.start[v + 1]):
                total[R.column[q]] += weight
        part = work.user_part[layer]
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
    if hide_known:
        for p in range(R.start[u], R.start[u + 1]):
            c = work.place[R.column[p]]
            if c < m and reached[c] == R.column[p]:
                work.user_part[:, c] = 0
                work.item_part[:, c] = 0
    return m


@njit(nogil=True, cache=True)
def _scores(first: int, last: int, model: Scorer, users: np.ndarray, scores: np.ndarray) -> None:
    work = _scratch(model)
    for row in range(first, last):
        for c in range(_parts(model, users[row], work, np.bool_(False))):
            scores[row, work.reached[c]] = work.user_part[0, c] + work.item_part[0, c]


@njit(nogil=True, cache=True)
def _ranks(
    first: int,
    last: int,
    model: Scorer,
    layers: np.ndarray,
    weights: np.ndarray,
    targets: Rows,
    above: np.ndarray,
    tied: np.ndarray,
) -> None:
    work = _scratch(model)
    for u in range(first, last):
        if targets.start[u] == targets.start[u + 1]:
            continue
        m = _parts(model, u, work, np.bool_(True))
        unknown = len(work.total) - np.int64(model.R.start[u + 1] - model.R.start[u])
        for t in range(targets.start[u], targets.start[u + 1]):
            at = work.place[targets.column[t]]
            is_reached = at < m and work.reached[at] == targets.column[t]
            for point in range(len(layers)):
                users, items = work.user_part[layers[point, 0]], work.item_part[layers[point, 1]]
                a, b = weights[point, 0], weights[point, 1]
                target = a * users[at] + b * items[at] if is_reached else np.float32(0)
                higher, equal = np.int32(0), np.int32(0)
                for c in range(m):
                    score = a * users[c] + b * items[c]
                    higher = np.int32(higher + (score > target))
                    equal = np.int32(equal + (score == target))
                above[point, t] = higher
                # A target at 0 ties with every unknown item that is not above it, reached or not.
                tied[point, t] = (equal if target > 0 else unknown - higher) - 1


@njit(nogil=True, cache=True)
def _top(
    first: int, last: int, model: Scorer, users: np.ndarray, items: np.ndarray, scores: np.ndarray
) -> None:
    work, n, R = _scratch(model), items.shape[1], model.R
    taken_by = np.zeros(len(work.total), np.int64)
    for row in range(first, last):
        u, best, top, size = users[row], items[row], scores[row], 0
        floor = np.finfo(np.float32).tiny
        for c in range(_parts(model, u, work, np.bool_(True))):
            score = work.user_part[0, c] + work.item_part[0, c]
            if score < floor:
                continue
            item, at = work.reached[c], size
            while at > 0 and (score, best[at - 1]) > (top[at - 1], item):
                if at < n:
                    best[at], top[at] = best[at - 1], top[at - 1]
                at -= 1
            if at < n:
                best[at], top[at] = item, score
            size = min(size + 1, n)
            floor = max(floor, top[n - 1])
        if size < n:  # unknown items that score 0 fill the list
            for p in range(R.start[u], R.start[u + 1]):
                taken_by[R.column[p]] = row + 1
            for at in range(size):
                taken_by[best[at]] = row + 1
            for spare in range(len(taken_by)):
                if size == n:
                    break
                if taken_by[spare] != row + 1:
                    best[size] = spare
                    size += 1
