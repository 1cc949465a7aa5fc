"""KUNN, its family and its rivals, and kernel-weighted KNN. The names here are the public API."""

from importlib import import_module
from pathlib import Path
from typing import Any

from knnlab.core.built_in import EXPORTED

__version__ = "2.0.0"

# For `include:` in a Snakefile. A wheel carries the workflow, and a checkout has it at its root.
_PACKAGE = Path(__file__).resolve().parent
_WORKFLOW = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = str(_WORKFLOW / "Snakefile")

__all__ = ["SNAKEFILE"]
__all__.extend(EXPORTED.keys())


def __getattr__(name: str) -> Any:
    """A name is imported on first use, so that a job pays only for the libraries it needs."""
    if name not in EXPORTED:
        raise AttributeError(f"module 'knnlab' has no attribute {name!r}")
    return getattr(import_module(EXPORTED[name]), name)
