"""Exhibits and judges that only one paper has.

An exhibit is a module here, named under a study's `exhibits` with its settings. Snakemake imports
it to plan, so it imports whatever is heavy inside its functions. It has

    files(study, settings)              the names of the files that it adds to the study's folder
    needs(study, setup, settings)       the algorithms whose outcomes `record` reads on this set-up,
                                        or None if there is nothing to record
    record(material, settings, folder)  computes from the data, and never sees a printed figure
    show(results, settings)             the tables and figures, by name, from records alone

An exhibit that records nothing leaves out `needs` and `record`.
"""

import importlib
import pkgutil
from types import ModuleType

from knnlab.errors import InputError, nearest
from knnlab.study.description import Setup


def load(name: str) -> ModuleType:
    """The exhibit of this name."""
    modules = [module.name for module in pkgutil.iter_modules(__path__)]
    if name not in modules:
        raise InputError(f"There is no exhibit '{name}'. {nearest(name, modules)}")
    module = importlib.import_module(f"{__name__}.{name}")
    if not hasattr(module, "show"):
        raise InputError(f"'{name}' is a part of knnlab.papers, but no exhibit.")
    return module


def table_files(*names: str) -> list[str]:
    return [f"{name}.{suffix}" for name in names for suffix in ("csv", "md", "tex")]


def figure_files(*names: str) -> list[str]:
    return [f"{name}.{suffix}" for name in names for suffix in ("pdf", "png")]


def leaves_one_out(setup: Setup) -> bool:
    """Whether a set-up runs, and under the KUNN paper's user-selected protocol."""
    return not setup.not_run and setup.protocol["kind"] == "leave_one_out"
