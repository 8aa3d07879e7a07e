"""`castlist people`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from castlist.cli.console import count, show, show_json, show_table
from castlist.cli.options import (
    DEFAULT_CATALOG,
    CatalogOption,
    JsonOption,
    MinConfidenceOption,
    ModelsOption,
)
from castlist.core.proposals import MIN_CONFIDENCE, Person, Row
from castlist.core.span import clock

_FILES_SHOWN = 20
_LOOKALIKES = 5
_REASONS_A_FILE = 4


def people(
    person: Annotated[
        str | None, typer.Argument(metavar="[PERSON]", help="A name or an id.")
    ] = None,
    as_json: JsonOption = False,
    min_confidence: MinConfidenceOption = MIN_CONFIDENCE,
    catalog: CatalogOption = DEFAULT_CATALOG,
    models: ModelsOption = None,
) -> None:
    """List everyone, or show where one person appears and why they have their name."""
    from castlist.catalog import Catalog

    opened = Catalog(catalog, models)
    if person is None:
        everyone = opened.people(min_confidence=min_confidence)
        show_json([asdict(each) for each in everyone]) if as_json else show_people(everyone)
        return
    found = [
        (
            each,
            list(opened.rows(person=each.id, min_confidence=min_confidence)),
            opened.lookalikes(each.id, top=_LOOKALIKES),
        )
        for each in opened.namesakes(person, min_confidence=min_confidence)
    ]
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


def name_in_words(named: Person | Row) -> str:
    if named.status == "suggested":
        return f"{named.name}? ({min(named.confidence or 0, 0.99):.0%})"
    return named.name or "(unnamed)"


def file_in_words(row: Row) -> str:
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
