"""Bayesian personalised ranking (Rendle et al., 2009), with MyMediaLite's sampling and defaults."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.iterative import SMALLEST_RIDGE, IterativeModel, initial_factors
from knnlab.recommend.kernels.prefetch import CACHE_LINE, prefetch
from knnlab.recommend.kernels.simd import LANES, load, padded, spread, store, total

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
BATCH = 2**16  # draws that are sampled together
LOOK_AHEAD = 6  # draws between asking for a row of factors and using it


@dataclass(config=PARAMETERS, eq=False)
class BPRMF(IterativeModel):
    """s(u, i) = b_i + w_u · h_i, by stochastic gradient ascent on ln σ(s(u, i) − s(u, j)).

    A draw is a uniform user, then a uniform preference i, then a uniform non-preference j.
    An epoch has as many draws as there are preferences.

    Parameters
    ----------
    factors
        The length of each user's w and each item's h.
    epochs
        How many epochs it trains for.
    learning_rate
        The size of a step.
    reg_user
        The penalty on w_u.
    reg_positive
        The penalty on h_i.
    reg_negative
        The penalty on h_j.
    reg_bias
        The penalty on the biases b.
    seed
        The seed of its random numbers.
    """

    factors: PositiveInt = 64
    epochs: PositiveInt = 100
    learning_rate: PositiveFloat = 0.05
    reg_user: NonNegativeFloat = 0.0025
    reg_positive: NonNegativeFloat = 0.0025
    reg_negative: NonNegativeFloat = 0.00025
    reg_bias: NonNegativeFloat = 0.0
    seed: NonNegativeInt = 0

    space: ClassVar[WrittenSpace] = {
        "factors": [16, 32, 64, 128],
        "epochs": {"low": 10, "high": 200, "log": True},
        "learning_rate": {"low": 0.01, "high": 0.1, "log": True},
        "reg_user": {"low": 0.0005, "high": 0.1, "log": True},
        "reg_positive": {"low": 0.0005, "high": 0.1, "log": True},
        "reg_negative": {"low": 0.0001, "high": 0.1, "log": True},
    }

    def _train(self, R: sparse.csr_array, stops: Sequence[int]) -> Iterator[None]:
        rng = np.random.default_rng(self.seed)
        W, H = map(padded, initial_factors(R, self.factors, rng))
        self._bias = np.zeros(R.shape[1], np.float32)
        counts = np.diff(R.indptr)
        users = np.flatnonzero((counts > 0) & (counts < R.shape[1])).astype(np.uint32)
        start, items = R.indptr.astype(np.uint32), R.indices.astype(np.uint32)
        flags = np.zeros(2 ** (2 * R.nnz).bit_length(), np.uint8)
        _hashed_preferences(start, items, flags)
        penalties = self.reg_user, self.reg_positive, self.reg_negative, self.reg_bias
        rates = np.array([self.learning_rate, *penalties], np.float32)
        per_epoch = R.nnz if len(users) else 0  # draws; without such a user there is no pair
        for done, stop in pairwise([0, *stops]):
            for _ in range(done, stop):
                for first in range(0, per_epoch, BATCH):
                    seed, draws = int(rng.integers(2**63)), min(BATCH, per_epoch - first)
                    triples = _sample(seed, draws, users, start, items, flags, R.shape[1])
                    _ascend(triples, W, H, self._bias, rates)
            self._W, self._H = W[:, : self.factors].copy(), H[:, : self.factors].copy()
            yield

    def _fold_in(self, histories: sparse.csr_array) -> np.ndarray:
        """w_u that maximises the mean over u's pairs (i, j), with ln σ(x) ≈ x/2 − x²/8 − ln 2.

        That is a ridge regression of every margin on 2, so it needs no draws.
        """
        H = np.column_stack([self._H, self._bias]).astype(float)
        sums, products = H.sum(axis=0), H.T @ H
        ridge = max(4 * self.reg_user, SMALLEST_RIDGE) * np.eye(self.factors)
        W = np.zeros((histories.shape[0], self.factors), np.float32)
        for w, items in zip(W, np.split(histories.indices, histories.indptr[1:-1]), strict=True):
            own, others = H[items], len(H) - len(items)
            if len(items) and others:
                liked, rest = own.mean(axis=0), (sums - own.sum(axis=0)) / others
                cross, inner = np.outer(liked, rest), own.T @ own
                # The mean over the pairs of d dᵀ, where d is (h_i − h_j, b_i − b_j).
                M = inner / len(items) + (products - inner) / others - cross - cross.T
                w[:] = np.linalg.solve(M[:-1, :-1] + ridge, 2 * (liked - rest)[:-1] - M[:-1, -1])
        return W


@kernel
def _below(state: np.uint64, n: int | np.int64) -> tuple[np.uint64, np.uint32]:
    """The next state of SplitMix64, and a uniform number below n."""
    z = state = state + GOLDEN
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state, np.uint32((z >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))


@kernel
def _flag(u: int, item: int, n_bytes: int) -> tuple[np.uint64, np.uint8]:
    """The byte and bit to which a pair hashes."""
    z = (np.uint64(u) * GOLDEN >> np.uint64(20)) + np.uint64(item)
    return z >> np.uint64(3) & np.uint64(n_bytes - 1), np.uint8(1 << (z & np.uint64(7)))


@kernel
def _hashed_preferences(start: np.ndarray, items: np.ndarray, flags: np.ndarray) -> None:
    """Flag every preference. A pair without its flag needs no search to be a non-preference."""
    for u in range(len(start) - 1):
        for p in range(start[u], start[u + 1]):
            byte, bit = _flag(u, items[p], len(flags))
            flags[byte] |= bit


@kernel
def _sample(
    seed: int,
    draws: int,
    users: np.ndarray,
    start: np.ndarray,
    items: np.ndarray,
    flags: np.ndarray,
    n_items: int,
) -> np.ndarray:
    """Triples (u, i, j), in passes without branches, so that the waits for memory overlap."""
    triples, state = np.empty((3, draws), np.uint32), np.uint64(seed)
    for d in range(draws):
        state, who = _below(state, len(users))
        u = triples[0, d] = users[who]
        state, which = _below(state, np.int64(start[u + 1] - start[u]))
        triples[1, d] = start[u] + which
        state, triples[2, d] = _below(state, n_items)
    doubtful, n_doubtful = np.empty(draws, np.uint32), np.uint32(0)
    for d in range(draws):
        triples[1, d] = items[triples[1, d]]
        byte, bit = _flag(triples[0, d], triples[2, d], len(flags))
        doubtful[n_doubtful] = d
        n_doubtful = np.uint32(n_doubtful + (flags[byte] & bit > 0))
    for d in doubtful[:n_doubtful]:
        own = items[start[triples[0, d]] : start[triples[0, d] + 1]]
        while own[min(np.searchsorted(own, triples[2, d]), len(own) - 1)] == triples[2, d]:
            state, triples[2, d] = _below(state, n_items)
    return triples


@kernel(error_model="numpy")
def _ascend(
    triples: np.ndarray, W: np.ndarray, H: np.ndarray, bias: np.ndarray, rates: np.ndarray
) -> None:
    """One gradient step per triple."""
    rate, one, draws, width = rates[0], np.float32(1), triples.shape[1], W.shape[1]
    keep = one - rate * rates[1:]
    keep_u, keep_i, keep_j, keep_bias = spread(keep[0]), spread(keep[1]), spread(keep[2]), keep[3]
    for d in range(draws):
        soon = min(d + LOOK_AHEAD, draws - 1)
        for line in range(0, 4 * width, CACHE_LINE):
            prefetch(W.ctypes.data + np.uintp(4 * width * triples[0, soon] + line))
            prefetch(H.ctypes.data + np.uintp(4 * width * triples[1, soon] + line))
            prefetch(H.ctypes.data + np.uintp(4 * width * triples[2, soon] + line))
        u, i, j = triples[0, d], triples[1, d], triples[2, d]
        w_u, h_i, h_j, margin = u * width, i * width, j * width, spread(0)
        for f in range(0, width, LANES):
            margin = margin + load(W, w_u + f) * (load(H, h_i + f) - load(H, h_j + f))
        step = rate / (one + np.exp(bias[i] - bias[j] + total(margin)))
        bias[i] = keep_bias * bias[i] + step
        bias[j] = keep_bias * bias[j] - step
        for f in range(0, width, LANES):
            w, positive, negative = load(W, w_u + f), load(H, h_i + f), load(H, h_j + f)
            store(W, w_u + f, keep_u * w + spread(step) * (positive - negative))
            store(H, h_i + f, keep_i * positive + spread(step) * w)
            store(H, h_j + f, keep_j * negative - spread(step) * w)
