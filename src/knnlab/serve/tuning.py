"""Choosing parameters on a validation split, with the protocol and search that studies use."""

from dataclasses import replace
from typing import Any

from knnlab.core.errors import InputError
from knnlab.data.prepared import Preferences
from knnlab.evaluate import fitting, measures, selection, spaces
from knnlab.evaluate.protocols.base import percent
from knnlab.evaluate.protocols.ratio import Ratio
from knnlab.evaluate.search.base import Domain
from knnlab.evaluate.search.tpe import TPE
from knnlab.evaluate.splits import WHOLE_BASKETS, Split, Untestable
from knnlab.recommend.context import needs_of
from knnlab.recommend.hooks import Hooks
from knnlab.recommend.models.own_top import OwnTop
from knnlab.recommend.models.popularity import Popularity
from knnlab.serve.models import Recipe, described
from knnlab.serve.output import Log

SEED, TRIALS, MOST_USERS = 0, 30, 10_000
MEASURE = measures.parse("ndcg@10", "recommend")


def tuned(recipe: Recipe, data: Preferences, log: Log) -> Recipe:
    """The best point in the model's `space`, or its defaults. What the recipe sets is held."""
    shipped = spaces.parse(Hooks.of(recipe.make).space or {})
    space = {name: values for name, values in shipped.items() if name not in recipe.point}
    if not space:
        reason = "you set all that it searches" if shipped else "it has no `space` to search"
        raise InputError(f"{type(recipe.build()).__name__} cannot be tuned: {reason}.")
    split = validation_split(recipe, data, log)
    log(f"tuning in {TRIALS} trials")
    domain = Domain([], space | {name: [value] for name, value in recipe.point.items()})
    search = TPE(kind="tpe", trials=TRIALS)
    trials = selection.tune(recipe.make, [split], [MEASURE], search, domain, SEED, log=log)
    trial, plain = selection.best(trials, MEASURE), _ranking(recipe, split)
    point, [best], untuned = trial.parameters, trial.scores[MEASURE.name], MEASURE.of(plain).mean()
    if best <= untuned:
        point, best = recipe.point | plain.chosen, untuned
    popular = MEASURE.of(_ranking(Recipe(Popularity, {}), split)).mean()
    log(f"chose {described(point)}")
    log(
        f"{MEASURE.label} on that split: {best:.4f} tuned, {untuned:.4f} untuned, "
        f"{popular:.4f} for popularity. The first is the best of many, and so a little high."
    )
    if best <= popular:
        log("On this data the model does no better than listing the most popular items.")
    return recipe._replace(point=point)


def validated(recipe: Recipe, data: Preferences, log: Log) -> Recipe:
    """With what a model that stops early chooses for itself."""
    chosen = _ranking(recipe, validation_split(recipe, data, log)).chosen
    log(f"by {MEASURE.label} on that split, the model chose {described(chosen)}")
    return recipe._replace(point=recipe.point | chosen)


def validation_split(recipe: Recipe, data: Preferences, log: Log) -> Split:
    """Of the latest preferences if the data has orders or the model is given their order."""
    model, events = recipe.build(), data.events
    needs = needs_of(model)
    is_wanted = events.basket is not None or bool({"order", "times"} & (needs or set()))
    by_time = is_wanted and events.clock is not None
    protocol = Ratio(
        kind="ratio", order="time" if by_time else "random", include_seen=isinstance(model, OwnTop)
    )
    try:
        history = protocol.history(replace(data, has_context=needs is not None))
        split = protocol.hold_out(history, SEED)[0].sample(MOST_USERS, SEED)
    except Untestable as error:
        problem = "Choosing parameters needs users with two or more preferences."
        raise InputError(f"{problem} {WHOLE_BASKETS}" if by_time else problem) from error
    log(
        f"validating on {'the latest' if by_time else 'a random'} {percent(protocol.test_share)} "
        f"of the preferences of {len(split.users):,} users"
    )
    return replace(split, item_table=data.item_table)


def _ranking(recipe: Recipe, split: Split) -> Any:
    return fitting.results(recipe.make, [recipe.point], split, SEED, chooser=MEASURE)[0]
