"""Where local copies of datasets are looked for."""

import os
from pathlib import Path

DATA = Path("data")
YAHOO_FILES = "ydata-ymusic-rating-study-v1_0-{}.txt"


def folders() -> list[Path]:
    shared = os.environ.get("KNNLAB_DATA")
    return [DATA, Path(shared)] if shared else [DATA]


def find(name: str) -> Path | None:
    return next((folder / name for folder in folders() if (folder / name).is_file()), None)


def find_yahoo() -> Path | None:
    """The licensed archive, or the folder that it was unpacked into."""
    for folder in folders():
        for archive in sorted([*folder.glob("*.tgz"), *folder.glob("*.tar.gz")]):
            if any(word in archive.name.lower() for word in ("r3", "yahoo", "ymusic")):
                return archive
        name = YAHOO_FILES.format("train")
        if found := [*folder.glob(name), *sorted(folder.glob(f"*/{name}"))]:
            return found[0].parent
    return None
