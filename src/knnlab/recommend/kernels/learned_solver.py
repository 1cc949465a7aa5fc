"""One small ridge regression per item, on that item's neighbours (Eq. L3 of `learned`).

Each block is gathered and solved while it is in the cache. It holds what lies below the diagonal,
in panels of eight rows of one length, which are padded with zeros to whole vectors.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.recommend.kernels.learned_blocks import Batch, filled_batches
from knnlab.recommend.kernels.prefetch import CACHE_LINE, prefetch
from knnlab.recommend.kernels.rows import Rows, in_chunks, rows_of
from knnlab.recommend.kernels.simd import LANES, load, picked, spread, store, total

TOLERANCE = 1e-3  # the residual's norm, as a share of the right-hand side's
MOST_STEPS = 200
VECTORISED = {"reassoc", "contract"}


def solve(
    R: sparse.csr_array, user_weight: np.ndarray, overlaps: sparse.csr_array, diagonals: np.ndarray
) -> np.ndarray:
    """For each row d of `diagonals` and each item i, solve G_NN b = G_Ni with d on G's diagonal.

    Row i of `overlaps` is G_Ni. Returns one row of solutions per d, in the order of its data.
    """
    order = np.argsort(-np.bincount(R.indices, minlength=R.shape[1]), kind="stable")
    renumbered = np.argsort(order).astype(np.int32)
    neighbours, places = overlaps.copy(), np.empty(overlaps.nnz, np.int32)
    rising = neighbours.indices, neighbours.data, places
    in_chunks(_renumber, len(order), rows_of(overlaps), renumbered, *rising)
    R = sparse.csr_array((R.data, renumbered[R.indices], R.indptr), R.shape)
    diagonals = np.ascontiguousarray(diagonals[:, order], np.float32)
    solutions = np.empty((len(diagonals), overlaps.nnz), np.float32)
    for batch in filled_batches(R, user_weight, neighbours):
        own = places[neighbours.indptr[batch.first] :]
        in_chunks(_solve, len(batch.origin), batch, diagonals, TOLERANCE, own, solutions)
    return solutions


@kernel
def _renumber(
    first: int,
    last: int,
    rows: Rows,
    number: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    places: np.ndarray,
) -> None:
    """Sort each row by its columns' new numbers, by setting a bit for each and reading them off."""
    words, place = np.zeros(len(number) // 64 + 1, np.int64), np.empty(len(number), np.int32)
    for x in range(first, last):
        for p in range(rows.start[x], rows.start[x + 1]):
            j = number[rows.column[p]]
            words[j // 64] |= 1 << j % 64
            place[j] = p
        at = np.int64(rows.start[x])
        for w in range(len(words)):
            while words[w]:
                j = 64 * w + trailing_zeros(words[w])  # type: ignore[call-arg]
                columns[at], values[at], places[at] = j, rows.value[place[j]], place[j]
                words[w] &= words[w] - 1
                at += 1


@kernel(inline="always")
def _row(r: int) -> int:
    """Where row r starts. Each has a spare vector at its end, which gathering may spill into."""
    panel = r // LANES
    return LANES * (LANES * panel * (panel + 3) // 2 + r % LANES * (panel + 2))


@kernel(fastmath=VECTORISED)
def _solve(
    first: int,
    last: int,
    batch: Batch,
    diagonals: np.ndarray,
    tolerance: float,
    places: np.ndarray,
    solutions: np.ndarray,
) -> None:
    start = batch.neighbours.start.astype(np.int64)
    most = np.diff(start[first : last + 1]).max() + LANES
    block = np.empty(_row(most) + LANES, np.float32)
    block = block[-np.int64(block.ctypes.data) % (4 * LANES) // 4 :]  # aligned for its vectors
    for i in range(first, last):
        N = batch.neighbours.column[start[i] : start[i + 1]]
        _gather(N, batch, batch.origin[i], block)
        size = -(-len(N) // LANES) * LANES
        for index in range(len(diagonals)):
            d, residual = np.ones(size, np.float32), np.zeros(size, np.float32)
            for c in range(len(N)):
                d[c], residual[c] = diagonals[index, N[c]], batch.neighbours.value[start[i] + c]
            b = _conjugate_gradients(block, d, residual, tolerance)
            for c in range(len(N)):
                solutions[index, places[start[i] + c]] = b[c]


@kernel
def _gather(N: np.ndarray, batch: Batch, origin: int, block: np.ndarray) -> None:
    """Neighbours that lie within eight columns of G form a run, which moves as one vector."""
    G, zero = batch.head, spread(np.float32(0))
    held = int(np.searchsorted(N, len(G)))
    runs, lanes, n = np.empty((held + 1, 2), np.int64), np.zeros(held * LANES + 1, np.int32), 0
    for c in range(held):
        if n == 0 or N[c] >= runs[n - 1, 1] + LANES:
            runs[n, 0], runs[n, 1], n = c, N[c], n + 1
        lanes[LANES * (n - 1) + c - runs[n - 1, 0]] = N[c] - runs[n - 1, 1]
    runs[n, 0], used = held, 0
    for r in range(0, held - 3, 4):  # four rows share their waits for memory
        while runs[used, 0] < r + 3:
            used += 1
        g0, g1, g2, g3 = G[N[r]], G[N[r + 1]], G[N[r + 2]], G[N[r + 3]]
        m0, m1, m2, m3 = _row(r), _row(r + 1), _row(r + 2), _row(r + 3)
        for row in range(r + 4, min(r + 8, held)):
            for line in range(0, 4 * N[r * 3 // 4], CACHE_LINE):  # the rest is sparse
                prefetch(G[N[row]].ctypes.data + np.uintp(line))
        for run in range(used):
            c, j, at = runs[run, 0], runs[run, 1], LANES * run
            store(block, m0 + c, picked(load(g0, j), lanes, at))
            store(block, m1 + c, picked(load(g1, j), lanes, at))
            store(block, m2 + c, picked(load(g2, j), lanes, at))
            store(block, m3 + c, picked(load(g3, j), lanes, at))
        for row in range(r, r + 4):
            store(block, _row(row) + row, zero)
    for r in range(held - held % 4, -(-len(N) // LANES) * LANES):
        own = block[_row(r) : _row(r + 1)]
        if r < held:
            for c in range(r):
                own[c] = G[N[r], N[c]]
        elif r < len(N):
            cells = batch.cells[origin + r * (r - 1) // 2 :]
            for c in range(r):
                own[c] = cells[c]
        own[r if r < len(N) else 0 :] = 0


@kernel(fastmath=VECTORISED, error_model="numpy")
def _conjugate_gradients(
    block: np.ndarray, d: np.ndarray, residual: np.ndarray, tolerance: float
) -> np.ndarray:
    """From b = 0, with the diagonal as the preconditioner."""
    b, direction, image = np.zeros_like(d), residual / d, np.empty_like(d)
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
    return b


@kernel(fastmath=VECTORISED)
def _dot(x: np.ndarray, y: np.ndarray) -> float:
    result = 0.0
    for c in range(len(x)):
        result += np.float64(x[c]) * y[c]
    return result


@kernel
def _multiply(block: np.ndarray, diagonal: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
    """y = M x for the symmetric M. Four rows at a time share their passes over x and y."""
    for r in range(len(x)):
        y[r] = diagonal[r] * x[r]
    for r in range(0, len(x), 4):
        m0, m1, m2, m3 = _row(r), _row(r + 1), _row(r + 2), _row(r + 3)
        x0, x1, x2, x3 = spread(x[r]), spread(x[r + 1]), spread(x[r + 2]), spread(x[r + 3])
        y0 = y1 = y2 = y3 = spread(np.float32(0))
        for c in range(0, r + 4, LANES):
            a0, a1 = load(block, m0 + c), load(block, m1 + c)
            a2, a3, along = load(block, m2 + c), load(block, m3 + c), load(x, c)
            y0, y1, y2, y3 = y0 + a0 * along, y1 + a1 * along, y2 + a2 * along, y3 + a3 * along
            store(y, c, load(y, c) + a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3)
        for row, dot in enumerate((total(y0), total(y1), total(y2), total(y3))):
            y[r + row] += dot
