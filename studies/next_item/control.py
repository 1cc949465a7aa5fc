"""The control: SequenceKNN, given each user's items in a random order."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from pandas.util import hash_array

from knnlab import SequenceKNN
from knnlab.recommend.context import Context


class Shuffled(SequenceKNN):
    """Histories are shuffled both for the fit and for the scores."""

    def fit(self, R: Any, context: Context | None = None) -> Self:
        return super().fit(R, context and _shuffled(context))

    def scores_new(self, histories: Any, context: Context | None = None) -> np.ndarray:
        histories = self._histories(histories)
        scorer = self._scorer_of(histories, context and _shuffled(context))
        return scorer.scores(np.arange(histories.shape[0]))


def _shuffled(context: Context) -> Context:
    """By a hash of the item and of the user's set of items, which is the same in any block."""
    events = context.events
    own_set = events.item.groupby(events.user).transform("sum")
    lots = hash_array((own_set * 2**32 + events.item).values)
    return replace(context, events=events.iloc[np.lexsort((lots, events.user))])
