"""Every point of the grid (Section 5.3), as one batch, which shares the most work."""

from collections.abc import Sequence

from knnlab.core.errors import InputError
from knnlab.evaluate import grids, spaces
from knnlab.evaluate.search.base import Domain, Scored, Search


class GridSearch(Search):
    def propose(self, domain: Domain, done: Sequence[Scored], seed: int) -> list[grids.Point]:
        return [] if done else grids.points(domain.grid)

    def domain(self, grid: grids.Grid, own: object | None, shipped: object | None) -> Domain:
        if reason := self.refuses(grid, own):
            raise InputError(reason)
        if grids.size(grid) == 1:  # a model that stops early is searched even so
            grid = [{name: [value] for name, value in spaces.only_point(grid, own).items()}]
        return Domain(grid, spaces.of_grid(grid))

    def is_needed(self, grid: grids.Grid, own: object | None) -> bool:
        return grids.size(grid) > 1

    def refuses(self, grid: grids.Grid, own: object | None) -> str | None:
        if own is None or any(grid) or spaces.is_fixed(spaces.parse(own)):
            return None
        return (
            "it has a `space` but no `grid`, and the study's search is `grid`. Give it a `grid`, "
            "or give the study `search: {kind: tpe, trials: 30}`"
        )

    def describe(self) -> str:
        return "Every point of each tuned algorithm's grid is tried."
