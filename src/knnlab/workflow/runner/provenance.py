"""Where a run's results came from: its jobs, code, libraries and config."""

import json
import os
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import knnlab
from knnlab.core.places import PACKAGE
from knnlab.publish import environment
from knnlab.publish.git import commit_of
from knnlab.workflow.runner import seals

LIBRARIES = "snakemake", "numpy", "scipy", "pandas", "numba", "scikit-learn", "nltk", "optuna"


def collect(
    inputs: Iterable[str], rule: str, config: object = None, archived: str | None = None
) -> dict[str, Any]:
    """The provenance of what `rule` makes from `inputs`. A redrawing keeps that of its archive."""
    if archived:
        return json.loads(Path(archived).read_bytes())
    inputs = list(inputs)
    found = sorted(seals.behind(inputs), key=lambda seal: seal.job)
    maker = {output: _rule(seal) for seal in found for output in seal.outputs}
    links = [(name, _rule(seal)) for seal in found for name in seal.inputs]
    links += [(name, rule) for name in inputs]
    return {
        "knnlab": knnlab.__version__,
        "source": commit_of(PACKAGE.parents[1]),
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPUs",
        "versions": {"python": platform.python_version()}
        | {n: version(n) for n in LIBRARIES}
        | environment.added(seals.sources(*inputs)[1]),
        "config": config,
        "jobs": [{"job": seal.job, "rule": _rule(seal), **seal.cost} for seal in found],
        "edges": sorted(
            {(maker[name], user) for name, user in links if maker.get(name, user) != user}
        ),
    }


def _rule(seal: seals.Seal) -> str:
    return seal.job.partition("/")[0]
