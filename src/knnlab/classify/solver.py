"""Compiled loops of `LearnedKNNClassifier`. Each works on one row of its result at a time.

A symmetric matrix is packed: its rows follow each other, each up to and with its diagonal. So the
matrix of the k nearest rows is a prefix of that of any larger k.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from knnlab.core.compiled import kernel

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]  # a CSR matrix's starts, columns and values
COMMON = 0.125  # past this share of the neighbours, a feature is faster as a dense column

_vectorised = kernel(fastmath={"reassoc", "contract"}, error_model="numpy")


class DenseRows:
    """Training rows, and the squared distances to them and among them."""

    def __init__(self, X: np.ndarray) -> None:
        self.rows = np.array(X, order="C")
        self.variance = X.var(axis=0).sum()

    def distances_from(self, X: Any) -> np.ndarray:
        X = X.toarray() if sparse.issparse(X) else X
        return _dense_from(np.array(X, order="C"), self.rows)

    def distances_among(self, positions: np.ndarray) -> np.ndarray:
        return _dense_among(positions, self.rows)


class SparseRows:
    """The same as ‖a‖² + ‖b‖² − 2 a·b. All three add up in one order, so copies are 0 apart."""

    def __init__(self, X: Any) -> None:
        X = _canonical(X)
        self.rows, self.columns = _arrays(X), _arrays(X.tocsc())
        self.norms = _norms(X)
        self.variance = mean_variance_axis(X, axis=0)[1].sum()

    def distances_from(self, X: Any) -> np.ndarray:
        X = _canonical(X)
        return _sparse_from(_arrays(X), _norms(X), self.columns, self.norms)

    def distances_among(self, positions: np.ndarray) -> np.ndarray:
        return _sparse_among(positions, self.rows, self.norms, len(self.columns[0]))


def _canonical(X: Any) -> sparse.csr_array:
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    return X


def _arrays(X: Any) -> Arrays:
    """Unsigned indices spare Numba its check for negative ones."""
    return X.indptr.astype(np.uint64), X.indices.astype(np.uint32), X.data


def _norms(X: sparse.csr_array) -> np.ndarray:
    row = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    return np.bincount(row, X.data**2, X.shape[0]).astype(float)


@_vectorised
def _dense_from(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    distances = np.empty((len(X), len(rows)))
    for i in range(len(rows)):
        for x in range(len(X)):
            total = 0.0
            for f in range(X.shape[1]):
                total += (X[x, f] - rows[i, f]) ** 2
            distances[x, i] = total
    return distances


@_vectorised
def _dense_among(positions: np.ndarray, rows: np.ndarray) -> np.ndarray:
    n, k = positions.shape
    packed = np.empty((n, _start(k)))
    for x in range(n):
        near = rows[positions[x]]
        for a in range(k):
            packed[x, _start(a) : _start(a + 1)] = _dense_from(near[a : a + 1], near[: a + 1])[0]
    return packed


@kernel
def _sparse_from(X: Arrays, own: np.ndarray, columns: Arrays, norms: np.ndarray) -> np.ndarray:
    (starts, features, values), (firsts, rows, entries) = X, columns
    distances = np.zeros((len(own), len(norms)))
    for x in range(len(own)):
        dots = distances[x]
        for p in range(starts[x], starts[x + 1]):
            f, value = features[p], values[p]
            for q in range(firsts[f], firsts[f + 1]):
                dots[rows[q]] += value * entries[q]
        for i in range(len(norms)):
            dots[i] = max(own[x] + norms[i] - 2 * dots[i], 0.0)
    return distances


@kernel
def _sparse_among(positions: np.ndarray, rows: Arrays, norms: np.ndarray, width: int) -> np.ndarray:
    """A rare feature lists the neighbours so far that have it. A common one is a dense column."""
    starts, features, values = rows
    n, k = positions.shape
    packed = np.zeros((n, _start(k)))
    counts = np.zeros(width, np.uint32)
    first, last = np.empty(width, np.uint64), np.empty(width, np.uint64)
    for x in range(n):
        near, near_norms = positions[x], norms[positions[x]]
        used, size = _count(near, rows, counts), 0
        for f in used:
            first[f] = last[f] = size
            size += k if counts[f] > COMMON * k else counts[f]
        holders, entries = np.empty(size, np.uint32), np.zeros(size)
        for a in range(k):
            dots = packed[x, _start(a) : _start(a + 1)]
            for p in range(starts[near[a]], starts[near[a] + 1]):
                f, value = features[p], values[p]
                if counts[f] > COMMON * k:
                    column = entries[first[f] :]
                    for b in range(a):
                        dots[b] += value * column[b]
                    column[a] = value
                else:
                    for q in range(first[f], last[f]):
                        dots[holders[q]] += value * entries[q]
                    holders[last[f]], entries[last[f]] = a, value
                    last[f] += 1
            for b in range(a):
                dots[b] = max(near_norms[a] + near_norms[b] - 2 * dots[b], 0.0)
        counts[used] = 0
    return packed


@kernel
def _count(near: np.ndarray, rows: Arrays, counts: np.ndarray) -> np.ndarray:
    """Add to `counts` how many of these rows have each feature, and return those features."""
    starts, features, _ = rows
    used, n = np.empty(len(counts) + 1, np.uint32), 0
    for i in near:
        for f in features[starts[i] : starts[i + 1]]:
            used[n] = f
            n += counts[f] == 0
            counts[f] += 1
    return used[:n]


@kernel
def _start(row: int) -> int:
    return row * (row + 1) // 2


@_vectorised
def solve(packed: np.ndarray, ridge: float, sides: np.ndarray) -> np.ndarray:
    """Each row's w in (K + ridge · I) w = side, by K + ridge · I = L Lᵀ."""
    n, k = sides.shape
    weights = np.empty((n, k))
    L = np.zeros((k + 4, k))  # row k is the side, which so becomes L⁻¹ side; then spare rows
    for x in range(n):
        for a in range(k):
            row = packed[x, _start(a) :]
            for b in range(a + 1):
                L[a, b] = row[b]
        L[k] = sides[x]
        _factor(L, ridge)
        w = L[k]
        for a in range(k - 1, -1, -1):
            weights[x, a] = weight = w[a] / L[a, a]
            for b in range(a):
                w[b] -= weight * L[a, b]
    return weights


@_vectorised
def _factor(L: np.ndarray, ridge: float) -> None:
    """Cholesky's method in place, by columns. Four rows at a time share their pass over row j."""
    k = L.shape[1]
    for j in range(k):
        pivot = L[j, j]
        for c in range(j):
            pivot -= L[j, c] ** 2
        L[j, j] = np.sqrt(max(pivot, 0.0) + ridge)  # only rounding can make it negative
        inverse = 1 / L[j, j]
        for i in range(j + 1, k + 1, 4):
            s0 = s1 = s2 = s3 = 0.0
            for c in range(j):
                s0 += L[i, c] * L[j, c]
                s1 += L[i + 1, c] * L[j, c]
                s2 += L[i + 2, c] * L[j, c]
                s3 += L[i + 3, c] * L[j, c]
            L[i, j] = (L[i, j] - s0) * inverse
            L[i + 1, j] = (L[i + 1, j] - s1) * inverse
            L[i + 2, j] = (L[i + 2, j] - s2) * inverse
            L[i + 3, j] = (L[i + 3, j] - s3) * inverse
