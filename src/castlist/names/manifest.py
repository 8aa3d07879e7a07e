"""A table that gives files their captions, names and dates: see docs/catalogues.md."""

import ast
import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote

from castlist.core.errors import CastlistError, UnreadableError
from castlist.core.text import Text, pack_cells
from castlist.media.kinds import kind_by_name
from castlist.media.tables import NoHeaderError, Sheet, read_sheets
from castlist.media.text_files import TRANSCRIPTS, NotUtf8Error
from castlist.names import columns
from castlist.names.cells import couples_in, listed_names
from castlist.names.dates import Order, order_of, read_date, with_last_year
from castlist.names.headings import SCHEMES, details, outside_id, without_details
from castlist.names.spelling import MAX_NAMES

_NOTHING = {"", "-", "--", "–", "—", "n/a", "#n/a", "null", "nan", "none", "\\n"}
_ENTRIES = re.compile(r"[;；|\n](?![^()]{0,200}\))")
_MARKUP = re.compile(r"</?(?:[abiu]|em|strong|span|font)(?: [^<>]*)?>|\*\*", re.IGNORECASE)
_BREAK = re.compile(r"</?(?:p|br|div|li|ul)(?: [^<>]*)?/?>", re.IGNORECASE)
_HTML = re.compile(r"<|\*\*|&#?\w+;")
_BETWEEN_VALUES = re.compile(r";#\d+(?:;#|$)|;#|_x000D_|[\x0b\x1d]")
"""As SharePoint, Access and FileMaker write them."""
_SUBDIVISION = re.compile(r"(?<=[\w.)-]) ?-- ?(?=[^\W\d])")
_ADDRESS = re.compile(r"https?://[^\s?;|]*/([^\s?;|/]+)[^\s;|]*|file://(?:/(?=\w:))?([^;|\n]+)")
"""Of a web address, only the file's name can be on this disk."""
_EXAMPLES = 3
_DOUBTFUL = "columns that may hold people are read only with --column 'HEADER=names'"
_ADVICE = {
    NotUtf8Error: ", or give its encoding, such as --encoding cp1252 or --encoding utf-16",
    NoHeaderError: ". Say which column is which, such as --column 'Scan=file' --column 'Who=names'",
}


@dataclass
class Said:
    """What all the rows of one file say."""

    texts: dict[Text, None] = field(default_factory=dict)
    others: dict[tuple[str, str], None] = field(default_factory=dict)
    count: int = 0

    def as_texts(self) -> list[Text]:
        return [*self.texts, *([pack_cells(self.others)] if self.others else [])]


class Manifest(NamedTuple):
    """`texts` are by the file's cell, as written. `notes` say what was passed over."""

    path: Path
    texts: dict[str, list[Text]]
    notes: list[str]


def read_manifest(
    path: Path, mapping: Mapping[str, str] | None = None, encoding: str | None = None
) -> Manifest:
    """`mapping` says what the columns with these headers hold."""
    reader = _Reader(columns.checked(mapping or {}))
    lacking = partial(columns.lacking, mapping=reader.mapping)
    is_list = partial(columns.is_list, mapping=reader.mapping)
    try:
        for sheet in read_sheets(path, lacking, is_list, encoding):
            reader.read(sheet)
    except UnreadableError as error:
        raise CastlistError(f"{path}: {error}{_ADVICE.get(type(error), '')}") from error
    notes = [
        f"{what}: {', '.join(list(some)[:_EXAMPLES])}"
        + f" and {len(some) - _EXAMPLES:,} more" * (len(some) > _EXAMPLES)
        for what, some in reader.passed.items()
    ]
    return Manifest(path, {file: said.as_texts() for file, said in reader.files.items()}, notes)


