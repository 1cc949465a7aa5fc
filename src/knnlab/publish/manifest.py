"""archive.json: what marks a folder as an archive, and which format it has."""

import json
import zipfile
from pathlib import Path
from typing import Any

from knnlab.core.errors import InputError

FORMAT_VERSION = 4
ARCHIVED = "archived"  # the run's results; the source lies beside it, ready to run
MANIFEST = "archive.json"


def read_manifest(root: Path | zipfile.Path) -> dict[str, Any]:
    try:
        manifest = json.loads((root / MANIFEST).read_bytes())
        version = int(manifest["format_version"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{root} is not a knnlab archive: it has no readable {MANIFEST}."
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{root} has archive format {version}, and this knnlab reads up to {FORMAT_VERSION}. "
            "Upgrade knnlab."
        )
    return dict(manifest, format_version=version)
