"""--param NAME=VALUE, with values as they would be written in the config."""

from collections.abc import Iterable
from typing import Any

import yaml

from knnlab.core.errors import InputError
from knnlab.evaluate.grids import with_numbers


def parse(pairs: Iterable[str]) -> dict[str, Any]:
    point = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        try:
            point[name] = with_numbers(yaml.safe_load(value))
        except yaml.YAMLError:
            value = ""
        if not value:
            raise InputError(f"--param takes NAME=VALUE, not '{pair}'.")
    return point
