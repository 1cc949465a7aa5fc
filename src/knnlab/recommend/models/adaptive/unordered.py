"""LearnedKNN's links, under weights that are learnt from a hidden tenth of the preferences."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeInt
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.data.events import Events, numbered
from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.context import Context
from knnlab.recommend.kernels.rows import rows_of
from knnlab.recommend.matrices import scaled
from knnlab.recommend.models.adaptive.facts import Description, LinkSet, Pairs, identity
from knnlab.recommend.models.adaptive.model import AdaptiveModel
from knnlab.recommend.models.learned import LearnedKNN, relative
from knnlab.recommend.neighbours.links import BRANCHES
from knnlab.recommend.neighbours.search import power, top_product

HIDDEN = 0.1


@dataclass(config=PARAMETERS, eq=False, kw_only=True)
class AdaptiveKNN(AdaptiveModel):
    """s(u, i) = Σ_j R_uj w(j, i) + β · (c(i) / max c)^p · c(u)^q. It needs no search.

    w is a small network's correction of LearnedKNN's weight, from facts about the pair.

    Parameters
    ----------
    k
        How many neighbours LearnedKNN gives each item. A fit's time grows with k².
    epochs
        How often the network passes over the hidden preferences.
    without
        A group of facts that the network is not given, or "all".
    seed
        It decides what is hidden, and how the network starts.
    """

    k: int = Field(default=200, ge=1, le=5000)
    epochs: int = Field(default=3, ge=1, le=1000)
    without: Literal["none", "weights", "overlaps", "counts", "walks", "all"] = "none"
    seed: NonNegativeInt = 0

    needs: ClassVar = frozenset({"baskets"})
    first_decays: ClassVar = (0.0,)  # every age is 1

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items - 1}

    def _ages(self, R: sparse.csr_array, context: Context | None) -> sparse.csr_array:
        return R

    def _hide(
        self, R: sparse.csr_array, context: Context | None, rng: np.random.Generator
    ) -> tuple[sparse.csr_array, None, sparse.csr_array]:
        """Random pairs or, in data that has them, whole baskets."""
        if context is not None and "basket" in context.events:
            user, item, basket = context.events[["user", "item", "basket"]].to_numpy().T
            is_hidden = (rng.random(len(user)) < HIDDEN)[numbered(user, basket)]
        else:
            (user, item), is_hidden = R.tocoo().coords, rng.random(R.nnz) < HIDDEN
        events = Events(user, item)
        known, hidden = (events.where(marks).likes(R.shape) for marks in (~is_hidden, is_hidden))
        return known, None, hidden - hidden.multiply(known)  # as it is not meant for repeats

    def _links_in(self, R: sparse.csr_array, context: Context | None) -> LinkSet:
        learned, transposed = LearnedKNN(k=self.k), R.T.tocsr()
        [regressions] = learned._regress(R, [learned])
        [formula], (b, d, _) = learned._score_with(R, regressions).B, regressions
        sizes, c = np.diff(R.indptr), np.diff(transposed.indptr)
        user_weight, one = relative(sizes, -1), identity(len(c))
        factor = relative(c, learned.popularity).astype(np.float32)
        log_c = np.log(c.clip(1))
        log_lightness = np.log(transposed @ user_weight / c.clip(1) + 1e-9)
        S = _strongest_cosines(scaled(R, power(sizes, -0.5), power(c, -0.5)))
        solved, mirrored = rows_of(b.T.tocsr()), rows_of(b)
        walk = rows_of(S), rows_of(S.T.tocsr())
        users, items = rows_of(transposed), rows_of(R)
        weighted_items = rows_of(scaled(R, user_weight))

        def describe(pairs: Pairs) -> Description:
            j, i, _ = pairs
            own, mirror = pairs.of(one, solved), pairs.of(one, mirrored) * d[i] / d[j]
            n = pairs.of(users, weighted_items)
            terms = [
                own * factor[i],
                learned.mirror * mirror * factor[i],
                0.03 * (n + 0.1) / d[j],
                np.full(len(i), 1e-4),
            ]
            facts = {
                "weights": [np.arcsinh(1000 * own), np.arcsinh(1000 * mirror), own != 0],
                "overlaps": [np.log1p(pairs.of(users, items)), np.log(0.03 + n)],
                "counts": [log_c[i], log_c[j], log_lightness[i], log_lightness[j]],
                "walks": [np.log(1e-5 + pairs.of(*walk))],
            }
            return Description(terms, facts)

        return LinkSet(formula, describe)


def _strongest_cosines(N: sparse.csr_array) -> sparse.csr_array:
    """S: each item's largest entries of Nᵀ N, scaled to add up to 1."""
    S = top_product(N.T.tocsr(), N, BRANCHES)
    return scaled(S, power(S @ np.ones(S.shape[1]), -1))
