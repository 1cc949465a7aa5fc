"""Where each file of a dataset comes from."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from knnlab.data import local
from knnlab.data.catalogue import SOURCES
from knnlab.data.files import split_member
from knnlab.workflow.config import Dataset


class Origin(NamedTuple):
    location: str  # a path or an address
    member: str = ""
    source: str | None = None

    @property
    def is_remote(self) -> bool:
        return self.location.startswith(("http://", "https://"))

    @property
    def file_name(self) -> str:
        """The publisher's name for the file, also when it comes from a mirror."""
        address = (self.source and SOURCES[self.source].url) or self.location
        name = unquote(urlsplit(address).path).rpartition("/")[2]
        return re.sub(r"[^\w.-]", "_", name).lstrip(".") or "download"

    @property
    def keep_in(self) -> Path:
        """Users' addresses get a folder each, as many end in the same file name."""
        unique = hashlib.sha256(self.location.encode()).hexdigest()[:8]
        return local.DATA if self.source else local.DATA / unique


def origins(data: Dataset) -> dict[str, Origin]:
    """The dataset's files by role. Generated data has none, nor has Yahoo! R3 until supplied."""
    published = SOURCES[data.source].url if data.source else ""
    supplied = local.find_yahoo() if data.source == "yahoo" else None
    locations = {
        "main": data.path or data.url or published or str(supplied or ""),
        "test": getattr(data, "test", None),
        "names": getattr(data, "names", None),
    }
    found = {
        role: Origin(
            *split_member(re.sub("^~", lambda _: str(Path.home()), location)),
            data.source if role == "main" else None,
        )
        for role, location in locations.items()
        if location
    }
    if getattr(data, "stop_words", None) == "nltk":
        found["stop_words"] = Origin(SOURCES["stopwords"].url, source="stopwords")
    return found
