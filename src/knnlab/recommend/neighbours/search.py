"""Exact neighbour search (Eq. 6 and 7), sorted so that every smaller k is a prefix."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.core.errors import InputError
from knnlab.recommend import sharing
from knnlab.recommend.kernels import gram
from knnlab.recommend.kernels.rows import SPARSE_SHARE, Rows, in_chunks, rows_of
from knnlab.recommend.memory import require_memory
from knnlab.recommend.ranks import best_of

HALF = np.uint64(32)  # a sort key is a similarity's 32 bits, then an index's
BYTES_PER_NEIGHBOUR = 32  # the lists, and the matrices that are built from them
ALL_BITS, INDEX_BITS = np.uint64(2**64 - 1), np.uint64(2**32 - 1)
TIE = 1 + 1e-6  # similarities within this ratio are equal but for their rounding
TILE = 2**14  # totals that stay in the cache together
RUN = 64  # similarities that are passed over together if their largest is too small
OVERLAP, RATIO, CORRELATION = range(3)
NO_WEIGHTS = np.empty(0)  # as `shared`: the matrices are not of ones, and their values count


class Formula(NamedTuple):
    """A similarity that is not the overlap o times a factor for each of x and y.

    RATIO is o / (x_factor · y_factor + x_term + y_term + constant · o + shrinkage).
    CORRELATION is 1 / (2 − r · o / (o + shrinkage)),
    where r = (constant · o − x_term · y_term) / (x_factor · y_factor).
    """

    kind: int = OVERLAP
    x_factor: np.ndarray = np.empty(0)
    x_term: np.ndarray = np.empty(0)
    y_factor: np.ndarray = np.empty(0)
    y_term: np.ndarray = np.empty(0)
    constant: float = 0.0
    shrinkage: float = 0.0

    def mirrored(self) -> "Formula":
        """The same similarity with its arguments exchanged."""
        return self._replace(
            x_factor=self.y_factor, x_term=self.y_term, y_factor=self.x_factor, y_term=self.x_term
        )

    def of(self, overlaps: np.ndarray) -> np.ndarray:
        """The similarities of a dense block of overlaps."""
        result = overlaps.astype(np.float32)
        for x, row in enumerate(result):
            _apply(self, x, self.y_factor, self.y_term, row)
        return result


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

    def to_beat(self, k: int) -> np.ndarray:
        """For each x, the value in `lists` that a newcomer must exceed to be among its k."""
        if k == 0:
            return np.full(len(self.found), np.inf)
        bounds, full = np.zeros(len(self.found)), np.flatnonzero(self.found >= k)
        bounds[full] = self.lists.value[self.lists.start[full].astype(np.int64) + k - 1]
        return bounds * TIE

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
    R: sparse.csr_array,
    transposed: sparse.csr_array,
    k: int,
    shared: np.ndarray,
    other: np.ndarray,
    formula: Formula | None = None,
    include_self: bool = False,
) -> Neighbours:
    """For each row x of R, the k rows y ≠ x with the highest other[y] · Σ_s R_xs R_ys shared[s].

    Only similarities above 0 count, and ties go to the lower index. Sums are float64 and are
    compared as float32, so that similarities that are equal on paper tie here too.
    A `formula` turns each sum into the similarity, which is then what the lists hold.
    """
    n = R.shape[0]
    ones = R if len(shared) else sparse.csr_array((np.ones(R.nnz), R.indices, R.indptr), R.shape)
    visits = ones @ np.diff(transposed.indptr).astype(float)
    longest = min(k, n if include_self else n - 1)
    start = np.append(0, np.cumsum(np.minimum(visits, longest))).astype(np.uint64)
    size = int(start[-1])
    is_held = size and len(shared) and gram.is_worth_holding(n, visits.sum())
    need = size * BYTES_PER_NEIGHBOUR + (4 * n**2 if is_held else 0)
    require_memory(need, f"Keeping {size:,} neighbours", "Lower k.")
    lists = Rows(start, np.empty(size, np.uint32), np.empty(size, np.float32))
    found = np.zeros(n, np.int64)
    rows, columns = rows_of(R), rows_of(transposed)
    if size:
        is_sparse, held, factor = visits < SPARSE_SHARE * n, np.empty((0, 0), np.float32), other
        if is_held:
            # Counts are exact as float32, and so serve every similarity. Other sums are not.
            inner, factor = (np.ones(n), other) if np.all(shared == 1) else (other, np.ones(n))
            held = sharing.shared(gram.held_overlaps, R, transposed, shared, inner)
            is_sparse[:] = False
        rule = shared, factor, formula or Formula(), include_self
        in_chunks(_search, n, rows, columns, held, *rule, is_sparse, lists, found)
    return Neighbours(rows, columns, lists, found, power(other, -1))


def top_product(
    left: sparse.csr_array, right: sparse.csr_array, k: int, include_self: bool = False
) -> sparse.csr_array:
    """The at most k largest entries above 0 in each row of a square product, largest first.

    Entries that tie for the last place all go, so that the order of the columns decides nothing.
    """
    n = left.shape[0]
    found = search(left, right, k + 1, NO_WEIGHTS, np.ones(n), None, include_self)
    _shorten(found.lists, found.to_beat(k + 1), found.found)
    return found.band(0, k, found.unit, found.unit)


def overlaps(
    rows: sparse.csr_array, transposed: sparse.csr_array, shared: np.ndarray
) -> np.ndarray:
    """Σ_s rows_xs R_ys shared[s] as a dense block, for a few rows x that need not be R's."""
    if shared.shape != (rows.shape[1],) or transposed.shape[0] != rows.shape[1]:
        raise InputError("The model's weights do not match its preferences.")
    totals = np.zeros((rows.shape[0], transposed.shape[1]))
    own, columns = rows_of(rows), rows_of(transposed)
    for x, total in enumerate(totals):
        _add_overlaps(own, columns, shared, x, total)
    return totals


