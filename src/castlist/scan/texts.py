"""All the text that comes with one file: embedded in it, or in the sidecars beside it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from castlist.core.errors import UnreadableError
from castlist.core.shape import MediaKind
from castlist.core.text import Source, Text
from castlist.media import subtitles
from castlist.media.description import Description, meaningful
from castlist.media.json_sidecars import describe_json
from castlist.media.metadata import Metadata, read_metadata
from castlist.media.tables import fold_file_name
from castlist.media.text_files import SUBTITLES, read_bytes, read_json, read_text
from castlist.names.aliases import name_key
from castlist.names.spelling import MAX_PROSE, could_be_name, names_somebody, plain

MAX_KEYWORDS = 1_000
_OPENING = 12  # words
_FOREIGN = re.compile(r"\.(?!en)[a-z]{2,3}(?:[-_]\w+)*\.\w+$")


class FileTexts(NamedTuple):
    """`orientation` is the EXIF orientation in force, and `problems` what could not be read."""

    texts: tuple[Text, ...] = ()
    taken: float | None = None
    orientation: int = 1
    problems: tuple[str, ...] = ()


@dataclass
class _Reading:
    """What has been read so far. Sidecars come first, since that is where later edits go."""

    path: Path
    kind: MediaKind
    metadata: Metadata = field(default_factory=Metadata)
    orientation: int | None = None
    standard: list[Description] = field(default_factory=list)
    """XMP, IPTC and EXIF, which hold copies of one caption, some of them stale."""
    others: list[Description] = field(default_factory=list)
    tracks: list[tuple[bool, list[Text]]] = field(default_factory=list)
    """Subtitles, and whether they are marked as not English."""
    problems: list[str] = field(default_factory=list)


def read_texts(path: Path, kind: MediaKind, sidecars: Sequence[Path]) -> FileTexts:
    """Read a file's texts. A file that cannot be opened has none: its decoder will say why."""
    reading = _Reading(path, kind)
    with suppress(UnreadableError):
        _read_embedded(reading)
    for sidecar in sidecars:
        problems: list[str] = []
        try:
            _read_sidecar(reading, sidecar, problems)
        except UnreadableError as error:
            problems.append(str(error))
        reading.problems += [f"{sidecar.name}: {problem}" for problem in problems]
    embedded = reading.metadata
    descriptions = [*reading.standard, *embedded.descriptions, *reading.others]
    if not (descriptions or reading.tracks):
        return FileTexts(problems=tuple(reading.problems))
    orientation = 1 if embedded.rotated else reading.orientation or embedded.orientation or 1
    texts = [text for text in _prose(reading) if not _is_spoken(text, reading)]
    texts += _tags(descriptions, embedded.rotated or orientation, kind)
    tracks = sorted(reading.tracks, key=_track_rank)
    texts += subtitles.merge_tracks(cues for _, cues in tracks)
    taken = next((each.taken for each in descriptions if each.taken is not None), None)
    return FileTexts(tuple(texts), taken, orientation, tuple(reading.problems))


def _read_embedded(reading: _Reading) -> None:
    if reading.kind == "photo":
        reading.metadata = read_metadata(reading.path)
        reading.problems += reading.metadata.problems
        return
    from castlist.media.embedded import read_embedded

    description, tracks = read_embedded(reading.path, reading.problems)
    reading.others.append(description)
    reading.tracks += [(False, cues) for cues in tracks]


def _read_sidecar(reading: _Reading, sidecar: Path, problems: list[str]) -> None:
    suffix, limit = sidecar.suffix.lower(), subtitles.MAX_SUBTITLE_BYTES
    timed = reading.kind != "photo"
    cues: list[Text] = []
    if suffix == ".xmp":
        _read_xmp(reading, sidecar, problems)
    elif suffix == ".json":
        record = read_json(sidecar, limit)
        if (segments := subtitles.whisper_segments(record)) is None:
            reading.others.append(describe_json(record))
        elif timed:
            cues = subtitles.parse_whisper(segments, problems)
    elif suffix in SUBTITLES:
        cues = (
            subtitles.parse_subtitles(read_text(sidecar, limit, problems), problems)
            if timed
            else []
        )
    else:
        text = read_text(sidecar, limit, problems)
        spoken = text if timed and suffix == ".txt" else ""
        if not (cues := subtitles.parse_transcript(spoken)):
            labels = subtitles.transcript_labels(spoken)
            said = Description(keywords=labels) if labels else Description(meaningful(text))
            reading.others.append(said)
    if cues:
        reading.tracks.append((bool(_FOREIGN.search(sidecar.name[len(reading.path.stem) :])), cues))


