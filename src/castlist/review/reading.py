"""The requests that change nothing."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi import Path as PathPart
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from castlist.catalog import Catalog
from castlist.core.errors import CastlistError, UnreadableError, UsageError
from castlist.core.span import Span
from castlist.core.text import valid
from castlist.media.kinds import AUDIO, PHOTO, SHARED, VIDEO
from castlist.people.lookup import rows_meant, similar_people
from castlist.review import previews, views
from castlist.review.views import View
from castlist.store import browse
from castlist.store.files import Media

MAX_UPLOAD_BYTES = 2 << 30
_SAMPLE_SECONDS = 8.0
_FOUND = 48

routes = APIRouter()


async def _catalog(request: Request) -> Catalog:
    catalog: Catalog = request.app.state.catalog
    return catalog


Opened = Annotated[Catalog, Depends(_catalog)]
Number = Annotated[int, PathPart(ge=0, lt=2**63)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Seconds = Annotated[float, Query(ge=0, lt=1e7)]


@routes.get("/status")
def status(catalog: Opened) -> View:
    with catalog.database.read() as db:
        return views.status(db) | {"catalog": valid(catalog.path.name)}


@routes.get("/people")
def people(catalog: Opened, shelf: browse.Shelf = "all", offset: Offset = 0) -> View:
    with catalog.database.read() as db:
        found = browse.shelf(db, shelf, views.PAGE, offset)
        return {"people": views.cards(db, found), "more": len(found) == views.PAGE}


@routes.get("/people/{who}")
def person(catalog: Opened, who: str, offset: Offset = 0) -> View:
    with catalog.database.read() as db:
        return views.person(db, who, offset)


@routes.get("/people/{who}/lookalikes")
def lookalikes(catalog: Opened, who: str) -> list[View]:
    found = catalog.lookalikes(who)
    with catalog.database.read() as db:
        cards = views.cards(db, [each.person.id for each in found])
    return [
        card | {"score": e.score, "match": e.match} for card, e in zip(cards, found, strict=True)
    ]


@routes.get("/questions")
def questions(
    catalog: Opened, count: Annotated[int, Query(ge=1, le=200)] = 1, named: bool = False
) -> list[View]:
    asked = catalog.questions(count, named=named)
    with catalog.database.read() as db:
        return [
            {"person": card, "rows": views.tiles(db, each.rows), "choices": each.choices}
            for each, card in zip(asked, views.cards(db, [q.person.id for q in asked]), strict=True)
        ]


@routes.get("/suggested")
def suggested(catalog: Opened, least: Annotated[float, Query(ge=0, le=1)]) -> int:
    with catalog.database.read() as db:
        return browse.count_suggested(db, least)


@routes.get("/search")
def search(catalog: Opened, name: Annotated[str, Query(max_length=400)]) -> list[View]:
    with catalog.database.read() as db:
        return views.cards(db, list(similar_people(db, catalog.index.names, name, _FOUND)))


@routes.put("/search")
async def search_by_sample(catalog: Opened, request: Request, suffix: str) -> list[View]:
    """The sample lies in a private folder while it is decoded, and is then deleted."""
    if suffix.lower() not in PHOTO | VIDEO | AUDIO | SHARED:
        raise UsageError("only a photo, a video or a recording can be searched for")
    length = request.headers.get("content-length", "")
    if not length.isdigit() or int(length) > MAX_UPLOAD_BYTES:
        limit = f"{MAX_UPLOAD_BYTES >> 30} GB"
        raise HTTPException(413, f"the page takes files of up to {limit}: use `castlist find`")
    with tempfile.TemporaryDirectory(prefix="castlist-") as folder:
        sample = Path(folder, f"sample{suffix}")
        with sample.open("wb") as file:
            async for part in request.stream():
                file.write(part)
        return await run_in_threadpool(_hits, catalog, sample)


def _hits(catalog: Catalog, sample: Path) -> list[View]:
    try:
        hits = {hit.row.id: hit for hit in catalog.find(sample, top=_FOUND)}
    except CastlistError as error:
        raise CastlistError(str(error).removeprefix(f"{sample}: ")) from error
    with catalog.database.read() as db:
        tiles = views.tiles(db, [hit.row for hit in hits.values()])
    return [t | {"score": hits[t["id"]].score, "match": hits[t["id"]].match} for t in tiles]


@routes.get("/files/{number}")
def file(catalog: Opened, number: Number) -> View:
    with catalog.database.read() as db:
        view, media = views.file(db, number), views.source(db, number)
    if media.shape.kind != "photo" and not view["missing"]:
        with suppress(UnreadableError):  # its preview will say why
            view["playable"] = previews.playable_type(media.paths[0]) is not None
    return view | {"previewSeconds": previews.PREVIEW_SECONDS}


@routes.get("/files/{number}/tracks")
def tracks(catalog: Opened, number: Number, start: Seconds, end: Seconds) -> View:
    with catalog.database.read() as db:
        return views.tracks(db, number, Span(start, end))


def _source(catalog: Opened, number: Number) -> Media:
    with catalog.database.read() as db:
        return views.source(db, number)


Source = Annotated[Media, Depends(_source)]


@contextmanager
def _naming(media: Media) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise CastlistError(f"{media.paths[0].name}: {error}") from error


@routes.get("/files/{number}/picture")
def picture(media: Source, time: Seconds = 0) -> Response:
    with _naming(media):
        return Response(previews.picture(media, time), media_type="image/jpeg")


@routes.get("/files/{number}/original")
def original(media: Source) -> Response:
    with _naming(media):
        if (kind := previews.playable_type(media.paths[0])) is None:
            raise UnreadableError("a browser cannot play it")
    return FileResponse(media.paths[0], media_type=kind)


@routes.get("/files/{number}/preview")
def preview(media: Source, start: Seconds) -> Response:
    span = Span(start, start + previews.PREVIEW_SECONDS)
    with _naming(media):
        if media.shape.kind == "video":
            return Response(previews.clip(media, span), media_type="video/webm")
        return Response(previews.sound(media.paths[0], span), media_type="audio/wav")


@routes.get("/rows/{row}/sound")
def sound(catalog: Opened, row: str) -> Response:
    with catalog.database.read() as db:
        (key,) = rows_meant(db, [row])
        media = views.source(db, key.media)
    start, end = key.anchor.span or (0, 0)
    with _naming(media):
        wav = previews.sound(media.paths[0], Span(start, min(end, start + _SAMPLE_SECONDS)))
    return Response(wav, media_type="audio/wav")
