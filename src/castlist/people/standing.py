"""What stands once face tags, the cast and every decision have been taken in order."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from castlist.core.anchor import Anchor
from castlist.core.proposals import Evidence
from castlist.core.text import Mention
from castlist.names.aliases import name_key
from castlist.store.decisions import Claim

_DECIDED = Evidence("decision", "you confirmed this name")
_CLEARLY_LARGER = 2.0
"""A portrait's subject is at least this many times as prominent as anyone else in it."""


@dataclass
class Standing:
    """By row. Where two decisions disagree, the later one holds."""

    named: dict[int, tuple[str, Evidence]] = field(default_factory=dict)
    not_named: dict[int, dict[str, str]] = field(default_factory=dict)
    """The names refused for each row, by their keys."""
    together: list[set[int]] = field(default_factory=list)
    apart: list[tuple[set[int], set[int]]] = field(default_factory=list)
    nothing: set[int] = field(default_factory=set)
    ignored: set[int] = field(default_factory=set)

    def take_tags(
        self, mentions: Iterable[Mention], rows: Mapping[int, Anchor], speakers: Mapping[int, int]
    ) -> None:
        """Confirm the names that one file's face tags, or its place in the cast, give."""
        for mention in mentions:
            if mention.source == "region" and mention.box:
                tagged = Anchor("face", None, mention.box).matches(rows)
                evidence = Evidence("region", "the file's own face tag")
            elif mention.source == "cast":
                tagged = cast_subject(rows, speakers)
                evidence = Evidence("cast", "given as this person in the cast")
            else:
                continue
            self.named.update(dict.fromkeys(tagged, (mention.name, evidence)))

    def take_decisions(
        self, claims: Iterable[Claim], rows: Mapping[int, Mapping[int, Anchor]]
    ) -> None:
        for _, made in groupby(claims, lambda claim: claim.decision):
            sets: dict[str, set[int]] = {"together": set(), "leaves": set(), "stays": set()}
            joint_name = None
            for claim in made:
                for row in claim.anchor.matches(rows.get(claim.media, {})):
                    if claim.verb in sets:
                        sets[claim.verb].add(row)
                        joint_name = claim.name or joint_name
                    else:
                        self._take(claim, row)
            if sets["leaves"]:
                self._part(sets["leaves"], sets["stays"] - sets["leaves"])
            if sets["together"]:
                self._join(sets["together"], joint_name)

    def _take(self, claim: Claim, row: int) -> None:
        if claim.verb == "is" and claim.name:
            self.named[row] = claim.name, _DECIDED
            self.not_named.get(row, {}).pop(name_key(claim.name), None)
            self.nothing.discard(row)
            self.ignored.discard(row)
        elif claim.verb == "is not" and claim.name:
            self.not_named.setdefault(row, {})[name_key(claim.name)] = claim.name
            if row in self.named and name_key(self.named[row][0]) == name_key(claim.name):
                del self.named[row]
        elif claim.verb in ("is something", "added"):
            self.nothing.discard(row)
        elif claim.verb in ("is nothing", "ignored"):
            self.named.pop(row, None)
            (self.ignored if claim.verb == "ignored" else self.nothing).add(row)

    def _part(self, leaving: set[int], staying: set[int]) -> None:
        for rows in (*self.together, *(stayed for _, stayed in self.apart)):
            rows -= leaving
        self.apart.append((leaving, staying))

    def _join(self, rows: set[int], name: str | None) -> None:
        for left, stayed in list(self.apart):
            if left & rows and stayed & rows:
                # The rows that rejoin stay apart only from those of the others that do not.
                self.apart.append((left & rows, stayed - rows))
                left -= rows
        if name:
            for row in rows & self.not_named.keys():
                self.not_named[row].pop(name_key(name), None)
            self.ignored -= rows
        self.together.append(rows)


def cast_subject(rows: Mapping[int, Anchor], speakers: Mapping[int, int]) -> list[int]:
    """The face that a portrait is of or, with no face, the turns of a sample's main voice.

    There is none where another face or voice comes close.
    """
    faces = {row: anchor for row, anchor in rows.items() if anchor.kind == "face"}
    if faces:
        sizes = {row: anchor.prominence for row, anchor in faces.items()}
        best = max(sizes, key=sizes.__getitem__)
        rivals = [sizes[row] for row in faces if row != best and faces[best].beside(faces[row])]
        return [best] if sizes[best] >= _CLEARLY_LARGER * max(rivals, default=0) else []
    heard: Counter[int] = Counter()
    for row in rows.keys() & speakers.keys():
        heard[speakers[row]] += round(1000 * rows[row].prominence)
    first, second = (*heard.most_common(2), (-1, 0), (-1, 0))[:2]
    clear = first[1] >= _CLEARLY_LARGER * second[1]
    return [row for row in rows if clear and speakers.get(row) == first[0]]
