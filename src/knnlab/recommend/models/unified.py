"""Any member of the family of Equation 3."""

from dataclasses import fields
from typing import Any, ClassVar, Self

from pydantic.dataclasses import dataclass

from knnlab.core.errors import InputError, nearest
from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.neighbours.family import PRESETS, Member
from knnlab.recommend.neighbours.family_model import FamilyModel
from knnlab.recommend.neighbours.scorer import Scorer


@dataclass(config=PARAMETERS, eq=False, kw_only=True)
class UnifiedKNN(Member, FamilyModel):
    """Any member of KUNN's family: s(u, i) = Σ_v Σ_j L · N · G · S (Eq. 3). The defaults give KUNN.

    Parameters
    ----------
    local
        L, which says what pairs count: "R_uj R_vj R_vi" or "R_vi".
    neighbourhoods
        N, as the weights of v ∈ KNN(u), u ∈ KNN(v), j ∈ KNN(i) and i ∈ KNN(j), under the keys "u",
        "v", "i" and "j".
    p_u
        The exponent, in W, of the count of the user u who is scored.
    p_i
        The same for the item i that is scored.
    p_v
        The same for the other user v.
    p_j
        The same for the item j that u and v share.
    p_g
        G = W^p_g, with 0 or 1.
    rescale
        S: "none", or the role whose neighbourhood's density divides the term.
    k_users
        How many similar users each user keeps as neighbours, or "all".
    k_items
        How many similar items each item keeps as neighbours, or "all".

    Examples
    --------
    >>> model = UnifiedKNN(neighbourhoods={"u": 1}, p_g=0).fit([[1, 1, 0], [1, 1, 1]])
    >>> model.explain(user=0, item=2)
    {0: 1.0, 1: 1.0}
    """

    space: ClassVar[WrittenSpace] = {
        "p_i": {"low": -0.8, "high": 0.2},
        "p_v": {"low": -1.0, "high": 0.0},
        "p_j": {"low": -1.0, "high": 0.0},
        "k_users": {"low": 20, "high": 1000, "log": True},
        "k_items": {"low": 10, "high": 1000, "log": True},
    }

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Self:
        """A row of the paper's Table 1, with any parameters changed."""
        if name not in PRESETS:
            raise InputError(f"There is no preset '{name}'. {nearest(name, PRESETS)}")
        return cls(**PRESETS[name] | changes)

    def _explain(self, scorer: Scorer, row: int, item: int) -> dict[int, float]:
        if not self.follows_paths and self.weight("i", "j"):
            raise InputError(
                "With L = R_vi, item neighbourhoods add a term that owes nothing to the user's "
                "preferences, so this member cannot be explained by them."
            )
        return super()._explain(scorer, row, item)

    def _member(self) -> Member:
        return Member(**{field.name: getattr(self, field.name) for field in fields(self)})
