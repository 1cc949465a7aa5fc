"""A fitted model that answers in the user's own ids."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from knnlab.serve import model_file, recommendations
from knnlab.serve.histories import Histories
from knnlab.serve.ids import Id, OneOrMore


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """What `knnlab.fit` and `knnlab.load` return. `account` says what was read and chosen."""

    model: recommendations.Model
    _histories: Histories
    account: str

    @property
    def users(self) -> list[Id]:
        """The ids of the model's rows."""
        return list(self._histories.users.values)

    @property
    def items(self) -> list[Id]:
        """The ids of the model's columns."""
        return list(self._histories.items.values)

    def recommend(
        self,
        users: OneOrMore | None = None,
        *,
        items: OneOrMore | None = None,
        n: int = 10,
        explain: bool = False,
        allow: OneOrMore | None = None,
        exclude: OneOrMore | None = None,
        names: Mapping[Any, str] | None = None,
        include_seen: bool = False,
    ) -> pd.DataFrame:
        """The n best unrated items for `users` (default: all), or for someone who likes `items`.

        Only items that are in `allow` and not in `exclude` are listed. The columns are user, rank,
        item, score and basis ("model" or "popular"). Names add name, and `explain` adds because,
        a dict from the user's own items to their fractions of the score. A negative fraction
        counts against the item. `items` are oldest first, and `include_seen` also lists what the
        user likes already.
        """
        model, histories = self.model, self._histories
        question = recommendations.ask(
            model, histories, users, items, n, explain, allow, exclude, include_seen
        )
        rows = chain.from_iterable(recommendations.advise(model, histories, question))
        frame = self._frame(rows, recommendations.Recommendation, "item", names)
        return frame if explain else frame.drop(columns="because")

    def similar(
        self, item: OneOrMore, n: int = 10, *, names: Mapping[Any, str] | None = None
    ) -> pd.DataFrame:
        """Up to n items like `item`, or like each of several: item, rank, similar and score."""
        model, histories = self.model, self._histories
        items = recommendations.ask_similar(model, histories, item, n)
        rows = chain.from_iterable(recommendations.similar(model, histories, at, n) for at in items)
        return self._frame(rows, recommendations.Similar, "similar", names)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, whole or not at all. It holds every user's id and history."""
        model_file.write(Path(path), model_file.Saved(self.model, self._histories, self.account))

    def __repr__(self) -> str:
        users, items = self._histories.likes.shape
        return f"<{self.model!r} fitted to {users:,} users and {items:,} items>"

    def _frame(
        self, rows: Iterable[tuple], kind: Any, named: str, given: Mapping[Any, str] | None
    ) -> pd.DataFrame:
        """Where there are names, the column name follows the column `named`."""
        frame, histories = pd.DataFrame(list(rows), columns=list(kind._fields)), self._histories
        if given is not None or histories.names:
            names = histories.names if given is None else histories.names_among(given)
            column = [names.get(one) for one in frame[named].tolist()]
            frame.insert(kind._fields.index(named) + 1, "name", column)
        return frame


def load(path: str | PathLike[str]) -> Fitted:
    """The model that `save` or `knnlab fit` wrote. Loading refits nothing, and runs no code."""
    return Fitted(*model_file.read(Path(path)))
