"""KUNN, its family and its rivals, and kernel-weighted KNN. The names here are the public API."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knnlab.classify.classifier import KernelKNNClassifier as KernelKNNClassifier
    from knnlab.recommend.models.bprmf import BPRMF as BPRMF
    from knnlab.recommend.models.buy_again import BuyAgain as BuyAgain
    from knnlab.recommend.models.chance import Random as Random
    from knnlab.recommend.models.content_knn import ContentKNN as ContentKNN
    from knnlab.recommend.models.ease import EASE as EASE
    from knnlab.recommend.models.ensemble import UserItemEnsemble as UserItemEnsemble
    from knnlab.recommend.models.item_knn import ItemKNN as ItemKNN
    from knnlab.recommend.models.kunn import KUNN as KUNN
    from knnlab.recommend.models.learned import LearnedKNN as LearnedKNN
    from knnlab.recommend.models.markov import Markov as Markov
    from knnlab.recommend.models.own_top import OwnTop as OwnTop
    from knnlab.recommend.models.pctm import PCTM as PCTM
    from knnlab.recommend.models.popularity import Popularity as Popularity
    from knnlab.recommend.models.rp3beta import RP3beta as RP3beta
    from knnlab.recommend.models.sequence_knn import SequenceKNN as SequenceKNN
    from knnlab.recommend.models.sequential_rules import SequentialRules as SequentialRules
    from knnlab.recommend.models.unified import UnifiedKNN as UnifiedKNN
    from knnlab.recommend.models.user_knn import UserKNN as UserKNN
    from knnlab.recommend.models.wrmf import WRMF as WRMF
    from knnlab.serve.fitted import load as load
    from knnlab.serve.fitting import fit as fit
    from knnlab.serve.fitting import recommend_for as recommend_for

__version__ = "1.2.0"

# For `include:` in a Snakefile. A wheel carries the workflow, and a checkout has it at its root.
_PACKAGE = Path(__file__).resolve().parent
_WORKFLOW = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = str(_WORKFLOW / "Snakefile")

# Imported on first use, so that a job pays only for the libraries it needs.
_MODULES = {
    "BPRMF": "knnlab.recommend.models.bprmf",
    "BuyAgain": "knnlab.recommend.models.buy_again",
    "ContentKNN": "knnlab.recommend.models.content_knn",
    "EASE": "knnlab.recommend.models.ease",
    "ItemKNN": "knnlab.recommend.models.item_knn",
    "KUNN": "knnlab.recommend.models.kunn",
    "KernelKNNClassifier": "knnlab.classify.classifier",
    "LearnedKNN": "knnlab.recommend.models.learned",
    "Markov": "knnlab.recommend.models.markov",
    "OwnTop": "knnlab.recommend.models.own_top",
    "PCTM": "knnlab.recommend.models.pctm",
    "Popularity": "knnlab.recommend.models.popularity",
    "RP3beta": "knnlab.recommend.models.rp3beta",
    "Random": "knnlab.recommend.models.chance",
    "SequenceKNN": "knnlab.recommend.models.sequence_knn",
    "SequentialRules": "knnlab.recommend.models.sequential_rules",
    "UnifiedKNN": "knnlab.recommend.models.unified",
    "UserItemEnsemble": "knnlab.recommend.models.ensemble",
    "UserKNN": "knnlab.recommend.models.user_knn",
    "WRMF": "knnlab.recommend.models.wrmf",
    "fit": "knnlab.serve.fitting",
    "load": "knnlab.serve.fitted",
    "recommend_for": "knnlab.serve.fitting",
}
__all__ = ["SNAKEFILE", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        import_module("knnlab.config.compat.names").refuse_old_rules(name)
        raise AttributeError(f"module 'knnlab' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
