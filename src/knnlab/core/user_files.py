"""Which files are the user's, and not knnlab's or a library's."""

import sys
from functools import cache
from importlib import machinery
from pathlib import Path
from types import CodeType

from knnlab.core.places import PACKAGE

INSTALLED = tuple(f"{Path(prefix).resolve()}/lib" for prefix in (sys.prefix, sys.base_prefix))
NOT_SOURCES = {"site-packages", "dist-packages", "__pycache__", ".snakemake"}


def is_users(path: Path) -> bool:
    is_library = NOT_SOURCES.intersection(path.parts) or str(path.resolve()).startswith(INSTALLED)
    return not is_library and not path.is_relative_to(PACKAGE)


@cache
def import_from_source() -> None:
    """A .pyc is trusted by its source's size and second, which a quick edit leaves as they were."""

    class FromSource(machinery.SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType | None:
            if is_users(Path(self.path).absolute()):
                return self.source_to_code(self.get_data(self.path), self.path)
            return super().get_code(fullname)

    hook = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (FromSource, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
    sys.path_hooks.insert(0, hook)
    sys.path_importer_cache.clear()
