"""The user's own ids for the rows or columns of R."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from unicodedata import normalize

import numpy as np

from knnlab.core.errors import InputError

Id = Hashable
OneOrMore = Id | Iterable[Id]


def text(one: Id) -> str:
    """An id as it would be typed. pandas makes floats of whole numbers that have gaps."""
    return str(int(one)) if isinstance(one, float) and one.is_integer() else str(one).strip()


def _as_typed(one: Id) -> str:
    return normalize("NFC", text(one)).replace("\xa0", " ")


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
            return self._by_text.get(_as_typed(one))
        except TypeError:
            raise InputError(f"Give {self.what}s as a flat list. {one!r} is no id.") from None

    def positions(self, ids: OneOrMore, unknown: str = "error") -> np.ndarray:
        """The position of each id. With "skip", it is -1 for one that is not known."""
        if unknown not in ("error", "skip"):
            raise InputError(f"`unknown` is 'error' or 'skip', not {unknown!r}.")
        ids = listed(ids)
        positions = [self.find(one) for one in ids]
        if missing := [one for one, at in zip(ids, positions, strict=True) if at is None]:
            problem = f"There is no {self.what} '{missing[0]}' in the data"
            if unknown == "error":
                raise InputError(
                    f"{problem}. Its ids look like {self.sample}. To pass over such ids, set "
                    "`unknown` to skip."
                )
            if len(missing) > 1:
                problem += f", nor {len(missing) - 1:,} more that were asked for"
            warnings.warn(f"{problem}.", stacklevel=4)
        return np.array([-1 if at is None else at for at in positions], np.int64)

    def known(self, ids: OneOrMore, unknown: str) -> list[Id]:
        """The ids as the data has them, without any that are skipped."""
        return [self.values[at] for at in self.positions(ids, unknown) if at >= 0]

    def mask(self, ids: OneOrMore) -> np.ndarray:
        """Which positions are among `ids`. Unknown ids are passed over."""
        mask = np.zeros(len(self), bool)
        mask[[at for at in map(self.find, listed(ids)) if at is not None]] = True
        return mask

    @cached_property
    def texts(self) -> list[str]:
        return list(map(text, self.values))

    @property
    def sample(self) -> str:
        return ", ".join(map(repr, self.values[:3]))

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {_as_typed(one): at for at, one in enumerate(self.values)}
