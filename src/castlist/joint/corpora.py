"""VoxCeleb and MAV-Celeb as they lie on disk.

VoxCeleb1's sound is `Name/<video>_0000001.wav` in downloads from before 2018, and
`id10002/<video>/00001.wav` since. Its faces are `Name/[1.6/]<video>/`. MAV-Celeb has
`id0001/<language>/<video>/` on both sides.
"""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from castlist.core.errors import CastlistError
from castlist.media.kinds import kind_of
from castlist.media.tables import read_table

log = logging.getLogger(__name__)

_FACE_MARGIN_FOLDER = "1.6"
_NUMBER_COLUMNS = ("voxceleb1_id", "voxceleb2_id")
_IN_A_PERSONS_FOLDER = re.compile(r"(?:^|/)(id\d+/.+/.+)", re.IGNORECASE)


def person_and_video(file: str) -> tuple[str, str]:
    """Of a face's or a voice's path from the corpus's root, in any of the layouts."""
    path = PurePosixPath(file)
    video = path.stem.rpartition("_")[0] if len(path.parts) < 3 else path.parts[-2]
    return path.parts[0], video


def from_person_on(file: str) -> str | None:
    """The part of a path from a folder such as `id0001` on, if a video's folder lies in that."""
    return found[1] if (found := _IN_A_PERSONS_FOLDER.search(file)) else None


@dataclass(frozen=True)
class Corpus:
    """`voices` may be several folders, as VoxCeleb's dev and test downloads are."""

    voices: Sequence[Path]
    faces: Path
    meta: Path | None = None

    @cached_property
    def _people(self) -> dict[str, Mapping[str, str]]:
        """Each person's row of `vox1_meta.csv`, under both their number and their name."""
        rows = read_table(self.meta, [_NUMBER_COLUMNS]).rows if self.meta else []
        return {name: row.cells for row in rows for name in _names(row.cells)}

    def spellings(self, person: str) -> list[str]:
        return list(dict.fromkeys([person, *_names(self._people.get(person, {}))]))

    def voice(self, listed: str) -> Path:
        """The file that a PINs list means. If there is none, the path as listed."""
        person, video = person_and_video(listed)
        path = PurePosixPath(listed)
        number = path.stem.rpartition("_")[2].lstrip("0").zfill(5)
        places = [
            root / name / rest
            for root in self.voices
            for name in self.spellings(person)
            for rest in (Path(*path.parts[1:]), Path(video, number + path.suffix))
        ]
        return next((place for place in places if place.exists()), places[0])

    def face(self, listed: str) -> Path:
        folder = self._frames(*person_and_video(listed))
        return folder / PurePosixPath(listed).name if folder else self.faces / listed

    def _frames(self, person: str, video: str, language: str = "") -> Path | None:
        folders = (
            self.faces / name / between / video
            for name in self.spellings(person)
            for between in (language, _FACE_MARGIN_FOLDER)
        )
        return next((folder for folder in folders if folder.is_dir()), None)

    def pairs(self) -> list[dict[str, str]]:
        """A pair list's rows: each recording, with its own video clip or its video's frames."""
        rows, faceless = [], 0
        for audio, listed in self._recordings():
            person, video = person_and_video(listed.as_posix())
            language = listed.parts[1] if len(listed.parts) > 3 else ""
            if (frames := self._frames(person, video, language)) is None:
                faceless += 1
                continue
            clip, facts = frames / f"{audio.stem}.mp4", self._people.get(person, {})
            face = clip if clip.exists() else frames
            row = {"face": str(face.absolute()), "audio": str(audio.absolute())}
            row |= {"identity": person, "video": video, "language": language}
            rows.append(row | {name: facts.get(name, "") for name in ("gender", "nationality")})
        if not rows:
            advice = "" if self.meta else "; if one side has ids and the other names, give --meta"
            raise CastlistError(
                f"found {faceless} recordings, and faces for none of them in {self.faces}{advice}"
            )
        if faceless:
            log.warning("%d recordings have no faces in %s, and are left out", faceless, self.faces)
        return rows

    def _recordings(self) -> Iterator[tuple[Path, Path]]:
        for root in self.voices:
            for person in sorted(root.iterdir()):
                for path in sorted(person.rglob("*")):
                    if kind_of(path) in ("audio", "video"):
                        yield path, path.relative_to(root)


def _names(row: Mapping[str, str]) -> list[str]:
    return [row[key] for key in (*_NUMBER_COLUMNS, "vggface1_id", "vggface2_id") if row.get(key)]
