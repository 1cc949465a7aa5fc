"""Importing a model or an exhibit takes a second, so what planning asks of it is remembered."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from knnlab.core.files import write_whole
from knnlab.core.user_files import import_from_source
from knnlab.workflow.runner.digests import Digests, of_value
from knnlab.workflow.runner.seals import source_path

FOLDER = Path(".snakemake/knnlab/remembered")
T = TypeVar("T")


def remembered(ask: Callable[[], T], state: object, sources: list[str], digests: Digests) -> T:
    """The answer, which is asked for again when the state or one of the source files changes."""
    key = of_value([state, [digests(source_path(name)) for name in sources]], 24)
    try:
        return json.loads((FOLDER / key).read_bytes())
    except (OSError, ValueError):
        import_from_source()
    answer = ask()
    write_whole(FOLDER / key, json.dumps(answer))
    return answer
