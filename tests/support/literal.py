"""The paper's equations as printed: dense, slow, and sharing nothing with the product."""

import numpy as np
from hypothesis import strategies as st


@st.composite
def matrices(draw, largest=9):
    """Small 0/1 matrices, with an empty row and column now and then."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = rng.integers(2, largest + 1, size=2)
    R = (rng.random(shape) < rng.uniform(0.2, 0.8)).astype(float)
    if draw(st.booleans()):
        R[rng.integers(shape[0])] = R[:, rng.integers(shape[1])] = 0
    return R


def weight(counts, exponent):
    return np.array([count**exponent if count else 0.0 for count in counts])


def membership(similarity, k):
    """[x, y] is 1 where y ∈ KNN(x)."""
    return np.array([nearest(row, k, without=x) for x, row in enumerate(similarity)])


def inverse(values):
    return np.array([1 / value if value else 0.0 for value in values])


def terms(R, m):
    """L · N · G · S of Equation 3, indexed [u, i, v, j]."""
    c_user, c_item = R.sum(axis=1), R.sum(axis=0)
    w_u, w_v = weight(c_user, m.p_u), weight(c_user, m.p_v)
    w_i, w_j = weight(c_item, m.p_i), weight(c_item, m.p_j)
    sim_users = np.einsum("ur,vr,u,v,r->uv", R, R, w_u, w_v, w_j)
    sim_items = np.einsum("ri,rj,i,r,j->ij", R, R, w_i, w_v, w_j)
    users, items = membership(sim_users, m.k_users), membership(sim_items, m.k_items)
    u, i, v, j = np.indices(R.shape + R.shape)
    L = R[v, i] if m.local == "R_vi" else R[u, j] * R[v, j] * R[v, i]
    belongs = {"u": users[u, v], "v": users[v, u], "i": items[i, j], "j": items[j, i]}
    N = sum(n * belongs[role] for role, n in m.neighbourhoods.items())
    G = (w_u[u] * w_i[i] * w_v[v] * w_j[j]) ** m.p_g
    S = {
        "none": 1,
        "u": inverse((users * sim_users**m.p_g).sum(axis=1))[u],
        "i": inverse((items * sim_items**m.p_g).sum(axis=1))[i],
        "v": inverse((users * sim_users.T**m.p_g).sum(axis=1))[v],
        "j": inverse((items * sim_items.T**m.p_g).sum(axis=1))[j],
    }[m.rescale]
    return L * N * G * S


def cosine(R):
    scale = weight(R.sum(axis=1), -0.5)
    return R @ R.T * np.outer(scale, scale)


def equation_4(R, k, normalize):
    kept = cosine(R.T) * membership(cosine(R.T), k)
    return R @ (kept * inverse(kept.sum(axis=1))[:, None] if normalize else kept)


def equation_5(R, k):
    neighbours = membership(cosine(R), k)
    return neighbours @ R * inverse(neighbours.sum(axis=1))[:, None]


def nearest(row, k, without=None):
    """1 for each of the k highest entries above 0, ties to the lower index."""
    others = [y for y in range(len(row)) if y != without and row[y] > 0]
    others.sort(key=lambda y: (-rounded(row[y]), y))
    return np.isin(np.arange(len(row)), others if k == "all" else others[:k]).astype(float)


def rounded(value):
    return float(f"{value:.9e}")


def similarity(x, y, m):
    """sim(x, y) of two rows, under the settings of the model m."""
    o, a, b, h = x @ y, x.sum(), y.sum(), m.shrinkage
    if not o:
        return 0.0
    r = np.corrcoef(x, y)[0, 1] if x.std() and y.std() else 0
    return {
        "cosine": o / (np.sqrt(a * b) + h),
        "asymmetric": o / (a**m.alpha * b ** (1 - m.alpha) + h),
        "jaccard": o / (np.maximum(x, y).sum() + h),
        "tversky": o / (o + m.alpha * (x > y).sum() + m.beta * (y > x).sum() + h),
        "dot": o,
        "correlation": 1 / (2 - r * o / (o + h)),
    }[m.similarity]


def similarities(X, Y, m):
    return np.array([[similarity(x, y, m) for y in Y] for x in X])


def lists(X, m):
    """The similarities of X's rows, who keeps whom, and the factor that normalises each list."""
    sim = similarities(X, X, m)
    kept = np.array([nearest(row, m.k, None if m.include_self else x) for x, row in enumerate(sim)])
    totals = (kept * (sim if m.weighted else 1)).sum(axis=1)
    return sim, kept, inverse(totals) if m.normalize else np.ones(len(X))


