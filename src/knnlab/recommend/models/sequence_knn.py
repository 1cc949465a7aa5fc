"""Neighbours in time and in text: KUNN's exponents on counts, with the poster's kernels."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt, field_validator
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.core.kernels import COMPACT, KERNELS
from knnlab.recommend.base import PARAMETERS, Shapes, WrittenSpace
from knnlab.recommend.context import Context
from knnlab.recommend.matrices import scaled
from knnlab.recommend.neighbours.links import ItemLinks, links_of, raised
from knnlab.recommend.neighbours.sequence_model import SequenceModel, Window
from knnlab.recommend.sharing import shared
from knnlab.recommend.timeline import Timeline

LONGEST = 50  # the latest steps that vote


@dataclass(config=PARAMETERS, eq=False, kw_only=True)
class SequenceKNN(SequenceModel):
    """s(u, i) = Σ_a K((a − 1) / memory) · log(1 + e(h_a, i) · c(i)^popularity / smoothing), where

        e(j, i) = ((F + back · B) · c(j)^p_j + walk · Q P + alike · (T P + Q T) + t · S²)
                  · (1 + 3 t · S).

    h_a is the user's a-th latest item, and c is 1 more than an item's events. `ItemLinks`
    defines the matrices. t is `text` over the mean of S's entries, so that one value suits both
    tags and titles. Without an item table, S and T are empty.

    Parameters
    ----------
    memory
        The kernel's bandwidth, in steps, for the age of the user's items.
    back
        The weight of the items that came before j, beside those that came after it.
    walk
        The weight of the items that are two steps from j.
    alike
        The same, where one of the two steps goes to an item with similar features.
    text
        The weight of j's own similarity with i.
    p_j
        The exponent on the count of the user's item.
    popularity
        The exponent on the count of the recommended item.
    smoothing
        The larger it is, the less the logarithm flattens the evidence e.
    kernel
        K, by its name in the poster.
    reach
        Two items that are d steps apart count K((d − 1) / reach).
    window
        The greatest such d.
    k
        The neighbours that each item keeps in each of the matrices.
    features
        Which of the item table's features to use.
    """

    memory: float = Field(default=2.0, gt=0)
    back: float = Field(default=0.1, ge=0)
    walk: float = Field(default=40.0, ge=0)
    alike: float = Field(default=20.0, ge=0)
    text: float = Field(default=0.12, ge=0)
    p_j: float = Field(default=-0.2, ge=-2, le=2)
    popularity: float = Field(default=-0.1, ge=-2, le=2)
    smoothing: float = Field(default=5.0, gt=0)
    kernel: str = "exponential"
    reach: float = Field(default=4.0, gt=0)
    window: Window = 20
    k: PositiveInt = 300
    features: Literal["all", "tags", "none"] = "all"

    exact: ClassVar[bool] = False  # NumPy picks its float32 logarithm by the processor
    takes_items: ClassVar = True
    space: ClassVar[WrittenSpace] = {
        "memory": {"low": 0.7, "high": 20.0, "log": True},
        "back": {"low": 0.01, "high": 1.0, "log": True},
        "walk": {"low": 5.0, "high": 500.0, "log": True},
        "alike": {"low": 2.0, "high": 200.0, "log": True},
        "text": {"low": 0.02, "high": 0.5, "log": True},
        "p_j": {"low": -0.6, "high": 0.0},
        "popularity": {"low": -0.4, "high": 0.1},
        "smoothing": {"low": 0.5, "high": 50.0, "log": True},
    }

    @field_validator("kernel")
    @classmethod
    def _is_finite_at_zero(cls, name: str) -> str:
        if name not in (known := sorted(KERNELS.keys() - {"inverse"})):
            raise ValueError(f"be one of {', '.join(known)}")
        return name

    def _weigh(self, steps: np.ndarray, bandwidth: float) -> np.ndarray:
        """K, scaled to be 1 for the nearest step."""
        u, K = (steps - 1).clip(0) / bandwidth, KERNELS[self.kernel]
        return K(u) / K(np.zeros(1)) * ((u < 1) | (self.kernel not in COMPACT))

    def _recency(self, timeline: Timeline) -> np.ndarray:
        return (timeline.age <= LONGEST) * self._weigh(timeline.age, self.memory)

    def _transitions(self, timeline: Timeline, context: Context) -> sparse.csr_array:
        c, links = timeline.counts + 1, self._item_links(timeline, context)
        self._cosines_of_new = sparse.diags_array(1.0 * (c == 1), format="csr") @ links.cosines
        return self._weights(links, c)

    def _item_links(self, timeline: Timeline, context: Context) -> ItemLinks:
        g = self._weigh(np.arange(self.window + 1), self.reach)
        g[0] = timeline.has_baskets  # whose items are 0 steps apart
        features = self._features(context, timeline.items.shape[1])
        return shared(links_of, timeline, features, g, self.k)

    def _weights(self, links: ItemLinks, c: np.ndarray) -> sparse.csr_array:
        F, B, S, walks, alike, _ = links
        t = self.text / float(S.data.mean(dtype=float)) if S.nnz else 0
        e = scaled(F + self.back * B, c**self.p_j) + t * raised(S, 2)
        e = e + self.walk * walks + self.alike * alike
        w = scaled(e + 3 * t * e.multiply(S), None, c**self.popularity / self.smoothing)
        np.log1p(w.data, out=w.data)
        return w

    def _similarities(self, item: int) -> np.ndarray:
        """The item's row of w or, if nobody has the item, of S."""
        cosines = self._cosines_of_new[[item]]
        return cosines.toarray()[0] if cosines.nnz else super()._similarities(item)

    def _saved(self) -> Shapes:
        items = self.R_.shape[1]
        return super()._saved() | {"cosines_of_new": (items, items)}

    def _features(self, context: Context, items: int) -> sparse.csr_array:
        if context.features is None or self.features == "none":
            return sparse.csr_array((items, 0))
        features = sparse.csr_array(context.features)
        if features.shape[0] != items:
            raise InputError(
                f"There are features for {features.shape[0]:,} items, and R has {items:,}."
            )
        return features[:, context.is_tag] if self.features == "tags" else features
