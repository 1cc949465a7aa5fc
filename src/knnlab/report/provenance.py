"""Where a run's results came from: its jobs, code, libraries, data and config."""

import json
import os
import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import knnlab
from knnlab.publish.layout import PACKAGE, commit_of

LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "numba", "implicit", "scikit-learn", "nltk")


def collect(
    logs: Path, results: Iterable[Path], datasets: list[dict[str, str]], config: dict[str, Any]
) -> dict[str, Any]:
    jobs, edges = _jobs_behind(logs, map(str, results))
    return {
        "knnlab": knnlab.__version__,
        "source": commit_of(PACKAGE.parents[1]),
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPUs",
        "versions": {"python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        "datasets": datasets,
        "config": config,
        "jobs": jobs,
        "edges": edges,
    }


def _jobs_behind(logs: Path, results: Iterable[str]) -> tuple[list[Any], list[tuple[str, str]]]:
    """The jobs that led to these files, from the record that each left, and the links of rules."""
    maker: dict[str, Any] = {}
    for path in sorted(logs.rglob("*.json"), key=lambda path: path.stat().st_mtime):
        try:
            job = json.loads(path.read_text()) | {
                "job": str(path.relative_to(logs).with_suffix(""))
            }
        except ValueError:  # its job was killed, or is writing it now
            continue
        maker |= dict.fromkeys(job.pop("outputs"), job)
    jobs, edges, pending = {}, set(), [(file, "page") for file in results]
    while pending:
        file, user = pending.pop()
        if job := maker.get(file):
            edges.add((job["rule"], user))
            pending += [(source, job["rule"]) for source in job.pop("inputs", [])]
            jobs[job["job"]] = job
    return [jobs[name] for name in sorted(jobs)], sorted(edges)
