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


MEASURE = Measure(
    "roc_auc",
    "ROC AUC",
    roc_auc,
    "classify",
    takes_cutoff=False,
    methods=("predict_proba", "decision_function"),
)
