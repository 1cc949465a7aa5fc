"""That a study's name is free, and that its models and measures can be called as it says."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from knnlab.config.description import Entrant, Setup, Study
from knnlab.config.resolve import Resolved
from knnlab.config.schema import naming
from knnlab.core import user_code
from knnlab.core.errors import InputError
from knnlab.data.settings import RatingsData
from knnlab.evaluate import measures, models, protocols, search
from knnlab.evaluate.environments import requirements
from knnlab.evaluate.grids import Point
from knnlab.recommend.context import NEEDS
from knnlab.recommend.hooks import Hooks
from knnlab.workflow import imports, jobs, vetting
from knnlab.workflow.remembered import remembered
from knnlab.workflow.runner.digests import Digests

METHODS = {"recommend": "scores", "classify": "predict"}
PACKAGES = [f"knnlab:{name}" for name in ("recommend", "classify", "workflow")]
# Targets, rules and folders of results/, which a study's name would collide with.
TAKEN = {
    *("all", "demo", "archive", "redraw", "verify", "reference", "download", "prepare", "split"),
    *("search", "test", "measure", "exhibit", "describe", "overview", "pack", "encode"),
    *("work", "logs", "records", "redrawn", "benchmarks", "environment"),
}


def require_free_name(name: str) -> None:
    if name in TAKEN or name.startswith(("report_", "overview_")):
        raise InputError(f"studies.{name}: the workflow uses this name. Choose another.")


def may_validate(study: Study) -> bool:
    """By its models' text, as a report's files are named before any model is imported."""
    if study.task == "classify":
        return False
    for model in {entrant.model for setup in study.run for entrant in setup.entrants.values()}:
        if model.rpartition(".")[0] in ("", "knnlab") and ":" not in model:
            continue
        with suppress(InputError):  # which stops the study when it is asked for
            adapter = requirements.adapter_of(model)
            files = [adapter] if adapter else imports.behind(model)
            if not files or imports.mentions(files, "validate"):
                return True
    return False


def needs_items(names: list[str], task: str, digests: Digests) -> bool:
    """Whether any of these measures may read the item table. A user's are checked on the way."""

    def ask() -> list[bool]:
        return [measures.needs_items(name, task) for name in names]

    sources = ["knnlab:evaluate", *jobs.own_files([], names)]
    return any(remembered(ask, [names, task], sources, digests))


def traits(
    study: Study,
    setup: Setup,
    algorithm: str,
    resolved: Resolved,
    digests: Digests,
    changes: Point | None = None,
) -> jobs.Traits:
    """What planning must know of a model, which is checked on the way, and with any `changes`."""
    entrant, searcher = setup.entrants[algorithm], search.build(setup.search)
    demands = vetting.Demands(methods=_methods(study, setup), refusals=_refusals(setup, resolved))
    with naming(f"{'classifiers' if study.task == 'classify' else 'algorithms'}.{algorithm}"):
        for file in entrant.files:
            if not Path(file).exists():
                raise InputError(f"{file}, which is in its `files`, does not exist.")
        if refusal := searcher.refuses(entrant.grid, entrant.space):
            raise InputError(refusal)
        if (lines := requirements.of(entrant.model, entrant.requirements)) is not None:
            return _assumed(entrant, searcher, study.task, lines, demands)
        state = entrant.model_dump(), setup.search["kind"], demands["methods"], changes
        sources = [*PACKAGES, *jobs.own_files([entrant], [])]
        check = partial(_check, entrant, searcher, demands["methods"], changes)
        found = jobs.Traits(*remembered(check, state, sources, digests))
        vetting.require_allowed(found.needs, demands["refusals"])
    return found


def _methods(study: Study, setup: Setup) -> dict[str, list[str]]:
    methods = {"to be run": ["fit"], "to be tested": [METHODS[study.task]]}
    if protocols.build(setup.protocol).scores_new_users:
        methods["to score users without a refit"] = ["scores_new"]
    parsed = (measures.parse(name, study.task) for name in (*setup.measures, *setup.select_by))
    return methods | {f"for {m.name}": [*m.methods] for m in parsed if m.methods}


def _refusals(setup: Setup, resolved: Resolved) -> dict[str, str]:
    data, refusals = resolved.data[setup.dataset], {}
    for need in NEEDS:
        if isinstance(data, RatingsData) and (reason := data.lacks(need)):
            refusals[need] = f"it needs {need}, which {setup.dataset} lacks: {reason}."
    if resolved.protocols[setup.name].leaves_order_open and "order" not in refusals:
        refusals["order"] = (
            f"it needs order, and the study does not say how {setup.name} is split. Give its "
            "protocol `order: time` to test on each user's latest preferences, or `order: random` "
            "to test on random ones, with later ones in training."
        )
    return refusals


def _check(
    entrant: Entrant, searcher: search.Search, methods: dict[str, list[str]], changes: Point | None
) -> jobs.Traits:
    make = models.load(entrant.model)
    domain = searcher.domain(entrant.grid, entrant.space, Hooks.of(make).space)
    with user_code.running(entrant.model):
        needs = vetting.needs_over(make, domain, methods, changes)
    seeds = models.seeds_of(make)
    varies_with_seed = bool(seeds) and domain.space.keys().isdisjoint(seeds)
    return jobs.Traits(varies_with_seed, user_code.is_built_in(make), needs)


def _assumed(
    entrant: Entrant, searcher: search.Search, task: str, lines: list[str], demands: vetting.Demands
) -> jobs.Traits:
    """A model in its own environment cannot be imported yet, so it gets all that it might need."""
    is_adapted = requirements.adapter_of(entrant.model) is not None  # and so takes a seed
    is_seed_set = "seed" in searcher.domain(entrant.grid, entrant.space, None).space
    needs = ["validation"] if task == "recommend" else None
    return jobs.Traits(is_adapted and not is_seed_set, False, needs, lines, demands)
