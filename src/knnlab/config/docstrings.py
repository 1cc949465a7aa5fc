"""What the docstring under each key of the config says.

pydantic can collect these, but only as each class is defined, which would slow every job.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from knnlab.core.section import Section


def of_keys(section: type[Section]) -> dict[str, str]:
    """Each on one line, for inherited keys too."""
    found: dict[str, str] = {}
    for base in reversed(section.__mro__):
        if issubclass(base, Section):
            found |= _by_class(base.__module__)[base.__name__]
    return found


@cache
def _by_class(module: str) -> dict[str, dict[str, str]]:
    statements = ast.parse(inspect.getsource(sys.modules[module])).body
    return {node.name: _in_body(node) for node in statements if isinstance(node, ast.ClassDef)}


def _in_body(definition: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                found[key] = " ".join(text.split())
    return found
