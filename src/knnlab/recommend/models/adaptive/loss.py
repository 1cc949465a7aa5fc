"""The score and the loss on one batch, and their gradient.

A1  w_m(j, i) = t_m(j, i) · exp(y_m), where y = f(x(j, i)) is kept within ±15.
A2  s(u, i) = Σ_a Σ_m a^−decay_m · w_m(h_a, i) + β · (c(i) / max c)^p · c(u)^q
A3  logit(u, i) = τ · asinh(s(u, i) / (κ · c(u)^r))
A4  The loss is the hidden items' weighted mean of −log softmax(logit) among the user's candidates.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax, xlogy

from knnlab.recommend.models.adaptive.examples import UserBatch
from knnlab.recommend.models.adaptive.network import Network

BOUND = 15
FIRST_POPULARITY = 0.1  # β at the start, as a share of a typical score


class Described(NamedTuple):
    """A batch with its links' facts."""

    batch: UserBatch
    x: np.ndarray  # links × facts, standardised
    terms: np.ndarray  # terms × links


class Learnt(NamedTuple):
    """All that training changes. A gradient has the same form."""

    network: Network
    decays: np.ndarray  # one for each term, or one for all
    popularity: np.ndarray  # log β, log p and q
    squashing: np.ndarray  # log τ, log κ and r

    @classmethod
    def initial(cls, network: Network, decays: tuple[float, ...], typical_score: float) -> Self:
        popularity = np.array([np.log(FIRST_POPULARITY * typical_score), 0, 0])
        squashing = np.array([0, np.log(typical_score), 0])
        return cls(network, np.array(decays, np.float32), popularity, squashing)

    def arrays(self) -> list[np.ndarray]:
        return [*self.network, *self[1:]]


def weights(y: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """A1"""
    return terms * np.exp(y.clip(-BOUND, BOUND))


def by_candidate(batch: UserBatch, parts: np.ndarray) -> np.ndarray:
    """A2's sums, of a value for each term and link."""
    sums = np.bincount(batch.candidate, parts.sum(axis=0), batch.targets.size)
    return sums.reshape(batch.targets.shape)


def loss_and_gradient(learnt: Learnt, described: Described) -> tuple[float, Learnt]:
    batch, x, terms = described
    (log_beta, log_p, q), (log_tau, log_kappa, r) = learnt.popularity, learnt.squashing
    p, tau, log_c = np.exp(log_p), np.exp(log_tau), np.log(batch.user_counts)

    y = learnt.network.outputs(x)
    parts = weights(y, terms)
    parts *= np.exp(-learnt.decays[:, None] * batch.log_age)
    popular = batch.item_counts**p * np.exp(log_beta + q * log_c)
    knee = np.exp(log_kappa + r * log_c)
    z = (by_candidate(batch, parts) + popular) / knee
    logits = tau * np.arcsinh(z)
    log_chances = log_softmax(np.where(batch.is_open, logits, -np.inf), axis=1)
    targets = batch.targets / batch.targets.sum()
    loss = -float(targets[batch.is_open] @ log_chances[batch.is_open])

    # Each d_ is the loss's gradient with respect to that value, or to its log.
    d_logits = np.exp(log_chances) * targets.sum(axis=1, keepdims=True) - targets
    d_z = d_logits * tau / np.hypot(1, z)
    d_scores, d_log_knee = d_z / knee, -d_z * z
    d_log_popular = d_scores * popular
    d_log_parts = parts * d_scores.astype(np.float32).ravel()[batch.candidate]
    d_decays = -np.einsum("ml,l->m", d_log_parts, batch.log_age)
    d_log_p = p * xlogy(d_log_popular, batch.item_counts).sum()
    return loss, Learnt(
        learnt.network.gradient(x, d_log_parts * (abs(y) < BOUND)),
        d_decays.reshape(len(learnt.decays), -1).sum(axis=1),
        np.array([d_log_popular.sum(), d_log_p, (d_log_popular * log_c).sum()]),
        np.array([(d_logits * logits).sum(), d_log_knee.sum(), (d_log_knee * log_c).sum()]),
    )
