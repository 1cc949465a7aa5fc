"""How parameters are searched. Each file here is one `kind`, and so is `file.py:Class`."""

from collections.abc import Mapping

from knnlab.core import kinds
from knnlab.evaluate.search.base import Search

__all__ = ["Search", "build"]


def build(settings: Mapping[str, object]) -> Search:
    kind = settings.get("kind", "grid")
    made = kinds.class_of(__name__, kind, Search, "kind of search", "Sampling")
    return made.model_validate({**settings, "kind": kind})
