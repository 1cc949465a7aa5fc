"""What a search is: from the scores so far to the next batch of points."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Annotated, NamedTuple

from pydantic import Field, PositiveInt

from knnlab.core.errors import InputError
from knnlab.core.kinds import sentence_of
from knnlab.core.section import Section
from knnlab.core.user_code import running
from knnlab.evaluate import grids, spaces
from knnlab.evaluate.seeds import derived

BATCH = 5
Budget = Annotated[int, Field(ge=1, le=2000)]


class Domain(NamedTuple):
    """What one algorithm may try, and anything about it that its user might not expect."""

    grid: grids.Grid
    space: spaces.Space
    warnings: tuple[str, ...] = ()
    defaults: grids.Point = {}  # the model's own


class Scored(NamedTuple):
    point: grids.Point
    score: float  # on the first `select_by`; minus infinity if the trial failed


class Search(Section):
    kind: str
    first_split_only: bool = False
    sample_users: PositiveInt | None = None

    @abstractmethod
    def propose(self, domain: Domain, done: Sequence[Scored], seed: int) -> list[grids.Point]:
        """The next batch, or none at the end.

        It depends on the arguments alone, which lets a killed search go on where it was.
        """

    @abstractmethod
    def domain(self, grid: grids.Grid, own: object | None, shipped: object | None) -> Domain:
        """From an algorithm's `grid`, its `space`, and the `space` of its class."""

    @abstractmethod
    def is_needed(self, grid: grids.Grid, own: object | None) -> bool:
        """False if the config leaves nothing to choose."""

    def refuses(self, grid: grids.Grid, own: object | None) -> str | None:
        """What an algorithm with this grid and space lacks."""
        return None

    @abstractmethod
    def describe(self) -> str:
        """Sentences for a methods section."""

    def shortcuts(self) -> str:
        """More of them, each after a space, for the settings that make any search cheaper."""
        text = ""
        if self.sample_users:
            text += f" Trials are scored on at most {self.sample_users:,} randomly drawn users."
        if self.first_split_only:
            text += (
                " The choice made on the first split is used on all, although its training data "
                "may hold targets of the other splits."
            )
        return text


class Sampling(Search):
    """A search that gives every algorithm the same number of trials in its space.

    A subclass's docstring is its sentence in the methods, and its fields are its settings.

    Parameters
    ----------
    kind
        Its name in the config, as `file.py:Class`.
    trials
        How many points each algorithm gets.
    first_split_only
        Whether the first split's choice is used on all splits.
    sample_users
        The most users that a trial is scored on.
    """

    trials: Budget = 30

    @abstractmethod
    def sample(
        self, space: spaces.Space, done: Sequence[Scored], n: int, seed: int
    ) -> list[grids.Point]:
        """The next n points, from the arguments alone, so that a killed search can go on.

        `done` has each earlier point with its score. `point_at` makes a point of the space.
        """

    def propose(self, domain: Domain, done: Sequence[Scored], seed: int) -> list[grids.Point]:
        left = (1 if spaces.is_fixed(domain.space) else self.trials) - len(done)
        if (n := min(left, BATCH)) <= 0:
            return []
        with running(self.kind):
            points = list(self.sample(deepcopy(domain.space), deepcopy(done), n, seed))
            if len(points) != n:
                raise InputError(f"sample was asked for {n} points, and gave {len(points)}.")
            return [spaces.inside(domain.space, point) for point in points]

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

    def describe(self) -> str:
        budget = f"Each tuned algorithm gets {self.trials} trials."
        return f"{budget} {sentence_of(self, 'search')}"


class FromDefaults(Sampling):
    """Its first trial takes each of the model's defaults that lies in the space."""

    def propose(self, domain: Domain, done: Sequence[Scored], seed: int) -> list[grids.Point]:
        points = super().propose(domain, done, seed)
        if not done:
            points[0] |= spaces.within(domain.space, domain.defaults)
        return points


def uniform(space: spaces.Space, first: int, n: int, seed: int) -> list[grids.Point]:
    """Random points. Each value depends only on the seed, its trial and its parameter."""
    return [
        spaces.point_at(space, {name: derived(seed, trial, name) / 2**32 for name in space})
        for trial in range(first, first + n)
    ]
