"""Macro F1: the mean F1 of the classes that occur in the test rows or in the predictions."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.predictions import Predictions


def macro_f1(predictions: Predictions) -> float:
    right, true, predicted = predictions.by_class
    return float(np.mean(2 * right / (true + predicted)))


MEASURE = Measure("macro_f1", "Macro F1", macro_f1, "classify", takes_cutoff=False)
