"""What the catalog holds of one file's picture, as far as face tags bear on it."""

from collections import defaultdict
from dataclasses import dataclass, field

from castlist.core.anchor import Anchor, Places
from castlist.core.box import Box
from castlist.core.text import Mention, Text
from castlist.media.regions import Size
from castlist.names.aliases import name_key
from castlist.names.forgotten import Forgotten
from castlist.names.terse import stated_mention
from castlist.scan.tags.found import spelt
from castlist.store import anchors, decisions, edits, exports, files, settings, tags, texts
from castlist.store.database import Connection
from castlist.store.decisions import Claim
from castlist.store.files import File
from castlist.store.texts import Reading


@dataclass
class Verdict:
    """What decisions say of one face's name. `time` is the latest one's, or 0."""

    name: str | None = None
    refused: set[str] = field(default_factory=set)
    """By their keys."""
    nothing: bool = False
    displaced: bool = False
    """Whether it was ever named, ignored or taken for no face. No tag counts after that."""
    ever: set[str] = field(default_factory=set)
    """Every name that it was given."""
    time: int = 0
    _before: tuple[str | None, bool] | None = None
    """`name` and `displaced` until the face was ignored."""

    def take(self, claim: Claim, time: int) -> None:
        name = spelt(claim.name or "")
        if claim.verb == "is":
            self.name, self.nothing, self.displaced, self._before = name, False, True, None
            self.refused.discard(name_key(name))
            self.ever.add(spelt(claim.given or name))
        elif claim.verb == "is not":
            self.refused.add(name_key(name))
            self.name = None if self.name and self.refuses(self.name) else self.name
        elif claim.verb == "is nothing":
            self.name, self.nothing, self.displaced = None, True, True
        elif claim.verb == "ignored":
            self._before = self._before or (self.name, self.displaced)
            self.name, self.displaced = None, True
        elif claim.verb == "unignored" and self._before:
            (self.name, self.displaced), self._before = self._before, None
        elif claim.verb == "together" and self.name and claim.name:
            self.ever.add(name)  # Their record has been given this name.
        elif claim.verb in ("is something", "added"):
            self.nothing = False
        else:
            return
        self.time = time

    def refuses(self, name: str) -> bool:
        return self.nothing or name_key(name) in self.refused

    def overrides(self, name: str) -> bool:
        """Whether a tag with this name would not stand."""
        return self.refuses(name) or (self.displaced and self.name != name)


class Picture:
    """`faces` are by row. The place of a forgotten face has a negative key."""

    def __init__(self, db: Connection, file: File, forgotten: Forgotten) -> None:
        self.file, self.identity, self._forgotten = file, file.content.identity, forgotten
        shape = files.get_media(db, [file.media])[file.media].shape
        self.size: Size = shape.width or 1, shape.height or 1
        self.signature, self._salt = exports.signature(db), settings.get(db, "salt")
        self._versions = [self.identity, *edits.earlier_versions(db, [self.identity])]
        self.claims = decisions.claims_on(db, [file.media])
        made = {each.decision for each in self.claims if each.verb != "tagged"}
        self.times = tags.times_made(db, made)
        rows: dict[int, Anchor] = {}
        if shape.kind == "photo":
            rows = anchors.row_anchors(db, [file.media])[file.media]
            rows |= {-each.id: each.anchor for each in self.claims if each.verb == "forgotten"}
        self.faces: dict[int, Box] = {row: each.box for row, each in rows.items() if each.box}
        self.verdicts = defaultdict[int, Verdict](Verdict)
        self.tagged: dict[int | None, tuple[int, str]] = {}
        """The face and the name of each known tag, by its decision."""
        places = Places(rows)
        for claim in self.claims:
            for row in places.meant_by(claim.anchor):
                self.verdicts[row].take(claim, self.times.get(claim.decision, 0))
                if claim.verb == "tagged" and claim.name and row > 0:
                    self.tagged[claim.decision] = row, claim.name

    def face_of(self, tag: tags.Known) -> int | None:
        return self.tagged[tag.decision][0] if tag.decision in self.tagged else None

    def anchor(self, db: Connection, row: int, name: str) -> int:
        """The decision that holds a tag with this name to this face."""
        number = next((n for n, each in self.tagged.items() if each == (row, name)), None)
        number = number or tags.mark_face(db, row, name)
        self.tagged[number] = row, name
        return number

    def hash(self, name: str) -> bytes:
        return tags.name_hash(self._salt, name)

    def read(self, text: Text) -> Reading:
        """A stated name needs no tagger."""
        mentions: tuple[Mention, ...] = (stated_mention(text),)
        digest = texts.digest(text)
        for identity in self._versions:
            text, mentions = self._forgotten.blank(identity, text, mentions)
        return Reading(digest, text, mentions)

    def is_forgotten(self, name: str) -> bool:
        return not self.read(Text("region", name)).mentions
