"""Fills Numba's cache at set-up, so that the first jobs of a run do not all compile at once."""

import numpy as np
from scipy import sparse

from knnlab.recommend.kernels.learned_blocks import HELD_UP_TO
from knnlab.recommend.matrices import as_preferences
from knnlab.recommend.models.adaptive.unordered import AdaptiveKNN
from knnlab.recommend.models.bprmf import BPRMF
from knnlab.recommend.models.learned import LearnedKNN
from knnlab.recommend.models.rp3beta import RP3beta
from knnlab.recommend.models.unified import UnifiedKNN
from knnlab.recommend.models.user_knn import UserKNN
from knnlab.recommend.models.wrmf import WRMF
from knnlab.recommend.neighbours.search import top_product
from knnlab.recommend.ranks import RankingRequest, rank_shared

if __name__ == "__main__":
    R = as_preferences(np.tri(4))
    for model in UnifiedKNN(p_g=0), UserKNN(), RP3beta(keep_per_target=True), LearnedKNN():
        model.fit(R).recommend([0])
        model.scores_new(R)
        model.explain(0, 1)
    LearnedKNN().fit(sparse.block_diag([np.ones((1, 3))] * (HELD_UP_TO // 2)))
    UserKNN().fit(np.ones((2, 9)))  # whose overlaps are held
    rank_shared(UnifiedKNN, [{}], RankingRequest(R, as_preferences(np.eye(4, k=1)), 0))
    top_product(R, R, 1)
    BPRMF(epochs=1).fit(R)
    WRMF(epochs=1).fit(R)
    AdaptiveKNN(epochs=1).fit(np.random.default_rng(0).random((200, 30)) < 0.5)
