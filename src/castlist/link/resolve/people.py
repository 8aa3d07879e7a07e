"""Looks become people: by decision, by a face that speaks with a voice, and by a shared name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import by_index, total, winners
from castlist.link.cluster.agglomeration import SAME_NAME
from castlist.link.cluster.calibration import sigmoid
from castlist.link.constraints import Held, Rules, tolerable
from castlist.link.resolve.modalities import Sides
from castlist.link.resolve.names import Named
from castlist.link.resolve.speaking import Join
from castlist.link.roster import Roster

_SUREST_JOIN = 0.98
"""However much a mouth is watched, it may be miming."""
_AGREEING = 4.0
"""The most that a join gains from the likeness of two faces, or of two voices."""
_ANOTHER_LOOK = 0.5
"""What a join loses in log-odds when it gives a person a second face or a second voice."""
_YEAR = 365.25 * 86400
_AGEING, _MOST_AGEING = 0.4, 3.0
"""What each year between two looks excuses of their difference, in log-odds, and up to what."""
_RIVALS = 4
"""Of the looks that have a name, each is compared with this many of the largest."""


class Step(NamedTuple):
    """A reason that two looks are one person, along which a name can pass."""

    one: int
    two: int
    """A unit of each."""
    chance: float
    why: Join | Literal["decision", "likeness"]


@dataclass
class _Person:
    faces: list[int]
    voices: list[int]
    size: int
    name: int
    chance: float
    held: Held


class People:
    """A union-find over looks. A look that nothing touches costs nothing."""

    def __init__(self, sides: Sides, roster: Roster, rules: Rules, named: Named) -> None:
        self._sides, self._roster, self._rules, self._named = sides, roster, rules, named
        self._people: dict[int, _Person] = {}
        self._look: Ints = sides.look[sides.presence]
        self._unit = winners(self._look, sides.membership[sides.presence], sides.looks)
        self.of_look: Ints = np.arange(sides.looks)
        self.steps: list[Step] = []
        self.conflicts: list[Step] = []

    def unite_decided(self, together: Sequence[Sequence[int]]) -> None:
        for units in together:
            one_of = {int(self._look[unit]): unit for unit in units}
            for look, unit in one_of.items():
                if self._unite(int(self._look[units[0]]), look, decided=True):
                    self.steps.append(Step(units[0], unit, 1.0, "decision"))
        confirmed = np.flatnonzero(self._rules.confirmed >= 0)
        for looks in by_index(self._rules.confirmed[confirmed], confirmed).values():
            # Namesakes who were told apart each get the confirmed looks that are most like them.
            pairs = [(self._likeness(one, two), one, two) for one, two in self._rivals(looks)]
            for _, one, two in sorted(pairs, reverse=True):
                self._unite(one, two)

    def unite_speaking(self, joins: Sequence[Join]) -> None:
        for join in joins:
            if self.of_look[join.face] == self.of_look[join.voice]:
                log_odds = join.log_odds
            else:
                log_odds = join.log_odds + self._second_looks(join.face, join.voice)
            if log_odds <= 0:
                continue
            chance = _SUREST_JOIN * float(sigmoid(log_odds))
            step = Step(join.concurrence.track, join.concurrence.voice, chance, join)
            if self._disagree(self._person(join.face), self._person(join.voice)):
                self.conflicts.append(step)
            elif self._unite(join.face, join.voice):
                self.steps.append(step)

    def unite_strays(self) -> None:
        """Someone who is both seen and heard recurs more than either look shows, and so is a
        likelier owner for a stray face or voice than they were when looks were formed."""
        joined = [person for person in self._people.values() if person.faces and person.voices]
        size = np.zeros(self._sides.looks, int)
        for person in joined:
            size[person.faces + person.voices] = person.size
        # A voice that one file has joined to a face is still a stray.
        small = np.flatnonzero((size == 0) | (self._sides.size == 1))
        for strays, looks, log_odds in self._sides.owners(small, size):
            log_odds[self.of_look[strays] == self.of_look[looks]] = -np.inf
            odds, owners = np.exp(log_odds.clip(-30, 30)), self.of_look[looks]
            best = winners(strays, log_odds, len(size))
            rivals = total(strays, odds * (owners != owners[best[strays]]), len(size))
            best = best[best >= 0]
            for pair in sorted(best[log_odds[best] > 0].tolist(), key=lambda pair: -odds[pair]):
                stray, look = int(strays[pair]), int(looks[pair])
                agree = not self._disagree(self._person(stray), self._person(look))
                if agree and self._unite(stray, look):
                    chance = odds[pair] / (1 + odds[pair] + rivals[stray])
                    self.steps.append(Step(self._unit[stray], self._unit[look], chance, "likeness"))

    def unite_namesakes(self, taken: Floats, denied: set[tuple[int, int]]) -> None:
        """One name on two looks is one person unless they are unlike, and years excuse some of
        that. `denied` are the faces and voices that were seen not to belong together."""
        sides, named = self._sides, self._named
        sure = np.flatnonzero(named.chance > 0.5)
        sure = sure[np.bincount(named.name[sure], minlength=1)[named.name[sure]] > 1]
        for looks in by_index(named.name[sure], sure).values():
            faces = [look for look in looks if sides.is_face(look)]
            voices = [look for look in looks if not sides.is_face(look)]
            for alike in faces, voices:
                dates = {look: taken[sides.file[sides.members(look)]] for look in alike}
                dated = sorted((np.nanmin(d), k) for k, d in dates.items() if np.isfinite(d).any())
                pairs = {(a[1], b[1]) for a, b in pairwise(dated)}
                scored = [
                    (sides.nearest_members(a, b) + _ageing(dates[a], dates[b]), a, b)
                    for a, b in pairs | set(self._rivals(alike))
                ]
                for log_ratio, one, two in sorted(scored, reverse=True):
                    if log_ratio + SAME_NAME > 0:
                        self._unite(one, two)
            one_each = all(len({*self.of_look[alike]}) == 1 for alike in (faces, voices))
            if (
                one_each
                and denied.isdisjoint((face, voice) for face in faces for voice in voices)
                and self._second_looks(faces[0], voices[0]) + SAME_NAME > 0
            ):
                self._unite(faces[0], voices[0])

    def _rivals(self, looks: list[int]) -> list[tuple[int, int]]:
        looks = sorted(looks, key=lambda look: (-self._sides.size[look], -self._named.chance[look]))
        return [(one, two) for at, two in enumerate(looks) for one in looks[: min(at, _RIVALS)]]

    def _likeness(self, one: int, two: int) -> float:
        comparable = self._sides.is_face(one) == self._sides.is_face(two)
        return self._sides.resemblance([one], [two]) if comparable else 0.0

    def _second_looks(self, face: int, voice: int) -> float:
        """Where either already has the other's kind, how well the two of that kind agree."""
        one, two = self._person(face), self._person(voice)
        return sum(
            min(self._sides.resemblance(first, second) - _ANOTHER_LOOK, _AGREEING)
            for first, second in ((one.faces, two.faces), (one.voices, two.voices))
            if first and second
        )

    def _disagree(self, one: _Person, two: _Person) -> bool:
        both = min(one.chance, two.chance) >= 0.5
        return both and not self._roster.compatible(np.array(one.name), np.array(two.name))

    def _person(self, look: int) -> _Person:
        root = int(self.of_look[look])
        if root not in self._people:
            is_face, named = self._sides.is_face(root), self._named
            self._people[root] = _Person(
                faces=[root] if is_face else [],
                voices=[] if is_face else [root],
                size=int(self._sides.size[root]),
                name=int(named.name[root]),
                chance=float(named.chance[root]),
                held=Held.of(self._rules, [root]),
            )
        return self._people[root]

    def _unite(self, a: int, b: int, decided: bool = False) -> bool:
        """Whether the two looks are now one person's."""
        if self.of_look[a] == self.of_look[b]:
            return True
        if self._person(a).size < self._person(b).size:
            a, b = b, a
        larger, smaller = self._person(a), self._person(b)
        if larger.held.forbids(smaller.held):
            return False
        if not (decided or tolerable(larger.held.seen_with(smaller.held), smaller.size)):
            return False
        del self._people[int(self.of_look[b])]
        self.of_look[smaller.faces + smaller.voices] = self.of_look[a]
        larger.faces += smaller.faces
        larger.voices += smaller.voices
        larger.size += smaller.size
        larger.held.take(smaller.held)
        if smaller.chance > larger.chance:
            larger.name, larger.chance = smaller.name, smaller.chance
        return True


def _ageing(one: Floats, two: Floats) -> float:
    one, two = one[np.isfinite(one)], two[np.isfinite(two)]
    if not (len(one) and len(two)):
        return 0.0
    gap = max(one.min() - two.max(), two.min() - one.max(), 0)
    return min(_AGEING * float(gap) / _YEAR, _MOST_AGEING)