def nearest_k(similarities: np.ndarray, k: int) -> np.ndarray:
    """Which entries of each row of a dense block are its k neighbours, by the rule of `search`."""
    is_kept = np.zeros(similarities.shape, bool)
    for kept, row in zip(is_kept, similarities.astype(np.float32), strict=True):
        if k:
            kept[best_of(row, k)] = True
    return is_kept & (similarities > 0)


@kernel
def _add_overlaps(R: Rows, transposed: Rows, weight: np.ndarray, x: int, total: np.ndarray) -> None:
    """total[y] += Σ_s R_xs R_ys weight[s]"""
    for p in range(R.start[x], R.start[x + 1]):
        s = R.column[p]
        if len(weight):
            shared = weight[s]
            for q in range(transposed.start[s], transposed.start[s + 1]):
                total[transposed.column[q]] += shared
        else:
            shared = np.float64(R.value[p])
            for q in range(transposed.start[s], transposed.start[s + 1]):
                total[transposed.column[q]] += shared * transposed.value[q]


@kernel
def _add_by_tiles(R: Rows, transposed: Rows, weight: np.ndarray, x: int, total: np.ndarray) -> None:
    """The same sums for matrices of ones, where `total` is too long for the cache."""
    own = R.column[R.start[x] : R.start[x + 1]]
    reached = transposed.start[own]
    for limit in range(TILE, len(total) + TILE, TILE):
        for c, s in enumerate(own):
            q, end, shared = reached[c], transposed.start[s + 1], weight[s]
            while q < end and transposed.column[q] < limit:
                total[transposed.column[q]] += shared
                q += np.uint64(1)
            reached[c] = q


@kernel(error_model="numpy")
def _apply(
    f: Formula, x: int, y_factor: np.ndarray, y_term: np.ndarray, values: np.ndarray
) -> None:
    """Turn x's overlaps into similarities. The arrays are in step, so that this vectorises."""
    factor, term = f.x_factor[x], f.x_term[x]
    if f.kind == RATIO:
        for c in range(len(values)):
            o = np.float64(values[c])
            below = factor * y_factor[c] + (term + y_term[c]) + f.constant * o + f.shrinkage
            values[c] = o / below if o > 0 else 0
    else:
        for c in range(len(values)):
            o = np.float64(values[c])
            spread = factor * y_factor[c]
            r = (f.constant * o - term * y_term[c]) / spread if spread > 0 else 0
            values[c] = 1 / (2 - r * o / (o + f.shrinkage)) if o > 0 else 0


