"""The interface of a recommender: `fit` and `scores`. The rest has a plain default."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ConfigDict
from scipy import sparse

from knnlab.core.errors import InputError, require_among
from knnlab.core.user_code import is_built_in
from knnlab.recommend.hooks import Hooks
from knnlab.recommend.matrices import as_preferences, checked, positions
from knnlab.recommend.ranks import best_of, scored_blocks

# Every model is a pydantic dataclass with these settings, so a wrong parameter fails at once.
PARAMETERS = ConfigDict(extra="forbid", allow_inf_nan=False)

WrittenSpace = dict[str, dict[str, float] | list[Any]]
State = dict[str, np.ndarray | sparse.csr_array]
Shapes = dict[str, tuple[int, ...]]


class Recommender(ABC):
    """A model of positive-only preferences R, a sparse matrix of users × items."""

    space: ClassVar[WrittenSpace] = {}  # what a search tries unless the config says otherwise
    exact: ClassVar[bool] = True  # False if the processor can change the rounding of a score

    def fit(self, R: Any) -> Self:
        """Learn from R, in which every entry above 0 is one preference."""
        self.R_ = as_preferences(R)
        try:
            self._fit(self.R_)
        except BaseException:
            del self.R_  # or an earlier fit would answer for the new R
            raise
        return self

    def scores(self, users: ArrayLike) -> np.ndarray:
        """s(u, i) for the given rows of R and all items, known ones included."""
        return self._scores(self._rows(users))

    def scores_new(self, histories: Any) -> np.ndarray:
        """Scores for users who are not in R, from their rows of preferences, without a refit."""
        self._refuse_stale("scores_new", "fit", "scores")
        return self._scores_new(self._histories(histories))

    def recommend(self, users: ArrayLike, n: int = 10) -> np.ndarray:
        """Each user's n best unknown items, best first, ties to the lower index.

        A row ends in -1s if its user has fewer than n unknown items.
        """
        rows, n = self._rows(users), _length(n)
        empty = rows[self.R_.indptr[rows] == self.R_.indptr[rows + 1]]
        if empty.size:
            others = f" (nor have {empty.size - 1:,} more)" if empty.size > 1 else ""
            warnings.warn(
                f"User {empty[0]} has no preferences{others}, so the list says nothing about "
                "them. knnlab.fit gives such users popular items, and marks them.",
                stacklevel=2,
            )
        return top_items(self, self.R_, rows, min(n, self.R_.shape[1]))[0]

    def similar(self, item: int, n: int = 10) -> tuple[np.ndarray, np.ndarray]:
        """At most n other items that the model relates to this one, best first, with scores."""
        item, n = self._item(item), _length(n)
        scores = self._similarities(item).astype(float)
        scores[item] = 0
        best = best_of(np.where(scores > 0, scores, np.nan), n)
        return best, scores[best]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, as in scikit-learn."""
        parameters = inspect.signature(type(self)).parameters.values()
        named = [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        if len(named) < len(parameters):  # it passes the others on to a dataclass
            fields = getattr(self, "__dataclass_fields__", {})
            named = [name for name in fields if name in vars(self)] + named
        return {name: getattr(self, name) for name in named}

    def set_params(self, **changes: Any) -> Self:
        """Change parameters, and forget any fit."""
        current = self.get_params()
        require_among(changes, current, f"{type(self).__name__} has no parameter")
        self.__dict__ = vars(type(self)(**current | changes))
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(**deepcopy(self.get_params()))

    @abstractmethod
    def _fit(self, R: sparse.csr_array) -> None: ...

    @abstractmethod
    def _scores(self, users: np.ndarray) -> np.ndarray: ...

    def _scores_new(self, histories: sparse.csr_array) -> np.ndarray:
        raise InputError(f"{type(self).__name__} cannot score new users: it lacks scores_new.")

    def _similarities(self, item: int) -> np.ndarray:
        raise InputError(
            f"{type(self).__name__} does not relate items to each other here. "
            "For similar items, use a model that does, such as ItemKNN."
        )

    def _saved(self) -> Shapes:
        """The shape of each array that is saved beside R. The one named "x" is `self._x`."""
        return {}

    def _state(self) -> State:
        """All that the fit found, as arrays. With the parameters, it is the whole model."""
        self._require_fit()
        return {"R": self.R_} | {name: getattr(self, f"_{name}") for name in self._saved()}

    def _restore(self, state: Mapping[str, Any]) -> None:
        """Become the fitted model that gave this `_state`."""
        self.R_ = as_preferences(state["R"])
        for name, shape in self._saved().items():
            setattr(self, f"_{name}", restored(state, name, shape))

    def _require_fit(self) -> None:
        if not hasattr(self, "R_"):
            raise InputError(f"Call fit before using {type(self).__name__}.")

    def _rows(self, users: ArrayLike) -> np.ndarray:
        self._require_fit()
        return positions(users, self.R_.shape[0], "user")

    def _item(self, item: int) -> int:
        self._require_fit()
        return int(positions([item], self.R_.shape[1], "item")[0])

    def _histories(self, histories: Any) -> sparse.csr_array:
        self._require_fit()
        histories = as_preferences(histories)
        if histories.shape[1] != self.R_.shape[1]:
            raise InputError(
                f"A history needs a column for each of R's {self.R_.shape[1]:,} items, "
                f"but has {histories.shape[1]:,}."
            )
        return histories

    def _refuse_stale(self, method: str, *sources: str) -> None:
        """Refuse to answer as the parent would, where a subclass changed what the answer needs."""
        for cls in type(self).__mro__:
            own = {name.removeprefix("_") for name in vars(cls)}
            if is_built_in(cls) or method in own:
                return
            if changed := sorted(own.intersection(sources)):
                raise InputError(
                    f"{cls.__name__} has its own {changed[0]}, so it needs its own {method} too: "
                    "the inherited one would answer for the parent class."
                )


def restored(state: Mapping[str, Any], name: str, shape: tuple[int, ...]) -> Any:
    """A checked part of a saved state."""
    part = state[name]
    if part.shape != shape:
        raise InputError(f"The saved model's '{name}' has shape {part.shape}, which does not fit.")
    return checked(part) if sparse.issparse(part) else part


def top_items(
    model: Any, R: sparse.csr_array, users: np.ndarray, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """The n best items outside R and their scores, for any model that has `scores`."""
    if shortcut := Hooks.of(model).top:
        return shortcut(R, users, n)
    items, best = np.full((len(users), n), -1), np.full((len(users), n), np.nan)
    for block, scores in scored_blocks(model, users, R):
        for at, row in enumerate(scores, block.start):
            order = best_of(row, n)
            items[at, : len(order)], best[at, : len(order)] = order, row[order]
    return items, best


def _length(n: int) -> int:
    if not isinstance(n, int | np.integer) or n < 1:
        raise InputError(f"n must be at least 1, and a whole number, not {n!r}.")
    return int(n)
