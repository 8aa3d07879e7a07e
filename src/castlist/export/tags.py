"""What to change in an XMP packet so that it names who is in the file.

A sidecar and the exiftool argument file make the same changes. What castlist wrote, it takes back
once the name is no longer confirmed. Somebody else's tag gives way to a decision alone.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from castlist.core.box import Box
from castlist.core.proposals import Row
from castlist.export.labels import one_line
from castlist.export.lists import KEYWORDS, Item, Lists
from castlist.media import xmp
from castlist.media.marks import Mark, look_of
from castlist.media.regions import Region, Schema, region_elements
from castlist.people.show import Listing
from castlist.scan.tags.found import Holder, spelt
from castlist.scan.tags.picture import Picture
from castlist.scan.tags.place import Tag, lies_on, place
from castlist.store import tags
from castlist.store.tags import NOWHERE, Known, Wrote

ADDED = "castlist:Added"
"""A recording has no region to bear a mark, so its confirmed names are listed here, signed."""
_ENTRY = re.compile(r"(\w+)(?:-([0-9a-f]{1,16}))?(, since removed)?: (.+)")


class Ledger(NamedTuple):
    """What the catalog knows of one file's tags. `numbers` has each row's, by its id.

    Earlier tags on other people's faces are taken back only by an export of `everyone`.
    """

    listing: Listing
    picture: Picture
    known: Sequence[Known]
    numbers: dict[str, int]
    suggested: bool
    everyone: bool


class FaceTag(NamedTuple):
    """A region to write. The box is on the picture as stored."""

    name: str
    box: Box
    mark: str
    schema: Schema = "MWG"


class Authored(NamedTuple):
    """A tag that these changes write. A recording's `row` is 0."""

    name: str
    schema: str
    box: Box
    row: int
    wrote: Wrote


@dataclass
class Changes:
    """`size` is the stored picture's, and `resized` says that the packet should state it anew."""

    size: tuple[int, int]
    resized: bool = False
    dropped: list[tuple[xmp.Element, Region]] = field(default_factory=list)
    renamed: list[tuple[xmp.Element, Region, str]] = field(default_factory=list)
    added: list[FaceTag] = field(default_factory=list)
    unlisted: set[Item] = field(default_factory=set)
    listed: list[Item] = field(default_factory=list)
    gone: set[str] = field(default_factory=set)
    """The names that are taken out of every list."""
    authored: list[Authored] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any((self.dropped, self.renamed, self.added, self.unlisted, self.listed))


def named_rows(listing: Listing, suggested: bool) -> list[Row]:
    return [row for row in listing.rows if row.name and (suggested or row.status == "confirmed")]


def changes(packet: xmp.Element, ledger: Ledger, holder: str, orientation: int) -> Changes:
    """`holder` is the packet's place, and `orientation` turns the stored picture upright."""
    plan = _Plan(packet, ledger, holder, orientation)
    if ledger.listing.shape.kind == "photo":
        plan.faces()
    else:
        plan.recording()
    plan.names()
    return plan.result


