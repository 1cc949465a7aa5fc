"""Exact neighbour search (Eq. 6 and 7), sorted so that every smaller k is a prefix."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numba import njit
from scipy import sparse

from knnlab.recommend.memory import require_memory
from knnlab.recommend.rows import SPARSE_SHARE, Rows, in_chunks, rows_of

HALF = np.uint64(32)  # a sort key is a similarity's 32 bits, then an index's
BYTES_PER_NEIGHBOUR = 32  # the lists, and the matrices that are built from them


@dataclass(frozen=True)
class Neighbours:
    """For each row x, its nearest rows y, and overlap(x, y) = Σ_s R_xs R_ys weight[s]."""

    R: Rows
    transposed: Rows
    lists: Rows  # row x has `found[x]` entries; its values times `unit[y]` are the overlaps
    found: np.ndarray
    unit: np.ndarray

    def band(self, skip: int, k: int, left: np.ndarray, right: np.ndarray) -> sparse.csr_array:
        """left[x] · overlap(x, y) · right[y], for the neighbours y of rank skip + 1 to k."""
        n = len(self.found)
        start = np.append(0, np.cumsum(np.clip(self.found, skip, k) - skip)).astype(np.int32)
        columns, values = np.empty(start[-1], np.int32), np.empty(start[-1], np.float32)
        in_chunks(_copy_band, n, self.lists, skip, left, right * self.unit, start, columns, values)
        return sparse.csr_array((values, columns, start), shape=(n, n))

    def reweighted(self, weight: np.ndarray) -> Self:
        """The same neighbours, with overlaps under another weight."""
        lists = self.lists._replace(value=np.empty_like(self.lists.value))
        in_chunks(_reweigh, len(self.found), self.R, self.transposed, weight, lists, self.found)
        return replace(self, lists=lists, unit=np.ones_like(self.unit))

    def unweighted(self) -> Self:
        """The same neighbours, with every overlap counted as 1."""
        lists = self.lists._replace(value=np.ones_like(self.lists.value))
        return replace(self, lists=lists, unit=np.ones_like(self.unit))


def power(counts: np.ndarray, exponent: float) -> np.ndarray:
    """counts ** exponent, where a count of 0 gives weight 0."""
    return np.power(counts, exponent, out=np.zeros(len(counts)), where=counts > 0, dtype=float)


def search(
    R: sparse.csr_array, transposed: sparse.csr_array, k: int, shared: np.ndarray, other: np.ndarray
) -> Neighbours:
    """For each row x of R, the k rows y ≠ x with the highest other[y] · Σ_s R_xs R_ys shared[s].

    Only similarities above 0 count, and ties go to the lower index. Sums are float64 and are
    compared as float32, so that similarities that are equal on paper tie here too.
    """
    n = R.shape[0]
    visits = R @ np.diff(transposed.indptr).astype(float)
    start = np.append(0, np.cumsum(np.minimum(visits, min(k, n - 1)))).astype(np.uint64)
    size = int(start[-1])
    require_memory(size * BYTES_PER_NEIGHBOUR, f"Keeping {size:,} neighbours", "Lower k.")
    lists = Rows(start, np.empty(size, np.uint32), np.empty(size, np.float32))
    found = np.zeros(n, np.int64)
    rows, columns = rows_of(R), rows_of(transposed)
    if size:
        is_sparse = visits < SPARSE_SHARE * n
        in_chunks(_search, n, rows, columns, shared, other, is_sparse, lists, found)
    return Neighbours(rows, columns, lists, found, power(other, -1))


@njit(nogil=True, cache=True)
def _add_overlaps(R: Rows, transposed: Rows, weight: np.ndarray, x: int, total: np.ndarray) -> None:
    """total[y] += Σ_s R_xs R_ys weight[s]"""
    for p in range(R.start[x], R.start[x + 1]):
        s = R.column[p]
        shared = weight[s]
        for q in range(transposed.start[s], transposed.start[s + 1]):
            total[transposed.column[q]] += shared


@njit(nogil=True, cache=True)
def _search(
    first: int,
    last: int,
    R: Rows,
    transposed: Rows,
    shared: np.ndarray,
    other: np.ndarray,
    is_sparse: np.ndarray,
    lists: Rows,
    found: np.ndarray,
) -> None:
    n = len(other)
    total, similarity = np.zeros(n), np.empty(n, np.float32)
    everyone, reached = np.arange(n).astype(np.uint32), np.empty(n, np.uint32)
    keys, ordered = np.empty(n, np.uint64), np.empty(n, np.uint64)
    buckets = np.empty(4 * n, np.uint32)
    for x in range(first, last):
        _add_overlaps(R, transposed, shared, x, total)
        total[x] = 0
        if is_sparse[x]:
            m, candidates = 0, reached
            for p in range(R.start[x], R.start[x + 1]):
                s = R.column[p]
                for q in range(transposed.start[s], transposed.start[s + 1]):
                    y = transposed.column[q]
                    reached[m], similarity[m] = y, total[y] * other[y]
                    m += total[y] > 0
                    total[y] = 0
        else:
            m, candidates = n, everyone
            for y in range(n):
                similarity[y] = total[y] * other[y]
                total[y] = 0
        begin, end = lists.start[x], lists.start[x + 1]
        k, bits = int(np.int64(end - begin)), similarity[:m].view(np.uint32)
        floor, kept = _floor(bits, k), np.uint32(0)
        for c in range(m):
            keys[kept] = c
            kept = np.uint32(kept + (bits[c] >= floor))
        for c in range(kept):  # a key sorts by falling similarity, then by rising index
            keys[c] = np.uint64(~bits[keys[c]]) << HALF | candidates[keys[c]]
        found[x] = min(k, kept)
        _sort_smallest(keys[:kept], k, ordered, buckets)
        best, values = lists.column[begin:end], lists.value[begin:end].view(np.uint32)
        for c in range(found[x]):
            best[c], values[c] = np.uint32(ordered[c]), ~np.uint32(ordered[c] >> HALF)


@njit(nogil=True, cache=True)
def _floor(bits: np.ndarray, k: int) -> np.uint32:
    """A bound above 0 that the k largest reach, and few others. Floats order like their bits."""
    low, high = np.uint32(1), np.uint32(0)
    for c in range(len(bits)):
        high = max(high, bits[c])
    step = 2**24  # two doublings
    while low < high:
        guess, count = np.uint32(max(high - step, (low + high + 1) // 2)), np.int32(0)
        for c in range(len(bits)):
            count = np.int32(count + (bits[c] >= guess))
        if count < k:
            high, step = np.uint32(guess - 1), 2 * step
        elif count > k + k // 4 + 16:
            low = guess
        else:
            return guess
    return low


@njit(nogil=True, cache=True)
def _sort_smallest(keys: np.ndarray, k: int, ordered: np.ndarray, buckets: np.ndarray) -> None:
    """Put the k smallest keys first in `ordered`: a counting sort, then an insertion sort."""
    if len(keys) == 0:
        return
    least, shift = keys.min(), np.uint64(0)
    span = keys.max() - least
    while span >> shift >= 4 * len(keys):
        shift += np.uint64(1)
    used = np.int64(span >> shift) + 1
    buckets[:used] = 0
    for c in range(len(keys)):
        buckets[keys[c] - least >> shift] += 1
    end = np.uint32(0)
    for bucket in range(used):
        end, buckets[bucket] = np.uint32(end + buckets[bucket]), end
    for c in range(len(keys)):
        slot = keys[c] - least >> shift
        ordered[buckets[slot]] = keys[c]
        buckets[slot] += 1
    for c in range(1, len(keys)):
        key, place = ordered[c], min(c, k)
        while place > 0 and ordered[place - 1] > key:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = key


@njit(nogil=True, cache=True)
def _reweigh(
    first: int,
    last: int,
    R: Rows,
    transposed: Rows,
    weight: np.ndarray,
    lists: Rows,
    found: np.ndarray,
) -> None:
    """Each listed pair's Σ_s R_xs R_ys weight[s]."""
    own = np.zeros(len(transposed.start) - 1)
    for x in range(first, last):
        for p in range(R.start[x], R.start[x + 1]):
            own[R.column[p]] = weight[R.column[p]]
        begin = np.int64(lists.start[x])
        for entry in range(begin, begin + found[x]):
            y, overlap = lists.column[entry], 0.0
            for q in range(R.start[y], R.start[y + 1]):
                overlap += own[R.column[q]]
            lists.value[entry] = overlap
        for p in range(R.start[x], R.start[x + 1]):
            own[R.column[p]] = 0


@njit(nogil=True, cache=True)
def _copy_band(
    first: int,
    last: int,
    lists: Rows,
    skip: int,
    left: np.ndarray,
    right: np.ndarray,
    start: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    for x in range(first, last):
        offset = np.int64(lists.start[x]) + skip - start[x]
        for p in range(start[x], start[x + 1]):
            y = lists.column[p + offset]
            columns[p] = y
            values[p] = left[x] * lists.value[p + offset] * right[y]
