"""What is measured. Each file in the two folders here is one measure, and defines `MEASURE`."""

import re
from dataclasses import replace

from knnlab.core import kinds
from knnlab.core.errors import InputError, require_among
from knnlab.core.user_code import is_reference
from knnlab.evaluate.measures._own import own_measure, takes_context
from knnlab.evaluate.measures.base import Measure

__all__ = ["Measure", "needs_items", "parse", "sign_of"]

FOLDERS = f"{__name__}.of_rankings", f"{__name__}.of_classes"
BUILT_IN = {name: folder for folder in FOLDERS for name in kinds.names(folder)}


def parse(name: str, task: str) -> Measure:
    """The measure that a config names, as `ndcg@10`, `accuracy` or `file.py:function@10`."""
    stem, at, cutoff = name.rpartition("@") if "@" in name.rpartition(":")[2] else (name, "", "")
    if is_reference(stem):
        measure = own_measure(stem, task)
        # Those that only describe the lists, such as novelty, have other definitions too.
        if measure.name in BUILT_IN and _built_in(measure.name).selects:
            raise InputError(f"{stem} has the name of a built-in measure. Rename the function.")
    else:
        measure = _built_in(stem)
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


def needs_items(name: str, task: str) -> bool:
    """Whether it may read the item table. A user's function is loaded for this, and checked."""
    measure = parse(name, task)
    if measure.file:
        return takes_context(f"{measure.file}:{measure.name.partition('@')[0]}", task)
    return measure.needs_items


def sign_of(name: str) -> int:
    """1 if more of the measure that tables call by this name is better, and else −1."""
    return _built_in(name).sign if name in BUILT_IN else 1


def _built_in(name: str) -> Measure:
    require_among([name], BUILT_IN, "There is no measure")
    return kinds.module_of(BUILT_IN[name], name, "measure").MEASURE
