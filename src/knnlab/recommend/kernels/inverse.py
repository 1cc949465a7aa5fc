"""The inverse of G = X Xᵀ + ridge · I for a sparse X, computed in the one array that is returned.

Rows of X that share no column with each other meet in a diagonal block D of G, so they are
eliminated first, at little cost. Only the Schur complement S is left to LAPACK:

    G = ⎡D   C⎤    S = A − Cᵀ D⁻¹ C,  W = −D⁻¹ C    G⁻¹ = ⎡D⁻¹ + W S⁻¹ Wᵀ   W S⁻¹⎤
        ⎣Cᵀ  A⎦                                           ⎣S⁻¹ Wᵀ           S⁻¹  ⎦
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.linalg import get_lapack_funcs
from threadpoolctl import threadpool_limits

from knnlab.core.errors import InputError
from knnlab.recommend.memory import require_memory

BLOCK = 256  # rows of a dense matrix that are worked on together
BLOCK_BYTES = 24  # per cell of such a block: a sparse product, and its dense copy
SMALL = 1000  # rows, up to which double precision costs nothing
SINGLE_UP_TO = 1e4  # the condition number, times which single precision's 6e-8 is still small


def ridge_inverse(X: sparse.csr_array, ridge: float, what: str) -> np.ndarray:
    """X holds ones, and no row of it is empty. `what` names the work in an error."""
    n = X.shape[0]
    if n == 0:
        return np.zeros((0, 0))
    is_single = n > SMALL and _largest_eigenvalue(X) < SINGLE_UP_TO * ridge
    dtype = np.dtype(np.float32 if is_single else np.float64)
    need = n * (n * dtype.itemsize + min(n, BLOCK) * BLOCK_BYTES)
    require_memory(need, what, "Use a neighbour model, or fewer items.")
    X, is_apart = X.astype(dtype), _disjoint_rows(X)
    apart, rest = np.flatnonzero(is_apart), np.flatnonzero(~is_apart)
    D, C = X[apart].sum(axis=1) + ridge, X[apart] @ X[rest].T
    W = sparse.diags_array(-1 / D).tocsr() @ C

    P = np.zeros((n, n), dtype)
    S = P.ravel()[: len(rest) ** 2].reshape(len(rest), len(rest))
    left, right = sparse.hstack([X[rest], C.T], "csr"), sparse.vstack([X[rest].T, W], "csr")
    for block in blocks(len(rest)):  # LAPACK reads only one triangle
        S[block, : block.stop] = (left[block] @ right[:, : block.stop]).toarray()
    S[np.diag_indices_from(S)] += ridge
    if len(S) and not _invert(S):
        raise InputError(f"{what} cannot be solved with regularization {ridge:g}. Raise it.")

    source = np.cumsum(~is_apart) - 1  # the columns of D are overwritten below
    for row in reversed(range(len(rest))):  # backwards, so that no row is lost before it moves
        P[rest[row]] = S[row].take(source)
    W = sparse.csr_array((W.data, rest[W.indices], W.indptr), (len(apart), n))
    for block in blocks(len(apart)):
        P[apart[block]] = W[block] @ P
        P[:, apart[block]] = P[apart[block]].T
    for block in blocks(len(apart)):
        P[np.ix_(apart, apart[block])] = W @ P[:, apart[block]]
    P[apart, apart] += 1 / D
    return P


def blocks(n: int) -> Iterator[slice]:
    return (slice(first, min(first + BLOCK, n)) for first in range(0, n, BLOCK))


def _disjoint_rows(X: sparse.csr_array) -> np.ndarray:
    """Many rows of which no two share a column. Those that meet the fewest others go first."""
    is_chosen, is_taken = np.zeros(X.shape[0], bool), np.zeros(X.shape[1], bool)
    for row in np.argsort(X @ X.sum(axis=0), kind="stable"):
        columns = X.indices[X.indptr[row] : X.indptr[row + 1]]
        if not is_taken[columns].any():
            is_chosen[row] = is_taken[columns] = True
    return is_chosen


def _invert(S: np.ndarray) -> bool:
    """In place, from the lower triangle. False if S is not positive definite, as rounded."""
    factorise, invert = get_lapack_funcs(("potrf", "potri"), dtype=S.dtype)
    # With more threads the last digits depend on their number, and OpenBLAS crashes on a large S.
    with threadpool_limits(1, "blas"):
        _, failed = factorise(S.T, overwrite_a=True, clean=False)
        if failed:
            return False
        invert(S.T, overwrite_c=True)
    for block in blocks(len(S)):
        S[: block.start, block] = S[block, : block.start].T
        S[block, block] = np.tril(S[block, block]) + np.tril(S[block, block], -1).T
    return True


def _largest_eigenvalue(X: sparse.csr_array) -> float:
    """An upper bound for X Xᵀ, from a few steps of the power method."""
    vector = np.ones(X.shape[0])
    for _ in range(4):
        vector, before = X @ (vector @ X), vector
    return float(np.max(vector / before))
