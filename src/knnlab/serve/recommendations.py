"""Lists for known users and for someone new, with their reasons, and similar items."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.core.user_code import is_built_in
from knnlab.recommend.base import top_items
from knnlab.recommend.context import Context, context_for, needs_of, takes_items
from knnlab.recommend.hooks import Hooks
from knnlab.recommend.neighbours.model import POPULARITY, NeighbourModel
from knnlab.recommend.neighbours.scorer import Scorer
from knnlab.recommend.ranks import Rules, best_of, scored_blocks
from knnlab.serve.ids import Id, OneOrMore, listed
from knnlab.serve.model_data import ModelData

USERS_PER_BLOCK = 256
Best = list[tuple[int, float]]  # items with their scores, best first


class Model(Protocol):
    """`Hooks` lists what else it may have."""

    def fit(self, R: sparse.csr_array, /) -> object: ...

    def scores(self, users: np.ndarray, /) -> np.ndarray: ...


class Recommendation(NamedTuple):
    user: Id  # None for someone who is not in the data
    rank: int
    item: Id
    score: float
    basis: str  # "model"; "text" for an item that nobody has; "popular" if it is not personal
    because: dict[Id, float]  # the user's own items and any POPULARITY, with fractions of the score


class Similar(NamedTuple):
    item: Id
    rank: int
    similar: Id
    score: float
    basis: str  # "text" if nobody has one of the two items, and else "model"


class Question(NamedTuple):
    """What is asked of a model, checked and in positions."""

    ids: list[Id]  # of the users
    users: np.ndarray  # -1 for one who is unknown
    newcomer: sparse.csr_array | None  # if given, the only one who is asked about
    n: int
    explain: bool
    offered: np.ndarray | None  # which items may be listed; None: all
    include_seen: bool
    context: tuple[Context, ...] = ()  # the newcomer's context, if the model has `needs`


class _Newcomer(NamedTuple):
    """A neighbour model that has linked someone new once, for their list and all its reasons."""

    model: NeighbourModel
    scorer: Scorer

    def scores_new(self, *_: object) -> np.ndarray:
        return self.scorer.scores(np.zeros(1, np.int64))

    def explain_new(self, history: object, item: int, *_: object) -> dict[int, float]:
        return self.model._explain(self.scorer, 0, item)


def ask(
    model: Model,
    data: ModelData,
    users: OneOrMore | None = None,
    items: OneOrMore | None = None,
    n: int = 10,
    explain: bool = False,
    offered: np.ndarray | None = None,
    include_seen: bool = False,
    unknown: str = "error",
) -> Question:
    """The model need not be fitted yet, so that a mistake is refused before the wait."""
    name, hooks = type(model).__name__, Hooks.of(model)
    if users is not None and items is not None:
        raise InputError("Give `users` or `items`, not both.")
    _require_length(n)
    if explain and not (hooks.explain if items is None else hooks.explain_new):
        raise InputError(f"{name} cannot explain; the neighbour models can.")
    if items is None:
        ids = data.users.values if users is None else listed(users)
        rows = data.users.positions(ids, unknown)
        return Question(ids, rows, None, n, explain, offered, include_seen)
    if not hooks.scores_new:
        raise InputError(
            f"{name} has no scores_new, so it cannot serve someone new without refitting. "
            "knnlab.recommend_for refits."
        )
    items = data.items.known(items, unknown)
    context: tuple[Context, ...] = ()
    if (needs := needs_of(model)) is not None:
        if unmet := needs & {"times", "values"}:
            raise InputError(f"{name} needs {min(unmet)}, and someone new is only a list of items.")
        if is_built_in(type(model)):  # which has taken what it needs from the item table
            context = (Context.of(data.events_of(items)),)
        else:
            table = data.prepared.item_table if data.prepared else None
            context = (context_for(model, data.events_of(items), table),)
    row = data.row_of(items)
    return Question([None], np.zeros(1, np.int64), row, n, explain, offered, include_seen, context)


def advise(model: Any, data: ModelData, question: Question) -> Iterator[list[Recommendation]]:
    """A list for each user in turn. It holds no item that they have rated, whatever the rating,
    but with `include_seen` it may hold those that they like.
    """
    ids, users, newcomer, n, explain, offered, include_seen, _ = question
    is_by_text, popularity_term = _by_text(model, data), Hooks.of(model).popularity_term
    likes, rated = (data.likes, data.rated) if newcomer is None else (newcomer, newcomer)
    barred = rated - likes if include_seen else rated
    items, popular = data.items.values, data.popular
    if offered is not None:
        popular = popular[offered[popular]]
    if newcomer is not None and isinstance(model, NeighbourModel) and is_built_in(type(model)):
        model = _Newcomer(model, model._scorer_of(newcomer, *question.context))
    if newcomer is None and offered is None and not include_seen:
        lists = _from_top_lists(model, data, users[users >= 0], min(n, len(items)))
    else:
        lists = _from_all_scores(model, likes, barred, question)
    for asked, row in zip(ids, users.tolist(), strict=True):
        user = data.users[row] if newcomer is None and row >= 0 else asked
        best, n_likes = next(lists) if row >= 0 else [], len(_row(likes, row))
        best = [(item, score) for item, score in best if n_likes and score != 0]  # 0 says nothing
        advice = []
        for rank, (item, score) in enumerate(best, 1):
            shares = _shares(model, row, question, item) if explain else {}
            total = abs(sum(shares.values())) or abs(score)  # so that a share keeps its sign
            because = {j if j == POPULARITY else items[j]: s / total for j, s in shares.items()}
            basis = "text" if is_by_text[item] else "model"
            if popularity_term and score == popularity_term(n_likes, item):
                basis = "popular"
            advice.append(Recommendation(user, rank, items[item], score, basis, because))
        if len(best) < n:
            taken = {*_row(barred, row).tolist(), *(item for item, _ in best)}
            spare = [item for item in popular[: n + len(taken)].tolist() if item not in taken]
            for rank, item in enumerate(spare[: n - len(best)], len(best) + 1):
                advice.append(Recommendation(user, rank, items[item], np.nan, "popular", {}))
        yield advice


def ask_similar(
    model: Model, data: ModelData, items: OneOrMore, n: int, unknown: str = "error"
) -> np.ndarray:
    """The items' positions, if the model can give n items like each."""
    _require_length(n)
    if not Hooks.of(model).similar:
        raise InputError(f"{type(model).__name__} has no method similar; the item models have.")
    return data.items.positions(data.items.known(items, unknown))


