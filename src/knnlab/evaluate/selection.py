"""Nested grid search (Section 5.3). Nothing here is given the outer test data."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from knnlab.evaluate.measures import measure
from knnlab.evaluate.splits import Split
from knnlab.recommend.ranks import rank_each

Point = dict[str, Any]


def evaluate(make: Any, points: Sequence[Point], split: Split, n: int) -> dict[str, np.ndarray]:
    """Fit at every point, and give each measure as points × test users."""
    if hasattr(make, "rank_grid"):
        ranks = make.rank_grid(split.train, points, split.targets)
    else:
        ranks = rank_each(make, split.train, points, split.targets)
    return measure(ranks, split, n)


def search(
    make: Any, points: Sequence[Point], inner: Iterable[Split], n: int
) -> dict[str, np.ndarray]:
    """Each measure as inner splits × points."""
    means = [
        {name: values.mean(axis=1) for name, values in evaluate(make, points, split, n).items()}
        for split in inner
    ]
    return {name: np.array([row[name] for row in means]) for name in means[0]}


def best(scores: np.ndarray) -> int:
    """The point with the highest mean over the inner splits; the first, if several tie."""
    return int(scores.mean(axis=0).round(12).argmax())


def edges(make: Any, points: Sequence[Point], chosen: Point, shape: tuple[int, int]) -> list[str]:
    """The parameters whose chosen value is an end of the grid that could be extended."""
    model, found = make(**chosen), []
    ceilings = model.ceilings(*shape) if hasattr(model, "ceilings") else {}
    for name, value in chosen.items():
        values = {p[name] for p in points if type(p.get(name)) in (int, float)}
        if len(values) < 2 or type(value) not in (int, float):
            continue
        step = 1 if all(isinstance(v, int) for v in values) else 1e-9
        has_all = any(point.get(name) == "all" for point in points)
        is_capped = has_all or value >= ceilings.get(name, np.inf)
        if value == min(values) and _accepts(make, chosen | {name: value - step}):
            found.append(f"{name} (lowest)")
        if value == max(values) and not is_capped and _accepts(make, chosen | {name: value + step}):
            found.append(f"{name} (highest)")
    return found


def _accepts(make: Any, point: Point) -> bool:
    try:
        make(**point)
    except (TypeError, ValueError):
        return False
    return True
