"""Log loss: the mean of −ln p for the true class, with p at least machine ε. Lower is better."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.predictions import Predictions


def log_loss(predictions: Predictions) -> float:
    truth = predictions.truth
    chances = [predictions.belief_in(c)[truth == c] for c in np.unique(truth)]
    return float(-np.log(np.concatenate(chances).clip(np.finfo(float).eps, 1)).mean())


MEASURE = Measure(
    "log_loss",
    "Log loss",
    log_loss,
    "classify",
    takes_cutoff=False,
    sign=-1,
    methods=("predict_proba",),
)
