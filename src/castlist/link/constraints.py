"""Who cannot be one person, and who must be.

A prohibition is a *mark* that some units carry and others bar. A photo of 300 faces, or a split
of one face from a thousand, then costs a mark a unit rather than an entry a pair.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.link.arrays.sparse import Sparse, expand, renumber
from castlist.link.collection import Collection
from castlist.link.roster import Roster
from castlist.link.timeline import seconds
from castlist.names.spelling import fold, given_first

_TOGETHER_ON_SCREEN = 0.25
"""Seconds. Tracks on either side of a cut may overlap by a frame or two."""
_DISTINCT_VOICE = 4.0
"""Seconds. A speaker with less may be a sliver of another, which other files can show."""
_MIRRORS = 0.1
"""Posters, mirrors and collages: two groups may be one though this share are seen together."""


@dataclass(frozen=True, eq=False)
class CannotLink:
    """Unit by mark, or group by mark."""

    carried: Sparse
    barred: Sparse

    def regroup(self, groups: Ints) -> "CannotLink":
        """Sum the rows by group. A row in group -1, or past the end of `groups`, is left out."""

        def summed(tally: Sparse) -> Sparse:
            if not len(tally.keys):
                return tally
            rows = np.append(groups, -1).take(tally.rows, mode="clip")
            return Sparse.of(rows[rows >= 0], tally.columns[rows >= 0], tally.values[rows >= 0])

        return CannotLink(summed(self.carried), summed(self.barred))

    def clashes(self, a: Ints, b: Ints) -> Floats:
        """For each pair of rows, how many pairs of their units bar each other."""
        one, two = self.carried.dot(a, self.barred, b), self.carried.dot(b, self.barred, a)
        return np.maximum(one, two)


@dataclass(frozen=True, eq=False)
class Rules:
    decided: CannotLink
    """What people have said: splits and rejected names. Never broken."""
    observed: CannotLink
    """Faces seen together, and the speakers of one file."""
    confirmed: Ints
    """Equal where rows are confirmed as the same person, and -1 where they are not confirmed.
    "Mr Smith" and "Mrs Smith" are one name to the roster, and two people here."""
    name: Ints
    """The confirmed name's number in the roster, or -1."""

    def regroup(self, groups: Ints) -> "Rules":
        confirmed, name = np.full((2, int(groups.max(initial=-1)) + 1), -1)
        rows = np.flatnonzero(self.confirmed[: len(groups)] >= 0)
        rows = rows[groups[rows] >= 0]
        confirmed[groups[rows]], name[groups[rows]] = self.confirmed[rows], self.name[rows]
        return Rules(self.decided.regroup(groups), self.observed.regroup(groups), confirmed, name)

    def allow(self, a: Ints, b: Ints, smaller: Ints) -> Bools:
        """Whether each pair may be one person, given the size of its smaller side."""
        one, two = self.confirmed[a], self.confirmed[b]
        allowed: Bools = (one == two) | (one < 0) | (two < 0)
        allowed &= self.decided.clashes(a, b) == 0
        allowed &= tolerable(self.observed.clashes(a, b), smaller)
        return allowed


def tolerable(clashes: Floats | float, smaller: Ints | int) -> Bools:
    return np.asarray(clashes <= _MIRRORS * smaller)


def read_rules(collection: Collection, roster: Roster) -> Rules:
    settled = collection.constraints
    confirmed, name = np.full((2, len(collection.faces.file) + len(collection.voices.file)), -1)
    spellings = [fold(given_first(given)) or given for given in settled.named.values()]
    confirmed[list(settled.named)] = renumber(np.array(spellings))
    name[list(settled.named)] = [roster.numbers[given] for given in settled.named.values()]
    # The first marks are the names themselves.
    carried = [(unit, int(name[unit])) for unit in settled.named]
    barred = [(u, roster.numbers[given]) for u, given in settled.not_named if name[u] < 0]
    for mark, (leaving, staying) in enumerate(settled.apart, len(roster.keys)):
        carried += [(unit, mark) for unit in leaving]
        barred += [(unit, mark) for unit in staying]
    decided = CannotLink(
        *(Sparse.of(*np.array(m, int).reshape(-1, 2).T) for m in (carried, barred))
    )
    return Rules(decided, _observed(collection), confirmed, name)


def _observed(collection: Collection) -> CannotLink:
    faces, voices = collection.faces, collection.voices
    files = len(collection.files.labels)
    stills = np.flatnonzero(np.isnan(faces.spans[:, 0]))
    stills = stills[np.bincount(faces.file[stills], minlength=1)[faces.file[stills]] > 1]
    speakers = np.flatnonzero([seconds(turns) >= _DISTINCT_VOICE for turns in voices.turns])
    units = np.concatenate([stills, len(faces.file) + speakers])
    marks = np.concatenate([faces.file[stills], files + voices.file[speakers]])
    # A track carries a mark of its own, and bars those of the tracks on screen with it.
    one, two = on_screen_together(faces.file, faces.spans)
    tracks = np.unique(np.concatenate([one, two]))
    return CannotLink(
        Sparse.of(np.concatenate([units, tracks]), np.concatenate([marks, 2 * files + tracks])),
        Sparse.of(
            np.concatenate([units, one, two]),
            np.concatenate([marks, 2 * files + two, 2 * files + one]),
        ),
    )


def on_screen_together(file: Ints, spans: Floats) -> tuple[Ints, Ints]:
    """Each pair of tracks that overlap in time, once."""
    tracks = np.flatnonzero(spans[:, 1] - spans[:, 0] > _TOGETHER_ON_SCREEN)
    # Laid end to end, the files make one timeline.
    start, end = (spans[tracks] + file[tracks, None] * 1e7).T
    order = np.argsort(start)
    following = np.arange(1, len(order) + 1)
    last = np.searchsorted(start[order], end[order] - _TOGETHER_ON_SCREEN)
    one, two = expand(following, np.maximum(last - following, 0))
    return tracks[order[one]], tracks[order[two]]


@dataclass
class Held:
    """The rules of a group that grows one member at a time."""

    confirmed: int
    marks: list[Counter[int]]
    """Carried and barred by decision, then carried and barred by observation."""

    @classmethod
    def of(cls, rules: Rules, rows: Sequence[int]) -> "Held":
        decided, observed = rules.decided, rules.observed
        held = cls(max(int(rules.confirmed[row]) for row in rows), [])
        for tally in decided.carried, decided.barred, observed.carried, observed.barred:
            held.marks.append(Counter())
            for row in rows:
                held.marks[-1].update(tally.row(row))
        return held

    def forbids(self, smaller: "Held") -> bool:
        if min(self.confirmed, smaller.confirmed) >= 0 and self.confirmed != smaller.confirmed:
            return True
        return self._clashes(smaller, 0) > 0

    def seen_with(self, smaller: "Held") -> float:
        return self._clashes(smaller, 2)

    def take(self, smaller: "Held") -> None:
        self.confirmed = max(self.confirmed, smaller.confirmed)
        for mine, theirs in zip(self.marks, smaller.marks, strict=True):
            mine.update(theirs)

    def _clashes(self, smaller: "Held", at: int) -> float:
        return max(
            sum(count * self.marks[mine][mark] for mark, count in smaller.marks[theirs].items())
            for mine, theirs in ((at, at + 1), (at + 1, at))
        )
