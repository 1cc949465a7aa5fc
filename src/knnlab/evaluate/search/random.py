"""Points drawn at random from the space."""

from collections.abc import Sequence

from knnlab.evaluate.grids import Point
from knnlab.evaluate.search.base import FromDefaults, Scored, uniform
from knnlab.evaluate.spaces import Space


class RandomSearch(FromDefaults):
    def sample(self, space: Space, done: Sequence[Scored], n: int, seed: int) -> list[Point]:
        return uniform(space, len(done), n, seed)

    def describe(self) -> str:
        return (
            f"Each tuned algorithm gets {self.trials} trials of a seeded random search, "
            "which starts at the model's defaults where they are known and lie in its space."
        )
