"""Labelled text and tables, from a user's files to what a classifier sees."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from knnlab.data.prepare import terms
from knnlab.evaluate.classifiers import with_features
from knnlab.evaluate.holdouts import Holdout


def test_log_weights_are_scikit_learns_and_come_from_training_rows():
    train, test = ["a a a b", "b c", "a c c d"], ["a a e e e", "d b b"]
    counts = terms.counts(map(str.split, train + test))
    seen = with_features(
        Holdout(counts[:3], np.zeros(3), counts[3:], np.zeros(2), form="log"), True
    )
    theirs = TfidfVectorizer(analyzer=str.split, sublinear_tf=True).fit(train)
    assert seen.X_test.toarray()[:, :4] == pytest.approx(theirs.transform(test).toarray())
    assert seen.X_train.toarray()[:, :4] == pytest.approx(theirs.transform(train).toarray())
    assert not seen.X_test.toarray()[:, 4].any()
