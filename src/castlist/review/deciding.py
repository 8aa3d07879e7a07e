"""The requests that record a decision. Each is one method of `Catalog`."""

from typing import Annotated

from fastapi import APIRouter, Body, Request

from castlist.core.proposals import MIN_CONFIDENCE
from castlist.core.text import valid
from castlist.people.outcome import Outcome
from castlist.review import sources
from castlist.review.reading import Opened
from castlist.review.searching import drop_searches
from castlist.review.views import View

Text = Annotated[str, Body(embed=True)]
Ids = Annotated[list[str], Body(embed=True, min_length=1)]

routes = APIRouter()


@routes.post("/name")
def name(catalog: Opened, person: Text, name: Text) -> Outcome:
    return catalog.name(person, name)


@routes.post("/answer")
def answer(
    catalog: Opened, names: Annotated[dict[str, str], Body()], wrong: Annotated[list[str], Body()]
) -> Outcome:
    return catalog.answer(names, wrong)


@routes.post("/confirm")
def confirm(
    catalog: Opened,
    person: Annotated[str | None, Body()] = None,
    least: Annotated[float, Body(ge=MIN_CONFIDENCE, le=1)] = MIN_CONFIDENCE,
) -> Outcome:
    return catalog.confirm(person=person, min_confidence=least)


@routes.post("/reject")
def reject(catalog: Opened, ids: Ids, nothing: Annotated[bool, Body()] = False) -> Outcome:
    return catalog.reject(ids, not_a_face=nothing)


@routes.post("/merge")
def merge(catalog: Opened, person: Text, other: Text) -> Outcome:
    return catalog.merge(person, other)


@routes.post("/split")
def split(catalog: Opened, ids: Ids) -> Outcome:
    return catalog.split(ids)


@routes.post("/ignore")
def ignore(catalog: Opened, person: Text) -> Outcome:
    return catalog.ignore(person)


@routes.post("/skip")
def skip(catalog: Opened, ids: Ids) -> Outcome:
    return catalog.skip(ids)


@routes.post("/unskip")
def unskip(catalog: Opened) -> None:
    catalog.unskip()


@routes.post("/add-face")
def add_face(
    catalog: Opened,
    file: Annotated[int, Body(ge=0, lt=2**63)],
    box: Annotated[tuple[float, float, float, float], Body()],
    name: Annotated[str | None, Body()] = None,
) -> Outcome:
    with sources.source(catalog.database, file).opened() as path:
        return catalog.add_face(path, box, name)


@routes.post("/undo")
def undo(catalog: Opened) -> Outcome:
    return catalog.undo()


@routes.post("/forget")
def forget(catalog: Opened, request: Request, person: Text) -> View:
    erased = catalog.forget(person)
    drop_searches(request)
    return vars(erased) | {"files": [valid(str(path)) for path in erased.files]}
