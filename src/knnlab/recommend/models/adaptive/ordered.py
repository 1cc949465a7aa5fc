"""SequenceKNN's links, under weights that are learnt from each user's hidden latest step."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.context import Context
from knnlab.recommend.kernels.rows import rows_of
from knnlab.recommend.models.adaptive.facts import Description, LinkSet, Pairs, identity
from knnlab.recommend.models.adaptive.model import AdaptiveModel
from knnlab.recommend.models.sequence_knn import SequenceKNN
from knnlab.recommend.timeline import Timeline

OLDEST = 30  # the latest steps that vote
BANDS = (1, 1), (2, 3), (4, 20)  # of distances in steps, whose pairs are counted apart


@dataclass(config=PARAMETERS, eq=False, kw_only=True)
class AdaptiveSequenceKNN(AdaptiveModel):
    """s(u, i) = Σ_a Σ_m a^−decay_m · w_m(h_a, i) + β · (c(i) / max c)^p · c(u)^q, without a search.

    h_a is the user's a-th latest item. w_1 and w_2 are a small network's corrections of
    SequenceKNN's weight, for a short memory and a long one.

    Parameters
    ----------
    k
        The neighbours that each item keeps in each of SequenceKNN's matrices.
    features
        Which of the item table's features to use.
    epochs
        How often the network passes over the hidden events.
    without
        A group of facts that the network is not given, or "all".
    seed
        It decides which users are learnt from, and how the network starts.
    """

    k: PositiveInt = 200
    features: Literal["all", "tags", "none"] = "all"
    epochs: int = Field(default=4, ge=1, le=1000)
    without: Literal[
        "none", "weights", "overlaps", "counts", "walks", "recency", "features", "all"
    ] = "none"
    seed: NonNegativeInt = 0

    needs: ClassVar = frozenset({"order", "baskets"})
    takes_items: ClassVar = True
    first_decays: ClassVar = (2.0, 0.5)

    def _ages(self, R: sparse.csr_array, context: Context | None) -> sparse.csr_array:
        timeline = Timeline.of(context, R.shape, self)
        is_late = timeline.age <= OLDEST
        E, age, user = timeline.items[is_late], timeline.age[is_late], timeline.user[is_late]
        starts = E.indptr[user.searchsorted(np.arange(R.shape[0] + 1))]
        ages = age.astype(np.float32).repeat(np.diff(E.indptr))
        return sparse.csr_array((ages, E.indices, starts), R.shape)

    def _hide(
        self, R: sparse.csr_array, context: Context | None, rng: np.random.Generator
    ) -> tuple[sparse.csr_array, Context, sparse.csr_array]:
        """The latest event or basket of each user who has another."""
        timeline = Timeline.of(context, R.shape, self)
        assert context
        is_hidden = (timeline.age == 1) & (timeline.lengths > 1)
        earlier = replace(context, events=context.events[~is_hidden[timeline.step]])
        known, hidden = (timeline.votes(1.0 * marks).sign() for marks in (~is_hidden, is_hidden))
        return known, earlier, hidden

    def _links_in(self, R: sparse.csr_array, context: Context | None) -> LinkSet:
        timeline = Timeline.of(context, R.shape, self)
        assert context
        sequence, c = SequenceKNN(k=self.k, features=self.features), timeline.counts + 1
        found = sequence._item_links(timeline, context)
        steps, distance = rows_of(timeline.items.T.tocsr()), np.arange(BANDS[-1][1] + 1)
        bands = [
            rows_of(timeline.later(1.0 * ((low <= distance) & (distance <= high)), back))
            for back in (False, True)
            for low, high in BANDS
        ]
        Q, P, T = map(rows_of, found.steps)
        Q_transposed, S = rows_of(found.steps[0].T.tocsr()), rows_of(found.cosines)
        one, log_c = identity(len(c)), np.log(c)
        log_latest = np.log(((timeline.age == 1) @ timeline.items + 0.5) / (c + 2))

        def describe(pairs: Pairs) -> Description:
            j, i, w = pairs
            facts = {
                "weights": [np.log(1e-4 + w)],
                "overlaps": [np.log1p(pairs.of(steps, band)) for band in bands] + [i == j],
                "counts": [log_c[i], log_c[j]],
                "walks": [np.log(1e-5 + pairs.of(Q, second)) for second in (P, Q_transposed)],
                "recency": [log_latest[i]],
            }
            if found.cosines.nnz:
                by_features = [np.log(1e-5 + pairs.of(*walk)) for walk in ((T, P), (Q, T))]
                facts["features"] = [pairs.of(one, S), *by_features]
            return Description([w / 2, w / 2], facts)

        return LinkSet(sequence._weights(found, c), describe)
