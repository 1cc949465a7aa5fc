"""Each item's block G_NN of G = Rᵀ diag(w) R, for as many items at a time as fit in one buffer.

A block holds only what lies below its diagonal, row after row. A small G is summed once, and the
blocks are picked from it. A large G is never held: each row that a batch needs is summed afresh,
and copied into every block that uses it. Both ways give the same bits.

Items are renumbered by falling popularity. The rows that every batch needs are then the short
ones, and a user's items up to j are a prefix of that user's row.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from knnlab.recommend.kernels.compiled import kernel
from knnlab.recommend.kernels.rows import Rows, in_chunks, rows_of

BUFFER_CELLS = 2**27  # of 4 bytes
HELD_UP_TO = 4096  # items; picking from a larger G waits for memory
CACHED_CELLS = 2**22  # the buffer beside a G that is held, so that it stays in the cache


class Batch(NamedTuple):
    neighbours: Rows  # of each item in the batch, rising; the values are G_Ni
    start: np.ndarray  # of each item's block in `cells`
    cells: np.ndarray


class Gram(NamedTuple):
    """The factors of G."""

    users: Rows
    items: Rows
    weight: np.ndarray


def filled_batches(
    R: sparse.csr_array, user_weight: np.ndarray, overlaps: sparse.csr_array, order: np.ndarray
) -> Iterator[tuple[Batch, np.ndarray]]:
    """Each batch and its places in `overlaps.data`, with the items renumbered in this order."""
    n, R = len(order), R[:, order].sorted_indices()
    gram = Gram(rows_of(R), rows_of(R.T.tocsr()), user_weight.astype(np.float32))
    if is_held := n <= HELD_UP_TO:
        G = np.zeros((n, n), np.float32)
        in_chunks(_sum_rows, n, gram, G)
    for batch, places in _batches(overlaps, order):
        if is_held:
            in_chunks(_pick, len(batch.start) - 1, G, batch)
        else:
            in_chunks(_fill, n, gram, _uses(batch.neighbours, n), batch)
        yield batch, places


def cells_needed(items: int, k: int) -> int:
    return _buffer_cells(items, k) + (items**2 if items <= HELD_UP_TO else 0)


def _buffer_cells(items: int, k: int) -> int:
    block = k * (k - 1) // 2
    return min(items * block, max(CACHED_CELLS if items <= HELD_UP_TO else BUFFER_CELLS, block))


def _batches(overlaps: sparse.csr_array, order: np.ndarray) -> Iterator[tuple[Batch, np.ndarray]]:
    sizes = np.diff(overlaps.indptr).astype(np.int64)
    start = np.append(0, np.cumsum(sizes * (sizes - 1) // 2))
    cells = np.empty(min(start[-1], _buffer_cells(len(sizes), sizes.max())), np.float32)
    renumbered, first = np.argsort(order), 0
    while first < len(sizes):
        last = int(np.searchsorted(start, start[first] + len(cells), "right")) - 1
        ends = overlaps.indptr[first : last + 1]
        columns = renumbered[overlaps.indices[ends[0] : ends[-1]]]
        numbered = np.arange(ends[0], ends[-1]), columns, ends - ends[0]
        # Transposing twice is a counting sort of each row.
        part = sparse.csr_array(numbered, (last - first, len(sizes))).tocsc().tocsr()
        places, part.data = part.data, overlaps.data[part.data]
        yield Batch(rows_of(part), start[first : last + 1] - start[first], cells), places
        first = last


def _uses(neighbours: Rows, n: int) -> Rows:
    """For each item, the blocks that have a row for it, and which row that is."""
    start = neighbours.start.astype(np.int32)
    rows = np.arange(start[-1]) - start[:-1].repeat(np.diff(start))
    part = sparse.csr_array((rows, neighbours.column.view(np.int32), start), (len(start) - 1, n))
    return rows_of(part.T.tocsr())


@kernel
def _sum_row(gram: Gram, j: int, row: np.ndarray) -> int:
    """row[l] += G_jl for l < j. Returns the number of terms."""
    users, items, visits = gram.users, gram.items, 0
    for v in items.column[items.start[j] : items.start[j + 1]]:
        p, share = users.start[v], gram.weight[v]
        while users.column[p] < j:  # j itself is in the row, and ends the loop
            row[users.column[p]] += share
            p += np.uint64(1)
            visits += 1
    return visits


@kernel
def _sum_rows(first: int, last: int, gram: Gram, G: np.ndarray) -> None:
    for j in range(first, last):
        _sum_row(gram, j, G[j])


@kernel
def _pick(first: int, last: int, G: np.ndarray, batch: Batch) -> None:
    """Four rows at a time share their pass over the neighbours, and their waits for memory."""
    for i in range(first, last):
        N = batch.neighbours.column[batch.neighbours.start[i] : batch.neighbours.start[i + 1]]
        block, k = batch.cells[batch.start[i] :], len(N)
        for r in range(0, k - 3, 4):
            m0 = block[r * (r - 1) // 2 :]
            m1, m2, m3 = m0[r:], m0[2 * r + 1 :], m0[3 * r + 3 :]
            g0, g1, g2, g3 = G[N[r]], G[N[r + 1]], G[N[r + 2]], G[N[r + 3]]
            for c in range(np.uint64(r)):
                j = N[c]
                m0[c], m1[c], m2[c], m3[c] = g0[j], g1[j], g2[j], g3[j]
        for r in range(k):
            for c in range(r - r % 4 if r < k - k % 4 else 0, r):  # what the fours left
                block[r * (r - 1) // 2 + c] = G[N[r], N[c]]


@kernel
def _fill(first: int, last: int, gram: Gram, uses: Rows, batch: Batch) -> None:
    """Copy G_jl, for l < j, into every block that has a row for j."""
    users, items = gram.users, gram.items
    row = np.zeros(len(items.start) - 1, np.float32)
    for j in range(first, last):
        if uses.start[j] == uses.start[j + 1]:
            continue
        visits = _sum_row(gram, j, row)
        for p in range(uses.start[j], uses.start[j + 1]):
            i, r = uses.column[p], np.int64(uses.value[p])
            at, begin = np.uint64(batch.start[i] + r * (r - 1) // 2), batch.neighbours.start[i]
            for c in range(np.uint64(r)):
                batch.cells[at + c] = row[batch.neighbours.column[begin + c]]
        if 16 * visits > j:  # a sweep clears about 16 cells in the time of one visit
            row[:j] = 0
            continue
        for v in items.column[items.start[j] : items.start[j + 1]]:
            p = users.start[v]
            while users.column[p] < j:
                row[users.column[p]] = 0
                p += np.uint64(1)
