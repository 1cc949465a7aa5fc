"""The state of a folder under git."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple, TypedDict


class Commit(TypedDict):
    commit: str
    date: str
    uncommitted: list[str]


class Identities(NamedTuple):
    names: list[str]
    emails: list[str]
    remotes: list[str]


def commit_of(folder: Path) -> Commit | None:
    """The commit that the folder is a checkout of, and the files that differ from it."""
    if not (folder / ".git").exists():
        return None
    commit, _, date = _git(folder, "log", "-1", "--format=%H %cs").strip().partition(" ")
    status = _git(folder, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    edits = sorted(entry[3:] for entry in status.split("\0") if entry)
    return Commit(commit=commit, date=date, uncommitted=edits) if commit else None


def identities(folder: Path) -> Identities:
    """Of git's user, and of every author and remote of a repository that the folder lies in."""
    if not shutil.which("git"):
        return Identities([], [], [])

    def lines(*arguments: str) -> list[str]:
        return sorted(set(_git(folder, *arguments).splitlines()))

    return Identities(
        lines("config", "user.name") + lines("log", "--format=%an"),
        lines("config", "user.email") + lines("log", "--format=%ae"),
        [line.split()[1] for line in lines("remote", "--verbose") if line.split()[1:]],
    )


def _git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True).stdout
