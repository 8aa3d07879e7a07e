"""Tables as spreadsheets save them and people type them, and the files that their cells name."""

import csv
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import eq
from pathlib import Path
from typing import NamedTuple, TypeAlias

from castlist.core.errors import CastlistError, UnreadableError
from castlist.media.text_files import MEGABYTE, read_encoded, read_text
from castlist.media.workbooks import is_workbook, read_workbook

MAX_TABLE_BYTES = 1024 * MEGABYTE
HEADER_WITHIN = 50
"""The header is looked for among this many rows that are not empty."""
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


class Record(NamedTuple):
    """One row: the line it starts on, and a cell for every column."""

    line: int
    cells: dict[str, str]


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: list[Record]


class Sheet(NamedTuple):
    """`line` is the header's, and a row has a cell for each of its. It may have no header."""

    name: str
    line: int
    header: list[str]
    rows: list[tuple[int, list[str]]]


class NoHeaderError(UnreadableError):
    """No row has the columns that are needed."""


Lacking: TypeAlias = Callable[[Sequence[str]], list[str]]
"""The columns, in words, that a row would still need to be the header."""


def column_key(name: str) -> str:
    """The form in which column names are compared: `Speaker ID` is `speaker_id`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold()))


def read_table(path: Path, required: Sequence[str | tuple[str, ...]]) -> Table:
    """Read the table whose header has the `required` columns; a tuple is a choice of columns."""
    choices = [(need,) if isinstance(need, str) else need for need in required]

    def lacking(cells: Sequence[str]) -> list[str]:
        keys = set(map(column_key, cells))
        return [" or ".join(f"`{n}`" for n in each) for each in choices if keys.isdisjoint(each)]

    try:
        sheet = next(each for each in read_sheets(path, lacking) if each.header)
        keys = [column_key(name) for name in sheet.header]
        columns = tuple(filter(None, keys))
        if twice := next((name for name, uses in Counter(columns).items() if uses > 1), None):
            raise UnreadableError(f"line {sheet.line} has the column `{twice}` twice")
    except UnreadableError as error:
        raise CastlistError(f"{path}: {error}") from error
    rows = [
        Record(line, {key: cell for key, cell in zip(keys, cells, strict=True) if key})
        for line, cells in sheet.rows
    ]
    return Table(columns, rows)


def read_sheets(
    path: Path,
    lacking: Lacking,
    is_list: Callable[[str], bool] = lambda name: False,
    encoding: str | None = None,
) -> list[Sheet]:
    """A workbook's sheets, or the one table in a text file. At least one has a header.

    The header is the first row that lacks no column. It decides the separator, and whatever stands
    above it is a title. A row with more cells is an error, unless the last column `is_list`: one
    with semicolons, which may be the table's separator too.
    """
    if is_workbook(path):
        return _workbook(path, lacking)
    limit = MAX_TABLE_BYTES
    text = read_encoded(path, limit, encoding) if encoding else read_text(path, limit)
    if not text.strip():
        raise UnreadableError("is empty")
    start, header, separator = _find_header(_openings(text), lacking)
    width = max(index for index, name in enumerate(header) if name.strip()) + 1
    spills = separator == ";" and is_list(header[width - 1])
    rows = []
    for line, cells in _rows(text, separator, after=start):
        if spills:
            cells[width - 1 :] = [separator.join(cells[width - 1 :]).rstrip(separator)]
        elif any(cell.strip() for cell in cells[len(header) :]):
            raise UnreadableError(
                f"line {line} has {len(cells)} cells where the header has {len(header)}: "
                f"put quotes around a value that holds {_SEPARATORS[separator]}"
            )
        rows.append((line, cells))
    return [_sheet("", start, header[:width], rows)]


def _workbook(path: Path, lacking: Lacking) -> list[Sheet]:
    sheets, errors = [], []
    for name, rows in read_workbook(path, MAX_TABLE_BYTES):
        try:
            start, header, _ = _find_header(((*row, "") for row in rows[:HEADER_WITHIN]), lacking)
        except NoHeaderError as error:
            errors.append(error)
            sheets.append(Sheet(name, 0, [], []))
        else:
            sheets.append(_sheet(name, start, header, (row for row in rows if row[0] > start)))
    if len(errors) == len(sheets):
        raise errors[0] if errors else UnreadableError("is empty")
    return sheets


def _sheet(name: str, line: int, header: list[str], rows: Iterable[tuple[int, list[str]]]) -> Sheet:
    """Tables that were joined end to end have their header again."""

    def tidy(cells: list[str]) -> list[str]:
        padded = (cells + [""] * len(header))[: len(header)]
        return [unicodedata.normalize("NFC", cell.strip()) for cell in padded]

    keys = [column_key(each) for each in header]
    tidied = ((number, tidy(cells)) for number, cells in rows)
    kept = [row for row in tidied if not all(map(eq, map(column_key, row[1]), keys))]
    return Sheet(name, line, tidy(header), kept)


def _rows(text: str, separator: str, after: int) -> Iterator[tuple[int, list[str]]]:
    """The rows below line `after` that are not empty, each with its line."""
    lines = list(io.StringIO(text, newline=None))
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, start = read(lines[after:]), after
    try:
        for cells in reader:
            end = after + reader.line_num
            if end > start + 1:  # A stray quote would swallow the rows below it in silence.
                next(read(lines[start:end], strict=True))
            if any(cell.strip() for cell in cells) and lines[start].strip() != "```":
                yield start + 1, cells
            start = end
    except csv.Error as error:
        if reader.line_num == start - after + 1 and len(lines[start]) > csv.field_size_limit():
            limit = f"the limit of {csv.field_size_limit():,} characters"
            raise UnreadableError(f"line {start + 1} has a cell longer than {limit}") from error
        raise UnreadableError(f"line {start + 1} opens a quote that is never closed") from error


def _openings(text: str) -> Iterator[tuple[int, list[str], str]]:
    """The first lines as cells, under each separator."""
    lines = enumerate(io.StringIO(text[:MEGABYTE], newline=None), 1)
    for number, line in islice(((n, line) for n, line in lines if line.strip()), HEADER_WITHIN):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            cells = csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
            yield number, next(cells), separator


def _find_header(
    rows: Iterable[tuple[int, list[str], str]], lacking: Lacking
) -> tuple[int, list[str], str]:
    nearest, missing = 0, lacking([])
    for number, cells, separator in rows:
        if not (lacks := lacking(cells)):
            return number, cells, separator
        if len(lacks) < len(missing):
            nearest, missing = number, lacks
    if nearest:
        raise NoHeaderError(f"the header on line {nearest} has no column {' and '.join(missing)}")
    raise NoHeaderError(f"has no header row with the columns {' and '.join(missing)}")


def fold_file_name(name: str) -> str:
    """A file's name as a disk that ignores case and Unicode form compares it."""
    return unicodedata.normalize("NFKC", name).casefold()


def written_path(cell: str) -> Path:
    text = cell.strip().replace("\\", "/")
    return Path(text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text)


class FileFinder:
    """Finds the files that a table's cells name, relative to the table, from folder listings."""

    def __init__(self, table: Path) -> None:
        self._folder = table.absolute().parent.resolve()
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, cell: str) -> Path:
        """The absolute path as the disk spells it, or as the cell does where there is no file."""
        written = written_path(cell)
        path = Path(written.anchor) if written.anchor else self._folder
        for part in written.parts[bool(written.anchor) :]:
            path = path.parent if part == ".." else path / self._spelling(path, part)
        return path

    def _spelling(self, folder: Path, name: str) -> str:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            try:
                for entry in os.listdir(folder):  # noqa: PTH208
                    listing.setdefault(fold_file_name(entry), []).append(entry)
            except (OSError, ValueError):
                pass
        found = self._listings[folder].get(fold_file_name(name), [])
        if len(found) > 1:
            found = [entry for entry in found if unicodedata.normalize("NFC", entry) == name]
        return found[0] if len(found) == 1 else name
