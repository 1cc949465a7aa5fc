"""The state of a folder under git."""

import subprocess
from pathlib import Path
from typing import TypedDict


class Commit(TypedDict):
    commit: str
    date: str
    uncommitted: list[str]


def commit_of(folder: Path) -> Commit | None:
    """The commit that the folder is a checkout of, and the files that differ from it."""
    if not (folder / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", "-C", folder, *arguments], capture_output=True, text=True
        ).stdout

    commit, _, date = git("log", "-1", "--format=%H %cs").strip().partition(" ")
    status = git("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    edits = sorted(entry[3:] for entry in status.split("\0") if entry)
    return Commit(commit=commit, date=date, uncommitted=edits) if commit else None
