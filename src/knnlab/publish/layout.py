"""What an archive holds, and where."""

import json
import subprocess
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import knnlab
from knnlab.errors import InputError

FORMAT_VERSION = 1
ARCHIVED = "archived"  # the run's results; the source lies beside it, ready to run
MANIFEST = "archive.json"
PACKAGE = Path(knnlab.__file__).parent
TEMPLATE = PACKAGE / "template"  # in an installed package, the files that surround the source

# Only files that match go in, so that data which lies in the folder stays out.
SOURCE = (
    *("Snakefile", "Makefile", "LICENSE", "README.md", "CITATION.cff", "pyproject.toml"),
    *("config.yaml", "configs/*.yaml", "envs/*.yaml", "envs/requirements.txt", ".ci/run"),
    *("profiles/*/*.yaml", "workflow/**/*.smk", "workflow/**/*.rst", "docs/*.md", ".gitignore"),
    *("examples/*.py", "benchmarks/*.py", "benchmarks/peers.txt", "tests/*.py", "tests/*.sh"),
    "results/reference/**/*.*",
)


def source_files(folder: Path, own: Iterable[str], data: Iterable[str]) -> dict[str, Path]:
    """The workflow, the package and the user's `own` algorithm files, by name in the archive."""
    files = {
        path.relative_to(root).as_posix(): path
        for root in (TEMPLATE, folder)
        for pattern in SOURCE
        for path in root.glob(pattern)
    }
    for path in PACKAGE.rglob("*.*"):
        if (
            path.suffix in (".py", ".csv", ".html", ".css", ".typed")
            and TEMPLATE not in path.parents
        ):
            files[f"src/knnlab/{path.relative_to(PACKAGE).as_posix()}"] = path
    for path in map(Path, own):
        if not path.resolve().is_relative_to(Path.cwd()):
            raise InputError(f"Move {path} into this folder, so that the archive can hold it.")
        files[path.resolve().relative_to(Path.cwd()).as_posix()] = path
    private = {Path(location).resolve() for location in data}
    return {name: path for name, path in sorted(files.items()) if path.resolve() not in private}


def commit_of(folder: Path) -> dict[str, Any] | None:
    """The commit that the folder is a checkout of, and the files that differ from it."""
    if not (folder / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", "-C", folder, *arguments], capture_output=True, text=True
        ).stdout

    commit, _, date = git("log", "-1", "--format=%H %cs").strip().partition(" ")
    changed = git("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames").split(
        "\0"
    )
    edits = sorted(entry[3:] for entry in changed if entry)
    return {"commit": commit, "date": date, "uncommitted": edits} if commit else None


def read_manifest(root: Path | zipfile.Path) -> dict[str, Any]:
    try:
        manifest = json.loads((root / MANIFEST).read_text())
        version = int(manifest["format_version"])
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{root} is not a knnlab archive: it has no readable {MANIFEST}."
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{root} has archive format {version}, and this knnlab reads up to {FORMAT_VERSION}. "
            "Upgrade knnlab."
        )
    return manifest
