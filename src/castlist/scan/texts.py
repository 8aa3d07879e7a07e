"""All the text that comes with one file: embedded in it, or in the sidecars beside it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from castlist.core.errors import UnreadableError
from castlist.core.shape import MediaKind
from castlist.core.text import Source, Text
from castlist.media import picasa, subtitles
from castlist.media.description import Description, meaningful
from castlist.media.json_sidecars import describe_json
from castlist.media.kinds import kind_by_name
from castlist.media.metadata import Metadata, read_metadata
from castlist.media.text_files import PICASA, TRANSCRIPTS, read_bytes, read_json, read_text
from castlist.names.aliases import name_key
from castlist.names.spelling import MAX_NAMES, MAX_PROSE, could_be_name, names_somebody, plain
from castlist.scan.owners import are_twins, is_called, owner_of
from castlist.scan.sidecars import is_called_transcript, is_shared
from castlist.scan.tags.found import MAX_TAGS, Holder, holder_in
from castlist.scan.transcripts.tracks import Track, cues_of, is_dialogue, is_foreign, repeats

MAX_KEYWORDS = 1_000


class FileTexts(NamedTuple):
    """`orientation` is the EXIF orientation in force, and `problems` what could not be read.

    `notes` say what was passed over. `holders` have the face tags, which are not among `texts`.
    """

    texts: tuple[Text, ...] = ()
    taken: float | None = None
    orientation: int = 1
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    holders: tuple[Holder, ...] = ()
    again: bool = False
    """Words were left out, which every scan is to say until they can be read."""
    by_camera: bool = False


@dataclass
class _Reading:
    """What has been read so far. Sidecars come first, since that is where later edits go."""

    path: Path
    kind: MediaKind
    rivals: Sequence[Path]
    encoding: str | None
    metadata: Metadata = field(default_factory=Metadata)
    orientation: int | None = None
    standard: list[Description] = field(default_factory=list)
    """XMP, IPTC and EXIF, which hold copies of one caption, some of them stale."""
    others: list[Description] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)
    channels: list[Text] = field(default_factory=list)
    again: bool = False
    tagged: dict[str, tuple[Path, Description]] = field(default_factory=dict)
    """The sidecars that can hold face tags, by their holders' names."""
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_texts(
    path: Path, kind: MediaKind, sidecars: Sequence[Path], encoding: str | None = None
) -> FileTexts:
    """Read a file's texts. A file that cannot be opened has none: its decoder will say why."""
    reading = _Reading(path, kind, [each for each in sidecars if kind_by_name(each)], encoding)
    with suppress(UnreadableError):
        _read_embedded(reading)
    for sidecar in (each for each in sidecars if each not in reading.rivals):
        problems: list[str] = []
        try:
            _read_sidecar(reading, sidecar, problems)
        except UnreadableError as error:
            problems.append(str(error))
        reading.problems += [f"{sidecar.name}: {problem}" for problem in problems]
    embedded = reading.metadata
    descriptions = [*reading.standard, *embedded.descriptions, *reading.others]
    if not (descriptions or reading.tracks or reading.tagged):
        return FileTexts(
            problems=tuple(reading.problems), notes=tuple(reading.notes), again=reading.again
        )
    orientation = 1 if embedded.rotated else reading.orientation or embedded.orientation or 1
    timed = [track.cues for track in reading.tracks if track.is_timed]
    texts = [t for t in _prose(reading) if not any(repeats(t.text, cues) for cues in timed)]
    holders = tuple(_holders(reading, embedded.rotated or orientation)) if kind == "photo" else ()
    texts += _listed(descriptions, holders, reading.notes)
    texts += cues_of(reading.tracks)
    texts += reading.channels
    taken = next((each.taken for each in descriptions if each.taken is not None), None)
    said = tuple(reading.problems), tuple(reading.notes)
    by_camera = any(each.by_camera for each in descriptions)
    return FileTexts(tuple(texts), taken, orientation, *said, holders, reading.again, by_camera)


def _read_embedded(reading: _Reading) -> None:
    if reading.kind == "photo":
        reading.metadata = read_metadata(reading.path)
        reading.problems += reading.metadata.problems
        return
    from castlist.media.embedded import read_embedded

    description, tracks, reading.channels = read_embedded(reading.path, reading.problems)
    reading.others.append(description)
    reading.tracks += [Track(cues) for cues in tracks if cues]


