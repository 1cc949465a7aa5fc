"""Results by users' activity and by items' popularity, in up to four groups of about equal size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split, per_row


class Group(NamedTuple):
    by: str
    group: int
    size: int
    measure: str
    value: float
    error: float  # the value's standard error
    fewest: int  # training preferences, of a user or an item in the group
    most: int


def by_activity(split: Split, measure: str, per_user: np.ndarray) -> Iterator[Group]:
    return _groups("activity", measure, per_row(split.known)[split.users], per_user)


def by_popularity(ranking: Ranking, k: int) -> Iterator[Group]:
    """The share of each group's targets that are in the top k of all candidates."""
    split, is_hit = ranking.split, ranking.split.is_hit
    in_top = ((k - ranking.above[is_hit]) / (ranking.tied[is_hit] + 1)).clip(0, 1)
    unreachable = np.zeros(0 if split.unreachable is None else split.unreachable.nnz)
    counts = np.append(split.item_counts[split.hits.indices], unreachable)
    return _groups("popularity", f"recall@{k}", counts, np.append(in_top, unreachable))


def _groups(by: str, measure: str, counts: np.ndarray, values: np.ndarray) -> Iterator[Group]:
    """Equal counts stay together, so there can be fewer than four."""
    quartile = np.quantile(counts, [0.25, 0.5, 0.75], method="lower").searchsorted(counts)
    for number, members in enumerate((quartile == q for q in np.unique(quartile)), 1):
        own, bounds = values[members], (int(counts[members].min()), int(counts[members].max()))
        error = own.std(ddof=1) / np.sqrt(len(own)) if len(own) > 1 else np.nan
        yield Group(by, number, len(own), measure, round(own.mean(), 10), round(error, 10), *bounds)
