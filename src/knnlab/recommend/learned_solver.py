"""One small ridge regression per item, on that item's neighbours (Eq. L3 of `learned`).

G = Rᵀ diag(w) R is never held. Items are taken in batches whose local blocks G_NN fit in one
buffer. For a batch, each row of G that it needs is summed once and copied into every block that
uses it. A block holds only what lies below its diagonal, row after row.

Items are renumbered by falling popularity. The rows that every batch needs are then the short
ones, and a user's items up to j are a prefix of that user's row.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from knnlab.recommend.compiled import kernel
from knnlab.recommend.rows import Rows, in_chunks, rows_of

BUFFER_CELLS = 2**27  # of 4 bytes
TOLERANCE = 1e-3  # the residual's norm, as a share of the right-hand side's
MOST_STEPS = 200
VECTORISED = {"reassoc", "contract"}


class Batch(NamedTuple):
    neighbours: Rows  # of each item in the batch, rising; the values are G_Ni
    start: np.ndarray  # of each item's block in `cells`
    cells: np.ndarray


def solve(
    R: sparse.csr_array, user_weight: np.ndarray, overlaps: sparse.csr_array, diagonals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row d of `diagonals` and each item i, solve G_NN b = G_Ni with d on G's diagonal.

    Row i of `overlaps` is G_Ni. Returns one row of solutions per d, in the order of
    `overlaps.data`, and the CPU seconds that each d took on its own.
    """
    order = np.argsort(-np.bincount(R.indices, minlength=R.shape[1]), kind="stable")
    R = R[:, order].sorted_indices()
    users, items, weight = rows_of(R), rows_of(R.T.tocsr()), user_weight.astype(np.float32)
    diagonals = np.ascontiguousarray(diagonals[:, order], np.float32)
    solutions = np.empty((len(diagonals), overlaps.nnz), np.float32)
    seconds = np.zeros(len(diagonals))
    for batch, uses, places in _batches(overlaps, order):
        in_chunks(_fill, R.shape[1], users, items, weight, uses, batch)
        for index, diagonal in enumerate(diagonals):
            started, solved = time.process_time(), np.zeros(len(places), np.float32)
            in_chunks(_solve, len(batch.start) - 1, batch, diagonal, TOLERANCE, solved)
            solutions[index, places] = solved
            seconds[index] += time.process_time() - started
    return solutions, seconds


def buffer_cells(items: int, k: int) -> int:
    block = k * (k - 1) // 2
    return min(items * block, max(BUFFER_CELLS, block))


