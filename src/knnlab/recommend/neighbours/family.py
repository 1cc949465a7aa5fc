"""The family of Equation 3, s(u, i) = Σ_v Σ_j L · N · G · S, and the members in Table 1."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt
from pydantic.dataclasses import dataclass

from knnlab.recommend.base import PARAMETERS

Role = Literal["u", "v", "i", "j"]
PARTNERS: dict[Role, Role] = {"u": "v", "v": "u", "i": "j", "j": "i"}
Size = NonNegativeInt | Literal["all"]
Power = Annotated[float, Field(ge=-2, le=2)]  # wider ones overflow float32 on large counts


@dataclass(config=PARAMETERS, eq=False, kw_only=True)
class Member:
    """One choice of L, N, G and S. The defaults are KUNN's."""

    local: Literal["R_vi", "R_uj R_vj R_vi"] = "R_uj R_vj R_vi"
    neighbourhoods: dict[Role, NonNegativeFloat] = Field(default={"u": 1.0, "i": 1.0})
    p_u: Power = -0.5
    p_i: Power = -0.5
    p_v: Power = -0.5
    p_j: Power = -0.5
    p_g: Literal[0, 1] = 1
    rescale: Literal["none", "u", "v", "i", "j"] = "none"
    k_users: Size = 400
    k_items: Size = 100

    @property
    def follows_paths(self) -> bool:
        """Whether L asks for a path u → j → v → i."""
        return self.local != "R_vi"

    def keeps_weight(self, role: Role) -> bool:
        """Whether the role's factor in G · S is just its factor in W."""
        return self.p_g == 1 and self.rescale != role

    def weight(self, *roles: Role) -> float:
        """The total weight in N of these neighbourhoods."""
        return sum(self.neighbourhoods.get(role, 0.0) for role in roles)


_ITEM_BASED = {"neighbourhoods": {"j": 1}, "p_u": 0, "p_v": 0, "k_users": 0, "k_items": 500}

PRESETS: dict[str, dict[str, Any]] = {
    "user_based": {
        "local": "R_vi",
        "neighbourhoods": {"u": 1},
        "p_i": 0,
        "p_j": 0,
        "p_g": 0,
        "rescale": "u",
        "k_users": 50,
        "k_items": 0,
    },
    "item_based_unnormalised": _ITEM_BASED,
    "item_based": _ITEM_BASED | {"rescale": "j"},
    "kunn": {},
}


def preset(name: str, **changes: Any) -> Member:
    return Member(**PRESETS[name] | changes)


def bounded(k: Size, n: int) -> int:
    """k as a number of neighbours among n objects, of which one is the object itself."""
    return n - 1 if k == "all" else min(k, n - 1)
