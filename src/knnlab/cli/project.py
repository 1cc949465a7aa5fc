"""The commands init, check and verify."""

import sys
from argparse import Namespace

from knnlab.cli import parameters, reading_flags
from knnlab.core.errors import InputError


def init(arguments: Namespace) -> None:
    from knnlab.publish import folder

    try:
        options = reading_flags.given_with_classes(arguments)
        if options and not arguments.data:
            raise InputError(f"`{min(options)}` describes a file. Give `data` too.")
        account = folder.create(arguments.folder, arguments.data or (), options)
    except InputError as error:
        raise InputError(reading_flags.as_flags(str(error))) from error
    if arguments.data:
        print(reading_flags.as_flags(account))
        print(f"Set up '{arguments.folder}'. In it, read config.yaml and run: snakemake --cores 8")
    else:
        advice = "edit config.yaml, or try: snakemake --cores 8 demo"
        print(f"Set up '{arguments.folder}'. In it, {advice}")


def check(arguments: Namespace) -> None:
    from knnlab.evaluate import contract, environments

    point = parameters.parse(arguments.param)
    checked = contract.check(environments.load(arguments.model, arguments.requirements), point)
    print(f"{arguments.model} keeps the contract: {checked}.")


def verify(arguments: Namespace) -> None:
    from knnlab.publish.verify import comparison

    outcome = comparison.compare(arguments.run, arguments.reference)
    print(outcome.text())
    sys.exit(int(bool(outcome.differences)))
