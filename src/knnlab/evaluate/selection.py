"""Choosing parameters on inner splits (Section 5.3). Nothing here is given the outer test data."""

from collections.abc import Callable, Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from knnlab.core.errors import InputError
from knnlab.core.places import without_home
from knnlab.core.user_code import described, is_built_in
from knnlab.evaluate import fitting, models
from knnlab.evaluate.grids import Point
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.measures import Measure
from knnlab.evaluate.progress import Attempt, Progress, key
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.search.base import Domain, Scored, Search
from knnlab.evaluate.splits import Split
from knnlab.recommend.context import Unmet
from knnlab.recommend.memory import OutOfRoom, OverBudget
from knnlab.recommend.remarks import remarks_to
from knnlab.recommend.sharing import sharing


class Trial(NamedTuple):
    point: Point
    scores: dict[str, list[float]]  # by measure, one for each inner split; NaN if it failed
    failure: str
    chosen: Point  # by the model itself
    curves: list[Sequence[float]]  # what `validate` returned, on each inner split

    @property
    def parameters(self) -> Point:
        """For the final fit."""
        return self.point | self.chosen


@sharing()
@remarks_to(lambda remark: None)  # the final fit makes its own
def tune(
    make: fitting.Make,
    inner: Sequence[Split | Holdout],
    measures: Sequence[Measure],
    search: Search,
    domain: Domain,
    seed: int,
    progress: Progress | None = None,
    log: Callable[[str], object] = lambda line: None,
) -> list[Trial]:
    """Every trial of the search, which the first measure steers. `seed` is also the model's."""
    progress, trials = Progress() if progress is None else progress, list[Trial]()
    places = [f"{seed}/{n}" for n in range(len(inner))]
    done: list[Scored] = []
    domain = domain._replace(defaults=models.defaults_of(make))
    while batch := search.propose(domain, done, seed):
        for place, split in zip(places, inner, strict=True):
            if new := {key(place, p): p for p in batch if key(place, p) not in progress}:
                attempts = _attempts(make, [*new.values()], split, measures, seed)
                progress.add(dict(zip(new, attempts, strict=True)))
        for point in batch:
            trials.append(
                _trial(point, [progress[key(place, point)] for place in places], measures)
            )
            done.append(Scored(point, _overall(trials[-1], measures[0])))
        log(_state(trials, measures[0]))
    if all(trial.failure for trial in trials):
        if all(progress[key(places[0], trial.point)].is_over_budget for trial in trials):
            raise OverBudget(trials[0].failure)
        raise InputError(f"every trial failed. The first: {trials[0].failure}")
    return trials


def _attempts(
    make: fitting.Make,
    points: list[Point],
    split: Split | Holdout,
    measures: Sequence[Measure],
    seed: int,
) -> list[Attempt]:
    """Our own models share work between points, so theirs go one by one only after a failure."""
    depth = max(measure.depth for measure in measures)
    if len(points) == 1 or is_built_in(make):
        try:
            found = fitting.results(make, points, split, seed, depth, measures[0])
            return [_attempt(result, measures) for result in found]
        except (Exception, SystemExit) as error:
            is_over_budget = isinstance(error, OverBudget)
            is_fatal = isinstance(error, MemoryError | OutOfRoom | Unmet | ChildProcessError)
            if is_fatal and not is_over_budget:
                raise  # a crash, or what the machine or the data lacks, must not steer a choice
            if len(points) == 1:
                cause = str(error) if isinstance(error, InputError) else described(error)
                return [Attempt([], without_home(cause), is_over_budget)]
    return [_attempts(make, [point], split, measures, seed)[0] for point in points]


def _attempt(result: fitting.Result, measures: Sequence[Measure]) -> Attempt:
    scores = [float(measure.of(result).mean()) for measure in measures]
    if isinstance(result, Ranking):
        return Attempt(scores, chosen=result.chosen, curve=result.curve)
    return Attempt(scores)


def _trial(point: Point, attempts: list[Attempt], measures: Sequence[Measure]) -> Trial:
    failure = next((attempt.failure for attempt in attempts if attempt.failure), "")
    if not failure and np.isnan([attempt.scores for attempt in attempts]).any():
        failure = "Its score is NaN."
    scores = {
        measure.name: [np.nan if failure else attempt.scores[n] for attempt in attempts]
        for n, measure in enumerate(measures)
    }
    chosen = _agreed([attempt.chosen for attempt in attempts if attempt.chosen])
    return Trial(point, scores, failure, chosen, [list(attempt.curve) for attempt in attempts])


def _agreed(chosen: list[Point]) -> Point:
    """Of several inner splits' choices, the middle number, or else the first value."""
    values = {name: [own[name] for own in chosen if name in own] for own in chosen for name in own}
    return {
        name: median_low(own) if all(isinstance(v, int | float) for v in own) else own[0]
        for name, own in values.items()
    }


def _state(trials: list[Trial], measure: Measure) -> str:
    failed, score = sum(bool(t.failure) for t in trials), best(trials, measure).scores[measure.name]
    state = f"{len(trials)} tried"
    if failed:
        state += f", {failed} failed"
    if failed < len(trials):
        state += f", best {measure.name} so far {np.mean(score):.4f}"
    return state


def best(trials: Sequence[Trial], measure: Measure) -> Trial:
    """The trial with the best mean over the inner splits; the first, if several tie."""
    return max(trials, key=lambda trial: _overall(trial, measure))


def _overall(trial: Trial, measure: Measure) -> float:
    scores = trial.scores[measure.name]
    if trial.failure:
        return -np.inf
    if measure.task == "classify":
        # `sum` rounds differently from Python 3.12 on.
        return measure.sign * float(np.cumsum(scores)[-1])
    return float(np.mean(scores).round(12))  # so that the order of a sum over users decides nothing
