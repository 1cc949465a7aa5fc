"""Fitting a model at some points on one split, whichever its task."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TypeAlias

from knnlab.core import opened, user_code
from knnlab.core.errors import InputError
from knnlab.core.user_code import is_built_in
from knnlab.evaluate import models
from knnlab.evaluate.grids import Point
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.measures import Measure
from knnlab.evaluate.predictions import Predictions
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Split
from knnlab.recommend import memory

Make: TypeAlias = Callable[..., object]
Result: TypeAlias = Ranking | Predictions


def results(
    make: Make,
    points: Sequence[Point],
    split: Split | Holdout,
    seed: int,
    depth: int = 0,
    chooser: Measure | None = None,
) -> Sequence[Result]:
    """One for each point, with as much kept as a measure of this `depth` reads.

    With a `chooser`, the split is an inner one, on which a model may validate itself.
    """
    points = [models.seeded(make, point, seed) for point in points]
    with nullcontext() if is_built_in(make) else opened.listening(opened.note_for_model):
        if isinstance(split, Split):
            from knnlab.evaluate.recommenders import rank_points

            return rank_points(make, points, split, min(depth, split.shape[1]), chooser)
        from knnlab.evaluate.classifiers import predict_points

        return predict_points(make, points, split, bool(depth), is_final=chooser is None)


def as_seen(split: Split | Holdout, features: str) -> Split | Holdout:
    """A classifier's rows become features, once for all the points that are tried on them."""
    if isinstance(split, Split):
        return split
    from knnlab.evaluate.classifiers import with_features

    return with_features(split, features == "standardised")


def model_seed(seed: int, task: str, setup: str, number: int, algorithm: str, run: int = 1) -> int:
    if task == "classify":
        return derived(derived(seed, setup), number, algorithm)
    first = derived(seed, setup, number, algorithm)
    return first if run == 1 else derived(first, "run", run)


@contextmanager
def running(model: str, make: Make, who: str, max_gigabytes: float | None) -> Iterator[None]:
    """Name the model in its errors, and raise OverBudget if it would pass the study's limit."""
    is_foreign = not is_built_in(make) or hasattr(make, "predict")  # scikit-learn's refusals
    try:
        with user_code.running(model, who, is_foreign), memory.limited(max_gigabytes):
            yield
    except InputError as error:
        if isinstance(error.__cause__, memory.OverBudget):  # a result, and no failure
            raise error.__cause__ from None
        raise
