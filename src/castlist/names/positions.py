"""Which name each position cue belongs to, and the places of the people in a list."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from castlist.core.text import Place
from castlist.names.cues import DESCRIBES, Cue, Side
from castlist.names.lists import entries, is_attached, is_title, places_taken, step, without_asides
from castlist.names.rows import Listed, in_rows, row_of
from castlist.names.tokens import Passage, Token

_MOST_LISTS = 50
"""Text with more lists than this is not about one picture."""
_FARTHEST = 22
"""Tokens between a name and a cue that is about it."""


def find_places(
    passage: Passage, cues: Sequence[Cue], present: Collection[int]
) -> dict[int, Place]:
    """The place of each name that has one, by its index. Names not `present` are only words."""
    if not cues or sum(bool(cue.runs) for cue in cues) > _MOST_LISTS:
        return {}
    at = [i for i in passage.name_positions if passage.tokens[i].value in present]
    reader = _Reader(passage, cues, at, {i for cue in cues for i in range(cue.start, cue.stop)})
    return {passage.tokens[at[name]].value: place for name, place in reader.places().items()}


@dataclass
class _Reader:
    """A name here is an index into `at`, which holds the tokens of the names that are present."""

    passage: Passage
    cues: Sequence[Cue]
    at: list[int]
    in_cues: set[int]

    def places(self) -> dict[int, Place]:
        single: dict[int, Place] = {}
        lists: list[Listed] = []
        runs: Side = "left"  # A later row runs the way that the first one did.
        leading = False  # "(L) Ada, (R) Ben"
        for number, cue in enumerate(self.cues):
            following = bisect_left(self.at, cue.stop)
            leads, owner = self._leads(cue), self._owner(cue, following - 1)
            leading = leading or (not following and self._led(cue, following))
            if cue.vague:
                if self.passage.at(cue.start).has("round"):
                    break
            elif cue.runs or (not cue.side and leads):
                runs = cue.runs or runs
                taken = max((name for each in lists for name in each.ranks), default=-1)
                lists.append(self._list(number, runs, None if leads else owner, following, taken))
            else:
                if leads or (leading and (owner is None or owner in single)):
                    owner = (
                        following if self._led(cue, following) and self._alone(following) else None
                    )
                if owner is not None:
                    known = single.get(owner, Place())
                    place = known if known.side else Place(cue.side, cue.rank)
                    row, pose = known.row or row_of(cue), known.pose or cue.pose
                    single[owner] = replace(place, row=row, pose=pose)
        return single | _beside(in_rows(lists), single)

    def _between(self, start: int, stop: int) -> list[Token]:
        return [self.passage.tokens[i] for i in range(start, stop) if i not in self.in_cues]

    def _gap(self, name: int) -> list[Token]:
        return self._between(self.at[name] + 1, self.at[name + 1])

    def _leads(self, cue: Cue) -> bool:
        """Whether a cue is about what follows it."""
        before, after = self.passage.at(cue.start - 1), self.passage.at(cue.stop)
        if before.has("("):
            before = self.passage.at(cue.start - 2)
            if after.has(")"):
                colon = self.passage.at(cue.stop + 1).has(":") and not before.has("name")
                return colon or before.has("edge", ".", ":", ";", "with", "by", "is")
        if before.has("edge", ".", ";", ":") or after.has(":"):
            return True
        if before.has("name") or after.has(",", ";", ".", ")", "edge", "and", "with"):
            return False
        return after.has("name", "is", "pictured", *DESCRIBES) or not self._is_closing(cue)

    def _is_closing(self, cue: Cue) -> bool:
        """ "Ada, at left holds a sign" has lost a comma, and no name follows its verb."""
        following = bisect_left(self.at, cue.stop)
        return following == len(self.at) or self.at[following] > cue.stop + 3

    def _owner(self, cue: Cue, previous: int) -> int | None:
        """The name before a cue, if only that person's own description stands between them."""
        if previous < 0 or cue.start - self.at[previous] > _FARTHEST:
            return None
        gap = without_asides(self._between(self.at[previous] + 1, cue.start))
        own, *rest = entries(gap)
        if any(token.has(".", ";", ":") for token in gap):
            return None
        for index, token in enumerate(gap):
            ahead = gap[index + 1 : index + 4]
            somebody = any(each.has("person", "kin", "unknown") for each in ahead) or (
                bool(ahead) and ahead[0].has("his")
            )
            opens = not index or gap[index - 1].has(",")
            if token.has("and", "with", "clause") and (opens or somebody):
                return None
        said = all(token.has("is", "pictured", "verb") for token in own)
        if rest and rest[0] and rest[0][0].has("verb"):
            return None
        return previous if said or is_attached(own) else None

    def _lead(self, cue: Cue, following: int) -> list[Token]:
        """What stands between a cue and the next name, without the verb or mark that joins them."""
        stop = self.at[following] if following < len(self.at) else len(self.passage.tokens)
        lead = without_asides(
            [Token(0, 0, frozenset(",")), *self._between(cue.stop, min(stop, cue.stop + 60))]
        )
        joins = (",", ":", "-", "is", "verb", "pictured")
        return lead[
            len(list(takewhile(lambda token: token.has(*joins) and not token.has("his"), lead))) :
        ]

    def _led(self, cue: Cue, following: int) -> bool:
        if following == len(self.at) or any(
            cue.stop <= c.start < self.at[following] and c.across for c in self.cues
        ):
            return False
        pieces = entries(self._lead(cue, following))
        someone_else = len(pieces) > 1 and pieces[-1]
        return all(map(is_title, pieces)) and len(pieces) < 3 and not someone_else

    def _alone(self, name: int) -> bool:
        """ "Left: Ada and Ben" does not say which of the two is outermost."""
        if name + 1 == len(self.at):
            return True
        cued = any(self.at[name] < cue.start < self.at[name + 1] + 3 for cue in self.cues)
        gap = self._gap(name)
        return cued or not (len(gap) == 1 and gap[0].has("and"))

    def _list(
        self, number: int, runs: Side, owner: int | None, following: int, taken: int
    ) -> Listed:
        """`taken` is the last name of an earlier list."""
        cue, passage = self.cues[number], self.passage
        later = (c.start for c in self.cues[number + 1 :] if c.runs or self._leads(c))
        stop = next(later, len(passage.tokens))
        count = bisect_left(self.at, stop)
        if owner is not None and owner > taken:
            ranks = self._backwards(owner, taken, count)
        elif following < count and (lead := self._opening(cue, following)) is not None:
            ranks = {following: lead}
        elif following - 1 > taken and not self._leads(cue):
            ranks = self._sentence(following - 1, taken, cue.start)
        else:
            ranks = {}
        if not ranks:
            return Listed(cue, runs, {}, None)
        name = max(ranks)
        while name + 1 < count and (places := self._step(name, len(ranks))):
            ranks[name + 1], name = ranks[name] + places, name + 1
        rest = without_asides(self._between(self.at[name] + 1, min(stop, self.at[name] + 40)))
        rest = list(takewhile(lambda token: not token.has(".", ":", "name"), rest))
        pieces = [list(takewhile(lambda t: not t.has("at", "verb"), p)) for p in entries(rest)]
        more = places_taken(passage, pieces[1:]) if is_attached(entries(rest)[0]) else 0
        joined = (
            any(passage.at(cue.start - back).has("with", "by") for back in (1, 2))
            and min(ranks) > taken + 1
        )
        others = name + 1 < count and not any(token.has(".") for token in self._gap(name))
        open_ended = joined or others or (any(t.has("several") for t in rest[:4]) and not more)
        return Listed(
            cue, runs, ranks, None if open_ended or more is None else ranks[name] + 1 + more
        )

    def _opening(self, cue: Cue, following: int) -> int | None:
        """The rank of a list's first name."""
        lead = self._lead(cue, following)
        if any(token.has(".") for token in lead):
            return None
        colons = [index for index, token in enumerate(lead) if token.has(":")]
        pieces = entries(lead[colons[-1] + 1 :] if colons else lead)
        if len(pieces) > 1 and not pieces[-1] and pieces[-2] and pieces[-2][0].has("his"):
            del pieces[-2]
        # "Standing in the rain, Ada waves" is no row.
        if not (cue.runs or colons or all(map(is_title, pieces))):
            return None
        return places_taken(self.passage, pieces[:-1])

    def _step(self, name: int, listed: int) -> int | None:
        gap = self._gap(name)
        if places := step(self.passage, gap):
            return places
        # "From left: Ada shakes hands with Ben": a list has more than one member.
        plain = without_asides(gap)
        short = len(plain) < 12 and not any(t.has(".", ":", "person", "unknown") for t in plain)
        return 1 if short and listed == 1 and self._is_across(name) else None

    def _is_across(self, name: int) -> bool:
        before = [cue for cue in self.cues if cue.start <= self.at[name] + 2]
        return bool(before and before[-1].runs and not before[-1].has_row)

    def _backwards(self, owner: int, taken: int, count: int) -> dict[int, int]:
        """ "Ada, from left, Ben and Cy", or "Ada, Ben and Cy (L-R)"."""
        if (
            owner + 1 < count
            and self._step(owner, 1)
            and not (owner - 1 > taken and self._closes(owner))
        ):
            first = owner
            while first - 1 > taken and step(self.passage, self._gap(first - 1)):
                first -= 1
            return self._ranks(first, owner)
        return self._sentence(owner, taken, self.at[owner])

    def _closes(self, name: int) -> bool:
        return any(token.has("and") for token in self._gap(name - 1))

    def _sentence(self, last: int, taken: int, stop: int) -> dict[int, int]:
        """A cue after the names is about all those of its sentence."""
        if sum(token.has(".") for token in self._between(self.at[last], max(stop - 1, 0))):
            return {}
        first = last
        while first - 1 > taken and not any(t.has(".", ":") for t in self._gap(first - 1)):
            if any(self.at[first - 1] < c.start < self.at[first] and c.side for c in self.cues):
                break
            first -= 1
        return self._ranks(first, last)

    def _ranks(self, first: int, last: int) -> dict[int, int]:
        ranks = {first: 0}
        for name in range(first, last):
            ranks[name + 1] = ranks[name] + (step(self.passage, self._gap(name)) or 1)
        return ranks


def _beside(listed: dict[int, Place], single: dict[int, Place]) -> dict[int, Place]:
    """A list's places, moved up for those who are placed outside it.

    In "Ada (centre) with, from left, Ben and Cy", Cy is third.
    """
    outside = [place for name, place in single.items() if name not in listed and place.side]
    moved = {}
    for name, place in listed.items():
        others = [other for other in outside if other.row == place.row]
        if others:
            size = 1 + max(each.rank for each in listed.values() if each.row == place.row)
            ranks = [
                (size if size % 2 == 0 else -2) // 2
                if o.side == "centre"
                else o.rank
                if o.side == place.side
                else size + len(others) - 1 - o.rank
                for o in others
            ]
            if min(ranks) < 0:
                ranks = [size // 2] if place.rank != size // 2 else []
            free = [rank for rank in range(size + len(others) + 1) if rank not in ranks]
            if not ranks:
                continue
            place = replace(place, rank=free[place.rank], among=size + len(others))
        moved[name] = place
    return moved
