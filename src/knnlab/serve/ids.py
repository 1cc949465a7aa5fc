"""The user's own ids for the rows or columns of R."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from knnlab.core.errors import InputError

Id = Hashable
OneOrMore = Id | Iterable[Id]


def text(one: Id) -> str:
    """An id as it would be typed. pandas makes floats of whole numbers that have gaps."""
    return str(int(one)) if isinstance(one, float) and one.is_integer() else str(one).strip()


def listed(ids: OneOrMore) -> list[Id]:
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]


class Ids:
    """Ids in the order of their positions. An id is found by its value, or else by its text."""

    def __init__(self, values: Sequence[Id], what: str) -> None:
        self.values, self.what = list(values), what
        self._by_value = {one: at for at, one in enumerate(self.values)}

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, position: int) -> Id:
        return self.values[position]

    def find(self, one: Id) -> int | None:
        try:
            return self._by_value[one]
        except KeyError:
            return self._by_text.get(text(one))
        except TypeError:
            raise InputError(f"Give {self.what}s as a flat list. {one!r} is no id.") from None

    def positions(self, ids: OneOrMore) -> np.ndarray:
        """The position of each id. All must be known."""
        positions = []
        for one in listed(ids):
            if (at := self.find(one)) is None:
                raise InputError(
                    f"There is no {self.what} '{one}' in the data. Its ids look like {self.sample}."
                )
            positions.append(at)
        return np.array(positions, np.int64)

    def mask(self, ids: OneOrMore) -> np.ndarray:
        """Which positions are among `ids`. Unknown ids are passed over."""
        mask = np.zeros(len(self), bool)
        mask[[at for at in map(self.find, listed(ids)) if at is not None]] = True
        return mask

    @property
    def sample(self) -> str:
        return ", ".join(map(repr, self.values[:3]))

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {text(one): at for at, one in enumerate(self.values)}
