"""All the overlaps of a dense matrix's rows at once. Each pair is summed once, and not twice."""

import numpy as np
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.recommend.kernels.rows import Rows, in_chunks, rows_of

MOST_BYTES = 2**28  # which is 8,192 rows
LEAST_TERMS = 5  # of an average overlap; with fewer, filling the matrix costs more than it saves
BAND = 32  # rows that are mirrored together


def is_worth_holding(n: int, terms: float) -> bool:
    return 4 * n**2 <= MOST_BYTES and terms >= LEAST_TERMS * n**2


def held_overlaps(
    R: sparse.csr_array, transposed: sparse.csr_array, shared: np.ndarray, other: np.ndarray
) -> np.ndarray:
    """other[y] · Σ_s R_xs R_ys shared[s] for all x and y, summed in float64, as float32."""
    held, rows, columns = np.empty((R.shape[0],) * 2, np.float32), rows_of(R), rows_of(transposed)
    ends = ends_of(rows, columns)
    in_chunks(_bands, -(-len(held) // BAND), rows, columns, ends, shared, other, held)
    return held


@kernel
def ends_of(R: Rows, transposed: Rows) -> np.ndarray:
    """For each entry of R, its place in the transposed matrix, whose earlier rows it ends."""
    ends, reached = np.empty(len(R.column), np.uint64), transposed.start.copy()
    for p, s in enumerate(R.column):
        ends[p] = reached[s]
        reached[s] += np.uint64(1)
    return ends


@kernel
def _bands(
    first: int,
    last: int,
    R: Rows,
    transposed: Rows,
    ends: np.ndarray,
    shared: np.ndarray,
    other: np.ndarray,
    held: np.ndarray,
) -> None:
    n = len(held)
    total, mirrored = np.zeros(n), np.empty((BAND, n + 16), np.float32)
    for band in range(first, last):
        top = n - band * BAND  # the longest rows go first, so that threads finish together
        bottom = max(top - BAND, 0)
        for x in range(bottom, top):
            for p in range(R.start[x], R.start[x + 1]):
                weight = shared[R.column[p]]
                for q in range(transposed.start[R.column[p]], ends[p] + np.uint64(1)):
                    total[transposed.column[q]] += weight
            own, theirs, factor = held[x], mirrored[x - bottom], other[x]
            for y in range(x + 1):
                own[y], theirs[y] = total[y] * other[y], total[y] * factor
                total[y] = 0
        for y in range(top):
            row, skip = held[y, bottom:top], max(y - bottom, 0)
            for c in range(np.uint64(skip), np.uint64(top - bottom)):
                row[c] = mirrored[c, y]
