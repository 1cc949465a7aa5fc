"""All that knnlab asks of a recommender beyond `fit` and `scores`. Any object may have these."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from knnlab.core.user_code import is_built_in

Hook = Callable[..., Any] | None
SHORTCUTS = "rank", "top", "rank_shared"


class Hooks(NamedTuple):
    """A model's attributes of these names, with a default for each that it lacks.

    needs: what it wants in its context. With None, its `fit` takes no context.
    takes_items: whether it can use an item table that it does not need.
    space: what a search tries unless the config says otherwise.
    chosen_: after a fit, the parameters that it chose for itself through `context.validate`.
    ceilings(users, items): the values past which a parameter changes nothing.
    scores_new(histories): scores for users who are not in R.
    explain(user, item), explain_new(history, item): the shares of the user's items in a score.
    popularity_term(preferences, item): what the item scores for a user who has no link to it.
    similar(item, n): related items, with their scores.

    The rest belong to the exact class of ours that they were written for. Any other model, a
    subclass too, is taken to be inexact and is ranked from its `scores`.

    exact: whether no processor can change the rounding of a score.
    rank, top: the methods `_rank` and `_top`, which need not compute every score.
    rank_shared: the class's `_rank_shared`, which shares work between the points of a grid.
    """

    needs: Any = None
    takes_items: bool = False
    space: Mapping[str, Any] | None = None
    chosen_: Any = None
    ceilings: Hook = None
    scores_new: Hook = None
    explain: Hook = None
    explain_new: Hook = None
    popularity_term: Hook = None
    similar: Hook = None
    exact: bool = False
    rank: Hook = None
    top: Hook = None
    rank_shared: Hook = None

    @classmethod
    def of(cls, model: object) -> "Hooks":
        """Of a model, or of its class."""
        attributes = {name: name for name in cls._fields if name not in ("exact", *SHORTCUTS)}
        if is_built_in(model) or is_built_in(type(model)):
            attributes |= {"exact": "exact"} | {name: f"_{name}" for name in SHORTCUTS}
        had = {name: getattr(model, at) for name, at in attributes.items() if hasattr(model, at)}
        return cls(**had)
