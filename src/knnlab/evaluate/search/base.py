"""What a search is: from the scores so far to the next batch of points."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from pydantic import Field, PositiveInt

from knnlab.evaluate import grids, spaces
from knnlab.evaluate.seeds import derived
from knnlab.schema import Section

BATCH = 5
Budget = Annotated[int, Field(ge=1, le=2000)]


class Domain(NamedTuple):
    """What one algorithm may try, and anything about it that its user might not expect."""

    grid: grids.Grid
    space: spaces.Space
    warnings: tuple[str, ...] = ()


class Scored(NamedTuple):
    point: grids.Point
    score: float  # on the first `select_by`


class Search(Section):
    kind: str
    first_split_only: bool = False
    sample_users: PositiveInt | None = None

    def propose(self, domain: Domain, done: Sequence[Scored], seed: int) -> list[grids.Point]:
        """The next batch, or none at the end.

        It depends on the arguments alone, which lets a killed search go on where it was.
        """
        raise NotImplementedError

    def domain(self, grid: grids.Grid, own: object | None, shipped: object | None) -> Domain:
        """From an algorithm's `grid`, its `space`, and the `space` of its class."""
        raise NotImplementedError

    def is_needed(self, grid: grids.Grid, own: object | None) -> bool:
        """False if the config leaves nothing to choose."""
        raise NotImplementedError

    def refuses(self, grid: grids.Grid, own: object | None) -> str | None:
        """What an algorithm with this grid and space lacks."""
        return None

    def describe(self) -> str:
        """Sentences for a methods section."""
        text = self._method()
        if self.sample_users:
            text += f" Trials are scored on at most {self.sample_users:,} randomly drawn users."
        if self.first_split_only:
            text += (
                " The choice made on the first split is used on all, although its training data "
                "may hold targets of the other splits."
            )
        return text

    def _method(self) -> str:
        raise NotImplementedError


class Sampling(Search):
    """A search that gives every algorithm the same number of trials in its space."""

    trials: Budget = 30

    def sample(
        self, space: spaces.Space, done: Sequence[Scored], n: int, seed: int
    ) -> list[grids.Point]:
        """The next n points."""
        raise NotImplementedError

    def propose(self, domain: Domain, done: Sequence[Scored], seed: int) -> list[grids.Point]:
        left = (1 if spaces.is_fixed(domain.space) else self.trials) - len(done)
        return self.sample(domain.space, done, min(left, BATCH), seed) if left > 0 else []

    def domain(self, grid: grids.Grid, own: object | None, shipped: object | None) -> Domain:
        """A constant of the grid, as in `k_items: 0`, says which variant is meant, so it stays."""
        constants = spaces.constants(grid)
        if own is not None:
            return Domain([], constants | spaces.parse(own))
        space = spaces.parse(shipped) if isinstance(shipped, Mapping) else {}
        if not space:
            return Domain([], spaces.of_grid(grid))
        warnings = []
        if pinned := sorted(constants.keys() & space.keys()):
            warnings.append(
                f"{', '.join(pinned)}: not searched, since the grid gives one value. "
                "To change that, give the algorithm a `space`."
            )
        return Domain([], spaces.of_grid(grid) | space | constants, tuple(warnings))

    def is_needed(self, grid: grids.Grid, own: object | None) -> bool:
        return own is None or not spaces.is_fixed(spaces.parse(own))


def uniform(space: spaces.Space, first: int, n: int, seed: int) -> list[grids.Point]:
    """Random points. Each value depends only on the seed, its trial and its parameter."""
    return [
        spaces.point_at(space, {name: derived(seed, trial, name) / 2**32 for name in space})
        for trial in range(first, first + n)
    ]
