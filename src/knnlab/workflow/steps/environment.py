"""Build the environment for a set of requirements, and record what they resolved to."""

from pathlib import Path

from knnlab.evaluate.environments import building
from knnlab.workflow.steps.io import write_json


def run(*, record: Path, requirements: list[str], pins: list[str]) -> None:
    versions = building.versions(building.built(requirements, pins))
    print(", ".join(f"{name} {version}" for name, version in versions.items()))
    write_json(record, building.Resolution(requirements=requirements, versions=versions))
