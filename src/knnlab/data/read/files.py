"""The bytes of a file that may be gzipped or in a zip. Archives are read, never unpacked."""

import gzip
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from knnlab.core.errors import InputError, nearest

MAX_MEGABYTES = 1000


def split_member(location: str) -> tuple[str, str]:
    """'data.zip#folder/file.csv' names a member of an archive, and 'a.xlsx#Orders' a sheet."""
    path, mark, member = location.rpartition("#")
    return (
        (path, member)
        if mark and path.lower().endswith((".zip", ".xlsx", ".xls"))
        else (location, "")
    )


def require_size(n_bytes: int, name: str, max_megabytes: float) -> None:
    if n_bytes > max_megabytes * 1e6:
        raise InputError(
            f"{name} holds more than {max_megabytes:g} MB. Raise `max_megabytes` if that is right."
        )


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Report a missing or damaged file by name."""
    try:
        yield
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{name} cannot be read: {getattr(error, 'strerror', 0) or error}."
        ) from error


def is_hidden(member: PurePosixPath | Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in member.parts)


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [
        info
        for info in sorted(archive.infolist(), key=lambda info: info.filename)
        if not info.is_dir() and not is_hidden(PurePosixPath(info.filename))
    ]


def read_bytes(location: str, max_megabytes: float, usual: Sequence[str] = ()) -> tuple[str, bytes]:
    """A file's name and content. In a zip, it is the only member or the one with a `usual` name."""
    name, member = split_member(location)
    with reading(name):
        if name.lower().endswith(".zip"):
            name, content = read_member(name, member, max_megabytes, usual)
        else:
            require_size(Path(name).stat().st_size, name, max_megabytes)
            content = Path(name).read_bytes()
        if name.lower().endswith(".gz"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(int(max_megabytes * 1e6) + 1)
            require_size(len(content), name, max_megabytes)
    return name, content


def read_member(
    path: str, member: str, max_megabytes: float = MAX_MEGABYTES, usual: Sequence[str] = ()
) -> tuple[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        info = _choose(path, members(archive), member, usual)
        name = f"{path}#{info.filename}"
        require_size(info.file_size, name, max_megabytes)
        return name, archive.read(info)  # it stops at the declared size


def decode(content: bytes, name: str, encoding: str | None) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8").read()
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{name} is not {encoding or 'UTF-8'} text ({error}). Save it as UTF-8 CSV, or set "
            "`encoding`, for example to cp1252 or utf-16."
        ) from error
    return unicodedata.normalize("NFC", text.lstrip("\ufeff"))  # é is one id, however it was typed


def _choose(
    archive: str, infos: list[zipfile.ZipInfo], member: str, usual: Sequence[str]
) -> zipfile.ZipInfo:
    names = [info.filename for info in infos]
    if member:
        matches = [name for name in names if f"/{name}".endswith(f"/{member}")]
        if not matches:
            raise InputError(f"{archive} has no member '{member}'. {nearest(member, names)}")
    else:
        matches = [n for n in names if any(map(PurePosixPath(n.lower()).match, usual))] or names
    if len(matches) != 1:
        raise InputError(
            f"{archive} holds {len(matches)} files that could be meant ({', '.join(matches[:6])}). "
            f"Name one, as '{Path(archive).name}#member'."
        )
    return infos[names.index(matches[0])]
