"""A sheet of an Excel workbook as CSV, which is then read as any other."""

import csv
import io
import re
import zipfile
from datetime import date
from typing import Any

from knnlab.core.errors import InputError, nearest
from knnlab.data.read import files

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how each starts
BYTES_PER_CELL = 8
EXACT_BELOW = 1e15  # a workbook keeps 15 digits of a number
ERROR_CELL = re.compile(rb'(<c [^>]*)t="e"')


def as_csv(name: str, content: bytes, sheet: str | None, decimal: str, max_megabytes: float) -> str:
    """A line for each row. Without `sheet`, it is the only one that is visible and not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(XLSX):
            _require_size(name, content, max_megabytes)
            content = _with_errors_as_text(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        wanted = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            wanted = [t for t in book.sheet_names if t.strip().lower() == sheet.strip().lower()]
        if not wanted:
            raise InputError(f"{name} has no sheet '{sheet}'. {nearest(sheet, book.sheet_names)}")
        filled = [found for found in map(book.get_sheet_by_name, wanted) if found.height]
        if len(filled) > 1:
            raise InputError(
                f"{name} has the sheets {', '.join(found.name for found in filled)}. Name one, as "
                f"'{name}#{filled[0].name}'. For the dataset's own file, `sheet` does the same."
            )
        rows = _rows(filled[0]) if filled else []
    except CalamineError as error:
        raise InputError(f"{name} is not a readable workbook: {error}.") from error
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_text(c, decimal) for c in r] for r in rows)
    return text.getvalue()


def _rows(sheet: Any) -> list[list[object]]:
    """A value that is merged down some rows holds for each. Merged across, it is only a title."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(cell: object, decimal: str) -> str:
    if isinstance(cell, int | float) and abs(cell) >= EXACT_BELOW:
        return f"{cell:.14e}".replace(".", decimal)  # which no column of ids accepts
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else str(cell).replace(".", decimal)
    return cell.isoformat() if isinstance(cell, date) else " ".join(str(cell).splitlines())


def _with_errors_as_text(content: bytes) -> bytes:
    """The reader would give an empty cell for #REF! and the like, which CSV keeps."""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        parts = {part: book.read(part) for part in book.namelist()}
    if not any(ERROR_CELL.search(xml) for xml in parts.values()):
        return content
    with zipfile.ZipFile(changed := io.BytesIO(), "w") as book:
        for part, xml in parts.items():
            book.writestr(part, ERROR_CELL.sub(rb'\1t="str"', xml))
    return changed.getvalue()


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
