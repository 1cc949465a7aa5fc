"""What a model may know beyond R. It says so in `needs`, and is told no more than that."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError, nearest
from knnlab.data.events import Events
from knnlab.data.prepared import ItemTable

if TYPE_CHECKING:
    import pandas as pd

NEEDS = "order", "times", "values", "items", "features", "validation"
Validate = Callable[[Any], float]


class Unmet(InputError):
    """The data lacks what a model needs."""


@dataclass
class Context:
    """events: user, item and, as needed, basket, time and value; by user, and then oldest first.
    items, features: a row for each column of R.
    is_tag: marks the columns of `features` that are tags, and not words.
    validate: gives a model's score on the inner split. It is None in the final fit.
    """

    events: "pd.DataFrame"
    items: "pd.DataFrame | None" = None
    features: sparse.csr_array | None = None
    validate: Validate | None = None
    is_tag: np.ndarray | None = None

    @classmethod
    def of(cls, events: Events) -> "Context":
        return cls(_frame(events, ()))

    def of_newcomers(self, events: Events, needs: Collection[str]) -> "Context":
        return replace(self, events=_frame(events, needs), validate=None)


class Knowledge(NamedTuple):
    """All that a model could be told, in the numbering of R. The events are oldest first."""

    events: Events
    item_table: ItemTable | None = None

    def context(self, model: object, validate: Validate | None = None) -> Context:
        """Copies, as a user's model may write to them."""
        needs = needs_of(model) or frozenset()
        self.require(model)
        context = Context(_frame(self.events, needs))
        if self.item_table and takes_items(model):
            context.items, context.features, context.is_tag = (p.copy() for p in self.item_table)
        context.validate = validate if "validation" in needs else None
        return context

    def require(self, model: object) -> None:
        events, table = self
        lacking = {
            "order": events.clock is None
            and f"{events.no_times} If the rows are oldest first, set `ordered`.",
            "times": events.time is None and events.no_times,
            "values": events.value is None and "Set `rating_column`.",
            "items": not table and "Set `item_table`.",
            "features": not (table and table.features.shape[1])
            and "Set `item_table`, with `text_columns` or `tag_columns`.",
        }
        for need in sorted(needs_of(model) or ()):
            if remedy := lacking.get(need):
                raise Unmet(f"{type(model).__name__} needs {need}, which the data lacks. {remedy}")


def needs_of(model: object) -> frozenset[str] | None:
    """None for a model that takes no context."""
    if (needs := getattr(model, "needs", None)) is None:
        return None
    needs = frozenset([needs] if isinstance(needs, str) else needs)
    for need in needs - set(NEEDS):
        raise InputError(f"{type(model).__name__} needs {need!r}. {nearest(need, NEEDS)}")
    return needs


def takes_items(model: object) -> bool:
    """Whether it needs an item table, or can use one."""
    return getattr(model, "takes_items", False) or bool(
        {"items", "features"} & {*(needs_of(model) or ())}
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
    if "order" in needs and events.basket is not None:
        columns["basket"] = events.basket.astype(int)
    if "times" in needs and events.time is not None:
        columns["time"] = events.time
    if "values" in needs and events.value is not None:
        columns["value"] = events.value.astype(float)
    return pd.DataFrame(columns)
