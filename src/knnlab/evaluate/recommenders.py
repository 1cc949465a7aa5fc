"""Any recommender at some points on one split, ranked by the split's own rules."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from knnlab.core import processes
from knnlab.core.errors import InputError
from knnlab.core.user_code import described, is_built_in
from knnlab.data.events import Events
from knnlab.data.prepared import ItemTable
from knnlab.evaluate import models
from knnlab.evaluate.grids import Point
from knnlab.evaluate.measures import Measure
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split
from knnlab.recommend.context import Context, Validate, context_for, needs_of
from knnlab.recommend.hooks import Hooks
from knnlab.recommend.memory import OutOfRoom
from knnlab.recommend.ranks import RankingRequest, Rules, rank_shared, rank_targets


def rank_points(
    make: Callable[..., Any], points: list[Point], split: Split, depth: int, chooser: Measure | None
) -> list[Ranking]:
    """Work is shared between the points where the class can do that, and the ranking is usual."""
    hooks = Hooks.of(make)
    if is_built_in(make):
        first, *_ = [models.build(make, point) for point in points]  # a space may reach too far
        if hooks.needs is None:
            with suppress(OutOfRoom):  # loading compiled code is no part of a fit's time
                first.fit(np.tri(4))
    is_usual = Rules(split.include_seen, split.candidates).rank_the_unseen and split.shown is None
    if not (hooks.rank_shared and is_usual):
        return [fitted_and_ranked(make, point, split, depth, chooser) for point in points]
    ranks = rank_shared(make, points, RankingRequest(split.train, split.targets, depth))
    return [
        Ranking(split, ranks.above[n], ranks.tied[n], ranks.top[n] if depth else None, seconds)
        for n, seconds in enumerate(map(float, ranks.seconds))
    ]


def fitted_and_ranked(
    make: Callable[..., Any], point: Point, split: Split, depth: int, chooser: Measure | None
) -> Ranking:
    """`chooser` is what `validate` measures. The final fit has none, and so gets no validator."""
    model = make(**deepcopy(point))  # a user's model may write to any of its arguments
    curve: list[float] = []

    def validate(candidate: object) -> float:
        assert chooser
        try:
            curve.append(float(chooser.of(ranked(candidate, split, chooser.depth)).mean()))
            return curve[-1]
        except Exception as error:
            cause = str(error) if isinstance(error, InputError) else described(error)
            name = type(candidate).__name__
            raise InputError(f"context.validate could not score this {name}. {cause}") from error

    needs, arguments = needs_of(model), [split.train.copy()]
    if needs is not None:
        arguments.append(context_on(model, split, validate if chooser else None))
    seconds = processes.timed(lambda: model.fit(*arguments), with_children=chooser is None)
    chosen = chosen_by(model, make, point) if chooser and "validation" in (needs or ()) else {}
    return replace(ranked(model, split, depth), seconds=seconds, chosen=chosen, curve=tuple(curve))


def context_on(model: object, split: Split, validate: Validate | None = None) -> Context:
    """What a model with `needs` is fitted with."""
    return context_for(model, *_renumbered(split, split.events), validate)


def ranked(model: object, split: Split, depth: int) -> Ranking:
    rules, depth = Rules(split.include_seen, split.candidates), min(depth, split.shape[1])
    if split.shown is not None and needs_of(model) is not None:
        rules = rules._replace(context_of=_newcomers(model, split))
    ranks = rank_targets(model, split.known, split.targets, depth, split.shown is not None, rules)
    return Ranking(split, ranks.above[0], ranks.tied[0], ranks.top[0] if depth else None)


def chosen_by(model: object, make: Callable[..., Any], point: Point) -> Point:
    """Its `chosen_` in plain values, if it can be built with them."""
    chosen = Hooks.of(model).chosen_ or {}
    try:
        if not isinstance(chosen, Mapping):
            raise TypeError(f"It is {chosen!r:.60}.")
        plain = json.loads(json.dumps(dict(chosen), default=lambda v: v.tolist(), allow_nan=False))
        models.build(make, deepcopy(point | plain))
    except (TypeError, ValueError, AttributeError) as error:
        name = type(model).__name__
        raise InputError(
            f"{name}.chosen_ must map its parameters to plain values. {error}"
        ) from None
    return plain


def _renumbered(split: Split, events: Events | None) -> tuple[Events, ItemTable | None]:
    """The events and the item table in the numbering of the split's matrices."""
    assert events is not None
    if split.rows is None or split.columns is None:
        return events, split.item_table
    masks = (
        np.isin(np.arange(max(ids.max(initial=0), kept.max()) + 1), kept)
        for ids, kept in ((events.user, split.rows), (events.item, split.columns))
    )
    return events.among(*masks), split.item_table and split.item_table.where(split.columns)


def _newcomers(model: object, split: Split) -> Callable[[np.ndarray], Context]:
    """For some users in rising order, the context in which each is a row of their histories."""
    events, table = _renumbered(split, split.shown_events)
    whole, needs = context_for(model, events, table), needs_of(model) or ()

    def context_of(users: np.ndarray) -> Context:
        near = events.where(slice(*events.user.searchsorted([users[0], users[-1] + 1])))
        own = near.where(np.isin(near.user, users))
        return whole.of_newcomers(replace(own, user=users.searchsorted(own.user)), needs)

    return context_of