def similar(
    model: Any, data: ModelData, item: int, n: int, offered: np.ndarray | None
) -> list[Similar]:
    ids, is_by_text = data.items, _by_text(model, data)
    depth = n if offered is None else n + np.count_nonzero(~offered)
    found = zip(*model.similar(item, min(depth, len(ids))), strict=True)
    best = [(other, score) for other, score in found if offered is None or offered[other]][:n]
    bases = ["text" if is_by_text[item] or is_by_text[other] else "model" for other, _ in best]
    return [
        Similar(ids[item], rank, ids[other], float(score), basis)
        for rank, ((other, score), basis) in enumerate(zip(best, bases, strict=True), 1)
    ]


def _by_text(model: Model, data: ModelData) -> np.ndarray:
    """Marks the items that the model can know only from the item table."""
    return (data.counts == 0) & takes_items(model)


def _shares(model: Model, user: int, question: Question, item: int) -> dict[Any, float]:
    if (newcomer := question.newcomer) is None:
        return model.explain(user, item)  # type: ignore[attr-defined]
    return model.explain_new(newcomer, item, *question.context)  # type: ignore[attr-defined]


def _from_all_scores(
    model: Model, likes: sparse.csr_array, barred: sparse.csr_array, question: Question
) -> Iterator[Best]:
    users, context = question.users[question.users >= 0], question.context
    rules = Rules(True, question.offered, (lambda _: context[0]) if context else None)
    for block, scores in scored_blocks(model, users, likes, question.newcomer is not None, rules):
        for user, row in zip(users[block], scores, strict=True):
            row[_row(barred, user)] = np.nan
            best = best_of(row, min(question.n, len(row)))
            yield list(zip(best.tolist(), row[best].tolist(), strict=True))


def _from_top_lists(model: Model, data: ModelData, users: np.ndarray, n: int) -> Iterator[Best]:
    """Faster for a neighbour model, which then visits only the items that it can reach."""
    # A model hides its own R at no cost. Its lists are taken deep enough to lose the rest.
    likes = model.R_ if is_built_in(type(model)) else data.likes  # type: ignore[attr-defined]
    others = np.diff(data.rated.indptr) - np.diff(likes.indptr)
    for first in range(0, len(users), USERS_PER_BLOCK):
        block = users[first : first + USERS_PER_BLOCK]
        depth = min(n + int(others[block].max()), likes.shape[1])
        for user, top, score in zip(block, *top_items(model, likes, block, depth), strict=True):
            keep = (top >= 0) & ~np.isin(top, _row(data.rated, user))
            yield list(zip(top[keep][:n].tolist(), score[keep][:n].tolist(), strict=True))


def _row(matrix: sparse.csr_array, row: int) -> np.ndarray:
    """Empty for row -1."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def _require_length(n: int) -> None:
    if not isinstance(n, int | np.integer) or n < 1:
        raise InputError(f"n must be a whole number of at least 1, not {n!r}.")
