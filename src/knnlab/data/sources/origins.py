"""Where each file of a dataset comes from."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from knnlab.data.read.files import split_member
from knnlab.data.settings import Dataset, TextData
from knnlab.data.sources import local
from knnlab.data.sources.catalogue import SOURCES


class Origin(NamedTuple):
    location: str  # a path or an address
    member: str = ""
    source: str | None = None
    part: str = ""  # of a published split, such as 0/train.tsv

    @property
    def is_remote(self) -> bool:
        return self.location.startswith(("http://", "https://"))

    @property
    def is_published(self) -> bool:
        return bool(self.source and SOURCES[self.source].url)

    @property
    def file_name(self) -> str:
        """The publisher's name for the file, also when it comes from a mirror."""
        address = self.part or (self.source and SOURCES[self.source].url) or self.location
        name = unquote(urlsplit(address).path).rpartition("/")[2]
        return re.sub(r"[^\w.-]", "_", name).lstrip(".") or "download"

    @property
    def local_name(self) -> str:
        """Its place in data/ or KNNLAB_DATA. Users' addresses get a folder each, as many end in
        the same file name."""
        if self.is_published:
            return f"{self.source}/{self.part}" if self.part else self.file_name
        return f"{hashlib.sha256(self.location.encode()).hexdigest()[:8]}/{self.file_name}"

    @property
    def keep_in(self) -> Path:
        return (local.DATA / self.local_name).parent

    def downloaded(self, folder: Path, role: str) -> Path:
        """Its place in the folder that the download step writes."""
        return folder / role / self.file_name


def origins(data: Dataset) -> dict[str, Origin]:
    """The dataset's files by role. Generated data has none, nor has Yahoo! R3 until supplied."""
    source = SOURCES[data.source] if data.source else None
    main, *more = data.paths or [data.url or (source.url if source else "")]
    if not main and data.source == "yahoo":
        main = str(local.find_yahoo() or "")
    found = {}
    if source and source.folds:
        for number, fold in enumerate(source.folds, 1):
            for role, part in fold.items():
                location = f"{_at_home(main).rstrip('/')}/{part}"
                found[f"{role}{number}"] = Origin(location, source=data.source, part=part)
    elif source and source.files:
        for role, file in source.files.items():
            part = file.rpartition("/")[2]
            is_elsewhere = file != part and main == source.url  # a copy has all in one folder
            location = file if is_elsewhere else f"{_at_home(main).rstrip('/')}/{part}"
            found[role] = Origin(location, source=data.source, part=part)
    elif main:
        found["main"] = Origin(*split_member(_at_home(main)), data.source)
        found |= {f"main{n}": Origin(*split_member(_at_home(at))) for n, at in enumerate(more, 2)}
    for role in ("train", "validation", "test", "names", "item_table"):
        if location := getattr(data, role, ""):
            found[role] = Origin(*split_member(_at_home(location)))
    if data.encoder and Path(_at_home(data.encoder)).is_dir():
        found["encoder"] = Origin(_at_home(data.encoder))
    has_terms = not data.encoder and data.vector_column is None
    has_nltk = isinstance(data, TextData) and data.stop_words == "nltk" and data.language != "none"
    if has_terms and has_nltk:
        found["stop_words"] = Origin(SOURCES["stopwords"].url, source="stopwords")
    return found


def _at_home(location: str) -> str:
    return re.sub("^~", lambda _: str(Path.home()), location)
