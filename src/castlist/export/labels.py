"""What to call people in a format that has no field for a name's status."""

import re
from collections import Counter
from collections.abc import Iterable

from castlist.core.proposals import Row

_UNWRITABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Without line ends, and without the codes that XML and line formats cannot hold."""
    return _UNWRITABLE.sub(" ", text).strip()


def row_label(row: Row) -> str:
    """`Ada` when confirmed, `Ada?` when suggested, and else the person's id."""
    if row.name is None:
        return row.person
    return one_line(row.name) + ("" if row.status == "confirmed" else "?")


def person_labels(rows: Iterable[Row]) -> dict[str, str]:
    """One label for each person, where a format knows people by their label alone.

    The name keeps its `?` until all of the rows are confirmed. Namesakes add their ids.
    """
    names: dict[str, str] = {}
    doubted = set()
    for row in sorted(rows, key=lambda row: -(row.confidence or 0)):
        names.setdefault(row.person, one_line(row.name or row.person))
        if row.status != "confirmed":
            doubted.add(row.person)
    uses = Counter(names.values())
    return {
        person: name + f" ({person})" * (uses[name] > 1) + "?" * (person in doubted - {name})
        for person, name in names.items()
    }