def list_weights(X, m):
    """[source, target]: what one row passes to another."""
    sim, kept, scale = lists(X, m)
    weights = kept * (sim if m.weighted else 1) * scale[:, None]
    return weights if m.direction == "source" else weights.T


def joins(newcomer, sim, kept, k):
    """1 for each list that has room for the newcomer, or a member who is less similar."""
    return np.array(
        [
            new > 0
            and (
                k == "all"
                or members.sum() < k
                or any(rounded(s) < rounded(new) for s in row[members > 0])
            )
            for new, row, members in zip(newcomer, sim, kept, strict=True)
        ],
        float,
    )


def new_user_knn(R, h, m):
    """UserKNN's scores for the history h, with the lists of R's users as fitted."""
    if m.direction == "target":
        sim = similarities([h], R, m)[0]
        weights = nearest(sim, m.k) * (sim if m.weighted else 1)
        return weights @ R / (weights.sum() if m.normalize and weights.any() else 1)
    new, (sim, kept, scale) = similarities(R, [h], m)[:, 0], lists(R, m)
    return (joins(new, sim, kept, m.k) * (new if m.weighted else 1) * scale) @ R


def new_member(R, h, m):
    """Equation 3 for the history h, with R's counts, lists and densities as fitted."""
    c_user, c_item = R.sum(axis=1), R.sum(axis=0)
    [w_u], [own_w_v] = weight([h.sum()], m.p_u), weight([h.sum()], m.p_v)
    w_v, w_i, w_j = weight(c_user, m.p_v), weight(c_item, m.p_i), weight(c_item, m.p_j)
    sim_users = np.einsum("ur,vr,u,v,r->uv", R, R, weight(c_user, m.p_u), w_v, w_j)
    sim_items = np.einsum("ri,rj,i,r,j->ij", R, R, w_i, w_v, w_j)
    users, items = membership(sim_users, m.k_users), membership(sim_items, m.k_items)
    to_others = w_u * (R @ (h * w_j)) * w_v
    from_others = weight(c_user, m.p_u) * (R @ (h * w_j)) * own_w_v
    chosen, choosing = (
        nearest(to_others, m.k_users),
        joins(from_others, sim_users, users, m.k_users),
    )
    i, v, j = np.indices((R.shape[1], *R.shape))
    L = R[v, i] if m.local == "R_vi" else h[j] * R[v, j] * R[v, i]
    belongs = {"u": chosen[v], "v": choosing[v], "i": items[i, j], "j": items[j, i]}
    N = sum(n * belongs[role] for role, n in m.neighbourhoods.items())
    G = (w_u * w_i[i] * w_v[v] * w_j[j]) ** m.p_g
    S = {
        "none": 1,
        "u": inverse([(chosen * to_others**m.p_g).sum()]),
        "i": inverse((items * sim_items**m.p_g).sum(axis=1))[i],
        "v": inverse((users * sim_users.T**m.p_g).sum(axis=1))[v],
        "j": inverse((items * sim_items.T**m.p_g).sum(axis=1))[j],
    }[m.rescale]
    return (L * N * G * S).sum(axis=(1, 2))


def ranks(scores, known, targets, depth):
    """Items above and tied with each target, and the lists of the users who know an item."""
    above, tied, top = [], [], []
    for row, own, wanted in zip(scores, known, targets, strict=True):
        unknown = np.flatnonzero(own == 0)
        for item in np.flatnonzero(wanted):
            above.append(len(unknown) if own[item] else np.sum(row[unknown] > row[item]))
            tied.append(0 if own[item] else np.sum(row[unknown] == row[item]) - 1)
        if own.any():
            top.append(
                [*sorted(unknown, key=lambda i, row=row: (-row[i], i)), *[-1] * depth][:depth]
            )
    return above, tied, top
