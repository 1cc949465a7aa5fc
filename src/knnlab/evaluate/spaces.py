"""Search spaces: for each parameter a range, or a list of choices."""

import json
from collections.abc import Mapping
from math import exp, floor, isfinite, log
from typing import NamedTuple, TypeAlias

from pydantic import JsonValue

from knnlab.core.errors import InputError, nearest
from knnlab.evaluate import grids

JSON_TYPES = bool, int, float, str, list, dict, type(None)


class Range(NamedTuple):
    """Both ends are included. Whole-number bounds mean whole numbers."""

    low: float
    high: float
    log: bool = False

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def __contains__(self, value: object) -> bool:
        kinds = int if self.is_whole else int | float
        return isinstance(value, kinds) and self.low <= value <= self.high

    def at(self, share: float) -> float:
        """The value this share of the way along."""
        margin = 0.5 if self.is_whole else 0  # so that the ends are as likely as their neighbours
        low, high = self.low - margin, self.high + margin
        value = low * exp(share * log(high / low)) if self.log else low + share * (high - low)
        return self.tidy(value)

    def share(self, value: float) -> float:
        if self.log:
            return log(value / self.low) / log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def tidy(self, value: float) -> float:
        """Four digits are readable, and do not depend on how a processor rounds."""
        if self.is_whole:
            return min(max(floor(value + 0.5), self.low), self.high)
        return float(min(max(float(f"{value:.4g}"), self.low), self.high))


Space: TypeAlias = dict[str, Range | list[JsonValue]]


def parse(space: object) -> Space:
    """The space in an order of its own, so that the order in the config changes no choice."""
    if not isinstance(space, Mapping) or not all(isinstance(name, str) for name in space):
        raise InputError("a space maps each parameter to {low, high, log} or to a list of choices")
    entries = {name: list(v) if isinstance(v, tuple | range) else v for name, v in space.items()}
    return {name: _dimension(name, grids.with_numbers(entries[name])) for name in sorted(space)}


def written(space: Space) -> dict[str, object]:
    return {name: v._asdict() if isinstance(v, Range) else v for name, v in space.items()}


def _dimension(name: str, entry: JsonValue) -> Range | list[JsonValue]:
    if not isinstance(entry, dict):
        if entry == []:
            raise InputError(f"'{name}' has no value")
        return _distinct(grids.canonical({name: entry})[0][name])
    if unknown := entry.keys() - set(Range._fields):
        key = min(unknown)
        raise InputError(
            f"'{name}' has the unknown key '{key}'. {nearest(key, Range._fields)} "
            "A value that is itself a mapping goes in a list"
        )
    low, high, is_log = entry.get("low"), entry.get("high"), entry.get("log", False)
    if not isinstance(low, int | float) or not isinstance(high, int | float):
        raise InputError(f"'{name}' needs numbers as `low` and `high`")
    if not (isfinite(low) and isfinite(high) and low <= high):
        raise InputError(f"'{name}' needs a finite `low` that is not above `high`")
    if not isinstance(is_log, bool) or (is_log and low <= 0):
        raise InputError(f"'{name}' takes `log: true` or `false`, and true needs `low` above 0")
    return [low] if low == high else Range(low, high, is_log)


def _distinct(values: list[JsonValue]) -> list[JsonValue]:
    return list({json.dumps(value, sort_keys=True): value for value in values}.values())


def of_grid(grid: grids.Grid) -> Space:
    """Every value that the grid gives each parameter."""
    names = {name for part in grid for name in part}
    return parse({name: [v for part in grid for v in part.get(name, [])] for name in names})


def constants(grid: grids.Grid) -> Space:
    """The parameters that have one value throughout the grid."""
    return {
        name: values
        for name, values in of_grid(grid).items()
        if is_fixed({name: values}) and all(name in part for part in grid)
    }


def is_fixed(space: Space) -> bool:
    return all(isinstance(values, list) and len(values) == 1 for values in space.values())


def point_at(space: Space, shares: Mapping[str, float]) -> grids.Point:
    """The point that lies a share, from 0 to 1, along each dimension.

    Parameters
    ----------
    space
        The space that a search is given.
    shares
        A number from 0 to 1 for each of its parameters.
    """
    return {
        name: values.at(shares[name])
        if isinstance(values, Range)
        else values[min(max(int(shares[name] * len(values)), 0), len(values) - 1)]
        for name, values in sorted(space.items())
    }


def inside(space: Space, point: object) -> grids.Point:
    """The point that a search proposed, in plain values, if it is one of this space."""
    if not isinstance(point, Mapping) or point.keys() != space.keys():
        raise InputError(f"A point maps {', '.join(space)} to values, and {point!r} does not.")
    plain = {name: v.item() if hasattr(v, "item") else v for name, v in sorted(point.items())}
    for name, value in plain.items():
        if value not in space[name]:
            raise InputError(f"{name} = {value!r} lies outside the space: {space[name]}.")
    return plain


def within(space: Space, values: Mapping[str, object]) -> grids.Point:
    """Those of the values that lie in the space, in the space's own types."""
    found: grids.Point = {}
    for name, dimension in space.items():
        if name not in values or not isinstance(value := values[name], JSON_TYPES):
            continue
        if isinstance(dimension, list) and value in dimension:
            found[name] = dimension[dimension.index(value)]
        elif isinstance(dimension, Range) and value in dimension:
            found[name] = type(dimension.at(0))(value)
    return found


def only_point(grid: grids.Grid, own: object | None) -> grids.Point:
    """The parameters of an algorithm that needs no search."""
    if own is not None and is_fixed(parse(own)):
        space = constants(grid) | parse(own)
        return point_at(space, dict.fromkeys(space, 0))
    [point] = grids.points(grid)
    return point
