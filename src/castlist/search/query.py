"""The face and the voice that a photo, a clip or a recording asks about."""

from pathlib import Path
from typing import NamedTuple

from castlist.core.anchor import Anchor
from castlist.core.arrays import Floats
from castlist.core.errors import CastlistError, UnreadableError
from castlist.core.observations import Face, Observations
from castlist.core.proposals import Kind
from castlist.media.kinds import kind_of
from castlist.models.folder import Models
from castlist.scan import tasks
from castlist.scan.texts import read_texts


class Subject(NamedTuple):
    """Somebody to search for. `box` is their face's, in pixels of the upright picture."""

    vectors: dict[Kind, Floats]
    inner: dict[Kind, Floats]
    box: tuple[int, int, int, int] | None = None
    thumbnail: bytes | None = None


def subjects(models: Models, path: Path) -> list[Subject]:
    """First the most prominent face, with the voice heard longest. Then a photo's other faces."""
    try:
        seen = _observe(models, path)
    except UnreadableError as error:
        raise CastlistError(f"{path}: {error}") from error
    faces = sorted(seen.faces, key=_prominence, reverse=True)
    size = seen.shape.width or 0, seen.shape.height or 0
    found = [
        Subject(
            {"face": face.vectors.mean(axis=0)},
            {"face": face.inner},
            face.box.pixels(*size),
            face.thumbnail,
        )
        for face in (faces if seen.shape.kind == "photo" else faces[:1])
    ] or [Subject({}, {})]
    if seen.speech is not None:
        _, (turns, voices) = tasks.cut_turns(
            seen.speech, (), models.calibration("voice_embedder"), None
        )
        heard = {n: sum(t.span.duration for t in turns if t.speaker == n) for n in voices}
        if heard:
            main = max(heard, key=heard.__getitem__)
            found[0].vectors["voice"] = voices[main]
            found[0].inner["voice"] = seen.speech.inner_in(
                [t.span for t in turns if t.speaker == main]
            )
    if not found[0].vectors:
        raise CastlistError(f"{path}: no face or speech was found in it to search for")
    return found


def _prominence(face: Face) -> float:
    return Anchor("face", face.span, face.box).prominence


def _observe(models: Models, path: Path) -> Observations:
    kind = kind_of(path)
    if kind is None:
        raise UnreadableError("is not a photo, a video or a recording")
    if kind == "photo":
        (seen,) = tasks.look(models, [(path, read_texts(path, kind, ()).orientation)])
        if isinstance(seen, UnreadableError):
            raise seen
        return seen
    from castlist.scan.recording import spoken_in, watch_chunk

    # The first chunk is minutes long: enough to know anyone by, and quick for a file of any length.
    shape, _, (first, *_) = tasks.plan(path)
    found = [tasks.play(models, path, shape, first, overlap=False)]
    if shape.kind == "video":
        found.append(watch_chunk(models, path, first, spoken_in(found)))
    return tasks.join(shape, found)
