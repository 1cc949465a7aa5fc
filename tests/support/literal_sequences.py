"""The models of order, term by term. A history is a list of steps, and a step a list of items."""

from itertools import product

import numpy as np


def follows(histories, n, g):
    """Σ_d g(d) N_d, where g is a dict."""
    total = np.zeros((n, n))
    for steps in histories:
        for (t, earlier), (later_t, later) in product(enumerate(steps), repeat=2):
            for j, i in product(earlier, later):
                total[j, i] += g.get(later_t - t, 0)
    return total


def top(matrix, k, diagonal=True):
    """Each row's entries that beat its (k + 1)-th largest."""
    matrix = matrix if diagonal else matrix * (1 - np.eye(len(matrix)))
    bounds = [sorted([*row, *[0] * (k + 1)], reverse=True)[k] for row in matrix]
    return matrix * (matrix > np.array(bounds)[:, None] * (1 + 1e-6))


def counts(histories, n):
    return np.bincount([i for steps in histories for step in steps for i in step], minlength=n)


def summed(steps, v, w):
    """Σ_a v(a) · w(h_a, i)"""
    terms = [v(a) * w[j] for a, step in enumerate(steps[::-1], 1) for j in step]
    return sum(terms, np.zeros(len(w)))


def markov(m, histories, n, features, has_baskets):
    return lambda steps: summed(steps, lambda a: a == 1, follows(histories, n, {1: 1}))


def rules(m, histories, n, features, has_baskets):
    w = follows(histories, n, {d: 1 / np.log10(d + 1.7) for d in range(1, m.window + 1)})
    w = w if m.k == "all" else top(w, m.k)
    return lambda steps: summed(steps, lambda a: (a <= m.length) / a**m.decay, w)


def pctm(m, histories, n, features, has_baskets):
    c, distances = counts(histories, n), range(1, m.window + 1)
    g = {d: d**-m.distance_power * m.distance_decay ** (d - 1) for d in distances}
    w = np.log(1 + (c > 0).sum() / m.smoothing * follows(histories, n, g))

    def scores(steps):
        head = [m.decay**a for a in range(min(m.head, len(steps), 50))]
        others = min(len(steps), 50) - len(head)
        v = [m.head_mass * x / sum(head) for x in head]
        v += [(1 - m.head_mass) / others for _ in range(others)]
        return summed(steps[-50:], lambda a: v[a - 1] / sum(v), w) + m.popularity * np.log(c + 1)

    return scores


def sequence(m, histories, n, features, has_baskets):
    K = {"exponential": lambda u: np.exp(-u), "tricube": lambda u: max(1 - u**3, 0) ** 3}[m.kernel]
    g = {d: K((d - 1) / m.reach) for d in range(1, m.window + 1)} | {0: has_baskets}
    c, N = counts(histories, n) + 1.0, follows(histories, n, g)
    F, B = top(N, m.k), top(N.T, m.k)
    unit = np.array([f / (np.linalg.norm(f) or 1) for f in features * (m.features != "none")])
    S = top(unit @ unit.T * c**0.001, m.k, diagonal=False) / c**0.001
    Q, P, T = (
        top(np.array([row / (row.sum() or 1) for row in M]), 50) for M in (F + B, F, S**3 * c**0.5)
    )
    t = m.text / S[S > 0].mean() if S.any() else 0
    e = (F + m.back * B) * c[:, None] ** m.p_j + t * S**2
    e += m.walk * top(Q @ P, m.k, False) + m.alike * top(T @ P + Q @ T, m.k, False)
    w = np.log(1 + e * (1 + 3 * t * S) * c**m.popularity / m.smoothing)
    return lambda steps: summed(steps[-50:], lambda a: K((a - 1) / m.memory), w)


def buy_again(m, histories, n, features, has_baskets):
    c, own = counts(histories, n), np.eye(n)
    repeats = c - sum(counts([steps], n) > 0 for steps in histories)
    overall = repeats.sum() / c.sum()
    r = (repeats + 20 * overall) / (c + 20) / overall if overall else 1
    p = sum(summed(steps, lambda a: a**-m.trend, own) for steps in histories)
    prior = m.popularity * (p / p.max()) ** m.exponent
    return lambda steps: (
        r**m.loyalty * summed(steps, lambda a: a**-m.decay / len(steps) ** m.damping, own) + prior
    )
