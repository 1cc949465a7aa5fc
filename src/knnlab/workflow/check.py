"""That a study's name is free, and that its models take their grids."""

from functools import partial
from pathlib import Path

from knnlab.config.description import Entrant, Setup, Study
from knnlab.config.schema import naming
from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.evaluate import grids, models, search, spaces
from knnlab.workflow import jobs
from knnlab.workflow.remembered import remembered
from knnlab.workflow.runner.digests import Digests

METHODS = {"recommend": "scores", "classify": "predict"}
PACKAGES = "knnlab:recommend", "knnlab:classify", "knnlab:workflow/check.py"
# Targets, rules and folders of results/, which a study's name would collide with.
TAKEN = {
    *("all", "demo", "archive", "redraw", "verify", "reference", "download", "prepare", "split"),
    *("search", "test", "measure", "exhibit", "describe", "overview", "pack"),
    *("work", "logs", "records", "redrawn", "benchmarks"),
}


def require_free_name(name: str) -> None:
    if name in TAKEN or name.startswith(("report_", "overview_")):
        raise InputError(f"studies.{name}: the workflow uses this name. Choose another.")


def traits(study: Study, setup: Setup, algorithm: str, digests: Digests) -> jobs.Traits:
    """What planning must know of a model, which is checked on the way."""
    entrant = setup.entrants[algorithm]
    state = entrant.model_dump(), setup.search["kind"], study.task
    sources = [*PACKAGES, *jobs.own_files([entrant], [])]
    check = partial(_check, entrant, search.build(setup.search), METHODS[study.task])
    with naming(f"{'classifiers' if study.task == 'classify' else 'algorithms'}.{algorithm}"):
        return jobs.Traits(*remembered(check, state, sources, digests))


def _check(entrant: Entrant, searcher: search.Search, method: str) -> jobs.Traits:
    for file in entrant.files:
        if not Path(file).exists():
            raise InputError(f"{file}, which is in its `files`, does not exist.")
    if refusal := searcher.refuses(entrant.grid, entrant.space):
        raise InputError(refusal)
    make = models.load(entrant.model)
    domain = searcher.domain(entrant.grid, entrant.space, getattr(make, "space", None))
    with user_code.running(entrant.model):
        for point in grids.points(domain.grid) if domain.grid else _corners(domain.space):
            built = models.build(make, models.seeded(make, point, 0))
            if not (hasattr(built, "fit") and hasattr(built, method)):
                raise InputError(f"{make.__name__} needs the methods `fit` and `{method}`.")
    seeds = models.seeds_of(make)
    return jobs.Traits(varies_with_seed=bool(seeds) and domain.space.keys().isdisjoint(seeds))


def _corners(space: spaces.Space) -> list[grids.Point]:
    """Points that between them have each parameter at both its ends, or at each of its choices."""
    middle = spaces.point_at(space, dict.fromkeys(space, 0.5))
    ends = {n: [v.low, v.high] if isinstance(v, spaces.Range) else v for n, v in space.items()}
    return [middle, *(middle | {name: value} for name in ends for value in ends[name])]
