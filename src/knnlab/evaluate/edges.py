"""Whether a choice lies on an end of its grid or space that could be extended."""

from collections.abc import Callable
from copy import deepcopy
from math import inf

from knnlab.evaluate import models
from knnlab.evaluate.grids import Point
from knnlab.evaluate.spaces import Range, Space
from knnlab.recommend.hooks import Hooks

NEAR_END = 0.05  # of a range, which a sampled value all but never ends


def edges(
    make: Callable[..., object], space: Space, chosen: Point, shape: tuple[int, int]
) -> list[str]:
    model, found = make(**models.seeded(make, deepcopy(chosen), 0)), []
    ceilings_for = Hooks.of(model).ceilings
    ceilings = ceilings_for(*shape) if ceilings_for else {}
    for name, value in chosen.items():
        values = space[name]
        if type(value) not in (int, float):
            continue
        if isinstance(values, Range):
            low, high, is_whole, has_all = values.low, values.high, values.is_whole, False
            is_low, is_high = values.share(value) <= NEAR_END, values.share(value) >= 1 - NEAR_END
        else:
            numbers = {v for v in values if isinstance(v, int | float) and not isinstance(v, bool)}
            if len(numbers) < 2:
                continue
            low, high, has_all = min(numbers), max(numbers), "all" in values
            is_whole = all(isinstance(number, int) for number in numbers)
            is_low, is_high = value == low, value == high
        step, is_capped = 1 if is_whole else 1e-9, has_all or high >= ceilings.get(name, inf)
        if is_low and _accepts(make, chosen | {name: low - step}):
            found.append(f"{name} (lowest)")
        if is_high and not is_capped and _accepts(make, chosen | {name: high + step}):
            found.append(f"{name} (highest)")
    return found


def _accepts(make: Callable[..., object], point: Point) -> bool:
    try:
        models.build(make, models.seeded(make, deepcopy(point), 0))
    except Exception:  # however a user's model refuses a value
        return False
    return True
