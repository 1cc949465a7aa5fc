"""The keys by which a config of release 1.0 steers the papers' studies."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from knnlab.core.section import Section


class Kunn(Section):
    splits: PositiveInt | None = None
    """The number of outer splits in the studies `kunn` and `extended`."""
    inner_splits: PositiveInt | None = None
    """The number of inner splits of each."""
    top_n: PositiveInt | None = None
    """The cut-off of their measures."""


class Kwknn(Section):
    test_share: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The share of rows in each holdout's test part."""
    k: PositiveInt | None = None
    """The poster's fixed k."""
    k_grid: Annotated[list[PositiveInt], Field(min_length=1)] | None = None
    """The values of k that tuning tries."""
    bandwidths: (
        Annotated[list[Literal["next", "range"] | PositiveFloat], Field(min_length=1)] | None
    ) = None
    """The bandwidths that the method `auto` tries."""
    inner_folds: Annotated[int, Field(ge=2)] | None = None
    """The number of folds for the grids of `classifiers`."""


class PaperKeys(Section):
    kunn: Kunn = Kunn()
    """Settings for the KUNN paper's studies."""
    kwknn: Kwknn = Kwknn()
    """Settings for the poster's study."""