def _batches(
    overlaps: sparse.csr_array, order: np.ndarray
) -> Iterator[tuple[Batch, Rows, np.ndarray]]:
    """Each batch, the rows that each item has in its blocks, and its places in `overlaps.data`."""
    sizes = np.diff(overlaps.indptr).astype(np.int64)
    start = np.append(0, np.cumsum(sizes * (sizes - 1) // 2))
    cells = np.empty(min(start[-1], buffer_cells(len(sizes), sizes.max())), np.float32)
    first = 0
    while first < len(sizes):
        last = int(np.searchsorted(start, start[first] + len(cells), "right")) - 1
        part = overlaps[first:last]
        part.data = np.arange(overlaps.indptr[first], overlaps.indptr[last])
        part = part[:, order].sorted_indices()
        places, part.data = part.data, overlaps.data[part.data]
        batch = Batch(rows_of(part), start[first : last + 1] - start[first], cells)
        part.data = np.arange(part.nnz) - part.indptr[:-1].repeat(sizes[first:last])
        yield batch, rows_of(part.T.tocsr()), places
        first = last


@kernel
def _fill(
    first: int, last: int, users: Rows, items: Rows, weight: np.ndarray, uses: Rows, batch: Batch
) -> None:
    """Copy G_jl, for l < j, into every block that has a row for j."""
    row = np.zeros(len(items.start) - 1, np.float32)
    for j in range(first, last):
        if uses.start[j] == uses.start[j + 1]:
            continue
        fans, visits = items.column[items.start[j] : items.start[j + 1]], 0
        for v in fans:
            p, share = users.start[v], weight[v]
            while users.column[p] < j:  # j itself is in the row, and ends the loop
                row[users.column[p]] += share
                p += np.uint64(1)
                visits += 1
        for p in range(uses.start[j], uses.start[j + 1]):
            i, r = uses.column[p], np.int64(uses.value[p])
            at, begin = np.uint64(batch.start[i] + r * (r - 1) // 2), batch.neighbours.start[i]
            for c in range(np.uint64(r)):
                batch.cells[at + c] = row[batch.neighbours.column[begin + c]]
        if 16 * visits > j:  # a sweep clears about 16 cells in the time of one visit
            row[:j] = 0
            continue
        for v in fans:
            p = users.start[v]
            while users.column[p] < j:
                row[users.column[p]] = 0
                p += np.uint64(1)


@kernel(fastmath=VECTORISED)
def _solve(
    first: int, last: int, batch: Batch, diagonal: np.ndarray, tolerance: float, solved: np.ndarray
) -> None:
    """Conjugate gradients from b = 0, with the diagonal as the preconditioner."""
    for i in range(first, last):
        begin, end = batch.neighbours.start[i], batch.neighbours.start[i + 1]
        block = batch.cells[batch.start[i] : batch.start[i + 1]]
        d, b = diagonal[batch.neighbours.column[begin:end]], solved[begin:end]
        residual = batch.neighbours.value[begin:end].copy()
        direction, image = residual / d, np.empty_like(residual)
        error = _dot(residual, direction)
        goal = error * tolerance**2
        for _ in range(MOST_STEPS):
            if error <= goal:
                break
            _multiply(block, d, direction, image)
            curvature = _dot(direction, image)
            if curvature <= 0:  # only rounding is left
                break
            step = np.float32(error / curvature)
            for c in range(len(b)):
                b[c] += step * direction[c]
                residual[c] -= step * image[c]
                image[c] = residual[c] / d[c]
            before, error = error, _dot(residual, image)
            turn = np.float32(error / before)
            for c in range(len(b)):
                direction[c] = image[c] + turn * direction[c]


@kernel(fastmath=VECTORISED)
def _dot(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for c in range(len(x)):
        total += np.float64(x[c]) * y[c]
    return total


@kernel(fastmath=VECTORISED)
def _multiply(block: np.ndarray, diagonal: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
    """y = M x for the symmetric M. Four rows at a time share their passes over x and y."""
    n = len(x)
    for r in range(n):
        y[r] = diagonal[r] * x[r]
    for r in range(0, n - 3, 4):
        m0 = block[r * (r - 1) // 2 :]
        m1, m2, m3 = m0[r:], m0[2 * r + 1 :], m0[3 * r + 3 :]
        x0, x1, x2, x3 = x[r], x[r + 1], x[r + 2], x[r + 3]
        y0 = y1 = y2 = y3 = np.float32(0)
        for c in range(r):
            a0, a1, a2, a3, along = m0[c], m1[c], m2[c], m3[c], x[c]
            y0, y1, y2, y3 = y0 + a0 * along, y1 + a1 * along, y2 + a2 * along, y3 + a3 * along
            y[c] += a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3
        y[r] += y0 + m1[r] * x1 + m2[r] * x2 + m3[r] * x3
        y[r + 1] += y1 + m1[r] * x0 + m2[r + 1] * x2 + m3[r + 1] * x3
        y[r + 2] += y2 + m2[r] * x0 + m2[r + 1] * x1 + m3[r + 2] * x3
        y[r + 3] += y3 + m3[r] * x0 + m3[r + 1] * x1 + m3[r + 2] * x2
    for r in range(n - n % 4, n):
        m0 = block[r * (r - 1) // 2 :]
        for c in range(r):
            y[r] += m0[c] * x[c]
            y[c] += m0[c] * x[r]
