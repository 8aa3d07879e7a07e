"""Which of a folder's files describe which, from their names alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from castlist.media.kinds import kind_by_name
from castlist.media.tables import fold_file_name
from castlist.media.text_files import PICASA, SIDECARS, TRANSCRIPTS

_QUALIFIER = re.compile(
    r"\.(?:[a-z]{2,3}(?:[-_][a-z0-9]{2,12}){0,3}|forced|default|info|transcript"
    r"|english|french|german|spanish|italian|dutch|portuguese)$"
)
_TAKEOUT_TAIL = ".supplemental-metadata"
_TAKEOUT_LENGTH = 46
"""Takeout cuts what comes before `.json` to this many characters."""
_COPY = re.compile(r"(.*?)(\(\d+\))?")
_EDITED = re.compile(r"-(?:edited|bearbeitet|modifié|editado|modificato|bewerkt|effects)(?=\(|$)")
_PHOTO_OR_VIDEO = re.compile(
    r"\.(?:jpe?g|png|gif|webp|hei[cf]|avif|tiff?|dng|mp4|mov|m4v|avi|3gp)$"
)

_BACK = re.compile(
    r"[-_ ](?:[bv]|back|reverse|verso|r(?:ü|ue)ckseite|dos|reverso"
    r"|retro|achterkant|rewers|оборот|背面)$"
)
_FRONT = re.compile(
    r"[-_ ](?:[afr]|front|recto|vorderseite|anverso|fronte|frente|voorkant|awers|лицо|正面)$"
)

_TRANSCRIPT_TAIL = re.compile(
    r"(?<=.)(?:_otter[_.]ai(?:_transcript)?|[-_ ]+\(?(?:trans[ck]ript(?:ion)?|captions)\)?)$"
)
# Zoom has a video for each view, and Teams calls `…-Meeting Transcript` what goes with this.
_RECORDING_TAIL = re.compile(
    r"(?<=_recording)(?:_(?:gallery|avo|gvo|as))?_\d{3,4}x\d{3,4}$|(?<=-meeting) recording$"
)
_ZOOM_LOCAL = re.compile(r"(?:(?:audio|video)\d{6,}|zoom_\d+|audio_only(?:_\d+)?)\.(?:mp4|m4a)")
_ZOOM_CAPTIONS = ("meeting_saved_closed_caption", "closed_caption", "audio_transcript")

_Key = tuple[str, str]
"""A folded name, and Takeout's copy number such as `(1)`."""


