"""Jobs that fetch, read and prepare data."""

from pathlib import Path
from typing import Any

from knnlab.data.catalogue import SOURCES
from knnlab.data.files import MAX_MEGABYTES
from knnlab.workflow import code
from knnlab.workflow.jobs.common import Arguments
from knnlab.workflow.origins import Origin, origins
from knnlab.workflow.plan import Plan

NOT_FOR_READING = {
    *("kind", "label", "source", "path", "url", "sha256", "terms", "test", "names", "grids"),
    *("like_from", "dislike_up_to", "holdouts", "figure", "language", "stop_words"),
}


def datasets_of_kind(plans: dict[str, Plan], kind: str) -> str:
    datasets = [pair for plan in plans.values() for pair in plan.config.datasets.items()]
    return "|".join(sorted({name for name, data in datasets if data.kind == kind})) or "/"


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
