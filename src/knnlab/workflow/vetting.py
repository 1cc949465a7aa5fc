"""That a model takes its grid, and has and needs only what its study allows.

Planning sees to this. For a model in an environment of its own, its search does.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypedDict

from knnlab.core.errors import InputError
from knnlab.evaluate import grids, models, spaces
from knnlab.evaluate.search.base import Domain
from knnlab.recommend.context import needs_of, require_context


class Demands(TypedDict):
    """What a set-up asks of any model."""

    methods: dict[str, list[str]]  # by what asks for them, the methods of which it needs one
    refusals: dict[str, str]  # by need, why it cannot be met


def needs_over(
    make: Callable[..., Any],
    domain: Domain,
    methods: Mapping[str, Sequence[str]],
    changes: grids.Point | None = None,
) -> list[str] | None:
    """All that the model needs at any point, or None if it takes no context. Nothing is fitted."""
    needs: frozenset[str] | None = None
    for point in grids.points(domain.grid) if domain.grid else _corners(domain.space):
        built = models.build(make, models.seeded(make, point | (changes or {}), 0))
        for why, names in methods.items():
            if not any(hasattr(built, name) for name in names):
                raise InputError(
                    f"{make.__name__} needs the method `{'` or `'.join(names)}` {why}."
                )
        if hasattr(built, "scores") and (own := needs_of(built)) is not None:
            require_context(built)
            needs = own | (needs or set())
    return None if needs is None else sorted(needs)


def require_allowed(needs: Collection[str] | None, refusals: Mapping[str, str]) -> None:
    for need, refusal in refusals.items():
        if need in (needs or ()):
            raise InputError(refusal)


def _corners(space: spaces.Space) -> list[grids.Point]:
    """Points that between them have each parameter at both its ends, or at each of its choices."""
    middle = spaces.point_at(space, dict.fromkeys(space, 0.5))
    ends = {n: [v.low, v.high] if isinstance(v, spaces.Range) else v for n, v in space.items()}
    return [middle, *(middle | {name: value} for name in ends for value in ends[name])]
