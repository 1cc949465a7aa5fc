"""Log loss: the mean of −ln p for the true class, with p at least machine ε. Lower is better."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.predictions import Predictions


def losses(predictions: Predictions) -> np.ndarray:
    truth = predictions.truth
    chances = sum(predictions.belief_in(c) * (truth == c) for c in np.unique(truth))
    return -np.log(np.clip(chances, np.finfo(float).eps, 1))


def log_loss(predictions: Predictions) -> float:
    return float(losses(predictions).mean())


MEASURE = Measure(
    "log_loss",
    "Log loss",
    log_loss,
    "classify",
    takes_cutoff=False,
    sign=-1,
    methods=("predict_proba",),
    shares=losses,
)
