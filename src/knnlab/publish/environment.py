"""The libraries that a run loaded, beyond those that knnlab pins."""

import re
from collections.abc import Mapping

MODELS = "envs/models.txt"
GIVEN = ("knnlab", "pip", "setuptools")  # in the archive, or in every new environment


def beyond(lock: str, packages: Mapping[str, str]) -> list[str]:
    """Requirements for the packages that the lock lacks, or has in another version."""
    pinned = re.findall(r"^([\w.-]+)==(\S+)", lock, re.MULTILINE)
    locked = {(_normal(name), version) for name, version in pinned}
    return [
        f"{name}=={version}"
        for name, version in sorted(packages.items())
        if (_normal(name), version) not in locked and _normal(name) not in GIVEN
    ]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
