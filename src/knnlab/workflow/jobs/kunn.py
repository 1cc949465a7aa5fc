"""Jobs of the KUNN paper's protocol."""

from typing import Any

from knnlab.evaluate.seeds import derived
from knnlab.workflow.jobs.common import Arguments, labels, model_of
from knnlab.workflow.plan import EXPLAINED, Plan


def _setup_label(plan: Plan, setup: str) -> str:
    dataset, is_random = plan.setups[setup]
    kind = "" if dataset == setup else " (random)" if is_random else " (user)"
    return (plan.config.datasets[dataset].label or dataset) + kind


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
    return model_of(entry) | {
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
    models = [model_of(plan.config.algorithms[name]) for name in EXPLAINED]
    return {"models": models, "seed": derived(plan.config.seed, w.setup, "examples")}


def explanations(plan: Plan, w: Any) -> str:
    return f"{plan.records}/kunn/{w.setup}/explanations.csv"


def kunn_grids(plan: Plan, w: Any) -> list[str]:
    return plan.grid_records(w.setup, ["kunn"])


def kunn_tables(plan: Plan, w: Any) -> Arguments:
    return {
        "datasets": [(setup, _setup_label(plan, setup)) for setup in plan.setups],
        "algorithms": labels(plan.config.algorithms, plan.algorithms),
    }


def extended_tables(plan: Plan, w: Any) -> Arguments:
    return kunn_tables(plan, w) | {
        "algorithms": labels(plan.config.algorithms, plan.all_algorithms)
    }


def setup_figure(plan: Plan, w: Any) -> Arguments:
    return {"title": _setup_label(plan, w.setup)}


def cost_figure(plan: Plan, w: Any) -> Arguments:
    algorithms = extended_tables(plan, w)["algorithms"]
    return setup_figure(plan, w) | {"dataset": w.setup, "algorithms": algorithms}
