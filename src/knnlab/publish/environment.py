"""The libraries that a run loaded, beyond those that knnlab pins."""

import re
from collections.abc import Mapping

from knnlab.core.places import HOME
from knnlab.evaluate.environments.requirements import normal, pins
from knnlab.publish.contents import LOCK

MODELS = "envs/models.txt"
GIVEN = ("knnlab", "pip", "setuptools")  # in the archive, or in every new environment


def beyond(packages: Mapping[str, str]) -> list[str]:
    """Requirements for the packages that the lock lacks, or has in another version."""
    locked = _pinned()
    others = {n: v for n, v in packages.items() if (normal(n), v) not in locked}
    return pins({name: version for name, version in others.items() if normal(name) not in GIVEN})


def added(packages: Mapping[str, str]) -> dict[str, str]:
    """The packages that are there for a user's code alone."""
    ours = {*GIVEN, *(name for name, _ in _pinned())}
    return {name: version for name, version in packages.items() if normal(name) not in ours}


def _pinned() -> set[tuple[str, str]]:
    pinned = re.findall(r"^([\w.-]+)==(\S+)", (HOME / LOCK).read_text("utf-8"), re.MULTILINE)
    return {(normal(name), version) for name, version in pinned}
