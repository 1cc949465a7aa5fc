"""What is measured. Each file here is one measure, and defines `MEASURE`."""

import re
from dataclasses import replace

from knnlab.core import kinds
from knnlab.core.errors import InputError
from knnlab.core.user_code import is_reference
from knnlab.evaluate.measures._own import own_measure
from knnlab.evaluate.measures.base import Measure

__all__ = ["Measure", "parse", "sign_of"]


def parse(name: str, task: str) -> Measure:
    """The measure that a config names, as `ndcg@10`, `accuracy` or `file.py:function@10`."""
    stem, at, cutoff = name.rpartition("@") if "@" in name.rpartition(":")[2] else (name, "", "")
    if is_reference(stem):
        measure = own_measure(stem, task)
        if measure.name in kinds.names(__name__):
            raise InputError(f"{stem} has the name of a built-in measure. Rename the function.")
    else:
        measure = kinds.module_of(__name__, stem, "measure").MEASURE
    if measure.task != task:
        users = "classifiers" if measure.task == "classify" else "recommenders"
        raise InputError(f"The measure {stem} is for {users}.")
    if not measure.takes_cutoff:
        if at:
            raise InputError(f"The measure {stem} takes no cut-off. Remove '@{cutoff}'.")
        return measure
    if not re.fullmatch(r"[1-9][0-9]{0,8}", cutoff):
        raise InputError(f"The measure '{name}' needs a cut-off from 1, as in {stem}@10.")
    return replace(
        measure,
        name=f"{measure.name}@{cutoff}",
        label=f"{measure.label}@{cutoff}",
        cutoff=int(cutoff),
    )


def sign_of(name: str) -> int:
    """1 if more of the measure that tables call by this name is better, and else −1."""
    return (
        kinds.module_of(__name__, name, "measure").MEASURE.sign
        if name in kinds.names(__name__)
        else 1
    )
