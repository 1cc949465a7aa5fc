"""Accuracy: the share of test rows whose class is predicted."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.predictions import Predictions


def accuracy(predictions: Predictions) -> float:
    return np.count_nonzero(predictions.predicted == predictions.truth) / len(predictions.truth)


MEASURE = Measure("accuracy", "Accuracy", accuracy, "classify", takes_cutoff=False)
