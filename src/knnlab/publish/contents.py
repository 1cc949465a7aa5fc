"""Which source files an archive holds, and under which names."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from knnlab.core.errors import InputError
from knnlab.core.places import HOME, PACKAGE

VENDOR = "vendor/knnlab"  # where the archive of a user's folder keeps knnlab
LOCK = "envs/requirements.txt"

# Only files that match go in, so that data which lies in the folder stays out.
OF_ANY_FOLDER = (
    *("Snakefile", "*.smk", "Makefile", "LICENSE*", "README.md", "CITATION.cff", "config.yaml"),
    *("configs/*.yaml", "profiles/*/*.yaml", "workflow/**/*.smk", "workflow/**/*.rst"),
    "examples/*.py",
)
OF_KNNLAB = (
    *("pyproject.toml", "envs/*.yaml", LOCK, "studies/*/*.yaml", "studies/*/printed.csv"),
    *("studies/*/*.md", "studies/*/*.py", *OF_ANY_FOLDER),
)
OF_A_CHECKOUT = (
    *(".ci/run", ".gitignore", "docs/**/*.md", "docs/*.py", "results/reference/**/*.*"),
    *(
        "benchmarks/*.py",
        "benchmarks/*.txt",
        "tests/**/*.py",
        "tests/*.sh",
        "tests/released/**/*.*",
    ),
    *("tests/cases/**/*", "mkdocs.yml", "CHANGELOG.md", "CONTRIBUTING.md"),
    *OF_KNNLAB,
)


def is_checkout(folder: Path) -> bool:
    """Whether the folder's Snakefile is knnlab's own, and not one that includes it."""
    return folder.resolve() == HOME


def source_files(folder: Path, own: Iterable[str | Path], data: Sequence[str]) -> dict[str, Path]:
    """knnlab, the workflow in `folder` and the user's `own` files, but none of the `data`."""
    if is_checkout(folder):
        files = _matching(HOME, OF_A_CHECKOUT) | _package()
    else:
        vendored = _matching(HOME, OF_KNNLAB) | _package()
        vendored |= _matching(HOME, _needed_to_build(set(vendored)))
        files = {f"{VENDOR}/{name}": path for name, path in vendored.items()}
        files |= _matching(folder, OF_ANY_FOLDER)
    files |= {_name(path): path for path in _each_file(own) if not is_data(path, data)}
    return {name: path for name, path in sorted(files.items()) if not is_data(path, data)}


def is_data(path: str | Path, data: Sequence[str]) -> bool:
    whole = Path(path).resolve()
    return any(whole.is_relative_to(Path(place).resolve()) for place in data if "://" not in place)


def is_installed(path: Path) -> bool:
    """Whether it is part of a library, as also one that `pip --target` put outside this folder."""
    if {"site-packages", "dist-packages"} & set(path.parts):
        return True
    whole = path.resolve()
    return not whole.is_relative_to(Path.cwd()) and any(
        f"{whole.relative_to(folder)}," in record.read_text()
        for folder in whole.parents
        for record in folder.glob("*.dist-info/RECORD")
    )


def _matching(root: Path, patterns: Iterable[str]) -> dict[str, Path]:
    found = (path for pattern in patterns for path in root.glob(pattern) if path.is_file())
    return {path.relative_to(root).as_posix(): path for path in found}


def _package() -> dict[str, Path]:
    return {
        f"src/knnlab/{path.relative_to(PACKAGE).as_posix()}": path
        for path in _each_file([PACKAGE])
        if not path.is_relative_to(PACKAGE / "template") and not path.name.startswith(".")
    }


def _needed_to_build(names: set[str]) -> list[str]:
    """Patterns for whatever else the wheel includes: without it, pip refuses to install."""
    project = tomllib.loads((HOME / "pyproject.toml").read_text(encoding="utf-8"))
    included = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    tops = {name.partition("/")[0] for name in names}
    return [pattern for top in included.keys() - tops for pattern in (top, f"{top}/**/*.*")]


def _each_file(locations: Iterable[str | Path]) -> Iterator[Path]:
    """Folders are opened. Installed libraries are left to the list of their versions."""
    for location in map(Path, locations):
        if location != PACKAGE and is_installed(location):
            continue
        for path in sorted(location.rglob("*")) if location.is_dir() else [location]:
            if path.is_file() and not {"__pycache__", ".DS_Store"} & set(path.parts):
                yield path


def _name(path: Path) -> str:
    for whole in Path.cwd() / path, path.resolve():  # a link inside the folder keeps its name
        if ".." not in whole.parts and whole.is_relative_to(Path.cwd()):
            return whole.relative_to(Path.cwd()).as_posix()
    raise InputError(f"Move {path} into this folder, so that the archive can hold it.")
