"""Choosing parameters on a validation split, with the protocol and search that studies use."""

from collections.abc import Callable, Mapping, Sequence

from scipy import sparse
from tqdm import tqdm

from knnlab.errors import InputError
from knnlab.evaluate import measures, spaces
from knnlab.evaluate.models import seeded
from knnlab.evaluate.protocols.base import History, percent
from knnlab.evaluate.protocols.ratio import Ratio
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.search.base import Domain, Scored
from knnlab.evaluate.search.tpe import TPE
from knnlab.evaluate.splits import Split, Untestable
from knnlab.recommend.popularity import Popularity
from knnlab.recommend.ranks import rank_points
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
    held, search = seeded(recipe.make, dict(recipe.point), SEED), TPE(kind="tpe", trials=TRIALS)
    [untuned] = _scores(recipe.make, [held], split)
    done: list[Scored] = []
    with tqdm(total=TRIALS, desc="tuning", unit=" trials", delay=1, disable=None) as progress:
        while points := search.propose(Domain([], space), done, SEED):
            scores = _scores(recipe.make, [held | point for point in points], split)
            done += map(Scored, points, scores)
            progress.update(len(points))
    best = max([Scored({}, untuned), *done], key=lambda trial: trial.score)
    [popular] = _scores(Popularity, [{}], split)
    log(
        f"tuned in {len(done)} trials, on a random {percent(PROTOCOL.test_share)} of the "
        f"preferences of {len(split.users):,} users: chose {described(best.point)}"
    )
    log(
        f"{MEASURE.label} on that split: {best.score:.4f} tuned, {untuned:.4f} untuned, "
        f"{popular:.4f} for popularity. The first is the best of many, and so a little high."
    )
    if best.score <= popular:
        log("On this data the model does no better than listing the most popular items.")
    return recipe._replace(point={**recipe.point, **best.point})


def validation_split(likes: sparse.csr_array) -> Split:
    try:
        split, _ = PROTOCOL.carve(History(likes, None), SEED)
    except Untestable as error:
        raise InputError("`tune` needs users with two or more preferences.") from error
    return split.sample(MOST_USERS, SEED)


def _scores(
    make: Callable[..., object], points: Sequence[Mapping[str, object]], split: Split
) -> list[float]:
    ranks = rank_points(make, points, split.train, split.targets)
    pairs = zip(ranks.above, ranks.tied, strict=True)
    return [float(MEASURE.of(Ranking(split, above, tied)).mean()) for above, tied in pairs]
