"""AUC (AMAU): the share of (hit, dislike) pairs in the right order (Section 5.2). A tie is ½."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def auc_amau(ranking: Ranking) -> np.ndarray:
    split, hits = ranking.split, ranking.hits
    n_items, is_dislike = split.train.shape[1], split.is_in(split.dislikes)
    owners = split.owners[is_dislike]
    dislikes = np.sort(owners * n_items + ranking.places[0][is_dislike])  # by user, then by rank
    places = hits.user * n_items + hits.above
    middle = (dislikes.searchsorted(places, "left") + dislikes.searchsorted(places, "right")) / 2
    behind = dislikes.searchsorted((hits.user + 1) * n_items) - middle
    return ranking.per_user(behind) / (split.relevant * np.bincount(owners))


MEASURE = Measure("auc_amau", "AUC (AMAU)", auc_amau, takes_cutoff=False)
