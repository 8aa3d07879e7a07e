"""The requests that record a decision. Each is one method of `Catalog`.

Each carries `seen`, the rows and people as they were on screen, and is refused if one has changed.
"""

from typing import Annotated

from fastapi import APIRouter, Body, Request

from castlist.core.proposals import MIN_CONFIDENCE
from castlist.core.text import valid
from castlist.people.decide import Scope
from castlist.people.outcome import Outcome
from castlist.people.seen import Seen
from castlist.review import sources
from castlist.review.reading import Opened
from castlist.review.searching import drop_searches
from castlist.review.views import View

Text = Annotated[str, Body()]
MaybeText = Annotated[str | None, Body()]
Texts = Annotated[list[str], Body()]
Ids = Annotated[list[str], Body(min_length=1)]
Flag = Annotated[bool, Body()]
Number = Annotated[int, Body(embed=True, ge=0, lt=2**63)]
MaybeTime = Annotated[float | None, Body()]
Within = Annotated[Scope, Body()]
Screen = Annotated[list[Seen], Body()]

routes = APIRouter()


@routes.post("/name")
def name(
    catalog: Opened,
    person: Text,
    name: Text,
    seen: Screen,
    same_as: MaybeText = None,
    new: Flag = False,
) -> Outcome:
    return catalog.name(person, name, same_as=same_as, new=new, seen=seen)


@routes.post("/name-rows")
def name_rows(
    catalog: Opened,
    ids: Ids,
    name: Text,
    scope: Within,
    alone: Flag,
    seen: Screen,
    same_as: MaybeText = None,
    new: Flag = False,
) -> Outcome:
    return catalog.name_rows(
        ids, name, scope=scope, same_as=same_as, new=new, alone=alone, seen=seen
    )


@routes.post("/answer")
def answer(
    catalog: Opened,
    names: Annotated[dict[str, str], Body()],
    wrong: Texts,
    seen: Screen,
    same_as: MaybeText = None,
    new: Flag = False,
) -> Outcome:
    return catalog.answer(names, wrong, same_as=same_as, new=new, seen=seen)


@routes.post("/confirm")
def confirm(
    catalog: Opened,
    seen: Screen,
    ids: Annotated[list[str] | None, Body()] = None,
    person: MaybeText = None,
    least: Annotated[float, Body(ge=MIN_CONFIDENCE, le=1)] = MIN_CONFIDENCE,
) -> Outcome:
    return catalog.confirm(ids, person=person, min_confidence=least, seen=seen)


@routes.post("/reject")
def reject(
    catalog: Opened,
    ids: Ids,
    scope: Within,
    seen: Screen,
    nothing: Flag = False,
    name: MaybeText = None,
) -> Outcome:
    return catalog.reject(ids, not_a_face=nothing, scope=scope, name=name, seen=seen)


@routes.post("/merge")
def merge(
    catalog: Opened, person: Text, other: Text, seen: Screen, name: MaybeText = None
) -> Outcome:
    return catalog.merge(person, other, name=name, seen=seen)


@routes.post("/split")
def split(catalog: Opened, ids: Ids, seen: Screen) -> Outcome:
    return catalog.split(ids, seen=seen)


@routes.post("/ignore")
def ignore(catalog: Opened, person: Text, seen: Screen) -> Outcome:
    return catalog.ignore(person, seen=seen)


@routes.post("/unignore")
def unignore(catalog: Opened, person: Text, seen: Screen) -> Outcome:
    return catalog.unignore(person, seen=seen)


@routes.post("/describe")
def describe(
    catalog: Opened,
    person: Text,
    aliases: Texts,
    ids: Texts,
    drop: Texts,
    seen: Screen,
    born: MaybeText = None,
    died: MaybeText = None,
) -> Outcome:
    return catalog.describe(
        person, born=born, died=died, aliases=aliases, ids=ids, drop=drop, seen=seen
    )


@routes.post("/skip")
def skip(catalog: Opened, ids: Ids, seen: Screen) -> Outcome:
    return catalog.skip(ids, seen=seen)


@routes.post("/unskip")
def unskip(catalog: Opened) -> None:
    catalog.unskip()


@routes.post("/add-face")
def add_face(
    catalog: Opened,
    file: Number,
    box: Annotated[tuple[float, float, float, float], Body()],
    name: MaybeText = None,
    same_as: MaybeText = None,
    new: Flag = False,
) -> Outcome:
    with sources.source(catalog.database, file).opened() as path:
        return catalog.add_face(path, box, name, same_as=same_as, new=new)


@routes.post("/cut")
def cut(catalog: Opened, id: Text, time: Annotated[float, Body()], seen: Screen) -> Outcome:
    return catalog.cut(id, time, seen=seen)


@routes.post("/move-ends")
def move_ends(
    catalog: Opened, id: Text, seen: Screen, start: MaybeTime = None, end: MaybeTime = None
) -> Outcome:
    return catalog.move_ends(id, start, end, seen=seen)


@routes.post("/speakers")
def speakers(catalog: Opened, file: Number, count: Annotated[int | None, Body()] = None) -> Outcome:
    with sources.source(catalog.database, file).opened() as path:
        return catalog.set_speakers(path, count)


@routes.post("/undo")
def undo(catalog: Opened, number: Number) -> Outcome:
    return catalog.undo(number)


@routes.post("/forget")
def forget(catalog: Opened, request: Request, person: Text, seen: Screen) -> View:
    erased = catalog.forget(person, seen=seen)
    drop_searches(request)
    return vars(erased) | {
        "files": [valid(str(path)) for path in erased.files],
        "left": [each._asdict() for each in erased.left],
    }
