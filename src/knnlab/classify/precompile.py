"""Fills Numba's cache at set-up with the classifier's loops, for dense and for sparse rows."""

import numpy as np
from scipy import sparse

from knnlab.classify.learned import LearnedKNNClassifier

if __name__ == "__main__":
    for X in np.tri(4), sparse.csr_array(np.tri(4)):
        LearnedKNNClassifier().fit(X, [0, 0, 1, 1]).predict(X)
