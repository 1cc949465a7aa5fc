"""Which source files a job runs, worked out from imports, and a hash of their content."""

import ast
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import knnlab
from knnlab.evaluate.models import locate

PACKAGE = Path(knnlab.__file__).parent
RESOURCE = re.compile(r"""["']([\w-]+\.(?:csv|html|css))["']""")
# Statements are found by pattern, as parsing every module would slow a run with nothing to do.
IMPORT = re.compile(
    r"^[ \t]*((?:from[ \t]+[\w.]+[ \t]+)?import[ \t]+(?:\([^)]*\)|(?:\\\n|.)+))", re.M
)


def of_step(module: str) -> frozenset[Path]:
    return sources(PACKAGE / "steps" / f"{module}.py") | sources(PACKAGE / "steps/__main__.py")


@cache
def of_model(model: str) -> frozenset[Path]:
    home, _ = locate(model)
    if home.endswith(".py"):
        return sources(Path(home))
    top = home.partition(".")[0]
    spec = None if top in ("knnlab", "sklearn") else find_spec(top)
    origin = Path(spec.origin) if spec and spec.origin else PACKAGE / "__init__.py"
    root = origin.parents[origin.name == "__init__.py"]
    return frozenset(path for file in _module_files(root, home) for path in sources(file))


@cache
def sources(file: Path) -> frozenset[Path]:
    """The file, and all that it imports from knnlab or from beside itself, at any depth."""
    found, pending = set(), [file]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imports(path, file.parent) if path.suffix == ".py" else []
    return frozenset(found)


@cache
def digest(files: frozenset[Path]) -> str:
    """Of content alone, so that it survives a touch, a checkout and a move."""
    return hashlib.sha256("".join(sorted(map(file_digest, files))).encode()).hexdigest()[:16]


@cache
def file_digest(path: Path) -> str:
    """Of a file, or of the names and contents of a folder's files."""
    if path.is_dir():
        inside = sorted(p for p in path.rglob("*") if p.is_file())
        listing = "".join(f"{p.relative_to(path)}{file_digest(p)}" for p in inside)
        return hashlib.sha256(listing.encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _imports(path: Path, home: Path) -> list[Path]:
    text = path.read_text(encoding="utf-8", errors="replace")
    is_ours = PACKAGE in path.parents
    named = [path.with_name(name) for name in RESOURCE.findall(text) if is_ours]
    found = [resource for resource in named if resource.is_file()]
    for level, module in _imported_names(text):
        if level:
            found += _module_files(path.absolute().parents[level - 1], module)
        elif module.partition(".")[0] == "knnlab":
            exported = knnlab._MODULES.get(module.removeprefix("knnlab."), module)
            found += _module_files(PACKAGE.parent, exported)
        elif not is_ours:
            found += _module_files(home, module)
    return found


def _imported_names(text: str) -> Iterator[tuple[int, str]]:
    """Each dotted name that could be a module, with its number of leading dots."""
    for name in re.findall(r"\bknnlab\.([A-Z]\w+)", text):  # as in `knnlab.KUNN(…)`
        yield 0, f"knnlab.{name}"
    for statement in IMPORT.findall(text):
        try:
            node = ast.parse(statement).body[0]
        except SyntaxError:  # a line of prose
            continue
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            yield from ((node.level, prefix + alias.name) for alias in node.names)


def _module_files(root: Path, module: str) -> Iterable[Path]:
    """The files that importing `module` runs. knnlab's own __init__ files compute nothing."""
    folder = root
    for part in module.split("."):
        folder = folder / part
        for file in (folder.with_name(f"{part}.py"), folder / "__init__.py"):
            if file.is_file() and not (file.name == "__init__.py" and PACKAGE in file.parents):
                yield file
