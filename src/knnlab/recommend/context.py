"""What a model may know beyond R. It says so in `needs`, and gets no more than that."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError, require_among
from knnlab.data.events import Events, numbered
from knnlab.data.prepared import ItemTable
from knnlab.recommend.hooks import Hooks

if TYPE_CHECKING:
    import pandas as pd

NEEDS = "order", "baskets", "times", "values", "items", "features", "validation"
Validate = Callable[[Any], float]


class Unmet(InputError):
    """The data lacks what a model needs."""


@dataclass
class Context:
    """events: user, item and, as needed, basket, time and value; by user, and then oldest first.
    items, features: a row for each column of R.
    is_tag: marks the columns of `features` that are tags, and not words.
    vectors: a dense row of length 1 for each item, or of 0 if it has none.
    validate: gives a model's score on the inner split. It is None in the final fit.
    """

    events: "pd.DataFrame"
    items: "pd.DataFrame | None" = None
    features: sparse.csr_array | None = None
    validate: Validate | None = None
    is_tag: np.ndarray | None = None
    vectors: np.ndarray | None = None

    @classmethod
    def of(cls, events: Events) -> "Context":
        return cls(_frame(events, ()))

    def of_newcomers(self, events: Events, needs: Collection[str]) -> "Context":
        return replace(self, events=_frame(events, needs), validate=None)


def context_for(
    model: object, events: Events, table: ItemTable | None, validate: Validate | None = None
) -> Context:
    """What the model needs of these. It gets copies, as a user's model may write to them.

    The events are oldest first, and in the numbering of R.
    """
    needs = needs_of(model) or frozenset()
    require_met(model, events, table)
    context = Context(_frame(events, needs))
    if table and takes_items(model):
        context.items, context.features = table.frame.copy(), table.features.copy()
        context.is_tag = table.is_tag.copy()
        context.vectors = None if table.vectors is None else table.vectors.copy()
    context.validate = validate if "validation" in needs else None
    return context


def require_met(model: object, events: Events, table: ItemTable | None) -> None:
    """That the data has all that the model needs."""
    remedies = {}
    if events.clock is None:
        remedies["order"] = f"{events.no_times} If the rows are oldest first, set `ordered`."
    if events.time is None:
        remedies["times"] = events.no_times
    if events.value is None:
        remedies["values"] = "Set `rating_column`."
    if not table:
        remedies["items"] = "Set `item_table`."
    if not (table and table.features.shape[1]):
        remedies["features"] = "Set `item_table`, with `text_columns` or `tag_columns`."
    if unmet := remedies.keys() & (needs_of(model) or ()):
        name, need = type(model).__name__, min(unmet)
        raise Unmet(f"{name} needs {need}, which the data lacks. {remedies[need]}")


def needs_of(model: object) -> frozenset[str] | None:
    """None for a model that takes no context."""
    if (needs := Hooks.of(model).needs) is None:
        return None
    needs = frozenset([needs] if isinstance(needs, str) else needs)
    require_among(needs, NEEDS, f"{type(model).__name__} needs")
    return needs


def takes_items(model: object) -> bool:
    """Whether it needs an item table, or can use one."""
    return Hooks.of(model).takes_items or not {"items", "features"}.isdisjoint(
        needs_of(model) or ()
    )


def require_context(model: Any) -> None:
    """That a model with `needs` can be given them."""
    try:
        inspect.signature(model.fit).bind("R", "context")
    except TypeError:
        name = type(model).__name__
        raise InputError(f"{name} has `needs`, so its fit must take R and a context.") from None


def _frame(events: Events, needs: Collection[str]) -> "pd.DataFrame":
    import pandas as pd

    events = events if "values" in needs else events.where(events.is_like)
    columns = {"user": events.user.astype(int), "item": events.item.astype(int)}
    if events.basket is not None and ("order" in needs or "baskets" in needs):
        columns["basket"] = events.basket.astype(int)
    elif "baskets" in needs and events.ties_are_baskets and events.time is not None:
        moments = numbered(events.user, events.time)
        if moments.max(initial=-1) + 1 < len(events):
            columns["basket"] = moments.astype(int)
    if "times" in needs and events.time is not None:
        columns["time"] = events.time
    if "values" in needs and events.value is not None:
        columns["value"] = events.value.astype(float)
    return pd.DataFrame(columns)