class _Plan:
    def __init__(self, packet: xmp.Element, ledger: Ledger, holder: str, orientation: int) -> None:
        self.packet, self.ledger, self.picture = packet, ledger, ledger.picture
        self.holder, self.orientation = holder, orientation
        self.upright = ledger.listing.shape.width or 0, ledger.listing.shape.height or 0
        self.result = Changes(self.upright[::-1] if orientation > 4 else self.upright)
        self.lists = Lists(packet)
        self.confirmed = {
            ledger.numbers[row.id]: row for row in named_rows(ledger.listing, suggested=False)
        }
        self.gone: set[str] = set()
        """The names to take out of the lists, unless they are among those that `stay`."""
        self.stay = {_name(row) for row in self.confirmed.values()}
        self.settled: set[str] = set()
        """The names that castlist listed before. One that is missing now was taken out."""

    @cached_property
    def look(self) -> str:
        return look_of(self.ledger.listing.path, self.ledger.listing.orientation)

    def faces(self) -> None:
        found = [each for each in region_elements(self.packet, self.result.size) if each[1].face]
        named = [(e, r) for e, r in found if r.name and r.box and not r.suggested]
        regions = tuple(region._replace(name=spelt(region.name)) for _, region in named)
        other = any(r.mark and not r.mark.is_for(self.picture.identity) for r in regions)
        holder = Holder(self.holder, regions, self.orientation)
        placed = place([holder], self.ledger.known, self.picture, self.look if other else "")
        tagged = {
            (tag.face, region.schema)
            for (element, region), tag in zip(named, placed, strict=True)
            if self._keeps(element, region, tag)
        }
        for element, region in found:
            if region.name and not region.suggested:
                continue
            under = lies_on(region.box or NOWHERE, self.orientation, self.picture) or 0
            if region.suggested and (self.ledger.everyone or under in self.ledger.numbers.values()):
                self.result.dropped.append((element, region))
            elif (
                self._may_name(element, region)
                and under in self.confirmed
                and (under, "MWG") not in tagged
            ):
                self._rename(element, region, under, _name(self.confirmed[under]))
                tagged.add((under, "MWG"))
        # digiKam reads Microsoft's list too, and stops reading MWG's at a region with no name.
        twins = any(r.schema == "Microsoft" for _, r in found) or self._has_nameless()
        for row in self.confirmed:
            if (row, "MWG") not in tagged:
                self._add(row, "MWG", placed)
                if twins and (row, "Microsoft") not in tagged:
                    self._add(row, "Microsoft", placed)
        dropped = [element for element, _ in self.result.dropped]
        left = (e for e, r in region_elements(self.packet, None) if r.schema == "MWG")
        self.result.resized = all(element in dropped for element in left)

    def _keeps(self, element: xmp.Element, region: Region, tag: Tag) -> bool:
        """Whether a named region stays, under its name or a new one."""
        face, row = tag.face, self.confirmed.get(tag.face or 0)
        if self.ledger.everyone or face in self.ledger.numbers.values():
            verdict = self.picture.verdicts[face or 0]
            under = lies_on(tag.box, self.orientation, self.picture)
            agrees = row is not None and spelt(_name(row)) == tag.name
            if tag.is_ours:
                current = not region.mark or region.mark.is_for(self.picture.identity)
                if not (agrees and current and under == face):
                    return self._drop(element, region, tag.wrote == "keywords")
                self.settled.add(region.name)
            elif (
                (not verdict.name and (verdict.refuses(tag.name) or verdict.ever - {tag.name}))
                or (tag.wrote and ((face or 0) < 0 or self.picture.is_forgotten(tag.name)))
                or (row and under != face and (under or tag.stale) and (agrees or verdict.name))
            ):
                return self._drop(element, region, True)
            elif region.mark and row and verdict.name and region.mark.name != _name(row):
                # It is written anew, since its description still has the old name.
                return self._drop(element, region, True)
            elif face and row and verdict.name and not agrees:
                self.gone.add(region.name)
                self._rename(element, region, face, _name(row))
                return True
        self.stay.add(region.name)
        return True

    def _drop(self, element: xmp.Element, region: Region, with_keywords: bool) -> bool:
        self.result.dropped.append((element, region))
        self.gone.update([region.name] * with_keywords)
        return False

    def _rename(self, element: xmp.Element, region: Region, row: int, name: str) -> None:
        self.result.renamed.append((element, region, name))
        box = region.box or NOWHERE
        self.result.authored.append(Authored(name, region.schema, box, row, "name"))

    def _may_name(self, element: xmp.Element, region: Region) -> bool:
        """exiftool renames a region by writing it anew, without a camera's own measurements."""
        lossy = self.holder == "embedded" and xmp.child(element, "mwg-rs:Extensions") is not None
        return region.schema == "MWG" and not (region.name or region.suggested or lossy)

    def _has_nameless(self) -> bool:
        """In a sidecar, such regions are moved to the end instead."""
        renamed = [element for element, _, _ in self.result.renamed]
        return self.holder == "embedded" and any(
            region.schema == "MWG" and not region.name and element not in renamed
            for element, region in region_elements(self.packet, None)
        )

    def _add(self, number: int, schema: Schema, placed: Sequence[Tag]) -> None:
        """A name that came from the cast or from another tag is written to stand by itself."""
        row, verdict = self.confirmed[number], self.picture.verdicts[number]
        name, box = _name(row), _fractions(row.box, self.upright).stored(self.orientation)
        keywords = not self.lists.of(name) or name in self.lists.bare_guesses
        keywords |= any(tag.name == spelt(name) and tag.wrote == "keywords" for tag in placed)
        signed = self.picture.signature, self.picture.identity, self.look, verdict.time
        self.result.added.append(FaceTag(name, box, str(Mark(name, *signed, keywords)), schema))
        wrote: Wrote = "name" if not verdict.name else "keywords" if keywords else "region"
        self.result.authored.append(Authored(name, schema, box, number, wrote))

    def recording(self) -> None:
        picture, entered = self.picture, set()
        written = {each.name for each in self.ledger.known if each.holder == tags.KEYWORDS}
        claimed = {spelt(claim.name or "") for claim in picture.claims}
        latest = max(picture.times.values(), default=0)
        for text in xmp.items(self.packet, ADDED):
            if not (entry := _ENTRY.fullmatch(text)) or entry[1] != picture.signature:
                continue
            time, removed, name = int(entry[2] or "0", 16), entry[3], entry[4]
            entered.add(name)
            if name in self.stay:
                self.settled.add(name)
                if not removed and (KEYWORDS, name) not in self.lists.items:
                    self.result.unlisted |= {(ADDED, text), *self.lists.of(name)}
                    self.result.listed.append((ADDED, text.replace(": ", ", since removed: ", 1)))
                    self.result.notes.append(
                        f"the keyword {name} was removed in another program, and stays out:"
                        " if the name is wrong, reject it"
                    )
            elif self.ledger.everyone and (
                picture.hash(spelt(name)) in written
                or picture.is_forgotten(name)
                # What a copy of the catalog has confirmed since is not this one's to take back.
                or (spelt(name) in claimed and time <= latest)
            ):
                self.gone.add(name)
                self.result.unlisted.add((ADDED, text))
        for name in sorted(self.stay - entered):
            if not self.lists.of(name) or name in self.lists.bare_guesses:
                self.result.listed.append((ADDED, f"{picture.signature}-{latest:x}: {name}"))
                self.result.authored.append(Authored(name, "", NOWHERE, 0, "keywords"))

    def names(self) -> None:
        """digiKam and Immich take any named region for a fact, so a guess is only a keyword."""
        ledger, lists = self.ledger, self.lists
        rows = named_rows(ledger.listing, ledger.suggested)
        confirmed = dict.fromkeys(map(_name, self.confirmed.values()))
        former = {each.name for each in ledger.known if each.holder == tags.FORMER}
        guessed = lists.guesses | lists.bare_guesses
        if ledger.everyone:
            self.gone |= {n for n in lists.names() if self.picture.hash(spelt(n)) in former}
        else:
            guessed &= {_name(row) + mark for row in ledger.listing.rows for mark in ("", "?")}
        gone = (self.gone | guessed) - self.stay | guessed & confirmed.keys()
        cleared = {item for name in gone for item in lists.of(name)}
        self.result.gone = gone - confirmed.keys()
        seen = {_name(row) for row in self.confirmed.values() if row.kind == "face"}
        wanted = []
        for name in dict.fromkeys(map(_name, rows)):
            if name in confirmed and name not in self.settled:
                wanted += lists.confirming(name, name in seen, cleared)
            elif name not in confirmed and lists.of(name) <= cleared:
                wanted += lists.suggesting(name)
        self.result.unlisted |= cleared.difference(wanted)
        self.result.listed += [item for item in wanted if item not in lists.items]


def _name(row: Row) -> str:
    return one_line(row.name or "")


def _fractions(box: tuple[int, int, int, int] | None, size: tuple[int, int]) -> Box:
    """The part of a box in pixels that lies in the picture."""
    assert box
    (x, y, w, h), (width, height) = box, size
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + w, width), min(y + h, height)
    return Box(left / width, top / height, (right - left) / width, (bottom - top) / height)
