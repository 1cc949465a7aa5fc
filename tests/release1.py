"""Folders and archives as knnlab 1.0 made them."""

import hashlib
import zipfile
from pathlib import Path

RELEASED = Path(__file__).with_name("released")
ARCHIVE = RELEASED / "archive.zip"


def init_folder(folder):
    with zipfile.ZipFile(ARCHIVE) as archive:
        for digest, name in map(str.split, (RELEASED / "init.sha256").read_text().splitlines()):
            path = Path(archive.extract(name, folder))
            assert hashlib.sha256(path.read_bytes()).hexdigest() == digest
    (folder / "data").mkdir()
    return folder
