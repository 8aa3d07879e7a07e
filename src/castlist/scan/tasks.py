"""What the workers do. Each function imports only what it needs, so that a worker starts fast."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from castlist.core.box import Box
from castlist.core.calibration import Calibration
from castlist.core.errors import UnreadableError
from castlist.core.observations import Face, Observations, Speakers, Speech
from castlist.core.shape import MediaKind, Shape
from castlist.core.span import Span
from castlist.core.text import Mention, Text
from castlist.models.folder import Models

if TYPE_CHECKING:
    from castlist.scan.recording import Chunk
    from castlist.scan.tags.found import Found
    from castlist.scan.texts import FileTexts


class Wanted(NamedTuple):
    """A file to inspect. Its identity is given where the file itself has not changed."""

    path: Path
    kind: MediaKind
    sidecars: Sequence[Path]
    identity: str | None
    encoding: str | None = None


def get_ready() -> None:
    """Import what nearly every scan needs."""
    for module in ("media.identity", "scan.texts", "scan.photo", "models.runtime"):
        import_module(f"castlist.{module}")


def inspect(files: Sequence[Wanted]) -> "list[tuple[str, FileTexts, Found]]":
    """Each file's identity, texts and face tags."""
    from castlist.media.identity import identify
    from castlist.scan.texts import read_texts

    results = []
    for path, kind, sidecars, known, encoding in files:
        identity, read = known or identify(path, kind), read_texts(path, kind, sidecars, encoding)
        results.append((identity, read, _found(path, identity, read)))
    return results


def _found(path: Path, identity: str, read: "FileTexts") -> "Found":
    """The picture is decoded only if castlist has tagged it under another identity."""
    from castlist.media.marks import look_of
    from castlist.scan.tags.found import Found

    marks = (region.mark for each in read.holders for region in each.regions)
    other = any(mark and mark.look and not mark.is_for(identity) for mark in marks)
    return Found(read.holders, look_of(path, read.orientation) if other else "", not read.problems)


def read_names(models: Models, texts: Sequence[Text]) -> list[list[Mention]]:
    from castlist.names.mentions import find_mentions

    return find_mentions(models, texts)


def look(
    models: Models, photos: Sequence[tuple[Path, int]]
) -> list[Observations | UnreadableError]:
    from castlist.scan.photo import observe_photos

    return observe_photos(models, photos)


def read_backs(models: Models, paths: Sequence[Path]) -> list[tuple[Text, ...]]:
    from castlist.scan.paper import back_caption

    return [back_caption(models, path) for path in paths]


def look_in_box(models: Models, path: Path, orientation: int, box: Box) -> Face:
    from castlist.scan.photo import observe_box

    return observe_box(models, path, orientation, box)


def look_for_tagged(
    models: Models, path: Path, orientation: int, boxes: Sequence[Box]
) -> list[Face]:
    """The faces that the detector sees in these boxes, if any."""
    faces = (look_in_box(models, path, orientation, box) for box in boxes)
    return [face for face in faces if face.score >= least_seen(models)]


def least_seen(models: Models) -> float:
    """A tagged box needs the score of any other face. Below it lie hands, necks and emblems."""
    from castlist.faces.detect import DetectorInput

    return models.preprocessing("face_detector", DetectorInput).threshold


def plan(path: Path) -> tuple[Shape, Sequence[str], list[Span]]:
    """A recording's shape, what is wrong with it, and the chunks of its sound."""
    from castlist.media.examine import examine
    from castlist.scan.recording import chunks

    shape, problems = examine(path)
    return shape, problems, chunks(shape)


def play(models: Models, path: Path, shape: Shape, span: Span, overlap: bool) -> "Chunk":
    from castlist.scan.recording import hear_chunk

    return hear_chunk(models, path, shape, span, overlap)


def join(shape: Shape, chunks: "Sequence[Chunk]") -> Observations:
    from castlist.scan.recording import join_chunks

    return join_chunks(shape, chunks)


def cut_turns(
    speech: Speech, forgotten: Sequence[Span], calibration: Calibration, speakers: int | None
) -> tuple[Speech, Speakers]:
    """The speech that may be kept, and who speaks when in it."""
    from castlist.voices.diarise.recording import speakers_in
    from castlist.voices.diarise.turns import without

    if forgotten:
        speech = without(speech, forgotten)
    return speech, speakers_in(speech, calibration, speakers)


def identities(files: Sequence[tuple[Path, MediaKind]]) -> list[str]:
    from castlist.media.identity import identify

    return [identify(*file) for file in files]