class _Reader:
    def __init__(self, mapping: Mapping[str, str]) -> None:
        self.mapping = mapping
        self.files: defaultdict[str, Said] = defaultdict(Said)
        self.passed: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def read(self, sheet: Sheet) -> None:
        if not sheet.header:
            self.passed["sheets without such a header are not read"][sheet.name] = None
            return
        if columns.is_export(sheet.header):
            raise UnreadableError("is castlist's own export, whose suggestions are no evidence")

        def column(at: int) -> list[str]:
            return [cells[at] for _, cells in sheet.rows if cells[at]]

        layout = columns.layout_of(sheet.header, self.mapping, column)
        for header in layout.doubtful:
            self.passed[_DOUBTFUL][header] = None
        orders = {at: order_of(column(at)) for at in layout.single.get("date", ())}
        # All but the people are also kept as they are written, for a `table`. A caption is kept
        # already, so an empty cell marks its column, unless the title may be one too.
        file_at, caption_at = layout.single["file"][0], layout.single.get("caption", ())[:1]
        used = {index for person in layout.people for index in person.columns.values()}
        series = _series(sheet, layout.single.get("title", ()), file_at)
        lists = [each.columns["names"] for each in layout.people if "names" in each.columns]
        couples = couples_in([_value(cell) for at in lists for cell in column(at)])
        for number, written in sheet.rows:
            line = f"row {number} of {sheet.name}" if sheet.name else f"line {number}"
            cells = [_value(cell) for cell in written]
            for at in lists:
                cells[at] = couples.get(cells[at], cells[at])
            texts, others = self._people(layout.people, sheet.header, cells, file_at)
            filled = {kind: (cells[at] for at in own) for kind, own in layout.single.items()}
            single = {kind: next(filter(None, filled[kind]), "") for kind in filled}
            if (texts or single.get("caption")) and single.get("title") in series:
                del single["title"]
            texts += _single(single)
            marked = () if any(text.source == "title" for text in texts) else caption_at
            # A picture is made before it is catalogued. Of two dates that agree, one says more.
            if days := [day for at in orders if (day := self._day(cells[at], orders[at]))]:
                texts.append(Text("date", min(days, key=lambda day: day.ljust(10, "~"))))
            kept = (at for at in range(len(cells)) if written[at] and at not in used)
            others += [(sheet.header[at], "" if at in marked else written[at]) for at in kept]
            if not (files := _files(cells[file_at])) and texts:
                self.passed["rows that name no file are not read"][line] = None
            for file in files:
                self._add(file, texts, others, line)

    def _add(
        self, file: str, texts: Sequence[Text], others: Sequence[tuple[str, str]], line: str
    ) -> None:
        said = self.files[file]
        for text in (text for text in texts if text not in said.texts):
            said.texts[text] = None
            is_list = text.source == "names"
            said.count += len(listed_names(without_details(text.text))) if is_list else 1
        said.others.update(dict.fromkeys(others))
        if said.count > MAX_NAMES:
            raise UnreadableError(
                f"{line} gives {file} more than the limit of {MAX_NAMES:,} names and captions"
                " for one file"
            )

    def _day(self, written: str, order: Order | None) -> str:
        day = read_date(written, order)
        if day and not order and day != read_date(written, "day first"):
            self.passed["only the year is used where day and month are unclear"][written] = None
        elif not day and re.search(r"\d", written):
            self.passed["dates without one clear year are not used"][written] = None
        return with_last_year(day, written)

    def _people(
        self, people: Sequence[columns.Person], header: Sequence[str], row: Sequence[str], file: int
    ) -> tuple[list[Text], list[tuple[str, str]]]:
        """The lists of those who are shown, and everybody else under their role."""
        lists, others = defaultdict[object, list[str]](list), []
        for person in people:
            cells = {kind: row[at] for kind, at in person.columns.items()}
            # In a listing of a folder, the column `name` is the file's.
            if not (name := _name(cells)) or _is_file(name, row[file]) or columns.is_nobody(name):
                continue
            for heading, role in _headings(name, cells):
                kind = columns.role_of(role) if person.shown else "not shown"
                if kind == "shown":
                    lists[person.series if person.number else id(person)].append(heading)
                else:
                    others.append((role or header[min(person.columns.values())], heading))
                if kind == "unknown":
                    self.passed["people in these roles are not taken to be shown"][role] = None
        return [Text("names", "; ".join(each)) for each in lists.values()], others


