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
    result = np.zeros_like(similarity)
    for x, row in enumerate(similarity):
        others = [y for y in range(len(row)) if y != x and row[y] > 0]
        others.sort(key=lambda y, row=row: (-float(f"{row[y]:.9e}"), y))
        result[x, others if k == "all" else others[:k]] = 1
    return result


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
