"""`castlist people`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from castlist.cli import options
from castlist.cli.console import LINES_AT_ONCE, count, show, show_json, show_json_list, show_table
from castlist.core.errors import CastlistError, UsageError
from castlist.core.paths import expanded
from castlist.core.proposals import MIN_CONFIDENCE, Appearance, Person, Row
from castlist.core.selection import Selection
from castlist.core.span import clock

if TYPE_CHECKING:
    from castlist.catalog import Catalog
    from castlist.search.files import Entry
    from castlist.search.quotes import Quote

_FILES_SHOWN = 20
_LOOKALIKES = 5
_REASONS_A_FILE = 4


def people(
    given: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PERSON | PATH...]", help="A name or an id; or files and folders."),
    ] = None,
    person: options.PersonOption = None,
    with_: options.WithOption = None,
    since: options.SinceOption = None,
    until: options.UntilOption = None,
    said: options.SaidOption = None,
    as_json: options.JsonOption = False,
    min_confidence: options.MinConfidenceOption = MIN_CONFIDENCE,
    catalog: options.CatalogOption = options.DEFAULT_CATALOG,
    models: options.ModelsOption = None,
) -> None:
    """List everyone, or the cast of some files, or where one person appears and why."""
    from castlist.catalog import Catalog

    opened, wanted = Catalog(catalog, models), options.filters(person, with_, since, until, said)
    meant = _meant(opened, given[0], min_confidence) if given and len(given) == 1 else []
    if not meant:
        if Selection.of(given or (), **wanted) == Selection():
            cast: Iterable[Person] = _everyone(opened, min_confidence)
        else:
            cast = opened.people(given or (), min_confidence=min_confidence, **wanted)
        show_json_list(map(asdict, cast)) if as_json else show_people(cast)
        return
    if person:
        raise UsageError("give a PERSON or --person, not both")
    found = []
    for each in meant:
        wanted["person"] = each.id
        theirs = list(opened.rows(min_confidence=min_confidence, **wanted))
        found.append((each, theirs, opened.lookalikes(each.id, top=_LOOKALIKES)))
    if as_json:
        show_json(
            [
                asdict(each)
                | {"rows": [row.record() for row in rows], "lookalikes": [*map(asdict, alike)]}
                for each, rows, alike in found
            ]
        )
        return
    for each, rows, alike in found:
        show_people([each])
        _show_appearances(rows)
        for other in alike:
            how = f"by {other.match}, {other.score:.0%}"
            if other.match == "resemblance":
                how = "a face-voice resemblance only"
            show(f"May also be {other.person.id} {name_in_words(other.person)}: {how}")


def _everyone(opened: "Catalog", min_confidence: float) -> Iterator[Person]:
    """The first are shown before the rest are read, which in a large catalog takes seconds.

    No read stays open meanwhile, or a pager would hold up every decision and scan.
    """
    yield from (first := opened.people(min_confidence=min_confidence, limit=LINES_AT_ONCE))
    if len(first) == LINES_AT_ONCE:
        shown = {each.id for each in first}
        yield from (p for p in opened.people(min_confidence=min_confidence) if p.id not in shown)


def _meant(opened: "Catalog", word: str, min_confidence: float) -> list[Person]:
    """Nobody, if it is a path. Where a folder bears somebody's name, `./Ada` is the folder."""
    path, has_folder = expanded(word), bool(os.path.dirname(word))  # noqa: PTH120
    if word in (".", "..") or (has_folder and os.path.lexists(path)):
        return []
    try:
        return opened.namesakes(word, min_confidence=min_confidence)
    except CastlistError:
        if has_folder or os.path.lexists(path) or (path.suffix and " " not in path.suffix):
            return []
        raise


def name_in_words(named: Person | Row | Appearance) -> str:
    if named.status == "suggested":
        return f"{named.name}? ({min(named.confidence or 0, 0.99):.0%})"
    return named.name or "(unnamed)"


def file_in_words(row: "Row | Entry | Quote") -> str:
    return f"{row.file} (missing)" if row.missing else str(row.file)


def show_people(listed: Iterable[Person]) -> None:
    show_table(
        ("id", "name", "files", "faces", "turns", "on screen", "speaking"),
        (
            (
                each.id,
                name_in_words(each),
                each.files,
                each.faces or "-",
                each.turns or "-",
                clock(each.screen_time) if each.screen_time else "-",
                clock(each.speaking_time) if each.speaking_time else "-",
            )
            for each in listed
        ),
    )


def _show_appearances(rows: Sequence[Row]) -> None:
    """The surest files first, since the others' evidence leads back to them."""
    by_file: dict[object, list[Row]] = {}
    for row in sorted(rows, key=lambda row: -(row.confidence or 0)):
        by_file.setdefault(row.file, []).append(row)
    for own in list(by_file.values())[:_FILES_SHOWN]:
        how = ", ".join(sorted({row.presence for row in own}))
        starts = [row.start for row in own if row.start is not None]
        since = f" from {clock(min(starts))}" if starts else ""
        show(f"\n{file_in_words(own[0])}\n  {how}{since}: {name_in_words(own[0])} [{own[0].id}]")
        reasons = dict.fromkeys(why for row in own for why in row.evidence if why.source != "score")
        score = [why for why in own[0].evidence if why.source == "score"]
        for source, detail in [*list(reasons)[:_REASONS_A_FILE], *score]:
            show(f"  - {source}: {' '.join(detail.split())}")
    if (more := len(by_file) - _FILES_SHOWN) > 0:
        show(f"\nand {count(more, 'more file')}: --json gives them all.")
    show("")
