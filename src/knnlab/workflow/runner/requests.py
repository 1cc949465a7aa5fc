"""How a rule hands its job to the runner: as a file, which no limit on a command's length cuts."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knnlab.core.files import write_whole
from knnlab.workflow.runner.digests import of_value

FOLDER = Path(".snakemake/knnlab/requests")

Files = dict[str, str | list[str]]  # by the names that the rule gives them


@dataclass
class Request:
    step: str  # a module of knnlab.workflow.steps, with `:function` if that is not `run`
    recipe: str
    settings: dict[str, Any]
    watch: list[str]  # the user's files that the job is known to read
    inputs: Files
    outputs: Files

    def saved(self) -> str:
        path, text = FOLDER / f"{of_value(vars(self), 24)}.json", json.dumps(vars(self))
        if not path.exists() or path.read_bytes() != text.encode():
            write_whole(path, text)
        return str(path)

    @classmethod
    def read(cls, path: str) -> "Request":
        return cls(**json.loads(Path(path).read_bytes()))


def named(files: Iterable[tuple[str, str | Iterable[str]]]) -> Files:
    return {name: str(f) if isinstance(f, str) else list(map(str, f)) for name, f in files}


def flat(files: Files) -> list[str]:
    return [
        file for value in files.values() for file in ([value] if isinstance(value, str) else value)
    ]
