"""A three-way merge of a file's face tags, the tags as last seen, and the catalog's decisions.

What another program has changed becomes a decision, unless one made in castlist is newer still.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from castlist.core.text import Text
from castlist.names.aliases import name_key
from castlist.names.spelling import names_somebody
from castlist.scan.tags.found import Found, spelt
from castlist.scan.tags.picture import Picture
from castlist.scan.tags.place import Tag, is_astray, place
from castlist.store import decisions, files, tags, texts
from castlist.store.database import Connection
from castlist.store.tags import ARGUMENTS, FORMER, MIRROR, NOWHERE, Known
from castlist.store.texts import Reading

_LISTED = ("people", "keyword")
_MOST_NAMED = 5


class _Edit(NamedTuple):
    """One face's name, changed at about the time `when`. With no `new` one, it was removed."""

    old: str | None
    new: str | None
    when: float


@dataclass
class Merge:
    db: Connection
    picture: Picture
    found: Found
    known: Sequence[Known]
    changed: bool = False
    """Whether `run` has changed anything that the linker reads."""
    _notes: list[str] = field(default_factory=list)
    _former: set[bytes] = field(default_factory=set)
    _decision: int | None = None

    @cached_property
    def tags(self) -> list[Tag]:
        found = self.found
        return place(found.holders, self.known, self.picture, found.look, found.earlier)

    @cached_property
    def _own(self) -> list[Reading]:
        return texts.own_readings(self.db, self.picture.file.id)

    def edits(self) -> dict[int, _Edit]:
        """By face, the changes that decisions do not say already. Nothing is stored."""
        found = dict(self._removals()) | dict(reversed(list(self._new_names())))
        verdicts = self.picture.verdicts
        return {
            face: edit
            for face, edit in found.items()
            if (edit.new and verdicts[face].name != edit.new)
            or not (edit.new or verdicts[face].overrides(edit.old or ""))
        }

    def run(self, linked: bool = False) -> list[str]:
        """Store the outcome, and return what to tell the user. With `linked`, the caller links."""
        file, edits = self.picture.file, self.edits()
        for face, edit in edits.items():
            self._decide(face, edit)
        self._keep_stripped()
        self._report_unfit()
        self._report_lapsed({edit.old for edit in edits.values()})
        self._former |= {each.name for each in self.known if each.holder == FORMER}
        tagged = {name_key(tag.name) for tag in self.tags}

        def is_twin(text: Text) -> bool:
            return name_key(text.text) in tagged or self.picture.hash(text.text) in self._former

        others = (each for each in self._own if each.text.source != "region")
        kept = [e for e in others if not (e.text.source in _LISTED and is_twin(e.text))]
        kept += map(self.picture.read, self._texts())
        self.changed = bool(self._decision) or {*kept} != {*self._own}
        if self.changed:
            texts.put_texts(self.db, file.media, file.id, kept)
            files.touch(self.db, [file.media], linked)
        tags.put(self.db, file.id, list(self._known_now()))
        return self._notes

    def _new_names(self) -> Iterator[tuple[int, _Edit]]:
        """The most trusted first."""
        seen = {(each.name, self.picture.face_of(each)) for each in self.known}
        handed = {(e.name, self.picture.face_of(e)) for e in self.known if e.holder == ARGUMENTS}
        # A catalog from before tags were recorded has only the names that they gave.
        given = {each.text.text for each in self._own if each.text.source == "region"}
        for tag in self.tags:
            if tag.face is None or tag.face < 0 or not self._names(tag):
                continue
            name, mark, when = self.picture.hash(tag.name), tag.region.mark, tag.holder.changed
            if tag.renamed and tag.before:
                old = self.picture.tagged.get(tag.before.decision, (0, None))[1]
                if tag.holder.name != "embedded" or (name, tag.face) not in handed:
                    yield tag.face, _Edit(old, tag.name, when)
            elif tag.before or tag.wrote or {(name, tag.face), (name, None)} & seen:
                continue
            elif mark and mark.name != tag.name:
                self._former.add(self.picture.hash(mark.name))
                verdict = self.picture.verdicts[tag.face]
                if verdict.overrides(tag.name) and tag.name not in verdict.ever:
                    yield tag.face, _Edit(mark.name, tag.name, when)
            elif self.picture.verdicts[tag.face].overrides(tag.name) and (
                self.known or tag.name not in given
            ):
                yield tag.face, _Edit(None, tag.name, 0 if self.found.is_copy else when)

    def _removals(self) -> Iterator[tuple[int, _Edit]]:
        holders = {holder.name: holder for holder in self.found.holders}
        there = {(t.holder.name, t.region.schema, t.name, t.face) for t in self.tags}
        for each in self.known:
            holder = holders.get(each.holder)
            if holder is None or self._is_stripped(each):
                continue
            face, name = self.picture.tagged.get(each.decision, (None, None))
            # A program may drop a schema that it does not write, or move a box off the face.
            places = ((schema, at) for schema in (each.schema, "MWG") for at in (face, None))
            if any((each.holder, schema, name, at) in there for schema, at in places):
                continue
            meant = face is not None and not is_astray(each, holder, self.picture)
            if each.wrote == "keywords" or (meant and each.wrote != "region"):
                self._former.add(each.name)
            if face is None or not meant:
                continue
            # castlist itself may have taken it out: by an argument file, or for a raw file's sake.
            theirs = each.wrote in ("", "name") and each.holder != "twin"
            if (theirs and names_somebody(name or "")) or self.picture.verdicts[face].name == name:
                yield face, _Edit(name, None, holder.changed)

    def _is_stripped(self, tag: Known) -> bool:
        """Whether the tag went when the picture was saved again, by an editor that keeps none."""
        holder = next((each for each in self.found.holders if each.name == tag.holder), None)
        gone = not holder.regions and tag.holder == "embedded" if holder else self.found.whole
        return gone and tag.identity != self.picture.identity and not _is_aside(tag.holder)

    def _keep_stripped(self) -> None:
        taken = {tag.face for tag in self.tags}
        for each in filter(self._is_stripped, self.known):
            face, name = self.picture.tagged.get(each.decision, (None, None))
            if face and name and face not in taken and not self.picture.verdicts[face].time:
                taken.add(face)
                if each.wrote in ("", "name") and names_somebody(name):
                    self._claim("is", face, name)
                    self._notes.append(f"was saved without its tag {name}: the face keeps the name")

    def _decide(self, face: int, edit: _Edit) -> None:
        verdict, (old, new, when) = self.picture.verdicts[face], edit
        if not new:
            what = f"the tag {old} was removed"
        else:
            what = f"the tag {old} was changed to {new}" if old else f"a face was tagged {new}"
        if verdict.time > when:
            self._notes.append(f"{what} in another program, but your decision here is newer")
            return
        # The face is no longer held to those that it was merged with under its old name.
        self._claim("leaves", face, None)
        self._claim("is" if new else "is not", face, new or old)
        self._notes.append(f"{what} in another program, and the catalog now follows that")

    def _claim(self, verb: decisions.Verb, face: int, name: str | None) -> None:
        self._decision = self._decision or decisions.add_decision(self.db, "tag edit")
        decisions.add_claims(self.db, self._decision, verb, [face], name)

    def _names(self, tag: Tag) -> bool:
        return names_somebody(tag.name) and not self.picture.is_forgotten(tag.name)

    def _report_unfit(self) -> None:
        placed = {tag.name for tag in self.tags if tag.face is not None}
        causes: dict[str, list[str]] = {}
        for tag in self.tags:
            before = tag.before
            told = before and not tag.renamed and before.identity == self.picture.identity
            if tag.cause and not told and tag.name not in placed and self._names(tag):
                placed.add(tag.name)
                causes.setdefault(tag.cause, []).append(tag.name)
        for cause, names in causes.items():
            self._notes.append(f"the face tag of {_some(names)} confirms nobody: {cause}")

    def _report_lapsed(self, reported: set[str | None]) -> None:
        """The names that went with their whole sidecar."""
        stand = {tag.name for tag in self.tags} | {v.name for v in self.picture.verdicts.values()}
        given = [m.name for each in self._own for m in each.mentions if m.source == "region"]
        gone = [name for name in given if name not in stand | reported and not self._refused(name)]
        if gone:
            self._notes.append(f"no longer has the face tag of {_some(gone)}")

    def _refused(self, name: str) -> bool:
        """Whether the name's tag was on a face that a decision has since said otherwise of."""
        faces = (face for face, each in self.picture.tagged.values() if each == name)
        return any(self.picture.verdicts[face].overrides(name) for face in faces)

    def _texts(self) -> Iterator[Text]:
        """A face that was renamed in one list has its old name in those that are trusted less.

        castlist's own tags say nothing: the decisions that they came from do, until undone.
        """
        faces: set[int] = set()
        lists: dict[str, tuple[str, str]] = {}
        usable = [t for t in self.tags if names_somebody(t.name) and not _is_aside(t.holder.name)]
        for tag in usable:
            where = tag.holder.name, tag.region.schema
            if tag.face is None or tag.face in faces:
                continue
            if lists.setdefault(name_key(tag.name), where) == where and not tag.is_ours:
                faces.add(tag.face)
                if tag.face > 0:
                    yield Text("region", tag.name, box=self.picture.faces[tag.face])
        placed = {name_key(tag.name) for tag in usable if tag.face is not None}
        loose = (tag.name for tag in usable if tag.loose and name_key(tag.name) not in placed)
        yield from (Text("people", name) for name in dict.fromkeys(loose))

    def _known_now(self) -> Iterator[Known]:
        picture = self.picture
        yield from (known_as(self.db, tag, picture) for tag in self.tags)
        listed = {picture.hash(spelt(n)) for each in self.found.holders for n in each.listed}
        for name in sorted(self._former & listed):
            yield Known(FORMER, "", name, NOWHERE, picture.identity)
        embedded = {picture.hash(tag.name) for tag in self.tags if tag.holder.name == "embedded"}
        read = {FORMER, *(holder.name for holder in self.found.holders)}
        for each in self.known:
            if each.holder == ARGUMENTS and each.name in embedded:
                continue
            if each.holder not in read and (_is_aside(each.holder) or not self.found.whole):
                yield each


def known_as(db: Connection, tag: Tag, picture: Picture) -> Known:
    """A stale tag keeps its claim, which holds again if the earlier picture comes back."""
    decision = tag.before.decision if tag.before and tag.stale and not tag.renamed else None
    if tag.face is not None and tag.face > 0 and not picture.is_forgotten(tag.name):
        decision = picture.anchor(db, tag.face, tag.name)
    where, name = (tag.holder.name, tag.region.schema), picture.hash(tag.name)
    return Known(*where, name, tag.box, picture.identity, tag.stale, tag.wrote, decision)


def _is_aside(holder: str) -> bool:
    """Whether it is a place that a scan does not read."""
    return holder.startswith((MIRROR, ARGUMENTS, FORMER, tags.KEYWORDS))


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
