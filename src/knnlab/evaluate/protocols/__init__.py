"""How data is split. Each file here is one `kind`, and so is a user's `file.py:Class`."""

from collections.abc import Mapping

from knnlab.core import kinds
from knnlab.evaluate.protocols.base import Protocol

__all__ = ["Protocol", "build"]


def build(settings: Mapping[str, object]) -> Protocol:
    extends = "EventProtocol or RowsProtocol"
    made = kinds.class_of(__name__, settings.get("kind"), Protocol, "kind of protocol", extends)
    return made.model_validate(dict(settings))
