"""KUNN (Verstrepen and Goethals, 2014)."""

from typing import ClassVar

from pydantic.dataclasses import dataclass

from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.neighbours.family import Member, Size, preset
from knnlab.recommend.neighbours.family_model import FamilyModel


@dataclass(config=PARAMETERS, eq=False)
class KUNN(FamilyModel):
    """KUNN, which unifies user-based and item-based neighbours.

    s(u, i) = (s_U(u, i) + s_I(u, i)) / √(c(u) c(i)) (Eq. 10), where c counts preferences.

    Parameters
    ----------
    k_users
        How many similar users each user keeps as neighbours, or "all". 0 switches the user part s_U
        off.
    k_items
        How many similar items each item keeps as neighbours, or "all". 0 switches the item part s_I
        off.

    Examples
    --------
    >>> KUNN(k_users=2, k_items=2).fit([[1, 0, 0], [1, 1, 0], [0, 1, 1]]).recommend([0], n=1)
    array([[1]])
    """

    k_users: Size = 400
    k_items: Size = 100

    space: ClassVar[WrittenSpace] = {
        "k_users": {"low": 10, "high": 1000, "log": True},
        "k_items": {"low": 5, "high": 1000, "log": True},
    }

    def _member(self) -> Member:
        return preset("kunn", k_users=self.k_users, k_items=self.k_items)
