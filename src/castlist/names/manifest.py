"""A table that gives files their captions or names."""

from collections import Counter
from pathlib import Path, PureWindowsPath

from castlist.core.errors import CastlistError
from castlist.core.text import Source, Text
from castlist.media.tables import FileFinder, read_table
from castlist.names.spelling import MAX_NAMES
from castlist.names.terse import listed_names

_FILE = ("file", "sourcefile", "filename", "file_name", "path")
_COLUMNS: dict[Source, tuple[str, ...]] = {
    "names": ("names", "name"),
    "caption": ("caption", "captions", "description"),
}
_NOTHING = {"", "-", "n/a", "#n/a", "null", "nan", "none"}


def read_manifest(path: Path) -> dict[Path, list[Text]]:
    """The texts of each row's file, by absolute path, whether or not the file exists."""
    wanted = tuple(name for names in _COLUMNS.values() for name in names)
    table = read_table(path, required=(_FILE, wanted), spill="names")
    file = next(name for name in _FILE if name in table.columns)
    columns = {
        source: column
        for source, names in _COLUMNS.items()
        if (column := next((name for name in names if name in table.columns), None))
    }
    finder = FileFinder(path)
    texts: dict[Path, dict[Text, None]] = {}
    counts: Counter[Path] = Counter()
    for line, cells in table.rows:
        found = [
            Text(source, cells[column].replace("\N{NO-BREAK SPACE}", " "))
            for source, column in columns.items()
            # In a listing of a folder, the column `name` is the file's.
            if cells[column].casefold() not in _NOTHING and not _is_file(cells[column], cells[file])
        ]
        if cells[file]:
            known = texts.setdefault(listed := finder.find(cells[file]), {})
            for text in (text for text in found if text not in known):
                known[text] = None
                counts[listed] += len(listed_names(text.text)) if text.source == "names" else 1
            if counts[listed] > MAX_NAMES:
                raise CastlistError(
                    f"{path}: line {line} gives {cells[file]} more than the limit of"
                    f" {MAX_NAMES:,} names and captions for one file"
                )
        elif found:
            raise CastlistError(f"{path}: line {line} names no file")
    return {listed: list(known) for listed, known in texts.items()}


def _is_file(cell: str, file: str) -> bool:
    return cell == PureWindowsPath(file).name