def _series(sheet: Sheet, titles: Sequence[int], file: int) -> set[str]:
    """The titles that the rows of different files share, as an album's or a collection's."""
    rows = {(row[at], row[file]) for _, row in sheet.rows for at in titles}
    counts = Counter(title for title, _ in rows)
    return {_value(title) for title, count in counts.items() if count > 1}


def _single(cells: Mapping[str, str]) -> Iterator[Text]:
    if caption := cells.get("caption", ""):
        yield Text("caption", caption)
    if (title := cells.get("title", "")) not in caption and not _is_file(title, cells["file"]):
        yield Text("title", title)
    if cells.get("transcript", "").lower().endswith(TRANSCRIPTS):
        yield Text("transcript", cells["transcript"])


def _value(cell: str) -> str:
    """Web systems export their descriptions with the markup."""
    cell = (
        html.unescape(_BREAK.sub("\n", _MARKUP.sub("", cell))).strip()
        if _HTML.search(cell)
        else cell
    )
    cell = _BETWEEN_VALUES.sub("\n", cell).strip()
    if cell.startswith('="') and cell.endswith('"'):  # So that Excel keeps the zeros of `0017`.
        cell = cell[2:-1]
    if cell.startswith(("[]", '["', "['")):  # A list, as a database or a data frame writes one.
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            cell = "; ".join(ast.literal_eval(cell))
    return "" if cell.casefold() in _NOTHING else cell.replace("\N{NO-BREAK SPACE}", " ")


def _files(cell: str) -> list[str]:
    """One cell may list a record's several files."""
    if "://" in cell:
        cell = re.sub(r" \(https?://[^()]*\),?", ";", cell).removesuffix(";")  # Airtable's.
        cell = _ADDRESS.sub(lambda address: unquote(address[1] or address[2]), cell)
    parts = [part.strip() for part in re.split(r"[;|\n]|, ", cell) if part.strip()]
    return parts if all(kind_by_name(Path(part)) for part in parts) else [cell]


def _is_file(cell: str, file: str) -> bool:
    return cell == PureWindowsPath(file).name


def _name(cells: Mapping[str, str]) -> str:
    if "surname" not in cells:
        return cells.get("names") or cells.get("makers", "")
    given = " ".join(filter(None, (cells.get("forename"), cells.get("particle"))))
    return ", ".join(filter(None, (cells["surname"], given)))


def _headings(name: str, cells: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each heading with its role. Cells that are lists of one length go together entry by entry."""
    own = {kind: cell for kind, cell in cells.items() if kind in columns.DETAILS and cell}
    own = {kind: cell for kind, cell in own.items() if not kind.endswith(("name", "particle"))}
    if not (own or _SUBDIVISION.search(name)):
        yield name, ""
        return
    entries = _ENTRIES.split(name)
    lists = {kind: _ENTRIES.split(cell) for kind, cell in own.items()}
    for at, entry in enumerate(entry.strip() for entry in entries):
        of = {kind: each[at].strip() for kind, each in lists.items() if len(each) == len(entries)}
        role = of.get("role", own.get("role", ""))
        if "role" not in of and len(lists.get("role", ())) > 1 and len(entries) > 1:
            role = f"{len(lists['role'])} roles for {len(entries)} names"
        # A library's subject heading: `Okafor, Ada--Portraits` shows her, and `--Statues` does not.
        entry, *topics = _SUBDIVISION.split(entry)
        role = topics[0] if topics else role
        if len(listed_names(without_details(entry))) == 1:
            ids = (outside_id(scheme, of.get(scheme, "")) for scheme in SCHEMES)
            life = of.get("life", "").strip("()")
            entry += f" ({life})" if life and not without_details(f"({life})") else ""
            born, died = (read_date(of.get(kind, "")) for kind in ("born", "died"))
            entry += details(born, died, filter(None, ids))
        if entry:
            yield entry, role