class Sidecars:
    """The sidecars in one folder. It is built from a listing, and never touches the disk."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder = folder
        self._beside: defaultdict[str, list[Path]] = defaultdict(list)
        self._spoken: defaultdict[str, list[Path]] = defaultdict(list)
        """What only a recording has: by its stem, or by the stem that a tool began with."""
        self._takeout: dict[_Key, Path] = {}
        listing = {name: fold_file_name(name) for name in sorted(names) if name[:2] != "._"}
        self._picasa = [folder / name for name, fold in listing.items() if fold in PICASA][:1]
        self._media = {
            name for name in listing.values() if not name.endswith(SIDECARS + TRANSCRIPTS)
        }
        self._namesakes: defaultdict[str, list[str]] = defaultdict(list)
        self._backs: defaultdict[str, list[str]] = defaultdict(list)
        for name, folded in listing.items():
            self._namesakes[stem := _split(folded)[0]].append(name)
            if back := _BACK.search(stem):
                self._backs[stem[: back.start()]].append(name)
        sidecars = {name: fold for name, fold in listing.items() if fold not in self._media}
        owners = self._media | {_split(name)[0] for name in self._media} if sidecars else set()
        for name, folded in sidecars.items():
            stem, suffix = _split(folded)
            if suffix == ".json":
                self._takeout[_takeout_key(stem)] = folder / name
                if stem not in owners and _PHOTO_OR_VIDEO.search(stem):
                    continue  # `a.jpg.json` is not a.png's, though `.jpg` looks like a language.
            # `a.en.forced.srt` is a's, unless a file is called `a.en`.
            while stem not in owners and suffix != ".xmp" and (tail := _QUALIFIER.search(stem)):
                stem = stem[: tail.start()]
            if suffix in SIDECARS:
                self._beside[stem].append(folder / name)
            if suffix in TRANSCRIPTS:
                is_own = stem in owners or stem in _ZOOM_CAPTIONS
                key = stem if is_own else _TRANSCRIPT_TAIL.sub("", stem)
                self._spoken[key].append(folder / name)

    def of(self, path: Path) -> list[Path]:
        """A file's sidecars: first those that bear its whole name, then those with its stem.

        Whose `a.xmp` is depends on the other media files called `a`, so those follow it.
        """
        if not (self._beside or self._takeout or self._spoken):
            return self._picasa
        name = fold_file_name(path.name)
        takeout = next((self._takeout[k] for k in _takeout_keys(name) if k in self._takeout), None)
        found = [*self._beside.get(name, ()), takeout, *self._beside.get(_split(name)[0], ())]
        if any(each and is_shared(each, path) for each in found):
            found += [each for each in self.media_called(path.stem) if each.name != path.name]
        found += self._transcripts(name) if kind_by_name(path) != "photo" else []
        return [*dict.fromkeys(filter(None, found)), *self._picasa]

    def _transcripts(self, name: str) -> list[Path]:
        stem = _split(name)[0]
        keys = [name, stem, _RECORDING_TAIL.sub("", stem)]
        keys += _ZOOM_CAPTIONS if _ZOOM_LOCAL.fullmatch(name) else ()
        return [path for key in keys for path in self._spoken.get(key, ())]

    def media_called(self, stem: str) -> list[Path]:
        paths = (self.folder / name for name in self._namesakes.get(fold_file_name(stem), ()))
        return [path for path in paths if kind_by_name(path)]

    def back_of(self, path: Path) -> Path | None:
        """`a_verso.jpg` for `a.jpg` or `a_recto.jpg`, and `a_b.jpg` for `a.jpg` or `a_a.jpg`."""
        if not self._backs:
            return None
        stem = fold_file_name(path.stem)
        backs = self._backs.get(stem) or self._backs.get(_FRONT.sub("", stem)) or []
        photos = (self.folder / name for name in backs if kind_by_name(Path(name)) == "photo")
        return min(photos, key=lambda back: back.suffix != path.suffix, default=None)

    def orphans(self) -> list[Path]:
        """The Takeout JSONs whose photo or video is not in this folder."""
        if not self._takeout:
            return []
        used = {path for name in self._media for path in self.of(Path(name))}
        return [
            path
            for (name, _), path in self._takeout.items()
            if path not in used and (_PHOTO_OR_VIDEO.search(name) or len(name) == _TAKEOUT_LENGTH)
        ]

    def adopt(self, orphans: Iterable[Path]) -> set[Path]:
        """Take those of another folder's Takeout JSONs that a file here lacks, and return them."""
        offered = {_takeout_key(fold_file_name(path.stem)): path for path in orphans}
        taken = set()
        for name in self._media:
            key = next((k for k in _takeout_keys(name) if k in self._takeout or k in offered), None)
            if key is not None and key in offered:
                taken.add(self._takeout.setdefault(key, offered[key]))
        return taken


def is_shared(sidecar: Path, path: Path) -> bool:
    """Whether a file's sidecar is `a.xmp`, which does not name one file as `a.jpg.xmp` does."""
    named = fold_file_name(sidecar.stem) == fold_file_name(path.name)
    return sidecar.suffix.lower() == ".xmp" and not named


def is_called_transcript(sidecar: Path, path: Path) -> bool:
    """Whether it was paired by a tool's habit, as `a_otter_ai.txt` is, and describes nothing."""
    return not fold_file_name(sidecar.name).startswith(fold_file_name(path.stem) + ".")


def reunite(folders: Iterable[Sidecars]) -> list[Path]:
    """Give each Takeout JSON to its file in another archive's part of the same album.

    Returns the JSONs whose file is in none of the folders.
    """
    albums: defaultdict[tuple[str, ...], list[Sidecars]] = defaultdict(list)
    for sidecars in folders:
        albums[sidecars.folder.parts[-2:]].append(sidecars)  # `Google Photos/Album`
    missing = []
    for parts in albums.values():
        if orphans := [path for part in parts for path in part.orphans()]:
            adopted = {path for part in parts for path in part.adopt(orphans)}
            missing += [path for path in orphans if path not in adopted]
    return sorted(missing)


def _split(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix) if dot else (name, "")


def _without_copy(stem: str) -> _Key:
    found = _COPY.fullmatch(stem)
    return (found[1], found[2] or "") if found else (stem, "")


def _takeout_key(stem: str) -> _Key:
    name, copy = _without_copy(stem)
    owner, tail = _split(name)
    return (owner if tail and _TAKEOUT_TAIL.startswith(tail) else name), copy


def _takeout_keys(name: str) -> Iterator[_Key]:
    """The JSONs that could be this file's, the likeliest first.

    An edited copy has none of its own, and nor has the film of a Live Photo.
    """
    stem, suffix = _split(name)
    suffixes = (suffix, ".heic", ".jpg", ".jpeg") if suffix in (".mov", ".mp4") else (suffix,)
    for each in suffixes:
        for version in dict.fromkeys((stem, _EDITED.sub("", stem))):
            for base, copy in ((version, ""), _without_copy(version)):
                yield (base + each)[:_TAKEOUT_LENGTH], copy
                yield base + each, copy
