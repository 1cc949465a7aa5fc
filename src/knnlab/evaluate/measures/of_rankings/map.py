"""MAP@k: Σ precision@r over the targets in the top k, over |T|."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def average_precision(ranking: Ranking, k: int) -> np.ndarray:
    """A target at rank r has, on average, `earlier + 1 + (r − above − 1) · density` up to it."""
    hits = ranking.hits
    density = (hits.together - 1) / np.maximum(hits.tied, 1)
    constant = hits.earlier + 1 - (hits.above + 1) * density
    precisions = constant * ranking.gains(1 / ranking.positions(k)) + density * ranking.in_top(k)
    return ranking.per_user(precisions) / ranking.split.relevant


MEASURE = Measure("map", "MAP", average_precision)
