"""The usual similarities of two rows x and y of ones, which have o ones in common."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.neighbours.search import (
    CORRELATION,
    RATIO,
    Formula,
    Neighbours,
    power,
    search,
)


class Lists(NamedTuple):
    """Each x's neighbours y. The weight of one is own[x] · its value in `side` · other[y]."""

    side: Neighbours
    own: np.ndarray
    other: np.ndarray

    def unweighted(self) -> "Lists":
        ones = np.ones(len(self.own))
        return Lists(self.side.unweighted(), ones, ones)

    def totals(self, k: int) -> np.ndarray:
        return self.band(0, k) @ np.ones(len(self.own))

    def scaled(self, factors: np.ndarray) -> "Lists":
        return self._replace(own=self.own * factors)

    def band(self, skip: int, k: int) -> sparse.csr_array:
        return self.side.band(skip, k, self.own, self.other)


@dataclass(config=PARAMETERS, eq=False, kw_only=True)
class Similarity:
    """sim(x, y), where x keeps the list, h is the `shrinkage`, and c counts a row's ones.

    cosine       o / (√(c(x) c(y)) + h)
    asymmetric   o / (c(x)^α c(y)^(1 − α) + h)
    jaccard      o / (c(x) + c(y) − o + h)
    tversky      o / (o + α (c(x) − o) + β (c(y) − o) + h)
    dot          o
    correlation  1 / (2 − r · o / (o + h)), with Pearson's r over all columns

    Rows with nothing in common are never neighbours.
    """

    similarity: Literal["cosine", "asymmetric", "jaccard", "tversky", "dot", "correlation"] = (
        "cosine"
    )
    shrinkage: NonNegativeFloat = 0.0
    alpha: Annotated[float, Field(ge=0, le=2)] = 0.5
    beta: Annotated[float, Field(ge=0, le=2)] = 0.5
    include_self: bool = False

    def _search_key(self) -> object:
        """Equal for settings that find the same neighbours."""
        alpha = self.alpha if self.similarity in ("asymmetric", "tversky") else None
        beta = self.beta if self.similarity == "tversky" else None
        shrinkage = None if self.similarity == "dot" else self.shrinkage
        return self.similarity, shrinkage, alpha, beta, self.include_self

    def _exponents(self) -> tuple[float, float]:
        """Of c(x) and c(y), for the similarities that divide by their product."""
        if self.similarity == "asymmetric":
            return self.alpha, 1 - self.alpha
        return (0.5, 0.5) if self.similarity == "cosine" else (0, 0)

    def _formula(self, x: np.ndarray, y: np.ndarray, columns: int) -> Formula:
        """The similarity for rows with these counts."""
        x, y, h = x.astype(float), y.astype(float), float(self.shrinkage)
        if self.similarity == "correlation":
            x_spread, y_spread = np.sqrt(x * (columns - x)), np.sqrt(y * (columns - y))
            return Formula(CORRELATION, x_spread, x, y_spread, y, float(columns), h)
        if self.similarity in ("jaccard", "tversky"):
            a, b = (self.alpha, self.beta) if self.similarity == "tversky" else (1.0, 1.0)
            return Formula(RATIO, 0 * x, a * x, 0 * y, b * y, float(1 - a - b), h)
        (a, b), h = self._exponents(), 0.0 if self.similarity == "dot" else h
        return Formula(RATIO, power(x, a), 0 * x, power(y, b), 0 * y, 0.0, h)

    def _search(self, rows: sparse.csr_array, transposed: sparse.csr_array, k: int) -> Lists:
        counts, ones = np.diff(rows.indptr), np.ones(rows.shape[1])
        formula = self._formula(counts, counts, rows.shape[1])
        if self.similarity in ("cosine", "asymmetric", "dot") and not formula.shrinkage:
            own, other = (power(counts, -exponent) for exponent in self._exponents())
            found = search(rows, transposed, k, ones, other, None, self.include_self)
        else:
            own = other = np.ones(len(counts))
            found = search(rows, transposed, k, ones, other, formula, self.include_self)
        return Lists(found, own, other)
