"""y = f(x): two hidden layers of 24 rectified units. Each row of x is one link's facts.

Links pass in tiles that stay in the cache. BLAS would be slower on matrices this narrow, and its
sums could depend on the number of threads.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from knnlab.core.compiled import kernel
from knnlab.recommend.kernels.simd import LANES, load, spread, store, total

UNITS = 3 * LANES
TILE = 64  # links
LAST_SCALE = 0.01  # so that y starts near 0, and the weights near the formula's


class Network(NamedTuple):
    """y = relu(relu(x W1 + b1) W2 + b2) W3ᵀ + b3. Its gradient has the same form."""

    W1: np.ndarray
    b1: np.ndarray
    W2: np.ndarray
    b2: np.ndarray
    W3: np.ndarray
    b3: np.ndarray

    @classmethod
    def initial(cls, facts: int, outputs: int, rng: np.random.Generator) -> Self:
        W1 = rng.normal(0, np.sqrt(2 / max(facts, 1)), (facts, UNITS))
        W2 = rng.normal(0, np.sqrt(2 / UNITS), (UNITS, UNITS))
        W3 = rng.normal(0, np.sqrt(2 / UNITS) * LAST_SCALE, (outputs, UNITS))
        parts = W1, np.zeros(UNITS), W2, np.zeros(UNITS), W3, np.zeros(outputs)
        return cls(*(part.astype(np.float32) for part in parts))

    def outputs(self, x: np.ndarray) -> np.ndarray:
        """y, as outputs × links."""
        return _outputs(self, x)

    def gradient(self, x: np.ndarray, slope: np.ndarray) -> "Network":
        """Of any loss, from its gradient with respect to y."""
        gradient = Network(*map(np.zeros_like, self))
        _add_gradient(self, x, slope, gradient)
        return gradient


@kernel
def _outputs(f: Network, x: np.ndarray) -> np.ndarray:
    y = np.empty((len(f.b3), len(x)), np.float32)
    h1, h2 = np.empty((TILE, UNITS), np.float32), np.empty((TILE, UNITS), np.float32)
    for first in range(0, len(x), TILE):
        n = min(TILE, len(x) - first)
        _layer(x[first : first + n], f.W1, f.b1, h1[:n])
        _layer(h1[:n], f.W2, f.b2, h2[:n])
        for m in range(len(y)):
            w, bias = _row(f.W3, m), f.b3[m]
            for link in range(n):
                h = _row(h2, link)
                y[m, first + link] = total(h[0] * w[0] + h[1] * w[1] + h[2] * w[2]) + bias
    return y


@kernel
def _add_gradient(f: Network, x: np.ndarray, slope: np.ndarray, gradient: Network) -> None:
    """The hidden units are computed again, which costs less than keeping them."""
    h1, h2 = np.empty((TILE, UNITS), np.float32), np.empty((TILE, UNITS), np.float32)
    d1, d2, W2_transposed = np.empty_like(h1), np.empty_like(h2), f.W2.T.copy()
    for first in range(0, len(x), TILE):
        n = min(TILE, len(x) - first)
        tile, d3 = x[first : first + n], slope[:, first : first + n]
        _layer(tile, f.W1, f.b1, h1[:n])
        _layer(h1[:n], f.W2, f.b2, h2[:n])
        _back(d3.T, f.W3, h2, d2[:n], gradient.b2)
        _back(d2[:n], W2_transposed, h1, d1[:n], gradient.b1)
        _add_product(tile.T, d1[:n], gradient.W1)
        _add_product(h1[:n].T, d2[:n], gradient.W2)
        _add_product(d3, h2[:n], gradient.W3)
    for m in range(len(slope)):
        gradient.b3[m] = slope[m].sum()


@kernel
def _layer(inputs: np.ndarray, W: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """out = relu(inputs W + b)"""
    for link in range(len(out)):
        _set_row(out, link, _row(b, 0))
    _add_product(inputs, W, out)
    values = out.ravel()
    for at in range(len(values)):
        values[at] = max(values[at], np.float32(0))


@kernel
def _back(
    later: np.ndarray, W: np.ndarray, h: np.ndarray, out: np.ndarray, bias: np.ndarray
) -> None:
    """out = later W, where the unit h is active. Its rows are added to the bias's gradient."""
    values, active = out.ravel(), h.ravel()
    values[:] = 0
    _add_product(later, W, out)
    for at in range(len(values)):
        values[at] = values[at] if active[at] > 0 else np.float32(0)
    for link in range(len(out)):
        _set_row(bias, 0, _plus(_row(bias, 0), np.float32(1), _row(out, link)))


@kernel
def _add_product(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """out += a b, where b has 24 columns. Four rows of sums stay in the registers together."""
    last = len(out) - 1
    for r0 in range(0, len(out), 4):
        r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)  # repeats agree
        s0, s1, s2, s3 = _row(out, r0), _row(out, r1), _row(out, r2), _row(out, r3)
        for k in range(len(b)):
            row = _row(b, k)
            s0, s1 = _plus(s0, a[r0, k], row), _plus(s1, a[r1, k], row)
            s2, s3 = _plus(s2, a[r2, k], row), _plus(s3, a[r3, k], row)
        _set_row(out, r0, s0)
        _set_row(out, r1, s1)
        _set_row(out, r2, s2)
        _set_row(out, r3, s3)


@kernel(inline="always")
def _row(matrix: np.ndarray, r: int) -> Any:
    at = r * UNITS
    return load(matrix, at), load(matrix, at + LANES), load(matrix, at + 2 * LANES)


@kernel(inline="always")
def _set_row(matrix: np.ndarray, r: int, row: Any) -> None:
    store(matrix, r * UNITS, row[0])
    store(matrix, r * UNITS + LANES, row[1])
    store(matrix, r * UNITS + 2 * LANES, row[2])


@kernel(inline="always")
def _plus(sums: Any, factor: np.float32, row: Any) -> Any:
    each = spread(factor)
    return sums[0] + each * row[0], sums[1] + each * row[1], sums[2] + each * row[2]
