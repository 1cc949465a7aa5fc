"""Grids in an order of their own, so that the order in the config changes no choice."""

import json
import re
from contextlib import suppress
from itertools import product
from math import prod
from typing import Any

Grid = list[dict[str, list[Any]]]
Point = dict[str, Any]


def _order(value: Any) -> tuple[int, float, str]:
    if isinstance(value, int | float):
        return 0, value, ""
    return 1, 0, json.dumps(value, sort_keys=True)


def with_numbers(value: Any) -> Any:
    """YAML reads 1e-3, and everything after --config, as text."""
    if isinstance(value, dict):
        return {name: with_numbers(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [with_numbers(inner) for inner in value]
    if isinstance(value, str) and re.fullmatch(r"-?[\d.]+(e[+-]?\d+)?", value):
        with suppress(ValueError):
            return int(value) if value.lstrip("-").isdecimal() else float(value)
    return value


def canonical(grid: dict[str, Any] | list[dict[str, Any]]) -> Grid:
    """A list of products, each with sorted names and sorted lists of values."""
    parts = [
        {
            name: sorted(values, key=_order) if isinstance(values, list) else [values]
            for name, values in sorted(part.items())
        }
        for part in (grid if isinstance(grid, list) else [grid])
    ]
    return sorted(parts, key=_order)


def points(grid: Grid) -> list[Point]:
    """Every point once, smaller values first."""
    every = [dict(zip(part, row, strict=True)) for part in grid for row in product(*part.values())]
    unique = {json.dumps(point, sort_keys=True): point for point in every}
    return sorted(unique.values(), key=lambda p: [(name, _order(p[name])) for name in sorted(p)])


def size(grid: Grid) -> int:
    return sum(prod(map(len, part.values())) for part in grid)
