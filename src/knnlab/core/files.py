"""Files that are written whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

PARTIAL = ".partial-"


@contextmanager
def replacing(*paths: Path) -> Iterator[list[Path]]:
    """Files or folders to write, which take the places of `paths` only if the block succeeds."""
    with ExitStack() as stack:
        scratch = {
            folder: stack.enter_context(TemporaryDirectory(dir=folder, prefix=PARTIAL))
            for folder in {path.parent for path in paths}
        }
        partial = [Path(scratch[path.parent], path.name) for path in paths]
        yield partial
        for path, written in zip(paths, partial, strict=True):
            if written.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.is_file():
                shutil.copymode(path, written)  # its owner may have closed it to others
            written.replace(path)


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as [partial]:
        partial.write_text(text, encoding="utf-8")
