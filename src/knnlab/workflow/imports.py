"""A user's code, as far as its text shows. What a job really loads is in its seal."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from knnlab.core.places import located, portable

LIBRARIES = ("", "knnlab", "sklearn")


def behind(reference: str) -> list[Path]:
    """The files behind `file.py:name` or `package.name`, and all they import from nearby."""
    return _behind(reference, Path.cwd())


def mentions(files: list[Path], word: str) -> bool:
    return any(re.search(rf"\b{word}\b".encode(), located(file).read_bytes()) for file in files)


@cache
def _behind(reference: str, folder: Path) -> list[Path]:
    home = reference.rpartition(":" if ":" in reference else ".")[0]
    if home.endswith(".py"):
        pending, roots = [located(home).resolve()], [located(home).parent, folder]
    elif (top := home.partition(".")[0]) in LIBRARIES:
        return []
    else:
        roots = [folder, *_installed(top)]
        pending = [file for root in roots for file in _module_files(root, home)]
    found: set[Path] = set()
    while pending:
        if (path := pending.pop()) not in found and path.is_file():
            found.add(path)
            for level, module in _imported(path):
                above = [Path(path.parent, *[".."] * (level - 1))] if level else roots
                pending += [file for root in above for file in _module_files(root, module)]
    return sorted(map(portable, found))


def _installed(top: str) -> list[Path]:
    spec = find_spec(top) if top.isidentifier() else None
    if not (spec and spec.origin):
        return []
    origin = Path(spec.origin)
    return [origin.parents[1] if origin.name == "__init__.py" else origin.parent]


def _imported(path: Path) -> Iterator[tuple[int, str]]:
    """Each dotted name that could be a module, with its number of leading dots."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # loading the file will say so, with the line
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            yield from ((node.level, prefix + alias.name) for alias in node.names)


def _module_files(root: Path, module: str) -> Iterator[Path]:
    """The files that importing `module` from `root` runs."""
    for part in module.split("."):
        candidates = root / f"{part}.py", root / part / "__init__.py"
        yield from (file.resolve() for file in candidates if file.is_file())
        root = root / part
