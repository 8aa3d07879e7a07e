"""The cells of an Excel or OpenDocument workbook, as text."""

import zipfile
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any

from castlist.core.errors import UnreadableError
from castlist.media.kinds import head_of
from castlist.media.text_files import MEGABYTE

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(path: Path) -> bool:
    """By its content: programs also save plain text as `.xls`."""
    return head_of(path).startswith((_ZIP, _OLD_EXCEL))


def read_workbook(path: Path, limit: int) -> list[tuple[str, list[tuple[int, list[str]]]]]:
    """Each visible sheet that is not empty: its name, and its rows with their numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if _unpacked_size(path) > limit:
            raise UnreadableError(f"unpacks to more than the limit of {limit // MEGABYTE} MB")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = (
                (each.name, list(_rows(book, each.name)))
                for each in book.sheets_metadata
                if (each.typ, each.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            )
            return [(name, rows) for name, rows in sheets if rows]
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise UnreadableError(f"cannot be read as a workbook: {error}") from error


def _unpacked_size(path: Path) -> int:
    if not head_of(path).startswith(_ZIP):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(each.file_size for each in archive.infolist() if "/media/" not in each.filename)


def _rows(book: Any, name: str) -> Iterator[tuple[int, list[str]]]:
    """A cell that was merged downwards, as a file's is over its people, is in each of its rows."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return ((number, row) for number, row in enumerate(rows, 1) if any(map(str.strip, row)))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds")
    return cell.isoformat() if isinstance(cell, date) else str(cell)
