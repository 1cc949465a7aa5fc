"""Jobs of the poster's protocol."""

from typing import Any

from knnlab.evaluate.seeds import derived
from knnlab.workflow.jobs.common import Arguments, labels, model_of
from knnlab.workflow.plan import Plan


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
    return _holdouts(plan, w) | model_of(entry) | own


def kwknn_tables(plan: Plan, w: Any) -> Arguments:
    return {
        "datasets": labels(plan.class_data, plan.class_data),
        "classifiers": labels(plan.config.classifiers, plan.classifiers),
        "k": plan.config.kwknn.k,
    }


def _class_figure(plan: Plan, dataset: str) -> Arguments:
    title = plan.class_data[dataset].label or dataset
    return {"dataset": dataset, "title": title, "k": plan.config.kwknn.k}


def box_figure(plan: Plan, w: Any) -> Arguments:
    return _class_figure(plan, plan.figures[w.figure])


def k_figure(plan: Plan, w: Any) -> Arguments:
    return _class_figure(plan, w.dataset)
