"""Documents as files, in a folder for each class. The folders may lie in a zip."""

import codecs
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from knnlab.core.errors import InputError
from knnlab.data.read import files
from knnlab.data.settings import FileOptions

SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini"})
Documents = dict[PurePosixPath, str]  # each file's text, in the order of their names


def has_classes(location: str) -> bool:
    """Whether it is a folder, or a zip with several folders of documents rather than a table."""
    if Path(location).suffix.lower() != ".zip":
        return Path(location).is_dir()
    with files.reading(location), zipfile.ZipFile(location) as archive:
        paths = _deepest([PurePosixPath(info.filename) for info in files.members(archive)])
    return len({path.parent for path in paths}) > 1


def read_classes(location: str, options: FileOptions) -> tuple[Documents, str]:
    """The documents in the deepest folders, and an account. A folder's name is their class."""
    found, skipped = read_all(location, options)
    documents = {path: found[path] for path in _deepest(list(found))}
    if not documents:
        raise InputError(f"{location} must hold a folder of plain text files for each class.")
    lines = [f"read {len(documents):,} files from {location}", *skipped]
    if outer := [path for path in found if path not in documents]:
        lines.append(f"skipped {len(outer):,} files beside folders (such as '{outer[0]}')")
    return documents, "\n".join(lines)


def read_all(location: str, options: FileOptions) -> tuple[Documents, list[str]]:
    """Every file of text, whatever its ending, and a line on any others."""
    root = Path(location)
    with files.reading(location):
        if root.is_dir():
            paths = [path for path in root.rglob("*") if path.is_file()]
            sizes = {path.relative_to(root).as_posix(): path.stat().st_size for path in paths}
            return _texts(location, sizes, lambda name: (root / name).read_bytes(), options)
        with zipfile.ZipFile(root) as archive:
            sizes = {info.filename: info.file_size for info in files.members(archive)}
            return _texts(location, sizes, archive.read, options)


def _texts(
    location: str, sizes: dict[str, int], read: Callable[[str], bytes], options: FileOptions
) -> tuple[Documents, list[str]]:
    paths = [PurePosixPath(name) for name in sorted(sizes)]
    paths = [p for p in paths if not files.is_hidden(p) and p.name.lower() not in SYSTEM_FILES]
    files.require_size(sum(sizes[str(path)] for path in paths), location, options.max_megabytes)
    documents, others = {}, []
    for path in paths:
        content = read(str(path))
        if path.suffix.lower() != ".txt" and _is_binary(content):
            others.append(path)
        else:
            documents[path] = files.decode(content, f"{location}/{path}", options.encoding)
    if not others:
        return documents, []
    return documents, [f"skipped {len(others):,} files that are not text (such as '{others[0]}')"]


def _is_binary(content: bytes) -> bool:
    """Such as a picture. Text in UTF-16 holds zero bytes too."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.startswith(b"%PDF-") or (b"\0" in content[:8000] and not is_wide)


def _deepest(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    folders = {path.parent for path in paths}
    outer = {PurePosixPath(), *(parent for folder in folders for parent in folder.parents)}
    return [path for path in paths if path.parent not in outer]
