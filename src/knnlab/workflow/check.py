"""That a study's name is free, and that its models take their grids."""

from functools import partial
from pathlib import Path

from knnlab.config.description import Entrant, Study
from knnlab.config.schema import naming
from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.evaluate import grids, models, search, spaces
from knnlab.workflow import jobs
from knnlab.workflow.remembered import remembered
from knnlab.workflow.runner.digests import Digests

METHODS = {"recommend": "scores", "classify": "predict"}
# Targets, rules and folders of results/, which a study's name would collide with.
TAKEN = {
    *("all", "demo", "archive", "redraw", "verify", "reference", "download", "prepare", "split"),
    *("search", "test", "measure", "exhibit", "describe", "overview", "pack"),
    *("work", "logs", "records", "redrawn", "benchmarks"),
}


def require_free_name(name: str) -> None:
    if name in TAKEN or name.startswith(("report_", "overview_")):
        raise InputError(f"studies.{name}: the workflow uses this name. Choose another.")


def check_models(study: Study, digests: Digests) -> None:
    section = "classifiers" if study.task == "classify" else "algorithms"
    for setup in study.setups:
        for name, entrant in setup.entrants.items():
            state = entrant.model_dump(), setup.search["kind"], study.task
            sources = ["knnlab:recommend", "knnlab:classify", *jobs.own_files([entrant], [])]
            check = partial(_check, entrant, search.build(setup.search), METHODS[study.task])
            with naming(f"{section}.{name}"):
                remembered(check, state, sources, digests)


def _check(entrant: Entrant, searcher: search.Search, method: str) -> None:
    for file in entrant.files:
        if not Path(file).exists():
            raise InputError(f"{file}, which is in its `files`, does not exist.")
    if refusal := searcher.refuses(entrant.grid, entrant.space):
        raise InputError(refusal)
    make = models.load(entrant.model)
    domain = searcher.domain(entrant.grid, entrant.space, getattr(make, "space", None))
    with user_code.running(entrant.model):
        for point in grids.points(domain.grid) if domain.grid else _corners(domain.space):
            built = models.build(make, point)
            if not (hasattr(built, "fit") and hasattr(built, method)):
                raise InputError(f"{make.__name__} needs the methods `fit` and `{method}`.")


def _corners(space: spaces.Space) -> list[grids.Point]:
    """Points that between them have each parameter at both its ends, or at each of its choices."""
    middle = spaces.point_at(space, dict.fromkeys(space, 0.5))
    ends = {n: [v.low, v.high] if isinstance(v, spaces.Range) else v for n, v in space.items()}
    return [middle, *(middle | {name: value} for name in ends for value in ends[name])]
