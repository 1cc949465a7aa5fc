"""A model in a virtual environment of its own.

`requirements` says what the environment holds, and `building` makes it. A `worker` runs the model
in it, a `proxy` stands for the model on our side, and the two talk over the `wire`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from knnlab.evaluate import models
from knnlab.evaluate.environments import requirements


def load(model: str, written: requirements.Written = None) -> Callable[..., Any]:
    """Outside a study: what makes the model, in the environment that it asks for, if any."""
    if (lines := requirements.of(model, written)) is None:
        return models.load(model)
    from knnlab.evaluate.environments import building, proxy

    return proxy.load(model, building.built(lines, requirements.archived_pins(lines)))


def load_recorded(model: str, record: Path | None) -> Callable[..., Any]:
    """In a job: the same, in the environment of which the rule `environment` made this record."""
    if record is None:
        return models.load(model)
    from knnlab.evaluate.environments import building, proxy

    return proxy.load(model, building.restored(record))
