"""A sheet of an Excel workbook as CSV, which is then read as any other."""

import io
import re
import zipfile
from datetime import date

from knnlab.core.errors import InputError, nearest
from knnlab.data.read import files

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how each starts
BYTES_PER_CELL = 8


def as_csv(name: str, content: bytes, sheet: str | None, decimal: str, max_megabytes: float) -> str:
    """A line for each row. Without `sheet`, it is the only one that is not empty."""
    import pandas as pd
    from python_calamine import CalamineError

    try:
        if content.startswith(XLSX):
            _require_size(name, content, max_megabytes)
        book = pd.ExcelFile(io.BytesIO(content), engine="calamine")
        titles = list(map(str, book.sheet_names))
        wanted = [t for t in titles if sheet is None or t.strip().lower() == sheet.strip().lower()]
        if not wanted:
            raise InputError(f"{name} has no sheet '{sheet}'. {nearest(sheet, titles)}")
        found = pd.read_excel(book, wanted, header=None, dtype=object, na_filter=False)
    except CalamineError as error:
        raise InputError(f"{name} is not a readable workbook: {error}.") from error
    if len(filled := [title for title in found if found[title].size]) > 1:
        raise InputError(
            f"{name} has the sheets {', '.join(filled)}. Name one, as '{name}#{filled[0]}'. For "
            "the dataset's own file, `sheet` does the same."
        )
    cells = found[(filled or wanted)[0]].map(_text, decimal=decimal)
    return cells.to_csv(header=False, index=False, lineterminator="\n")


def _text(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        return "#N/A" if cell != cell else str(cell).replace(".", decimal)
    return cell.isoformat() if isinstance(cell, date) else " ".join(str(cell).splitlines())


def _require_size(name: str, content: bytes, max_megabytes: float) -> None:
    """Of its parts unpacked, and of each sheet's grid, which one far cell can make huge."""
    with files.reading(name), zipfile.ZipFile(io.BytesIO(content)) as book:
        files.require_size(sum(part.file_size for part in book.infolist()), name, max_megabytes)
        if "xl/workbook.xml" not in book.namelist():
            raise InputError(f"{name} is a zip, but no .xlsx workbook. An archive ends in .zip.")
        for part in book.namelist():
            xml = book.read(part)  # which fails if the part is larger than it says
            last = re.match(rb'<row [^>]*?r="(\d+)', xml[xml.rfind(b"<row ") :])
            far = set(re.findall(rb'<c r="([A-Z]{2,3})\d', xml))
            numbers = (sum((c - 64) * 26**n for n, c in enumerate(own[::-1])) for own in far)
            width = max(numbers, default=26)
            files.require_size(
                BYTES_PER_CELL * width * int(last[1] if last else 0), name, max_megabytes
            )
