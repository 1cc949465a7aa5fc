"""Jobs that report on a run, archive it and verify it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from knnlab.publish.layout import ARCHIVED, commit_of, source_files
from knnlab.workflow import code
from knnlab.workflow.jobs.common import Arguments, labels
from knnlab.workflow.jobs.kunn import kunn_tables
from knnlab.workflow.origins import origins
from knnlab.workflow.plan import MAIN, Plan


def claims(plan: Plan, w: Any) -> Arguments:
    return {
        "ratings": kunn_tables(plan, w)["datasets"],
        "unlicensed": [setup for setup in plan.setups if setup not in plan.runnable],
        "classes": labels(plan.class_data, plan.class_data),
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
