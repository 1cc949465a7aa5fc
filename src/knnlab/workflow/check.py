"""That a study's name is free, and that its models take their grids."""

from functools import partial
from pathlib import Path

from knnlab.config.description import Entrant, Setup, Study
from knnlab.config.resolve import Resolved
from knnlab.config.schema import naming
from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.data.settings import RatingsData
from knnlab.evaluate import grids, measures, models, protocols, search, spaces
from knnlab.recommend.context import needs_of, require_context
from knnlab.recommend.hooks import Hooks
from knnlab.workflow import jobs
from knnlab.workflow.remembered import remembered
from knnlab.workflow.runner.digests import Digests

METHODS = {"recommend": "scores", "classify": "predict"}
PACKAGES = "knnlab:recommend", "knnlab:classify", "knnlab:workflow/check.py"
# Targets, rules and folders of results/, which a study's name would collide with.
TAKEN = {
    *("all", "demo", "archive", "redraw", "verify", "reference", "download", "prepare", "split"),
    *("search", "test", "measure", "exhibit", "describe", "overview", "pack", "encode"),
    *("work", "logs", "records", "redrawn", "benchmarks"),
}


def require_free_name(name: str) -> None:
    if name in TAKEN or name.startswith(("report_", "overview_")):
        raise InputError(f"studies.{name}: the workflow uses this name. Choose another.")


def traits(
    study: Study, setup: Setup, algorithm: str, resolved: Resolved, digests: Digests
) -> jobs.Traits:
    """What planning must know of a model, which is checked on the way."""
    entrant, data = setup.entrants[algorithm], resolved.data[setup.dataset]
    methods = _methods(study, setup)
    state = entrant.model_dump(), setup.search["kind"], methods
    sources = [*PACKAGES, *jobs.own_files([entrant], [])]
    check = partial(_check, entrant, search.build(setup.search), methods)
    with naming(f"{'classifiers' if study.task == 'classify' else 'algorithms'}.{algorithm}"):
        found = jobs.Traits(*remembered(check, state, sources, digests))
        for need in found.needs or ():
            if isinstance(data, RatingsData) and (reason := data.lacks(need)):
                raise InputError(f"it needs {need}, which {setup.dataset} lacks: {reason}.")
        if "order" in (found.needs or ()) and resolved.protocols[setup.name].leaves_order_open:
            raise InputError(
                f"it needs order, and the study {study.name} does not say how {setup.name} is "
                "split. Give its protocol `order: time` to test on each user's latest preferences, "
                "or `order: random` to test on random ones, with later ones in training."
            )
    return found


def _methods(study: Study, setup: Setup) -> dict[str, tuple[str, ...]]:
    """By what asks for them, the methods of which a model needs one."""
    methods: dict[str, tuple[str, ...]] = {
        "to be run": ("fit",),
        "to be tested": (METHODS[study.task],),
    }
    if protocols.build(setup.protocol).scores_new_users:
        methods["to score users without a refit"] = ("scores_new",)
    parsed = (measures.parse(name, study.task) for name in (*setup.measures, *setup.select_by))
    return methods | {f"for {m.name}": m.methods for m in parsed if m.methods}


def _check(
    entrant: Entrant, searcher: search.Search, methods: dict[str, tuple[str, ...]]
) -> jobs.Traits:
    for file in entrant.files:
        if not Path(file).exists():
            raise InputError(f"{file}, which is in its `files`, does not exist.")
    if refusal := searcher.refuses(entrant.grid, entrant.space):
        raise InputError(refusal)
    make = models.load(entrant.model)
    domain = searcher.domain(entrant.grid, entrant.space, Hooks.of(make).space)
    points = grids.points(domain.grid) if domain.grid else _corners(domain.space)
    needs: frozenset[str] | None = None
    with user_code.running(entrant.model):
        for point in points:
            built = models.build(make, models.seeded(make, point, 0))
            for why, names in methods.items():
                if not any(hasattr(built, name) for name in names):
                    raise InputError(
                        f"{make.__name__} needs the method `{'` or `'.join(names)}` {why}."
                    )
            if hasattr(built, "scores") and (own := needs_of(built)) is not None:
                require_context(built)
                needs = own | (needs or set())
    seeds = models.seeds_of(make)
    varies_with_seed = bool(seeds) and domain.space.keys().isdisjoint(seeds)
    return jobs.Traits(
        varies_with_seed, user_code.is_built_in(make), None if needs is None else sorted(needs)
    )


def _corners(space: spaces.Space) -> list[grids.Point]:
    """Points that between them have each parameter at both its ends, or at each of its choices."""
    middle = spaces.point_at(space, dict.fromkeys(space, 0.5))
    ends = {n: [v.low, v.high] if isinstance(v, spaces.Range) else v for n, v in space.items()}
    return [middle, *(middle | {name: value} for name in ends for value in ends[name])]
