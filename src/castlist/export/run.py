"""An export from start to end: one file or stream, or a file for each source."""

import logging
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, get_args

import xxhash

from castlist.core.errors import CastlistError, UnreadableError, UsageError
from castlist.core.saving import replacing
from castlist.export import tables
from castlist.export.formats import ONE_FILE, Exported, Format, SidecarName
from castlist.export.places import Mirror, base_of, check_replaceable
from castlist.media.kinds import kind_of
from castlist.media.tables import fold_file_name
from castlist.people.show import Listing, listings
from castlist.store import exports, tags
from castlist.store.database import Database
from castlist.store.exports import Written, path_key
from castlist.store.files import File

if TYPE_CHECKING:
    from castlist.export.ledger import Bookkeeper
    from castlist.scan.tags.found import Holder

log = logging.getLogger(__name__)

_READ_BY_A_SCAN = ("txt", "vtt", "srt")


@dataclass
class Export:
    database: Database
    format: Format
    places: Sequence[Path]
    person: str | None
    suggested: bool
    min_confidence: float
    sidecar_name: SidecarName
    _problems: list[tuple[Path, str]] = field(default_factory=list)
    _written: dict[bytes, Written] = field(default_factory=dict)

    def to(self, output: Path | TextIO | None) -> Exported:
        for given, kind in ((self.format, Format), (self.sidecar_name, SidecarName)):
            if given not in get_args(kind):
                raise UsageError(f"{given!r} is not one of {', '.join(get_args(kind))}")
        files = []
        if self.format not in ONE_FILE:
            if not isinstance(output, Path):
                raise UsageError(
                    f"{self.format} is a file for each source: give a folder, --output"
                )
            files = self._to_folder(output)
        elif isinstance(output, Path):
            with self.database.read() as db:
                check_replaceable(output, exports.manifests(db))
            lines, files = self._lines(), [output]
            # exiftool needs a path's own bytes. JSON has escaped any that are not text.
            with replacing(output) as file:
                file.writelines(line.encode(errors="surrogateescape") for line in lines)
        else:
            lines = self._lines()
            if self.format == "csv" and os.linesep != "\n":
                # A text stream on Windows adds a carriage return of its own.
                lines = (line.removesuffix("\r\n") + "\n" for line in lines)
            (output or sys.stdout).writelines(lines)
        return Exported(tuple(files), tuple(self._problems))

    def _listings(self) -> Iterator[Listing]:
        """The first is read at once, so that a wrong path or person fails before any output."""
        with_texts = self.format in _READ_BY_A_SCAN
        found = listings(self.database, self.places, self.person, self.min_confidence, with_texts)
        return chain(list(islice(found, 1)), found)

    @cached_property
    def _sources(self) -> dict[Path, exports.Source]:
        with self.database.read() as db:
            return {each.path: each for each in exports.sources(db)}

    @cached_property
    def _books(self) -> "Bookkeeper":
        from castlist.export.ledger import Bookkeeper

        return Bookkeeper(self.database, self.suggested, self.person is None)

    def _check_unchanged(self, listing: Listing) -> None:
        """Face tags on a picture that was cropped or replaced would name the wrong people."""
        if cause := self._books.blocked.get(listing.path):
            raise UnreadableError(cause)

    def _lines(self) -> Iterable[str]:
        if self.format == "exiftool":
            self._books.catch_up(self.places, lambda _: None)
        found = self._listings()
        rows = (row for listing in found for row in listing.rows)
        if self.format == "jsonl":
            return tables.jsonl(rows)
        if self.format == "csv":
            return tables.csv_lines(rows)
        if self.format == "rttm":
            sources = list(self._sources.values())
            ids = tables.recording_ids((s.path for s in sources if s.timed), base_of(sources))
            return (line for listing in found for line in tables.rttm(listing.rows, ids))
        from castlist.export import exiftool

        return exiftool.argument_file(self._commands(found))

    def _commands(self, found: Iterable[Listing]) -> Iterator[str]:
        from castlist.export import exiftool
        from castlist.export.tags import named_rows

        for listing in (each for each in found if each.shape.kind == "photo"):
            if exiftool.is_writable(listing) and not listing.missing:
                try:
                    ledger = self._books.ledger(listing)
                    command, changes = exiftool.arguments(ledger)
                    if command:
                        self._check_unchanged(listing)
                        self._books.wrote(ledger, tags.ARGUMENTS, None, changes.authored)
                        yield command
                except UnreadableError as error:
                    self._fail(listing, str(error))
            elif named_rows(listing, self.suggested):
                cause = "is missing" if listing.missing else "cannot hold XMP"
                log.warning("%s %s, so it is left out", listing.path, cause)
        self._books.record()

    def _to_folder(self, output: Path) -> list[Path]:
        sources = list(self._sources.values())
        mirror, cast = Mirror(output, sources), {each.path for each in sources if each.cast}
        unasked = {
            path for path in cast if not self.places and not path.is_relative_to(mirror.base)
        }
        with self.database.read() as db:
            self._written = exports.written(db)
        if self.format == "xmp":
            self._books.catch_up(self.places, partial(self._edited_in, mirror))
        found, before, files = self._listings(), dict(self._written), list[Path]()
        write = self._sidecar if self.format == "xmp" else self._document
        try:
            for listing in (each for each in found if each.path not in unasked):
                try:
                    files += filter(None, [write(listing, mirror)])
                except UnreadableError as error:
                    self._fail(listing, str(error))
                except OSError as error:
                    self._fail(listing, f"its export cannot be written: {error.strerror}")
        finally:
            new = {path: each for path, each in self._written.items() if before.get(path) != each}
            # Without the record, as in a read-only catalog, the next export just replaces less.
            with suppress(CastlistError), self.database.write() as db:
                exports.record(db, new)
            if self.format == "xmp":
                self._books.record()
        return files

    def _fail(self, listing: Listing, cause: str) -> None:
        log.error("%s: %s", listing.path, cause)
        self._problems.append((listing.path, cause))

    def _save(self, listing: Listing, target: Path, content: bytes) -> Path:
        if target.exists() and not os.access(target, os.W_OK):
            raise UnreadableError(f"{target} is read-only")
        with replacing(target) as file:
            file.write(content)
        digest = xxhash.xxh3_128_hexdigest(content)
        self._written[path_key(target)] = Written(path_key(listing.path), digest)
        return target

    def _edited_in(self, mirror: Mirror, file: File) -> "Holder | None":
        """A photo's tags in the output folder, if castlist wrote them and they have changed."""
        from castlist.export.sidecars import read_holder, sidecar_of

        folder, beside = mirror.folder_for(file.path), mirror.folder(file.path.parent)
        with suppress(UnreadableError, OSError):
            target = sidecar_of(file.path, folder, beside, self.sidecar_name)
            if folder.path == beside.path or not target.exists():
                return None
            earlier = self._written.get(path_key(target))
            if earlier and earlier.digest == xxhash.xxh3_128_hexdigest(target.read_bytes()):
                return None
            if holder := read_holder(file.path, target, file.content.orientation):
                marks = (region.mark for region in holder.regions if region.mark)
                signed = any(mark.is_for(file.content.identity) for mark in marks)
                if signed or (earlier and earlier.source == path_key(file.path)):
                    return holder
        return None

    def _sidecar(self, listing: Listing, mirror: Mirror) -> Path | None:
        from castlist.export.sidecars import holder_name, read_holder, sidecar, sidecar_of
        from castlist.export.tags import named_rows

        named = bool(named_rows(listing, self.suggested))
        if listing.missing:
            if named:
                log.warning("%s is missing, so it is left out", listing.path)
            return None
        source = listing.path
        folder, beside = mirror.folder_for(source), mirror.folder(source.parent)
        target = sidecar_of(source, folder, beside, self.sidecar_name)
        if not (named or source in self._books.tagged or target.exists()):
            return None
        if self._is_anothers(target, source, mirror):
            if named:
                raise UnreadableError(f"{target} is the sidecar of another file")
            return None
        ledger = self._books.ledger(listing)
        planned = sidecar(ledger, target, sidecar_of(source, beside, beside, "auto"))
        if planned is None:
            return target if named else None
        self._check_unchanged(listing)
        content, changes = planned
        self._save(listing, target, content)
        if listing.shape.kind == "photo":
            now = read_holder(source, target, listing.orientation)
            self._books.wrote(ledger, holder_name(source, target), now, changes.authored)
        else:
            self._books.wrote(ledger, tags.KEYWORDS, None, changes.authored)
        for note in changes.notes:
            log.warning("%s: %s", source, note)
        return target

    def _is_anothers(self, target: Path, source: Path, mirror: Mirror) -> bool:
        """Away from its source, any file that could read the sidecar has to be a copy of that."""
        from castlist.media.identity import identify

        folder, earlier = mirror.folder_for(source), self._written.get(path_key(target))
        if folder.path == source.parent:
            return False
        if earlier and earlier.source != path_key(source) and earlier.source in mirror.catalogued:
            return True
        there, stem = folder.media_called(source.stem), fold_file_name(target.stem)
        twins = {each.name for each in mirror.folder(source.parent).media_called(source.stem)}
        readers = [each for each in there if stem in map(fold_file_name, (each.name, each.stem))]
        copies = [each for each in readers if each.name == source.name]
        return any(each.name not in twins or not copies for each in readers) or any(
            path_key(each) in mirror.catalogued
            or identify(each, kind_of(each) or "photo") != self._sources[source].identity
            for each in copies
        )

    def _document(self, listing: Listing, mirror: Mirror) -> Path | None:
        if listing.shape.kind == "photo":
            return None
        folder = mirror.folder_for(listing.path)
        content = self._render(listing, folder.path).encode(errors="replace")
        if not content:
            return None
        source = listing.path
        name = mirror.name_for(source)
        # Beside its source, `a.vtt` would be read by the next scan as the file's own subtitles.
        read = self.format in _READ_BY_A_SCAN and folder.media_called(source.stem)
        targets = [folder.path / f"{name}{tail}.{self.format}" for tail in ("", ".castlist")]
        for target in targets[bool(read) :]:
            if self._may_replace(target, source, content, mirror):
                return self._save(listing, target, content)
        raise UnreadableError(f"{target} is not castlist's, or has been edited: move it aside")

    def _may_replace(self, target: Path, source: Path, content: bytes, mirror: Mirror) -> bool:
        """Only what castlist wrote for this source, and nobody has touched since."""
        if not target.exists():
            return not target.is_symlink()
        there = target.read_bytes()
        # A file is known by its content, since the library or the output folder may have moved.
        sources = self._sources_by_digest.get(xxhash.xxh3_128_hexdigest(there), set())
        ours = path_key(source) in sources or not sources <= mirror.catalogued
        return ours or there == content

    @cached_property
    def _sources_by_digest(self) -> dict[str, set[bytes]]:
        found = defaultdict(set)
        for source, digest in self._written.values():
            found[digest].add(source)
        return found

    def _render(self, listing: Listing, folder: Path) -> str:
        from castlist.export import elan, markers, transcripts

        if self.format in _READ_BY_A_SCAN:
            write = {"txt": transcripts.txt, "vtt": transcripts.vtt, "srt": transcripts.srt}
            cues = transcripts.cues(listing, only_theirs=self.person is not None)
            return "".join(write[self.format](cues)) if cues else ""
        if not listing.rows:
            return ""
        if self.format == "eaf":
            with self.database.read() as db:
                speaking = exports.speaking_spans(db, (row.id for row in listing.rows))
            return elan.eaf(listing, speaking, folder)
        return markers.otio(listing) if self.format == "otio" else markers.edl(listing)
