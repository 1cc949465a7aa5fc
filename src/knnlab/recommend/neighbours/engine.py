"""Equation 3 as two sparse products.

G · S is a product of one factor per role, f_u f_v f_i f_j. N is a term in (u, v) plus a term
in (i, j). So the first term can be summed over j in advance and the second over v:

    A[u, v] = N(u, v) f_u f_v Σ_j R_uj R_vj f_j        (Σ_j f_j if L = R_vi)
    B[j, i] = N(i, j) f_j f_i Σ_v R_vj R_vi f_v        (Σ_v R_vi f_v if L = R_vi)
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from knnlab.recommend.matrices import scaled
from knnlab.recommend.neighbours.family import PARTNERS, Member, Role, bounded
from knnlab.recommend.neighbours.scorer import Mix, Products
from knnlab.recommend.neighbours.search import Neighbours, power, search
from knnlab.recommend.ranks import RankingRequest, Ranks, Shared, grouped

Factors = dict[Role, np.ndarray]


def count_weights(member: Member, user_counts: np.ndarray, item_counts: np.ndarray) -> Factors:
    """W, as one factor per role."""
    return {
        "u": power(user_counts, member.p_u),
        "v": power(user_counts, member.p_v),
        "i": power(item_counts, member.p_i),
        "j": power(item_counts, member.p_j),
    }


class Engine:
    """The neighbours of R under one p_v and p_j, at the largest k that `members` use."""

    def __init__(self, R: sparse.csr_array, members: Sequence[Member]) -> None:
        self.R, transposed = R, R.T.tocsr()
        self.counts = np.diff(R.indptr), np.diff(transposed.indptr)
        W = count_weights(members[0], *self.counts)
        k_users, k_items = map(max, zip(*map(self.sizes, members), strict=True))
        self.users = search(R, transposed, k_users, shared=W["j"], other=W["v"])
        self.items = search(transposed, R, k_items, shared=W["v"], other=W["j"])

    def sizes(self, member: Member) -> tuple[int, int]:
        return bounded(member.k_users, self.R.shape[0]), bounded(member.k_items, self.R.shape[1])

    def factors(self, member: Member) -> Factors:
        """G · S (Eq. 8 and the four densities), as one factor per role."""
        W = count_weights(member, *self.counts)
        f = {role: w if member.p_g else np.ones_like(w) for role, w in W.items()}
        if member.rescale != "none":
            f[member.rescale] = f[member.rescale] * power(self._density(member, member.rescale), -1)
        return f

    def products(
        self, member: Member, k_users: Sequence[int] = (), k_items: Sequence[int] = ()
    ) -> Products:
        """The member's matrices. Given rising k's, each layer holds the next ranks."""
        f, R = self.factors(member), self.R
        own_users, own_items = self.sizes(member)
        if member.follows_paths:
            # The search has already summed the overlaps, unless G or S changes their terms.
            users = self.users if member.keeps_weight("j") else self.users.reweighted(f["j"])
            items = self.items if member.keeps_weight("v") else self.items.reweighted(f["v"])
            f_v, f_i = f["v"], f["i"]
        else:
            users, items = self.users.unweighted(), self.items.unweighted()
            f_v, f_i = f["v"] * f["j"].sum(), f["i"] * (f["v"] @ R)
        n_u, n_v, n_i, n_j = (member.weight(role) for role in f)
        A = list(_layers(users, k_users or [own_users], n_u, n_v, f["u"], f_v))
        B = list(_layers(items, k_items or [own_items], n_j, n_i, f["j"], f_i))
        if member.follows_paths:
            P = scaled(R, f["u"])
        else:  # every j counts for every user, so B's rows add up to one
            P = sparse.csr_array(f["u"][:, None])
            B = [sparse.csr_array(layer.sum(axis=0, dtype=float)[None]) for layer in B]
        return Products(A, R, f["i"], P, B)

    def _density(self, member: Member, role: Role) -> np.ndarray:
        """Σ sim^p_g over KNN(x): sim(x, r) for the roles u and i, sim(r, x) for v and j."""
        k_users, k_items = self.sizes(member)
        side, k = (self.users, k_users) if role in "uv" else (self.items, k_items)
        if not member.p_g:
            return np.minimum(side.found, k)
        W = count_weights(member, *self.counts)
        return side.band(0, k, W[role], W[PARTNERS[role]]) @ np.ones(len(side.found))


def _layers(
    side: Neighbours,
    sizes: Sequence[int],
    forward: float,
    backward: float,
    left: np.ndarray,
    right: np.ndarray,
) -> Iterator[sparse.csr_array]:
    """(forward · [y ∈ KNN(x)] + backward · [x ∈ KNN(y)]) · left[x] · overlap · right[y]"""
    for skip, k in pairwise([0, *sizes]):
        layer = side.band(skip, k if forward else skip, forward * left, right)
        if backward:
            mirrored = side.band(skip, k, backward * right, left).T.tocsr()
            layer = layer + mirrored if forward else mirrored
        yield layer


def rank_members(members: Sequence[Member], request: RankingRequest) -> Shared:
    """Rank the targets under every member, with one search per pair of p_v and p_j."""
    for indices in grouped((m.p_v, m.p_j) for m in members):  # p_u and p_i reorder no neighbours
        alike, started = [members[index] for index in indices], time.process_time()
        engine = Engine(request.R, alike)
        searching = time.process_time() - started
        for group in grouped(map(_layer_key, alike)):
            ranks = _rank_layered(engine, [alike[index] for index in group], request)
            ranks.seconds[:] += searching
            yield [indices[index] for index in group], ranks
        del engine  # before the next is built


def _balanced(member: Member) -> Member:
    """The member with the weights of each part of N scaled to add up to 1."""
    parts: tuple[tuple[Role, Role], ...] = (("u", "v"), ("i", "j"))
    weights = {
        role: member.weight(role) / (member.weight(*part) or 1) for part in parts for role in part
    }
    return replace(member, neighbourhoods=weights)


def _layer_key(member: Member) -> object:
    """Equal for members that are mixes of the same layers. S depends on k, and so splits them."""
    balanced = vars(_balanced(member))
    return balanced | {"k_users": 0, "k_items": 0} if member.rescale == "none" else balanced


def _rank_layered(engine: Engine, members: Sequence[Member], request: RankingRequest) -> Ranks:
    started = time.process_time()
    sizes = [engine.sizes(member) for member in members]
    k_users, k_items = (sorted(set(side)) for side in zip(*sizes, strict=True))
    mixes = [
        Mix(k_users.index(k_u), k_items.index(k_i), m.weight("u", "v"), m.weight("i", "j"))
        for m, (k_u, k_i) in zip(members, sizes, strict=True)
    ]
    scorer = engine.products(_balanced(members[0]), k_users, k_items).scorer(cumulative=True)
    return scorer.ranks(mixes, request.targets, request.depth, time.process_time() - started)
