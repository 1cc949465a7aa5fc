"""A fitted model that answers in the user's own ids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from knnlab.core.errors import InputError
from knnlab.recommend.context import needs_of
from knnlab.serve import lists_file, model_file, reading, recommendations, stock, training
from knnlab.serve.histories import Histories
from knnlab.serve.ids import Id, OneOrMore
from knnlab.serve.models import Recipe, recipe_of
from knnlab.serve.output import Transcript, log
from knnlab.serve.reading import File, Input
from knnlab.serve.stock import Stock


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """What `knnlab.fit` and `knnlab.load` return. `account` says what was read and chosen."""

    model: recommendations.Model
    _histories: Histories
    account: str
    _recipe: Recipe | None = None  # a saved model's is in its parameters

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
        allow: Stock = None,
        exclude: Stock = None,
        names: Mapping[Any, str] | None = None,
        include_seen: bool = False,
        unknown: str = "error",
        output: File | None = None,
    ) -> pd.DataFrame:
        """The n best unrated items for `users` (default: all), or for someone who likes `items`.

        Parameters
        ----------
        users
            One id or several.
        items
            What someone who is not in the data likes, oldest first.
        n
            The length of each list.
        explain
            Adds the column because: a dict from the user's own items to their fractions of the
            score. A negative fraction counts against the item.
        allow
            List only these items: ids, a DataFrame or a `Path`.
        exclude
            Never list these items, which are given in the same way.
        names
            Names for the items, in place of the model's own.
        include_seen
            Also list what the user likes already.
        unknown
            With "skip", unknown `items` are passed over, and an unknown user gets popular items.
        output
            Also write the lists to this .csv, .parquet or .jsonl file.

        Returns
        -------
        The columns user, rank, item, name (if there are names), score and basis. The basis is
        "model", "text" for an item that nobody has yet, or "popular" if it is not personal.
        """
        model, histories = self.model, self._histories
        offered = stock.offered(histories, allow, exclude)
        question = recommendations.ask(
            model, histories, users, items, n, explain, offered, include_seen, unknown
        )
        rows = chain.from_iterable(recommendations.advise(model, histories, question))
        return self._frame(list(rows), recommendations.list_columns(explain), names, output)

    def similar(
        self,
        item: OneOrMore,
        n: int = 10,
        *,
        names: Mapping[Any, str] | None = None,
        allow: Stock = None,
        exclude: Stock = None,
        unknown: str = "error",
        output: File | None = None,
    ) -> pd.DataFrame:
        """Up to n items like `item`: the columns item, rank, similar, name and score.

        A model that takes an item table adds basis.

        Parameters
        ----------
        item
            One id or several.
        n
            The greatest length of each list.
        names
            Names for the items, in place of the model's own.
        allow
            List only these items: ids, a DataFrame or a `Path`.
        exclude
            Never list these items, which are given in the same way.
        unknown
            With "skip", an unknown `item` is passed over.
        output
            Also write the lists to this .csv, .parquet or .jsonl file.
        """
        model, histories = self.model, self._histories
        items = recommendations.ask_similar(model, histories, item, n, unknown)
        offered = stock.offered(histories, allow, exclude)
        rows = [
            r for at in items for r in recommendations.similar(model, histories, at, n, offered)
        ]
        return self._frame(rows, recommendations.similar_columns(model), names, output)

    def update(
        self, ratings: Input | Sequence[Input] = (), *, quiet: bool = False, **options: Any
    ) -> "Fitted":
        """A new model with the same parameters, fitted to this one's rows and to `ratings`.

        Parameters
        ----------
        ratings
            A DataFrame, a file or several. A file that has been added before is skipped.
        quiet
            Do not print the account of what was read.
        options
            `item_table` and `names` add items, and replace the rows of known ones. The others say
            how to read these ratings, where they differ from the first: `time_format`, `sheet`, ….
        """
        if self._histories.ledger is None:
            raise InputError(
                "This model was saved in format 1, which lacks the events and the reading options "
                "that an update needs. Fit it once more to all its rows. That one can be updated."
            )
        account = Transcript(None if quiet else log)
        histories = reading.read(ratings, options, account, needs_of(self.model), self._histories)
        if histories is self._histories:
            return self
        recipe = self._recipe or recipe_of(self.model)
        model = training.train(recipe, histories, account)
        return Fitted(model, histories, self.account + account.text, recipe)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, whole or not at all. It holds every user's id and history.

        Parameters
        ----------
        path
            The file, which is replaced if it exists.
        """
        model_file.write(Path(path), model_file.Saved(self.model, self._histories, self.account))

    def __repr__(self) -> str:
        users, items = self._histories.likes.shape
        return f"<{self.model!r} fitted to {users:,} users and {items:,} items>"

    def _frame(
        self,
        rows: list[Any],
        columns: list[str],
        given: Mapping[Any, str] | None,
        output: File | None,
    ) -> pd.DataFrame:
        histories = self._histories
        names = histories.names if given is None else histories.names_among(given)
        columns = [column for column in columns if column != "name" or names or given is not None]
        if output is not None:
            lists_file.write(Path(output), rows, columns, names, histories)
        cells = [lists_file.cells_of(row, names) for row in rows]
        return pd.DataFrame([[row[column] for column in columns] for row in cells], columns=columns)


def load(path: str | PathLike[str]) -> Fitted:
    """The model that `save` or `knnlab fit` wrote. Loading refits nothing, and runs no code.

    Parameters
    ----------
    path
        The file.
    """
    return Fitted(*model_file.read(Path(path)))
