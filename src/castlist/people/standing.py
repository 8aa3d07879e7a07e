"""What stands once face tags, the cast and every decision have been taken in order."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from castlist.core.anchor import Anchor, Places, cast_subject
from castlist.core.proposals import Evidence
from castlist.core.text import Mention
from castlist.names.aliases import name_key
from castlist.store.decisions import Claim

_DECIDED = Evidence("decision", "you confirmed this name")


@dataclass
class Standing:
    """By row. Where two decisions disagree, the later one holds."""

    named: dict[int, tuple[str, Evidence]] = field(default_factory=dict)
    not_named: dict[int, dict[str, str]] = field(default_factory=dict)
    """The names refused for each row, by their keys."""
    together: list[set[int]] = field(default_factory=list)
    apart: list[tuple[set[int], set[int]]] = field(default_factory=list)
    nothing: set[int] = field(default_factory=set)
    ignored: dict[int, str | None] = field(default_factory=dict)
    """With the name that was suggested at the time."""
    _left: defaultdict[str, list[set[int]]] = field(default_factory=lambda: defaultdict(list))
    """By name, the rows that left somebody for not having it. Given it after all, they return."""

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

    def take_decisions(self, claims: Iterable[Claim], places: Mapping[int, Places[int]]) -> None:
        for _, made in groupby(claims, lambda claim: claim.decision):
            # Rows that leave several people at once are each parted from their own alone.
            sets: defaultdict[tuple[str, str | None], set[int]] = defaultdict(set)
            for claim in made:
                for row in places[claim.media].meant_by(claim.anchor):
                    if claim.verb in ("leaves", "stays", "together"):
                        sets[claim.verb, claim.name].add(row)
                    else:
                        self._take(claim, row)
            for (verb, name), rows in sets.items():
                if verb == "leaves":
                    self._part(rows, sets.get(("stays", name), set()) - rows, name)
                elif verb == "together":
                    self._join(rows, name)

    def _take(self, claim: Claim, row: int) -> None:
        if claim.verb == "is" and claim.name:
            self.named[row] = claim.name, _DECIDED
            self.not_named.get(row, {}).pop(name_key(claim.name), None)
            for left in self._left.get(claim.name, ()):
                left.discard(row)
            self.nothing.discard(row)
            self.ignored.pop(row, None)
        elif claim.verb == "is not" and claim.name:
            self.not_named.setdefault(row, {})[name_key(claim.name)] = claim.name
            if row in self.named and name_key(self.named[row][0]) == name_key(claim.name):
                del self.named[row]
        elif claim.verb in ("is something", "added"):
            self.nothing.discard(row)
        elif claim.verb == "is nothing":
            self.named.pop(row, None)
            self.nothing.add(row)
        elif claim.verb == "ignored":
            self.named.pop(row, None)
            self.ignored[row] = claim.name

    def _part(self, leaving: set[int], staying: set[int], name: str | None) -> None:
        for rows in (*self.together, *(stayed for _, stayed in self.apart)):
            rows -= leaving
        self.apart.append((leaving, staying))
        if name:
            self._left[name].append(leaving)

    def _join(self, rows: set[int], name: str | None) -> None:
        for left, stayed in list(self.apart):
            if left & rows and stayed & rows:
                # The rows that rejoin stay apart only from those of the others that do not.
                self.apart.append((left & rows, stayed - rows))
                left -= rows
        if name:
            for row in rows & self.not_named.keys():
                self.not_named[row].pop(name_key(name), None)
            for row in rows:
                self.ignored.pop(row, None)
        self.together.append(rows)
