"""What stands once face tags, the cast and every decision have been taken in order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from castlist.core.anchor import Anchor, Places, cast_subject
from castlist.core.proposals import Evidence
from castlist.core.text import Mention
from castlist.names.aliases import name_key
from castlist.store.decisions import Claim

DECIDED = Evidence("decision", "you confirmed this name")
RENAMED = Evidence("decision", "you gave this name to the person that it was taken for")


class _Hidden(NamedTuple):
    """The decision that ignored a row, and what the row was confirmed as until then."""

    decision: int
    named: tuple[str, Evidence] | None
    record: int | None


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
    record: dict[int, int] = field(default_factory=dict)
    """Whose each confirmed row is. A face tag or the cast gives only a name."""
    _left: defaultdict[object, list[set[int]]] = field(default_factory=lambda: defaultdict(list))
    """The rows that left somebody, by name and by record. Given either after all, they return."""
    _hidden: dict[int, _Hidden] = field(default_factory=dict)
    _namings: defaultdict[int, list[Claim]] = field(default_factory=lambda: defaultdict(list))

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
            sets: defaultdict[tuple[str, str | None, int | None], set[int]] = defaultdict(set)
            for claim in made:
                for row in places[claim.media].meant_by(claim.anchor):
                    if claim.verb in ("leaves", "stays"):
                        sets[claim.verb, claim.name, claim.record].add(row)
                    elif claim.verb == "together":
                        sets[claim.verb, claim.name, None].add(row)
                    else:
                        self._take(claim, row)
            for (verb, name, record), rows in sets.items():
                if verb == "leaves":
                    self._part(rows, sets.get(("stays", name, record), set()) - rows)
                    for whom in (name, record):
                        self._left[whom].append(rows)
                elif verb == "together":
                    self._join(rows, name)
        self._settle_records()

    def still_strangers(self) -> set[int]:
        """The ignored rows, but for those of somebody who has since had one of theirs named."""
        known = {self._hidden[row].decision for row in self._hidden.keys() & self.named.keys()}
        return {row for row in self.ignored if self._hidden[row].decision not in known}

    def _is_disputed(self, claim: Claim, row: int) -> bool:
        """Whether the row has grown over two people's turns, as a new scan may cut them."""
        span, earlier = claim.anchor.span, self._namings[row]
        earlier[:] = (
            e for e in earlier if span and e.anchor.span and not span.overlap(e.anchor.span)
        )
        earlier.append(claim)
        return any(each.name != claim.name for each in earlier)

    def _take(self, claim: Claim, row: int) -> None:
        if claim.verb == "is" and claim.anchor.span and self._is_disputed(claim, row):
            self._confirm(row, None)
        elif claim.verb == "is" and claim.name:
            self._confirm(row, (claim.name, DECIDED), claim.record)
            self.not_named.get(row, {}).pop(name_key(claim.name), None)
            for whom in filter(None, (claim.name, claim.record)):
                for left in self._left.get(whom, ()):
                    left.discard(row)
            self.nothing.discard(row)
            self.ignored.pop(row, None)
        elif claim.verb == "is not" and claim.name:
            # Only the name that was shown is refused, whatever its person is called since.
            given = claim.given or claim.name
            self.not_named.setdefault(row, {})[name_key(given)] = given
            refused = map(name_key, (given, claim.name))
            if row in self.named and name_key(self.named[row][0]) in refused:
                self._confirm(row, None)
        elif claim.verb in ("is something", "added"):
            self.nothing.discard(row)
        elif claim.verb == "is nothing":
            self._confirm(row, None)
            self.nothing.add(row)
        elif claim.verb == "ignored":
            hidden = _Hidden(claim.decision, self.named.get(row), self.record.get(row))
            if row in self.ignored:
                hidden = self._hidden[row]._replace(decision=claim.decision)
            self._confirm(row, None)
            self.ignored[row], self._hidden[row] = claim.name, hidden
        elif claim.verb == "unignored" and row in self.ignored:
            del self.ignored[row]
            if (hidden := self._hidden[row]).named and row not in self.nothing:
                self._confirm(row, hidden.named, hidden.record)

    def _confirm(
        self, row: int, named: tuple[str, Evidence] | None, record: int | None = None
    ) -> None:
        self.named.pop(row, None)
        self.record.pop(row, None)
        if named:
            self.named[row] = named
        if record:
            self.record[row] = record

    def _part(self, leaving: set[int], staying: set[int]) -> None:
        for rows in (*self.together, *(stayed for _, stayed in self.apart)):
            rows -= leaving
        self.apart.append((leaving, staying))
        for row in leaving & self._hidden.keys():
            self._hidden[row] = _Hidden(-row, None, None)

    def _settle_records(self) -> None:
        """One record is one person, and two are two, whatever is left of the decisions between.

        Those who were ignored as one person stay one, though no name holds them together.
        """
        for rows in self.together:
            whose = {row: self.named[row][0] for row in rows if row in self.named}
            for known in (whose, {row: self.record[row] for row in whose if row in self.record}):
                for usual, _ in Counter(known.values()).most_common(1):
                    rows -= {row for row, own in known.items() if own != usual}
        for left, stayed in self.apart:
            theirs = {self.record[row] for row in stayed if row in self.record}
            left -= {row for row in left if self.record.get(row) in theirs}
        by_record, strangers = defaultdict(set), defaultdict(set)
        for row, record in self.record.items():
            by_record[record].add(row)
        for row in self.ignored:
            strangers[self._hidden[row].decision].add(row)
        self.together[:0] = [*by_record.values()]
        self.together += strangers.values()
        earlier: defaultdict[str, set[int]] = defaultdict(set)
        for _, rows in sorted(by_record.items()):
            if namesakes := earlier[name_key(self.named[min(rows)][0])]:
                self.apart.append((rows, set(namesakes)))
            namesakes.update(rows)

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
