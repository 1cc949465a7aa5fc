"""ROC AUC: the mean, over the classes in the test rows, of each one's AUC against the rest."""

import numpy as np

from knnlab.core.errors import InputError
from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.predictions import Predictions


def roc_auc(predictions: Predictions) -> float:
    from sklearn.metrics import roc_auc_score

    if len(classes := np.unique(predictions.truth)) < 2:
        raise InputError("roc_auc needs two classes among the test rows. Use the protocol `folds`.")
    aucs = [roc_auc_score(predictions.truth == c, predictions.belief_in(c)) for c in classes]
    return float(np.mean(aucs))


def placements(predictions: Predictions) -> np.ndarray:
    """Each row's part, from the share of the other side that it is rightly ordered against.

    This is the variance of DeLong, DeLong and Clarke-Pearson (1988).
    """
    from scipy.stats import rankdata

    classes, parts = np.unique(predictions.truth), np.zeros(len(predictions.truth))
    for c in classes:
        is_own, belief = predictions.truth == c, predictions.belief_in(c)
        for side, turned in (is_own, belief), (~is_own, -belief):
            right = (rankdata(turned)[side] - rankdata(turned[side])) / np.count_nonzero(~side)
            parts[side] += right.mean() + (right - right.mean()) / side.mean()
    return parts / len(classes)


MEASURE = Measure(
    "roc_auc",
    "ROC AUC",
    roc_auc,
    "classify",
    takes_cutoff=False,
    methods=("predict_proba", "decision_function"),
    shares=placements,
)
