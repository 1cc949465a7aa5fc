"""Choosing parameters on inner splits (Section 5.3). Nothing here is given the outer test data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knnlab.evaluate import fitting
from knnlab.evaluate.grids import Point
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.measures import Measure
from knnlab.evaluate.progress import Progress, key
from knnlab.evaluate.search.base import Domain, Scored, Search
from knnlab.evaluate.splits import Split


class Trial(NamedTuple):
    point: Point
    scores: dict[str, list[float]]  # by measure, one for each inner split


def tune(
    make: fitting.Make,
    inner: Sequence[Split | Holdout],
    measures: Sequence[Measure],
    search: Search,
    domain: Domain,
    seed: int,
    progress: Progress | None = None,
) -> list[Trial]:
    """Every trial of the search, which the first measure steers. `seed` is also the model's."""
    progress, trials = Progress() if progress is None else progress, list[Trial]()
    depth = max((m.cutoff or 0 for m in measures if m.needs_lists), default=0)
    places = [f"{seed}/{n}" for n in range(len(inner))]
    done: list[Scored] = []
    while batch := search.propose(domain, done, seed):
        for place, split in zip(places, inner, strict=True):
            if new := {key(place, p): p for p in batch if key(place, p) not in progress}:
                found = fitting.results(make, [*new.values()], split, seed, depth)
                means = ([float(m.of(result).mean()) for m in measures] for result in found)
                progress.add(dict(zip(new, means, strict=True)))
        for point in batch:
            rows = [progress[key(place, point)] for place in places]
            scores = {m.name: [row[n] for row in rows] for n, m in enumerate(measures)}
            trials.append(Trial(point, scores))
            done.append(Scored(point, _overall(trials[-1], measures[0])))
    return trials


def best(trials: Sequence[Trial], measure: Measure) -> Trial:
    """The trial with the highest mean over the inner splits; the first, if several tie."""
    return max(trials, key=lambda trial: _overall(trial, measure))


def _overall(trial: Trial, measure: Measure) -> float:
    scores = trial.scores[measure.name]
    if measure.task == "classify":
        return float(np.cumsum(scores)[-1])  # `sum` rounds differently from Python 3.12 on
    return float(np.mean(scores).round(12))  # so that the order of a sum over users decides nothing
