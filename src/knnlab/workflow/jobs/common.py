"""What the jobs of every rule share."""

import json
from collections.abc import Iterable
from typing import Any

from knnlab.workflow import code
from knnlab.workflow.config import Model

Arguments = dict[str, Any]


def describe(step: str, arguments: Arguments) -> str:
    """The job as the step runner takes it. Keys that start with _ are there only to be compared."""
    hashed = code.digest(code.of_step(step.partition(":")[0]))
    return json.dumps({"_step": step, "_code": hashed, **arguments}, sort_keys=True)


def model_of(entry: Model) -> Arguments:
    return {"model": entry.model, "_model": code.digest(code.of_model(entry.model))}


def labels(entries: dict[str, Any], names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, entries[name].label or name) for name in names]