@kernel
def _search(
    first: int,
    last: int,
    R: Rows,
    transposed: Rows,
    held: np.ndarray,
    shared: np.ndarray,
    other: np.ndarray,
    formula: Formula,
    include_self: bool,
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
        if n > 4 * TILE and len(shared) and not is_sparse[x]:
            _add_by_tiles(R, transposed, shared, x, total)
        elif not len(held):
            _add_overlaps(R, transposed, shared, x, total)
        if not include_self:
            total[x] = 0
        if len(held):
            m, candidates, row = n, everyone, held[x]
            for y in range(n):
                similarity[y] = row[y] * other[y]
            similarity[x] *= include_self
        elif is_sparse[x]:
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
                similarity[y] = max(total[y], 0.0) * other[y]
                total[y] = 0
        if formula.kind != OVERLAP:
            y_factor, y_term = formula.y_factor, formula.y_term
            if is_sparse[x]:
                y_factor, y_term = y_factor[reached[:m]], y_term[reached[:m]]
            _apply(formula, x, y_factor, y_term, similarity[:m])
        begin, end = lists.start[x], lists.start[x + 1]
        k, bits = int(np.int64(end - begin)), similarity[:m].view(np.uint32)
        kept = keys[: _contenders(bits, candidates, k, keys)]
        if is_sparse[x]:  # ties that arrive in no order would make the insertion sort slow
            _bucket_sort(kept, INDEX_BITS, ordered, buckets)
            for c in range(len(kept)):
                kept[c] = ordered[c]
        found[x] = min(k, len(kept))
        _sort_smallest(kept, k, ordered, buckets)
        best, values = lists.column[begin:end], lists.value[begin:end].view(np.uint32)
        for c in range(found[x]):
            best[c], values[c] = np.uint32(ordered[c]), ~np.uint32(ordered[c] >> HALF)


@kernel
def _shorten(lists: Rows, bounds: np.ndarray, found: np.ndarray) -> None:
    """End each list before the values that do not exceed its bound."""
    for x, bound in enumerate(bounds):
        while found[x] and lists.value[np.int64(lists.start[x]) + found[x] - 1] <= bound:
            found[x] -= 1


@kernel
def _contenders(bits: np.ndarray, candidates: np.ndarray, k: int, keys: np.ndarray) -> int:
    """Put the keys of the k largest, and of few others, in `keys`, and return their number."""
    if len(bits) < 4 * RUN * (k + 1):
        kept = _reaching(bits, 0, _floor(bits, k), keys)
    else:  # a bound that k runs reach is reached by the k largest too
        tops, kept = np.zeros(-(-len(bits) // RUN), np.uint32), 0
        for run in range(len(tops)):
            tops[run] = _largest(bits[run * RUN : (run + 1) * RUN])
        floor = _floor(tops, k)
        for at in np.flatnonzero(tops >= floor) * RUN:
            kept += _reaching(bits[at : at + RUN], at, floor, keys[kept:])
    for c in range(kept):
        # A key sorts by falling similarity, then by rising index.
        keys[c] = np.uint64(~bits[keys[c]]) << HALF | candidates[keys[c]]
    return kept


@kernel
def _reaching(bits: np.ndarray, first: int, floor: np.uint32, places: np.ndarray) -> int:
    """List the places, counted from `first`, of the values that reach the floor."""
    kept = np.uint32(0)
    for c in range(len(bits)):
        places[kept] = first + c
        kept = np.uint32(kept + (bits[c] >= floor))
    return int(np.int64(kept))


@kernel
def _largest(bits: np.ndarray) -> np.uint32:
    most = np.uint32(0)
    for c in range(len(bits)):
        most = max(most, bits[c])
    return most


@kernel
def _floor(bits: np.ndarray, k: int) -> np.uint32:
    """A bound above 0 that the k largest reach, and few others. Floats order like their bits."""
    low, high = np.uint32(1), _largest(bits)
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


@kernel
def _bucket_sort(
    keys: np.ndarray, mask: np.uint64, ordered: np.ndarray, buckets: np.ndarray
) -> None:
    """Put the keys in `ordered`, roughly sorted by their bits in `mask`: a stable counting sort."""
    if len(keys) == 0:
        return
    least, most, shift = ALL_BITS, np.uint64(0), np.uint64(0)
    for c in range(len(keys)):
        least, most = min(least, keys[c] & mask), max(most, keys[c] & mask)
    span = most - least
    while span >> shift >= 4 * len(keys):
        shift += np.uint64(1)
    used = np.int64(span >> shift) + 1
    buckets[:used] = 0
    for c in range(len(keys)):
        buckets[(keys[c] & mask) - least >> shift] += 1
    end = np.uint32(0)
    for bucket in range(used):
        end, buckets[bucket] = np.uint32(end + buckets[bucket]), end
    for c in range(len(keys)):
        slot = (keys[c] & mask) - least >> shift
        ordered[buckets[slot]] = keys[c]
        buckets[slot] += 1


@kernel
def _sort_smallest(keys: np.ndarray, k: int, ordered: np.ndarray, buckets: np.ndarray) -> None:
    """Put the k smallest keys first in `ordered`: a counting sort, then an insertion sort."""
    _bucket_sort(keys, ALL_BITS, ordered, buckets)
    for c in range(1, len(keys)):
        key, place = ordered[c], min(c, k)
        while place > 0 and ordered[place - 1] > key:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = key


@kernel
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


@kernel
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
