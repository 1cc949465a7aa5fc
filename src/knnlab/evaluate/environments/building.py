"""Building a virtual environment with pip, once for each set of requirements."""

import json
import subprocess
import sys
from pathlib import Path
from typing import TypedDict

from filelock import FileLock

from knnlab.core import processes
from knnlab.core.errors import InputError
from knnlab.evaluate.environments import requirements

FOLDER = Path(".snakemake/knnlab/environments")
FOR_THE_WORKER = "numpy", "scipy", "pandas"
COMPLETE = "complete"  # a file that is written last, so that a build that was killed is not used
LAST_LINES = 12  # of a failed command's output


class Resolution(TypedDict):
    """The record of an environment."""

    requirements: list[str]
    versions: dict[str, str]


def built(lines: list[str], pins: list[str]) -> Path:
    """The environment's Python. It is built only if it is missing, or departs from the pins."""
    folder = FOLDER.absolute() / f"{requirements.key(lines)}-{sys.implementation.cache_tag}"
    python = folder / "bin/python"
    with FileLock(f"{folder}.lock"):
        is_complete = python.exists() and (folder / COMPLETE).exists()
        if not (is_complete and {*pins} <= {*requirements.pins(versions(python))}):
            _build(folder, lines, pins)
    return python


def restored(record: Path) -> Path:
    """The Python of an environment with exactly the recorded versions, even if it was deleted."""
    resolved: Resolution = json.loads(record.read_bytes())
    python = built(resolved["requirements"], requirements.pins(resolved["versions"]))
    if lacking := sorted(resolved["versions"].items() - versions(python).items()):
        raise InputError(
            f"the environment was built again, and no longer has {' '.join(lacking[0])}. "
            f"Delete {record} to rerun its models with what it has now."
        )
    return python


def versions(python: Path) -> dict[str, str]:
    """Of every package in the environment but pip."""
    found = python.parents[1].glob("lib/*/site-packages/*.dist-info")
    named = (folder.stem.rpartition("-") for folder in found)
    return dict(sorted((requirements.normal(n), version) for n, _, version in named if n != "pip"))


def _build(folder: Path, lines: list[str], pins: list[str]) -> None:
    print(f"Building the environment {FOLDER / folder.name}", file=sys.stderr, flush=True)
    (folder / COMPLETE).unlink(missing_ok=True)
    _run("Python could not make an environment", sys.executable, "venv", "--clear", folder)
    wanted, pinned = folder / "requirements.txt", folder / "pins.txt"
    wanted.write_text("\n".join([*lines, *FOR_THE_WORKER]), "utf-8")
    pinned.write_text("\n".join(pins), "utf-8")
    # A library has far more modules than a model imports, and each is compiled on its first import.
    install = "install", "--quiet", "--no-input", "--no-compile", "-r", wanted, "-c", pinned
    _run("pip could not install the requirements", folder / "bin/python", "pip", *install)
    (folder / COMPLETE).touch()


def _run(failure: str, python: str | Path, module: str, *arguments: str | Path) -> None:
    """With -I, or pip would take the packages on PYTHONPATH for installed."""
    command = [python, "-I", "-m", module, *arguments]
    with processes.tethered(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        output = process.communicate()[0].decode(errors="replace").strip()
    if process.returncode:
        cause = "\n".join(output.splitlines()[-LAST_LINES:])
        raise InputError(f"{failure}. It {processes.ending(process.returncode)}:\n{cause}")
