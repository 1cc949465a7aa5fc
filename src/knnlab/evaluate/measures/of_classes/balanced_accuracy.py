"""Balanced accuracy: the mean recall of the classes that occur in the test rows."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.predictions import Predictions


def balanced_accuracy(predictions: Predictions) -> float:
    right, true, _ = predictions.by_class
    return float(np.mean(right[true > 0] / true[true > 0]))


MEASURE = Measure(
    "balanced_accuracy", "Balanced accuracy", balanced_accuracy, "classify", takes_cutoff=False
)
