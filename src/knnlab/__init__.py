"""KUNN, its family and its rivals, and kernel-weighted KNN. The names here are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knnlab.classify.classifier import KernelKNNClassifier as KernelKNNClassifier
    from knnlab.frames import recommend_for as recommend_for
    from knnlab.recommend.bprmf import BPRMF as BPRMF
    from knnlab.recommend.ease import EASE as EASE
    from knnlab.recommend.ensemble import UserItemEnsemble as UserItemEnsemble
    from knnlab.recommend.item_knn import ItemKNN as ItemKNN
    from knnlab.recommend.kunn import KUNN as KUNN
    from knnlab.recommend.popularity import Popularity as Popularity
    from knnlab.recommend.rp3beta import RP3beta as RP3beta
    from knnlab.recommend.unified import UnifiedKNN as UnifiedKNN
    from knnlab.recommend.user_knn import UserKNN as UserKNN
    from knnlab.recommend.wrmf import WRMF as WRMF

__version__ = "1.0.0"

# Imported on first use, so that a job pays only for the libraries it needs.
_MODULES = {
    "BPRMF": "knnlab.recommend.bprmf",
    "EASE": "knnlab.recommend.ease",
    "ItemKNN": "knnlab.recommend.item_knn",
    "KUNN": "knnlab.recommend.kunn",
    "KernelKNNClassifier": "knnlab.classify.classifier",
    "Popularity": "knnlab.recommend.popularity",
    "RP3beta": "knnlab.recommend.rp3beta",
    "UnifiedKNN": "knnlab.recommend.unified",
    "UserItemEnsemble": "knnlab.recommend.ensemble",
    "UserKNN": "knnlab.recommend.user_knn",
    "WRMF": "knnlab.recommend.wrmf",
    "recommend_for": "knnlab.frames",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'knnlab' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
