"""A dataset's files as they are published: with no credential, and no folder of the user's."""

import hashlib
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

KEYS = "path", "url", "train", "validation", "test", "names", "item_table", "encoder"
HARMLESS = "download", "dl", "raw", "format"  # any other parameter of an address may be a key
IN_YAML = re.compile(rf"""(\b(?:{"|".join(KEYS)}): *["']?)(https?://[^\s"',}}]+)""")


def public(location: str) -> str:
    """An address without its secrets, or a place under data/ for a file outside this folder."""
    if re.match("https?://", location):
        parts = urlsplit(location)
        kept = [pair for pair in parts.query.split("&") if pair.partition("=")[0] in HARMLESS]
        return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="&".join(kept)).geturl()
    file, mark, member = location.partition("#")
    path = Path(file).expanduser()
    if not path.is_absolute():
        return location
    if path.is_relative_to(Path.cwd()):
        return f"{path.relative_to(Path.cwd())}{mark}{member}"
    folder = hashlib.sha256(bytes(path.parent)).hexdigest()[:8]  # files may share a name
    return f"data/{folder}/{path.name}{mark}{member}"


def secrets(location: str) -> list[str]:
    """What `public` takes out of an address, as far as it is long enough to be told by."""
    parts, kept = urlsplit(location), public(location)
    values = [pair.rpartition("=")[2] for pair in parts.query.split("&")]
    found = [parts.password or parts.username or "", *values] if parts.netloc else []
    return [value for value in found if len(value) >= 8 and value not in kept]


def in_config(values: Any, is_of_data: bool = False) -> Any:
    """A config in which every dataset's files have their public names."""
    if not isinstance(values, dict):
        return values
    found: dict[str, Any] = {}
    for key, value in values.items():
        if is_of_data and key in KEYS and isinstance(value, str | list):
            found[key] = public(value) if isinstance(value, str) else [*map(public, value)]
        else:
            holds_data = key not in ("grids", "where") and (is_of_data or key == "datasets")
            found[key] = in_config(value, holds_data)
    return found


def in_yaml(text: str, locations: list[str]) -> str:
    """The same for a config as it was typed, where an address may also be in a comment."""
    for location in sorted(locations, key=len, reverse=True):
        text = re.sub(
            rf"(?<![\w/.]){re.escape(location)}", public(location).replace("\\", r"\\"), text
        )
    return IN_YAML.sub(lambda found: found[1] + public(found[2]), text)
