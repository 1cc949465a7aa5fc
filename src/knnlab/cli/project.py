"""The commands init, check and verify."""

import shutil
import sys
from argparse import Namespace

from knnlab.cli import parameters
from knnlab.errors import InputError
from knnlab.publish import comparison
from knnlab.publish.layout import PACKAGE, TEMPLATE

WORKFLOW = ("Snakefile", "config.yaml", "configs", "envs", "examples", "profiles", "workflow")


def init(arguments: Namespace) -> None:
    source, folder = TEMPLATE if TEMPLATE.is_dir() else PACKAGE.parents[1], arguments.folder
    if taken := [name for name in WORKFLOW if (folder / name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Nothing was changed.")
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for name in WORKFLOW:
        if (source / name).is_dir():
            shutil.copytree(
                source / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copyfile(source / name, folder / name)
    print(f"Set up {folder}. In it, edit config.yaml, or try: snakemake --cores 8 demo")


def check(arguments: Namespace) -> None:
    from knnlab import contract
    from knnlab.evaluate.models import load

    checked = contract.check(load(arguments.model), parameters.parse(arguments.param))
    print(f"{arguments.model} keeps the contract: {checked}.")


def verify(arguments: Namespace) -> None:
    outcome = comparison.compare(arguments.run, arguments.reference)
    print(outcome.text())
    sys.exit(int(bool(outcome.differences)))
