"""What each item's block G_NN of G = Rᵀ diag(w) R is made from. Only its lower triangle is used.

Items are renumbered by falling popularity, and neighbours are in that order. G is held for the
most popular items, the head, which give nearly all of most blocks. The other rows are summed afresh
for a batch of items, and copied to each block that has them. Both ways give the same bits.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.recommend.kernels.gram import ends_of
from knnlab.recommend.kernels.rows import Rows, in_chunks, rows_of
from knnlab.recommend.kernels.simd import LANES

BUFFER_CELLS = 2**27  # of 4 bytes
HELD_UP_TO = 4096  # items in the head; picking from a larger G waits for memory


class Batch(NamedTuple):
    first: int  # item
    neighbours: Rows  # of each item in the batch, rising; the values are G_Ni
    head: np.ndarray  # G, with zeros from its diagonal on
    origin: np.ndarray  # a block's row r past the head starts at origin + r (r − 1) / 2 in `cells`
    cells: np.ndarray


class Gram(NamedTuple):
    """The factors of G."""

    users: Rows
    items: Rows
    ends: np.ndarray  # for each entry of `items`, where that user's more popular items end
    weight: np.ndarray


def filled_batches(
    R: sparse.csr_array, user_weight: np.ndarray, neighbours: sparse.csr_array
) -> Iterator[Batch]:
    """R's columns are in their new order, as are those of `neighbours`."""
    (n, held), items = (R.shape[1], min(R.shape[1], HELD_UP_TO)), R.T.tocsr()
    rows = rows_of(items.T.tocsr()), rows_of(items)
    gram = Gram(*rows, ends_of(*rows[::-1]), user_weight.astype(np.float32))
    head = np.zeros((held, held + LANES), np.float32)
    in_chunks(_sum_rows, held, gram, head)
    sizes = np.diff(neighbours.indptr).astype(np.int64)
    in_head = sizes if held == n else np.diff(neighbours[:, :held].indptr).astype(np.int64)
    skipped = in_head * (in_head - 1) // 2
    start = np.append(0, np.cumsum(sizes * (sizes - 1) // 2 - skipped))
    cells, first = np.empty(min(start[-1], _buffer_cells(n, sizes.max())), np.float32), 0
    while first < n:
        last = int(np.searchsorted(start, start[first] + len(cells), "right")) - 1
        part = rows_of(neighbours if last - first == n else neighbours[first:last])
        batch = Batch(first, part, head, (start[:-1] - skipped - start[first])[first:last], cells)
        if start[last] > start[first]:
            in_chunks(_fill, n, gram, _uses(part, n), batch)
        yield batch
        first = last


def cells_needed(items: int, k: int) -> int:
    return items**2 if items <= HELD_UP_TO else HELD_UP_TO**2 + _buffer_cells(items, k)


def _buffer_cells(items: int, k: int) -> int:
    block = k * (k - 1) // 2
    return min(items * block, max(BUFFER_CELLS, block))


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
    for p in range(items.start[j], items.start[j + 1]):
        begin, share = users.start[items.column[p]], gram.weight[items.column[p]]
        for q in range(begin, gram.ends[p]):
            row[users.column[q]] += share
        visits += int(np.int64(gram.ends[p] - begin))
    return visits


@kernel
def _sum_rows(first: int, last: int, gram: Gram, G: np.ndarray) -> None:
    for j in range(first, last):
        _sum_row(gram, j, G[j])


@kernel
def _fill(first: int, last: int, gram: Gram, uses: Rows, batch: Batch) -> None:
    """Copy G_jl, for l < j, into every block that has a row for j, if j is past the head."""
    users, items = gram.users, gram.items
    row = np.zeros(len(items.start) - 1, np.float32)
    for j in range(max(first, len(batch.head)), last):
        if uses.start[j] == uses.start[j + 1]:
            continue
        visits = _sum_row(gram, j, row)
        for p in range(uses.start[j], uses.start[j + 1]):
            i, r = uses.column[p], np.int64(uses.value[p])
            at, begin = np.uint64(batch.origin[i] + r * (r - 1) // 2), batch.neighbours.start[i]
            for c in range(np.uint64(r)):
                batch.cells[at + c] = row[batch.neighbours.column[begin + c]]
        if 16 * visits > j:  # a sweep clears about 16 cells in the time of one visit
            row[:j] = 0
            continue
        for p in range(items.start[j], items.start[j + 1]):
            for q in range(users.start[items.column[p]], gram.ends[p]):
                row[users.column[q]] = 0
