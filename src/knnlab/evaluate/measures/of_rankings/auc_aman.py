"""AUC (AMAN): (|I| − r) / (|I| − 1) for one target (Section 5.1). Other targets are no rivals."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def auc_aman(ranking: Ranking) -> np.ndarray:
    hits, split = ranking.hits, ranking.split
    rivals = split.n_candidates - ranking.per_user(np.ones(len(hits.above)))
    rivals_ahead = hits.above - hits.earlier + (hits.tied + 1 - hits.together) / 2
    return ranking.per_user(rivals[hits.user] - rivals_ahead) / (rivals * split.relevant)


MEASURE = Measure("auc_aman", "AUC (AMAN)", auc_aman, takes_cutoff=False)
