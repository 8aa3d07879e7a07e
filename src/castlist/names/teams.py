"""Names set out under a picture as the people are: a line for each row, with wide spaces."""

import re
from dataclasses import replace

from castlist.core.text import Mention, Place, Text
from castlist.names.cues import find_cues
from castlist.names.listed import listed_mentions
from castlist.names.spelling import MAX_PROSE, could_be_name, is_placeholder, plain
from castlist.names.tokens import read_passage

_WIDE = re.compile(r"\s{2,}|[\t\N{EM SPACE}\N{IDEOGRAPHIC SPACE}]")
_ASIDE = re.compile(r" ?\([^()]*\)$")
_MOST_WORDS = 4
_LABELS = ("absent", "credit", "maker", "picture")


def team_mentions(text: Text) -> list[Mention]:
    """Empty if the caption is not set so. Its first line may be the back row or the front."""
    rows = _rows(text.text[:MAX_PROSE])
    found = [
        replace(
            mention,
            source=text.source,
            place=Place("left", rank, None, len(cells), tier, len(rows), either_way=True),
            detail=" · ".join(cells),
        )
        for tier, cells in enumerate(rows)
        for rank, cell in enumerate(cells)
        for mention in listed_mentions(Text("names", _untitled(cell)), among_surnames=True)
    ]
    return [replace(mention, order=order) for order, mention in enumerate(found)]


def _rows(caption: str) -> list[list[str]]:
    lines = [
        [*map(plain, _WIDE.split(line.strip()))] for line in caption.splitlines() if line.strip()
    ]
    wide = [at for at, cells in enumerate(lines) if len(cells) > 1]
    if len(wide) < 2 or max(map(len, lines)) < 3:
        return []
    # Words of position say more than the layout does.
    if any(cue.has_row or cue.runs != "left" for cue in find_cues(read_passage(plain(caption)))):
        return []
    # One name below the rows is a row too, unless it is the last line or shouts, as headings do.
    stop = wide[-1] + 1
    if stop < len(lines) - 1 and lines[stop][0].isupper() == lines[wide[0]][0].isupper():
        stop += _is_entry(lines[stop][0])
    rows = lines[wide[0] : stop]
    return rows if all(_is_entry(cell) for cells in rows for cell in cells) else []


def _is_entry(cell: str) -> bool:
    name = _ASIDE.sub("", cell)
    if is_placeholder(name):
        return True
    words, tokens = name.split(), read_passage(name).tokens
    is_label = all(token.has(*_LABELS) for token in tokens) or re.search(r"[:,;&\d]", name)
    is_short = 0 < len(words) <= _MOST_WORDS and not words[-1].islower()
    # Among surnames, `King` and `Bishop` are surnames.
    return is_short and (name.isalpha() or could_be_name(name)) and not is_label


def _untitled(cell: str) -> str:
    """`Captain Corbin` is Corbin, but `King` is a surname."""
    first, *rest = read_passage(cell).tokens
    is_titled = rest and first.has("title", "office") and rest[0].has("capital")
    return cell[rest[0].start :] if is_titled and not cell.startswith("Mrs") else cell
