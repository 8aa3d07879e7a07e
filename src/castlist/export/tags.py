"""What to change in an XMP packet so that it names who is in the file.

A sidecar and the exiftool argument file make the same changes. Whatever castlist adds bears a
mark, so that a later export can take it back, and so that a scan does not mistake a suggestion for
somebody's own face tag. Everything else in a packet is somebody's work, and stays.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from castlist.core.anchor import Anchor
from castlist.core.box import Box
from castlist.core.proposals import Row
from castlist.export.labels import one_line
from castlist.media import xmp
from castlist.media.regions import Size, mwg_regions
from castlist.people.show import Listing

PEOPLE, KEYWORDS, HIERARCHY = "Iptc4xmpExt:PersonInImage", "dc:subject", "lr:hierarchicalSubject"
_ADDED = "castlist:Added"
"""A recording has no region to bear a mark, so its confirmed names are listed here, signed."""
_CONFIRMED_REGION = "Confirmed in castlist"
_WITH_KEYWORDS = ", with keywords"
_MARK = re.compile(rf"({xmp.SUGGESTED_REGION}|{_CONFIRMED_REGION} \w+)({_WITH_KEYWORDS})?: (.+)")


class Tagging(NamedTuple):
    """Earlier tags are taken back only by an export of `everyone`.

    Confirmed ones bear their catalog's `signature`, since another's are somebody else's work.
    """

    suggested: bool
    everyone: bool
    signature: str

    @property
    def confirmed_mark(self) -> str:
        return f"{_CONFIRMED_REGION} {self.signature}"


class FaceTag(NamedTuple):
    """An MWG region. The box is on the picture as stored."""

    name: str
    box: Box
    mark: str


@dataclass
class Changes:
    """`size` is the stored picture's. Items of the lists are (property, text)."""

    size: tuple[int, int]
    dropped: list[xmp.Element] = field(default_factory=list)
    renamed: list[tuple[xmp.Element, str]] = field(default_factory=list)
    added: list[FaceTag] = field(default_factory=list)
    unlisted: set[tuple[str, str]] = field(default_factory=set)
    listed: list[tuple[str, str]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any((self.dropped, self.renamed, self.added, self.unlisted, self.listed))


class _Region(NamedTuple):
    element: xmp.Element
    name: str
    box: Box | None
    mark: re.Match[str] | None
    """None unless it is a suggestion or this catalog's, and nobody has renamed it since."""


def region_elements(packet: xmp.Element) -> list[xmp.Element]:
    return xmp.members(xmp.child(packet, "mwg-rs:Regions"), "mwg-rs:RegionList")


def named_rows(listing: Listing, suggested: bool) -> list[Row]:
    return [row for row in listing.rows if row.name and (suggested or row.status == "confirmed")]


def changes(packet: xmp.Element, listing: Listing, orientation: int, tagging: Tagging) -> Changes:
    """`orientation` turns the stored picture upright."""
    upright = listing.shape.width or 0, listing.shape.height or 0
    result = Changes((upright[1], upright[0]) if orientation > 4 else upright)
    rows, signed = named_rows(listing, tagging.suggested), f"{tagging.signature}: "
    regions = dict(enumerate(_face_regions(packet, result.size, tagging)))
    had = {(key, text) for key in (PEOPLE, KEYWORDS, HIERARCHY) for text in xmp.items(packet, key)}
    guessed = {text for _, text in had if (HIERARCHY, _guess(text)) in had}
    added = {t.removeprefix(signed) for t in xmp.items(packet, _ADDED) if t.startswith(signed)}
    ours = guessed | added | {each.name for each in regions.values() if each.mark and each.mark[2]}
    theirs = {text for _, text in had} - ours

    for row in rows:
        if row.box is None or row.span:
            continue
        name, box = _name(row), _fractions(row.box, upright).stored(orientation)
        mark = tagging.confirmed_mark if row.status == "confirmed" else xmp.SUGGESTED_REGION
        tag = FaceTag(name, box, f"{mark}{_WITH_KEYWORDS * (name not in theirs)}: {name}")
        there = []
        for marked in (True, False):
            places = {
                n: Anchor("face", None, each.box)
                for n, each in regions.items()
                if each.box and bool(each.mark) == marked
            }
            there.append(next(map(regions.pop, Anchor("face", None, box).matches(places)), None))
        _place(result, tag, row, *there)

    stale = [each for each in regions.values() if tagging.everyone and each.mark]
    result.dropped += [each.element for each in stale]
    still = {each.name for each in regions.values() if each not in stale}
    gone = {xmp.field(element, "mwg-rs:Name") for element in result.dropped} & ours
    gone = (gone | guessed | added) - still if tagging.everyone else set()
    wanted = _list_items(rows, theirs | (ours - guessed - gone))
    cleared = {item for name in gone for item in _items_of(name)}
    cleared |= {(HIERARCHY, _guess(_name(row))) for row in rows}
    timed = {_name(row) for row in rows if row.span and row.status == "confirmed"} - theirs
    wanted += [(_ADDED, signed + name) for name in sorted(timed)]
    had |= {(_ADDED, signed + name) for name in added}
    cleared |= {(_ADDED, signed + name) for name in gone}
    result.unlisted = (cleared & had) - set(wanted)
    result.listed = [item for item in wanted if item not in had]
    return result


def _place(
    result: Changes, tag: FaceTag, row: Row, ours: _Region | None, theirs: _Region | None
) -> None:
    """Only a decision changes somebody's own tag. A suggestion may lie beside a nameless one."""
    confirmed = row.status == "confirmed"
    decided = confirmed and any(each.source == "decision" for each in row.evidence)
    if theirs and theirs.name != tag.name and (decided or (confirmed and not theirs.name)):
        result.renamed.append((theirs.element, tag.name))
    needed = theirs is None or not (confirmed or theirs.name)
    current = needed and ours and ours.mark and ours.mark[0] == tag.mark
    if ours and not current:
        result.dropped.append(ours.element)
    if needed and not current:
        result.added.append(tag)


def _list_items(rows: Collection[Row], settled: Collection[str]) -> list[tuple[str, str]]:
    """A voice is a keyword, but not a person in the image. No guess is added to a settled name."""
    confirmed = {_name(row) for row in rows if row.status == "confirmed"}
    seen = {_name(row) for row in rows if row.kind == "face"}
    wanted = []
    for name in dict.fromkeys(map(_name, rows)):
        if name in confirmed or name not in settled:
            person, keyword, filed, guess = _items_of(name)
            wanted += (
                [person] * (name in seen) + [keyword, filed] + [guess] * (name not in confirmed)
            )
    return wanted


def _items_of(name: str) -> list[tuple[str, str]]:
    filed = f"People|{name.replace('|', '¦')}"
    return [(PEOPLE, name), (KEYWORDS, name), (HIERARCHY, filed), (HIERARCHY, _guess(name))]


def _guess(name: str) -> str:
    return f"{xmp.SUGGESTED_KEYWORD}|{name.replace('|', '¦')}"


def _name(row: Row) -> str:
    return one_line(row.name or "")


def _fractions(box: tuple[int, int, int, int], size: tuple[int, int]) -> Box:
    """The part of a box in pixels that lies in the picture."""
    (x, y, w, h), (width, height) = box, size
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + w, width), min(y + h, height)
    return Box(left / width, top / height, (right - left) / width, (bottom - top) / height)


def _face_regions(packet: xmp.Element, size: Size, tagging: Tagging) -> list[_Region]:
    found, own = [], (xmp.SUGGESTED_REGION, tagging.confirmed_mark)
    for element, region in zip(region_elements(packet), mwg_regions(packet, size), strict=True):
        mark = _MARK.fullmatch(xmp.field(element, "mwg-rs:Description"))
        if region.face:
            intact = mark if mark and mark[1] in own and mark[3] == region.name else None
            found.append(_Region(element, region.name, region.box, intact))
    return found
