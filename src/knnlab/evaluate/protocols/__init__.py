"""How data is split. Each file here is one `kind`."""

from collections.abc import Mapping

from knnlab.evaluate import kinds
from knnlab.evaluate.protocols.base import Protocol

__all__ = ["Protocol", "build"]


def build(settings: Mapping[str, object]) -> Protocol:
    module = kinds.module_of(__name__, settings.get("kind"), "kind of protocol")
    return kinds.class_in(module, Protocol).model_validate(dict(settings))
