"""Choosing parameters on a validation split, with the protocol and search that studies use."""

from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.evaluate import fitting, measures, selection, spaces
from knnlab.evaluate.protocols.base import History, percent
from knnlab.evaluate.protocols.ratio import Ratio
from knnlab.evaluate.search.base import Domain
from knnlab.evaluate.search.tpe import TPE
from knnlab.evaluate.splits import Split, Untestable
from knnlab.recommend.models.popularity import Popularity
from knnlab.serve.models import Recipe, described
from knnlab.serve.output import Log

SEED, TRIALS, MOST_USERS = 0, 30, 10_000
PROTOCOL = Ratio(kind="ratio", test_share=0.2)
MEASURE = measures.parse("ndcg@10", "recommend")


def tuned(recipe: Recipe, likes: sparse.csr_array, log: Log) -> Recipe:
    """The best point in the model's `space`, or its defaults. What the recipe sets is held."""
    shipped = spaces.parse(getattr(recipe.make, "space", {}))
    space = {name: values for name, values in shipped.items() if name not in recipe.point}
    if not space:
        reason = "you set all that it searches" if shipped else "it has no `space` to search"
        raise InputError(f"{type(recipe.build()).__name__} cannot be tuned: {reason}.")
    split = validation_split(likes)
    log(
        f"tuning in {TRIALS} trials, on a random {percent(PROTOCOL.test_share)} of the "
        f"preferences of {len(split.users):,} users"
    )
    domain = Domain([], space | {name: [value] for name, value in recipe.point.items()})
    search = TPE(kind="tpe", trials=TRIALS)
    trials = selection.tune(recipe.make, [split], [MEASURE], search, domain, SEED, log=log)
    point, scores, _ = selection.best(trials, MEASURE)
    [best], untuned = scores[MEASURE.name], _score(recipe, split)
    if best <= untuned:
        point, best = recipe.point, untuned
    popular = _score(Recipe(Popularity, {}), split)
    log(f"chose {described(point)}")
    log(
        f"{MEASURE.label} on that split: {best:.4f} tuned, {untuned:.4f} untuned, "
        f"{popular:.4f} for popularity. The first is the best of many, and so a little high."
    )
    if best <= popular:
        log("On this data the model does no better than listing the most popular items.")
    return recipe._replace(point=point)


def validation_split(likes: sparse.csr_array) -> Split:
    try:
        split, _ = PROTOCOL.carve(History(likes, None), SEED)
    except Untestable as error:
        raise InputError("`tune` needs users with two or more preferences.") from error
    return split.sample(MOST_USERS, SEED)


def _score(recipe: Recipe, split: Split) -> float:
    [ranking] = fitting.results(recipe.make, [recipe.point], split, SEED)
    return float(MEASURE.of(ranking).mean())
