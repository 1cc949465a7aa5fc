"""The keys by which a config of release 1.0 steers the papers' studies."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from knnlab.core.section import Section


class Kunn(Section):
    splits: PositiveInt | None = None
    inner_splits: PositiveInt | None = None
    top_n: PositiveInt | None = None


class Kwknn(Section):
    test_share: Annotated[float, Field(gt=0, lt=1)] | None = None
    k: PositiveInt | None = None
    k_grid: Annotated[list[PositiveInt], Field(min_length=1)] | None = None
    bandwidths: (
        Annotated[list[Literal["next", "range"] | PositiveFloat], Field(min_length=1)] | None
    ) = None
    inner_folds: Annotated[int, Field(ge=2)] | None = None


class PaperKeys(Section):
    kunn: Kunn = Kunn()
    kwknn: Kwknn = Kwknn()
