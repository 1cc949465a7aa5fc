"""A fitted model that answers in the user's own ids."""

from collections.abc import Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from tqdm import tqdm

from knnlab.core.errors import InputError
from knnlab.data.prepare.account import without_examples
from knnlab.recommend.context import takes_items
from knnlab.serve import (
    lists_file,
    model_file,
    old_models,
    reading,
    recommendations,
    stock,
    training,
)
from knnlab.serve.ids import Id, OneOrMore, listed
from knnlab.serve.model_data import ModelData
from knnlab.serve.models import Recipe, recipe_of
from knnlab.serve.output import Log, Transcript, log
from knnlab.serve.recommendations import Model
from knnlab.serve.sources import File, Input
from knnlab.serve.stock import Stock

if TYPE_CHECKING:
    from knnlab.serve.classifier.fitted import FittedClassifier


class Fitted:
    """What `knnlab.fit` and `knnlab.load` return."""

    def __init__(
        self, data: ModelData, recipe: Recipe, account: Transcript, model: Model | None = None
    ) -> None:
        self._data, self._recipe, self._account, self._model = data, recipe, account, model

    @property
    def model(self) -> Model:
        """The fitted model itself."""
        return self._fitted_model()

    @property
    def account(self) -> str:
        """What was read and chosen."""
        return self._account.text

    @property
    def users(self) -> list[Id]:
        """The ids of the model's rows."""
        return list(self._data.users.values)

    @property
    def items(self) -> list[Id]:
        """The ids of the model's columns."""
        return list(self._data.items.values)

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
        force: bool = False,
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
            score. A negative fraction counts against the item. An adaptive model adds the key
            "(popularity)".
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
        force
            Replace that file even if it holds something other than such lists.

        Returns
        -------
        The columns user, rank, item, name (if there are names), score and basis. The basis is
        "model", "text" for an item that nobody has yet, or "popular" if it is not personal.
        """
        if output is not None:
            lists_file.require_free(Path(output), lists_file.RECOMMENDATIONS, force)
        data, offered = self._data, stock.offered(self._data, allow, exclude)
        question = recommendations.ask(
            self._asked(), data, users, items, n, explain, offered, include_seen, unknown
        )
        lists = recommendations.advise(self.model, data, question)
        lists = tqdm(lists, total=len(question.users), unit=" users", delay=1, disable=None)
        columns = ["user", "rank", "item", "name", "score", "basis"]
        if explain:
            columns.append("because")
        return self._frame(list(chain.from_iterable(lists)), columns, "item", names, output)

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
        force: bool = False,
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
        force
            Replace that file even if it holds something other than such lists.
        """
        if output is not None:
            lists_file.require_free(Path(output), lists_file.SIMILAR_ITEMS, force)
        data, offered = self._data, stock.offered(self._data, allow, exclude)
        items = recommendations.ask_similar(self._asked(), data, item, n, unknown)
        lists = (recommendations.similar(self.model, data, at, n, offered) for at in items)
        columns = ["item", "rank", "similar", "name", "score"]
        if takes_items(self.model):
            columns.append("basis")
        return self._frame(list(chain.from_iterable(lists)), columns, "similar", names, output)

    def update(
        self,
        ratings: Input | Sequence[Input] = (),
        *,
        forget: OneOrMore = (),
        quiet: bool = False,
        **options: Any,
    ) -> "Fitted":
        """A new model with the same parameters, fitted to this one's rows and to `ratings`.

        Parameters
        ----------
        ratings
            A DataFrame, a file or several. A file that has been added before is skipped.
        forget
            Users to remove, with all their rows.
        quiet
            Do not print the account of what was read.
        options
            `item_table` and `names` add items, and replace the rows of known ones. The others say
            how to read these ratings, where they differ from the first: `time_format`, `sheet`, ….
        """
        return self._updated(ratings, listed(forget), options, None if quiet else log)

    def _updated(
        self,
        ratings: Input | Sequence[Input],
        forget: list[Id],
        options: dict[str, Any],
        show: Log | None,
    ) -> "Fitted":
        if self._data.ledger is None:
            raise InputError(old_models.NO_UPDATE)
        account = Transcript(show, self.account)
        data = reading.updated(self._data, ratings, options, forget, account)
        if data is self._data:
            return self
        if forget:  # who may be among the sample ids
            account.text = without_examples(account.text)
        return Fitted(data, self._recipe, account, training.train(self._recipe, data, account))

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write one file, whole or not at all. It holds every user's id and history.

        Parameters
        ----------
        path
            The file. A new one can be read by its owner alone.
        force
            Replace the file even if it holds something other than a saved model.
        """
        model_file.require_free(Path(path), force)
        model_file.write(Path(path), model_file.Saved(self.model, self._data, self.account))

    def __repr__(self) -> str:
        users, items = self._data.likes.shape
        return f"<{self.model!r} fitted to {users:,} users and {items:,} items>"

    def _fitted_model(self) -> Model:
        """A command fits only once its question is known to be sound, to spare a wait."""
        if self._model is None:
            self._recipe = training.settled(self._recipe, self._data, self._account)
            self._model = training.train(self._recipe, self._data, self._account)
        return self._model

    def _asked(self) -> Model:
        """The model that a question is checked against, whether it is fitted yet or not."""
        return self._recipe.build() if self._model is None else self._model

    def _frame(
        self,
        rows: list[Any],
        columns: list[str],
        named: str,
        given: Mapping[Any, str] | None,
        output: File | None,
    ) -> pd.DataFrame:
        """The column name holds the names of the items in the column `named`."""
        names = self._data.names if given is None else self._data.names_among(given)
        if given is None and not names:
            columns.remove("name")
        cells = {c: [getattr(row, c) for row in rows] for c in columns if c != "name"}
        cells["name"] = [names.get(item) for item in cells[named]]
        cells = {column: cells[column] for column in columns}
        if output is not None:
            lists_file.write(Path(output), cells, names, self._data)
        return pd.DataFrame(cells)


def load(path: str | PathLike[str]) -> "Fitted | FittedClassifier":
    """The recommender or classifier that `save` or `knnlab fit` wrote. Loading runs no code.

    Parameters
    ----------
    path
        The file.
    """
    if model_file.is_classifier_file(Path(path)):
        from knnlab.serve.classifier.fitted import load_classifier  # which imports scikit-learn

        return load_classifier(Path(path))
    return load_recommender(path)


def load_recommender(path: str | PathLike[str]) -> Fitted:
    model, data, account = model_file.read(Path(path))
    return Fitted(data, recipe_of(model), Transcript(text=account), model)
