"""Fills Numba's cache at set-up, so that the first jobs of a run do not all compile at once."""

import numpy as np

from knnlab.recommend.base import as_preferences
from knnlab.recommend.bprmf import BPRMF
from knnlab.recommend.unified import UnifiedKNN

if __name__ == "__main__":
    R = as_preferences(np.tri(4))
    model = UnifiedKNN(p_g=0).fit(R)
    model.scores([0])
    model.recommend([0])
    UnifiedKNN.rank_grid(R, [{}], as_preferences(np.eye(4, k=1)))
    BPRMF(epochs=1).fit(R)
