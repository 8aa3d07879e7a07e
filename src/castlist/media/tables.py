"""Tables as spreadsheets save them and people type them, and the files that their cells name."""

import csv
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from castlist.core.errors import CastlistError, UnreadableError
from castlist.media.text_files import MEGABYTE, read_text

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


def column_key(name: str) -> str:
    """The form in which column names are compared: `Speaker ID` is `speaker_id`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold()))


def read_table(path: Path, required: Sequence[str | tuple[str, ...]], spill: str = "") -> Table:
    """Read the table whose header has the `required` columns; a tuple is a choice of columns.

    The header decides the separator, and whatever stands above it is a title. A row with more
    cells than the header is an error, unless the last column is `spill`: a list with semicolons,
    which may be the table's separator too.
    """
    choices = [(need,) if isinstance(need, str) else need for need in required]
    try:
        text = read_text(path, MAX_TABLE_BYTES)
        separator, start, header = _find_header(text, choices)
        columns = tuple(filter(None, header))
        if twice := next((name for name, uses in Counter(columns).items() if uses > 1), None):
            raise UnreadableError(f"line {start} has the column `{twice}` twice")
        rows = [
            _record(line, cells, header, separator, spill)
            for line, cells in _rows(text, separator, after=start)
            if not _repeats(cells, header)
        ]
    except UnreadableError as error:
        raise CastlistError(f"{path}: {error}") from error
    return Table(columns, rows)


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


def _find_header(text: str, choices: list[tuple[str, ...]]) -> tuple[str, int, list[str]]:
    lines = enumerate(io.StringIO(text[:MEGABYTE], newline=None), 1)
    nearest: tuple[int, list[tuple[str, ...]]] = (0, choices)
    for number, line in islice(((n, line) for n, line in lines if line.strip()), HEADER_WITHIN):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            cells = csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
            header = [column_key(cell) for cell in next(cells)]
            missing = [choice for choice in choices if not set(choice) & set(header)]
            if not missing:
                return separator, number, header
            if len(missing) < len(nearest[1]):
                nearest = number, missing
    if not text.strip():
        raise UnreadableError("is empty")
    number, missing = nearest
    wanted = " and ".join(" or ".join(f"`{name}`" for name in choice) for choice in missing)
    if number:
        raise UnreadableError(f"the header on line {number} has no column {wanted}")
    raise UnreadableError(f"has no header row with the columns {wanted}")


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Whether a row is the header again, as in tables joined end to end."""
    pairs = zip(cells, header, strict=False)
    return len(cells) == len(header) and all(column_key(cell) == name for cell, name in pairs)


def _record(line: int, cells: list[str], header: list[str], separator: str, spill: str) -> Record:
    width = max(index for index, name in enumerate(header) if name) + 1
    if header[width - 1] == spill and separator == ";":
        cells = [*cells[: width - 1], separator.join(cells[width - 1 :]).rstrip(separator)]
    elif any(cell.strip() for cell in cells[len(header) :]):
        raise UnreadableError(
            f"line {line} has {len(cells)} cells where the header has {len(header)}: "
            f"put quotes around a value that holds {_SEPARATORS[separator]}"
        )
    padded = zip(header, cells + [""] * len(header), strict=False)
    tidy = {name: unicodedata.normalize("NFC", cell.strip()) for name, cell in padded if name}
    return Record(line, tidy)


def fold_file_name(name: str) -> str:
    """A file's name as a disk that ignores case and Unicode form compares it."""
    return unicodedata.normalize("NFKC", name).casefold()


class FileFinder:
    """Finds the files that a table's cells name, relative to the table, from folder listings."""

    def __init__(self, table: Path) -> None:
        self._folder = table.absolute().parent.resolve()
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, cell: str) -> Path:
        """The absolute path as the disk spells it, or as the cell does where there is no file."""
        text = cell.strip().replace("\\", "/")
        if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
            text = text[1:-1]
        written = Path(text)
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
