"""Files and DataFrames as parts of one log. Their ids keep the types that they came with."""

import hashlib
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from typing import Any, TypeAlias

import pandas as pd

from knnlab.core.errors import InputError
from knnlab.data.read import files
from knnlab.data.read.joining import FilePart
from knnlab.data.read.own_ratings import MEMBERS, read_part
from knnlab.data.settings import Reading
from knnlab.serve import frames

File = str | PathLike[str]
Input: TypeAlias = pd.DataFrame | File


@dataclass
class Sources:
    """What has been read so far."""

    parts: list[FilePart] = field(default_factory=list)
    users: frames.Originals = field(default_factory=dict)
    items: frames.Originals = field(default_factory=dict)
    files: list[str] = field(default_factory=list)  # a digest of each

    def read(self, source: Input, reading: Reading, given: Mapping[str, Any]) -> FilePart | None:
        """None for a file that has been read before. `given` has what the caller set."""
        if isinstance(source, pd.DataFrame):
            name = f"the DataFrame (part {len(self.parts) + 1})" if self.parts else "the DataFrame"
            rows, account, users, items = frames.rows_in(source, reading, given)
            part = FilePart(name, rows, account)
        elif not isinstance(source, str | PathLike):
            raise InputError(
                f"Give the ratings as a DataFrame or a path, not as {type(source).__name__}. "
                "A matrix goes straight to a model, as in KUNN().fit(R)."
            )
        elif (digest := _digest(name := fspath(source), reading)) in self.files:
            warnings.warn(f"{name} has been added before, and is skipped.", stacklevel=4)
            return None
        else:
            part = read_part(name, reading)
            self.files.append(digest)
            users, items = as_text(part.rows.users.values), as_text(part.rows.items.values)
        self.users, self.items = typed(users, self.users), typed(items, self.items)
        return part


def as_text(ids: list[str]) -> frames.Originals:
    return {one: one for one in ids}


def typed(new: frames.Originals, known: frames.Originals) -> frames.Originals:
    """Both together. Where the known ids are all text or all whole numbers, new ones follow."""
    kinds = set(map(type, known.values()))
    if kinds == {str}:
        new = as_text(list(new))
    if kinds == {int}:
        new = {k: int(k) if re.fullmatch(r"0|-?[1-9][0-9]*", k) else v for k, v in new.items()}
    return new | known


def _digest(location: str, reading: Reading) -> str:
    """Of the file's content, whatever its name, and of what is taken from it."""
    name, content = files.read_bytes(location, reading.max_megabytes, MEMBERS["main"])
    file, sheet = files.split_member(location)
    part = repr([(file == name and sheet) or reading.sheet, reading.where])
    return hashlib.sha256(hashlib.sha256(content).digest() + part.encode()).hexdigest()