def _read_xmp(reading: _Reading, sidecar: Path, problems: list[str]) -> None:
    from castlist.media.xmp import MAX_XMP_BYTES
    from castlist.media.xmp_description import describe_xmp

    embedded = reading.metadata
    said = describe_xmp(read_bytes(sidecar, MAX_XMP_BYTES), embedded.size, problems)
    # `a.xmp` may be about a raw file `a.cr2`, of which `a.jpg` is an export that stands upright.
    own = fold_file_name(sidecar.stem) == fold_file_name(reading.path.name)
    suffix = reading.path.suffix[1:].lower()
    if said.orientation and not own and (said.made_for or suffix) != suffix:
        turned = (r._replace(box=r.upright(said.orientation), stored=False) for r in said.regions)
        said = replace(said, regions=tuple(turned), orientation=None)
    reading.orientation = reading.orientation or said.orientation
    reading.standard.append(said)


def _prose(reading: _Reading) -> Iterator[Text]:
    """Each caption and title once. Of a video or a recording, all such prose is a title."""
    standard = [*reading.standard, *reading.metadata.descriptions]
    captions = [next((each.caption for each in standard if each.caption), "")]
    captions += [each.caption for each in reading.others]
    titles = [next((each.title for each in standard if each.title), "")]
    titles += [each.title for each in reading.others]
    seen: list[str] = []
    for index, text in enumerate(captions + titles):
        flat = plain(text[:MAX_PROSE])
        if flat and not any(flat in other for other in seen):
            is_caption = reading.kind == "photo" and (index < len(captions) or not seen)
            seen.append(flat)
            yield Text("caption" if is_caption else "title", text[:MAX_PROSE])


def _is_spoken(prose: Text, reading: _Reading) -> bool:
    """Whisper leaves a bare `.txt` beside its subtitles, whose names are only those spoken of."""
    opening = prose.text.split()[:_OPENING]
    return len(opening) >= _OPENING // 2 and any(
        opening == " ".join(cue.text for cue in cues[:_OPENING]).split()[:_OPENING]
        for _, cues in reading.tracks
    )


def _tags(descriptions: list[Description], orientation: int, kind: MediaKind) -> Iterator[Text]:
    """Each name once, from the source that says most about it."""
    known = {name_key(name) for each in descriptions for name in each.others}
    # A sidecar's face tags replace the embedded ones: a face that was renamed is in both.
    boxes: list[Text] = []
    for each in descriptions if kind == "photo" else ():
        earlier = list(boxes)
        for region in each.regions:
            box, key = region.upright(orientation), name_key(region.name)
            replaced = any(
                name_key(other.text) == key or (box and other.box and box.iou(other.box) > 0.5)
                for other in earlier
            )
            if names_somebody(region.name) and not replaced:
                boxes.append(Text("region", plain(region.name), box=box))
            known.add(key)
    yield from boxes
    loose: list[tuple[Source, str]] = [("people", name) for d in descriptions for name in d.people]
    loose += [("keyword", word) for each in descriptions for word in each.keywords][:MAX_KEYWORDS]
    for source, name in loose:
        is_name = names_somebody if source == "people" else could_be_name
        if (key := name_key(name)) not in known and is_name(name):
            known.add(key)
            yield Text(source, plain(name))


def _track_rank(track: tuple[bool, list[Text]]) -> tuple[bool, bool, bool, int]:
    """Originals before castlist's own exports, labels before none, English before the rest."""
    foreign, cues = track
    labels = {cue.speaker for cue in cues if cue.speaker}
    return any(label.endswith("?") for label in labels), not labels, foreign, -len(cues)
