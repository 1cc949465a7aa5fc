"""How parameters are searched. Each file here is one `kind`."""

from collections.abc import Mapping

from knnlab.evaluate import kinds, spaces
from knnlab.evaluate.search.base import Search

__all__ = ["Search", "build", "check_space"]


def build(settings: Mapping[str, object]) -> Search:
    kind = settings.get("kind", "grid")
    module = kinds.module_of(__name__, kind, "kind of search")
    return kinds.class_in(module, Search).model_validate({**settings, "kind": kind})


def check_space(space: dict[str, object]) -> dict[str, object]:
    """The space as it is, or an InputError that says what is wrong with it."""
    spaces.parse(space)
    return space