def _read_sidecar(reading: _Reading, sidecar: Path, problems: list[str]) -> None:
    suffix, limit = sidecar.suffix.lower(), subtitles.MAX_SUBTITLE_BYTES
    timed = reading.kind != "photo"
    if suffix == ".xmp":
        _read_xmp(reading, sidecar, problems)
    elif sidecar.name.lower() in PICASA:
        if not timed:
            said = picasa.describe_picasa(sidecar, reading.path, reading.notes)
            reading.tagged["picasa"] = sidecar, said
    elif timed and suffix in TRANSCRIPTS:
        _read_transcript(reading, sidecar, problems)
    elif suffix == ".json":
        reading.others.append(describe_json(read_json(sidecar, limit)))
    elif suffix in (".txt", ".description"):
        reading.others.append(Description(meaningful(read_text(sidecar, limit, problems))))


def _read_transcript(reading: _Reading, sidecar: Path, problems: list[str]) -> None:
    """Untimed prose describes the recording, unless it turns out to be what is said in it."""
    from castlist.media.transcripts.read import NOT_UTF_8, decoded, read_transcript

    track = Track(
        read_transcript(sidecar, reading.path, reading.encoding, problems),
        is_foreign(sidecar, reading.path),
    )
    reading.tracks += [track] if track.cues else []
    if any(problem.endswith(NOT_UTF_8) for problem in problems):
        reading.again = True
    elif track.is_timed or is_dialogue(track.cues) or is_called_transcript(sidecar, reading.path):
        return
    elif sidecar.suffix.lower() == ".json":
        reading.others.append(describe_json(read_json(sidecar, subtitles.MAX_SUBTITLE_BYTES)))
    elif sidecar.suffix.lower() == ".txt":
        reading.others.append(Description(meaningful(decoded(sidecar, reading.encoding, [])[0])))


def _read_xmp(reading: _Reading, sidecar: Path, problems: list[str]) -> None:
    from castlist.media.xmp import MAX_XMP_BYTES
    from castlist.media.xmp_description import describe_xmp

    embedded = reading.metadata
    said = describe_xmp(read_bytes(sidecar, MAX_XMP_BYTES), embedded.size, problems)
    path, holder = reading.path, "sidecar"
    if is_shared(sidecar, path):
        owner = owner_of([path, *reading.rivals], said.made_for)
        if owner is None and (said.regions or said.people or said.keywords or said.caption):
            reading.notes.append(
                f"{sidecar.name} is not read, since it may be another file's: if it is this"
                f" one's, rename it {path.name}.xmp"
            )
        if owner is None or not (owner == path or are_twins(owner, path)):
            return
        holder = "stem" if owner == path and is_called(path, said.made_for) else "twin"
    # A raw file's JPEG may be an export that stands upright, whichever way the raw file lies.
    if holder != "twin":
        reading.orientation = reading.orientation or said.orientation
    reading.standard.append(said)
    reading.tagged[holder] = sidecar, said


def _holders(reading: _Reading, orientation: int) -> Iterator[Holder]:
    """A broken one is left out. Picasa's is last: no tool has kept it up to date since 2016."""
    packets = [each for each in reading.metadata.descriptions if each.holds_tags]
    regions = tuple(region for each in packets for region in each.regions)
    listed = tuple(n for d in reading.metadata.descriptions for n in (*d.people, *d.keywords))
    embedded = reading.path, Description(keywords=listed, regions=regions, holds_tags=bool(packets))
    found = {**reading.tagged, "embedded": embedded}
    for name, (path, said) in sorted(found.items(), key=lambda each: each[0] == "picasa"):
        if max(Counter(r.schema for r in said.regions).values(), default=0) > MAX_TAGS:
            reading.problems.append(f"{path.name} is past the limit of {MAX_TAGS:,} face tags")
        elif said.holds_tags:
            turn = (name == "twin" and said.orientation) or orientation
            yield holder_in(path, name, said, turn)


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


def _listed(
    descriptions: list[Description], holders: Sequence[Holder], notes: list[str]
) -> Iterator[Text]:
    """Each name that has no face tag, once, from the source that says most about it."""
    known = {name_key(name) for each in descriptions for name in each.others}
    known.update(name_key(region.name) for each in holders for region in each.regions)
    people = dict.fromkeys(name for each in descriptions for name in each.people)
    keywords = dict.fromkeys(word for each in descriptions for word in each.keywords)
    for what, found, most in (("people", people, MAX_NAMES), ("keywords", keywords, MAX_KEYWORDS)):
        if len(found) > most:
            notes.append(f"only the first {most:,} of its {len(found):,} {what} are read")
    loose: list[tuple[Source, str]] = [("people", name) for name in islice(people, MAX_NAMES)]
    loose += [("keyword", word) for word in islice(keywords, MAX_KEYWORDS)]
    for source, name in loose:
        is_name = names_somebody if source == "people" else could_be_name
        if (key := name_key(name)) not in known and is_name(name):
            known.add(key)
            yield Text(source, plain(name))
