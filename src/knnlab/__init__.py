"""KUNN, its family and its rivals, and kernel-weighted KNN. The names here are the public API."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knnlab.classify.classifier import KernelKNNClassifier as KernelKNNClassifier
    from knnlab.recommend.bprmf import BPRMF as BPRMF
    from knnlab.recommend.ease import EASE as EASE
    from knnlab.recommend.ensemble import UserItemEnsemble as UserItemEnsemble
    from knnlab.recommend.item_knn import ItemKNN as ItemKNN
    from knnlab.recommend.kunn import KUNN as KUNN
    from knnlab.recommend.learned import LearnedKNN as LearnedKNN
    from knnlab.recommend.popularity import Popularity as Popularity
    from knnlab.recommend.rp3beta import RP3beta as RP3beta
    from knnlab.recommend.unified import UnifiedKNN as UnifiedKNN
    from knnlab.recommend.user_knn import UserKNN as UserKNN
    from knnlab.recommend.wrmf import WRMF as WRMF
    from knnlab.serve.fitted import load as load
    from knnlab.serve.fitting import fit as fit
    from knnlab.serve.fitting import recommend_for as recommend_for

__version__ = "1.1.0"

# For `include:` in a Snakefile. A wheel carries the workflow, and a checkout has it at its root.
_PACKAGE = Path(__file__).resolve().parent
_WORKFLOW = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = str(_WORKFLOW / "Snakefile")

# Imported on first use, so that a job pays only for the libraries it needs.
_MODULES = {
    "BPRMF": "knnlab.recommend.bprmf",
    "EASE": "knnlab.recommend.ease",
    "ItemKNN": "knnlab.recommend.item_knn",
    "KUNN": "knnlab.recommend.kunn",
    "KernelKNNClassifier": "knnlab.classify.classifier",
    "LearnedKNN": "knnlab.recommend.learned",
    "Popularity": "knnlab.recommend.popularity",
    "RP3beta": "knnlab.recommend.rp3beta",
    "UnifiedKNN": "knnlab.recommend.unified",
    "UserItemEnsemble": "knnlab.recommend.ensemble",
    "UserKNN": "knnlab.recommend.user_knn",
    "WRMF": "knnlab.recommend.wrmf",
    "fit": "knnlab.serve.fitting",
    "load": "knnlab.serve.fitted",
    "recommend_for": "knnlab.serve.fitting",
}
__all__ = ["SNAKEFILE", *_MODULES]


def __getattr__(name: str) -> Any:
    if name == "launch":  # the first thing that the rules copied by release 1.0 ask for
        raise SystemExit(
            "This folder holds the rules of knnlab 1.0, which no longer run. "
            "Run `knnlab upgrade` in it: that keeps your config, data and algorithms."
        )
    if name not in _MODULES:
        raise AttributeError(f"module 'knnlab' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
