"""One small ridge regression per item, on that item's neighbours (Eq. L3 of `learned`)."""

import time

import numpy as np
from scipy import sparse

from knnlab.recommend.kernels.compiled import kernel
from knnlab.recommend.kernels.learned_blocks import Batch, filled_batches
from knnlab.recommend.kernels.rows import in_chunks

TOLERANCE = 1e-3  # the residual's norm, as a share of the right-hand side's
MOST_STEPS = 200
VECTORISED = {"reassoc", "contract"}


def solve(
    R: sparse.csr_array, user_weight: np.ndarray, overlaps: sparse.csr_array, diagonals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row d of `diagonals` and each item i, solve G_NN b = G_Ni with d on G's diagonal.

    Row i of `overlaps` is G_Ni. Returns one row of solutions per d, in the order of
    `overlaps.data`, and the CPU seconds that each d took on its own.
    """
    order = np.argsort(-np.bincount(R.indices, minlength=R.shape[1]), kind="stable")
    diagonals = np.ascontiguousarray(diagonals[:, order], np.float32)
    solutions = np.empty((len(diagonals), overlaps.nnz), np.float32)
    seconds = np.zeros(len(diagonals))
    for batch, places in filled_batches(R, user_weight, overlaps, order):
        for index, diagonal in enumerate(diagonals):
            started, solved = time.process_time(), np.zeros(len(places), np.float32)
            in_chunks(_solve, len(batch.start) - 1, batch, diagonal, TOLERANCE, solved)
            solutions[index, places] = solved
            seconds[index] += time.process_time() - started
    return solutions, seconds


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
