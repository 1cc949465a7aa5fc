"""Each rule's inputs and arguments, as functions of a plan and a job's wildcards `w`.

A job is given only its own slice of the config, so that other changes do not rerun it.
"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from knnlab.data.catalogue import SOURCES
from knnlab.data.files import MAX_MEGABYTES
from knnlab.evaluate.seeds import derived
from knnlab.publish.layout import ARCHIVED, commit_of, source_files
from knnlab.workflow import code
from knnlab.workflow.config import Model
from knnlab.workflow.origins import Origin, origins
from knnlab.workflow.plan import EXPLAINED, MAIN, Plan

Arguments = dict[str, Any]
NOT_FOR_READING = {
    *("kind", "label", "source", "path", "url", "sha256", "terms", "test", "names", "grids"),
    *("like_from", "dislike_up_to", "holdouts", "figure", "language", "stop_words"),
}


def describe(step: str, arguments: Arguments) -> str:
    """The job as the step runner takes it. Keys that start with _ are there only to be compared."""
    hashed = code.digest(code.of_step(step.partition(":")[0]))
    return json.dumps({"_step": step, "_code": hashed, **arguments}, sort_keys=True)


def datasets_of_kind(plans: dict[str, Plan], kind: str) -> str:
    datasets = [pair for plan in plans.values() for pair in plan.config.datasets.items()]
    return "|".join(sorted({name for name, data in datasets if data.kind == kind})) or "/"


# Data.


def _origins(plan: Plan, w: Any) -> dict[str, Origin]:
    return origins(plan.config.datasets[w.dataset])


def _path(plan: Plan, w: Any, role: str) -> str:
    origin = _origins(plan, w)[role]
    raw = f"{plan.out}/work/raw/{w.dataset}/{role}/{origin.file_name}"
    return raw if origin.is_remote else origin.location


def download(plan: Plan, w: Any) -> Arguments:
    data, origin = plan.config.datasets[w.dataset], _origins(plan, w)[w.role]
    return {
        "dataset": w.dataset,
        "url": origin.location,
        "source": origin.source,
        "keep_in": str(origin.keep_in),
        "sha256": data.sha256 if w.role == "main" else None,
        "max_megabytes": data.max_megabytes or MAX_MEGABYTES,
    }


def downloads(plan: Plan, w: Any) -> list[str]:
    files = _origins(plan, w).items()
    return [_path(plan, w, role) for role, o in files if o.is_remote and role != "stop_words"]


def read(plan: Plan, w: Any) -> Arguments:
    data = plan.config.datasets[w.dataset]
    files = {role: origin for role, origin in _origins(plan, w).items() if role != "stop_words"}
    local = [Path(origin.location) for origin in files.values() if not origin.is_remote]
    source = SOURCES[data.source] if data.source else None
    return {
        "source": data.source,
        "files": {r: _path(plan, w, r) + f"#{o.member}" * bool(o.member) for r, o in files.items()},
        "options": data.model_dump(exclude=NOT_FOR_READING, exclude_defaults=True),
        "about": {
            "dataset": w.dataset,
            "address": source.url if source else data.url or data.path,
            "terms": data.terms or (source.terms if source else "Not stated."),
        },
        # By content, because a file that is replaced by an older one has changed too.
        "_content": [code.file_digest(path) for path in local if path.exists()],
    }


def binarise(plan: Plan, w: Any) -> Arguments:
    thresholds = plan.config.datasets[w.dataset].model_dump(include={"like_from", "dislike_up_to"})
    return {"dataset": w.dataset, **thresholds}


def stop_list(plan: Plan, w: Any) -> list[str]:
    return [_path(plan, w, "stop_words")] if "stop_words" in _origins(plan, w) else []


def remove_stop_words(plan: Plan, w: Any) -> Arguments:
    return plan.class_data[w.dataset].model_dump(include={"language", "stop_words"})


def stem(plan: Plan, w: Any) -> Arguments:
    return plan.class_data[w.dataset].model_dump(include={"language"})


# KUNN.


def _model(entry: Model) -> Arguments:
    return {"model": entry.model, "_model": code.digest(code.of_model(entry.model))}


def _setup_label(plan: Plan, setup: str) -> str:
    dataset, is_random = plan.setups[setup]
    kind = "" if dataset == setup else " (random)" if is_random else " (user)"
    return (plan.config.datasets[dataset].label or dataset) + kind


def _labels(entries: dict[str, Any], names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, entries[name].label or name) for name in names]


def preferences(plan: Plan, w: Any) -> str:
    return f"{plan.out}/work/data/{plan.setups[w.setup].dataset}/preferences.npz"


def split(plan: Plan, w: Any) -> Arguments:
    return {
        "setup": w.setup,
        "random_selected": plan.setups[w.setup].random_selected,
        "inner_splits": plan.config.kunn.inner_splits,
        "seed": derived(plan.config.seed, w.setup, w.split),
    }


def fit(plan: Plan, w: Any) -> Arguments:
    entry = plan.config.algorithms[w.algorithm]
    return _model(entry) | {
        "grid": plan.ratings(w.setup).grids.get(w.algorithm, entry.grid),
        "top_n": plan.config.kunn.top_n,
        "seed": derived(plan.config.seed, w.setup, w.split, w.algorithm),
        "key": {"dataset": w.setup, "algorithm": w.algorithm, "split": int(w.split)},
    }


def all_splits(plan: Plan, w: Any) -> list[str]:
    folder = f"{plan.out}/work/splits/{w.setup}"
    return [f"{folder}/{part}{n}.npz" for n in plan.splits(w.setup) for part in ("train", "test")]


def pop_protocols(plan: Plan, w: Any) -> Arguments:
    return {"setup": w.setup, "top_n": plan.config.kunn.top_n}


def explain_inputs(plan: Plan, w: Any) -> list[str]:
    names = f"{plan.out}/work/data/{plan.setups[w.setup].dataset}/names.json"
    chosen = [f"{plan.records}/kunn/{w.setup}/{name}/chosen1.json" for name in EXPLAINED]
    return [all_splits(plan, w)[0], names, *chosen]


def explain(plan: Plan, w: Any) -> Arguments:
    models = [_model(plan.config.algorithms[name]) for name in EXPLAINED]
    return {"models": models, "seed": derived(plan.config.seed, w.setup, "examples")}


def explanations(plan: Plan, w: Any) -> str:
    return f"{plan.records}/kunn/{w.setup}/explanations.csv"


def kunn_grids(plan: Plan, w: Any) -> list[str]:
    return plan.grid_records(w.setup, ["kunn"])


def kunn_tables(plan: Plan, w: Any) -> Arguments:
    return {
        "datasets": [(setup, _setup_label(plan, setup)) for setup in plan.setups],
        "algorithms": _labels(plan.config.algorithms, plan.algorithms),
    }


def extended_tables(plan: Plan, w: Any) -> Arguments:
    return kunn_tables(plan, w) | {
        "algorithms": _labels(plan.config.algorithms, plan.all_algorithms)
    }


def setup_figure(plan: Plan, w: Any) -> Arguments:
    return {"title": _setup_label(plan, w.setup)}


def cost_figure(plan: Plan, w: Any) -> Arguments:
    algorithms = extended_tables(plan, w)["algorithms"]
    return setup_figure(plan, w) | {"dataset": w.setup, "algorithms": algorithms}


# Kernel-weighted KNN.


def rows(plan: Plan, w: Any) -> str:
    name = "counts" if plan.class_data[w.dataset].kind == "text" else "table"
    return f"{plan.out}/work/data/{w.dataset}/{name}.npz"


def _holdouts(plan: Plan, w: Any) -> Arguments:
    return {
        "dataset": w.dataset,
        "numbers": list(range(int(w.first), int(w.last) + 1)),
        "test_share": plan.config.kwknn.test_share,
        "seed": derived(plan.config.seed, w.dataset),
    }


def kernel_holdouts(plan: Plan, w: Any) -> Arguments:
    return _holdouts(plan, w) | plan.config.kwknn.model_dump(include={"k", "k_grid", "bandwidths"})


def classifier_holdouts(plan: Plan, w: Any) -> Arguments:
    entry, folds = plan.config.classifiers[w.method], plan.config.kwknn.inner_folds
    own = {"method": w.method, "grid": entry.grid, "features": entry.features, "inner_folds": folds}
    return _holdouts(plan, w) | _model(entry) | own


def kwknn_tables(plan: Plan, w: Any) -> Arguments:
    return {
        "datasets": _labels(plan.class_data, plan.class_data),
        "classifiers": _labels(plan.config.classifiers, plan.classifiers),
        "k": plan.config.kwknn.k,
    }


def _class_figure(plan: Plan, dataset: str) -> Arguments:
    title = plan.class_data[dataset].label or dataset
    return {"dataset": dataset, "title": title, "k": plan.config.kwknn.k}


def box_figure(plan: Plan, w: Any) -> Arguments:
    return _class_figure(plan, plan.figures[w.figure])


def k_figure(plan: Plan, w: Any) -> Arguments:
    return _class_figure(plan, w.dataset)


# The report and the archive.


def claims(plan: Plan, w: Any) -> Arguments:
    return {
        "ratings": kunn_tables(plan, w)["datasets"],
        "unlicensed": [setup for setup in plan.setups if setup not in plan.runnable],
        "classes": _labels(plan.class_data, plan.class_data),
        "texts": [name for name, data in plan.class_data.items() if data.kind == "text"],
    }


def page(plan: Plan, w: Any) -> Arguments:
    return {"root": plan.out, "archived": plan.archived, "config": plan.resolved()}


def pack(basedir: str) -> Callable[[Plan, Any], Arguments]:
    def arguments(plan: Plan, w: Any) -> Arguments:
        config = plan.config
        entries = [*config.algorithms.values(), *config.classifiers.values()]
        files = {path for e in entries if ".py:" in e.model for path in code.of_model(e.model)}
        own = sorted(str(path) for path in files if code.PACKAGE not in path.parents)
        data = [o.location for d in config.datasets.values() for o in origins(d).values()]
        sources = source_files(Path(basedir), own, data)
        state = code.digest(frozenset(sources.values())), commit_of(Path(basedir))
        return {"run": plan.out, "basedir": basedir, "own": own, "data": data, "_source": state}

    return arguments


def verify(plan: Plan, w: Any) -> Arguments:
    usual = ARCHIVED if Path(ARCHIVED).is_dir() else f"{MAIN}/reference"
    return {"run": plan.out, "against": plan.config.against or usual}
