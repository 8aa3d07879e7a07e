"""Who must be one person, and who cannot be or is unlikely to be.

A cannot-link constraint is a *mark* that some units carry and others bar. A photo of 300 faces, or
a split of one face from a thousand, then takes an entry a unit rather than an entry a pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from castlist.arrays.merging import merged
from castlist.arrays.pairs import overlapping
from castlist.arrays.sparse import Sparse, largest, renumber, winners
from castlist.core.arrays import Bools, Floats, Ints
from castlist.core.span import seconds
from castlist.link import parameters as p
from castlist.link.collection import Collection
from castlist.link.roster import Roster
from castlist.names.spelling import fold, given_first

FORBIDDEN = 2.0**20
"""The cost of going against a decision. No evidence comes near it."""


@dataclass(frozen=True, eq=False)
class Rules:
    """A row for each unit or, once regrouped, for each group."""

    carried: Sparse
    """Row by mark: the log-odds that it costs to be one person with a row that bars the mark."""
    barred: Sparse
    rejected: Sparse
    """Row by name: the names that were rejected for it."""
    confirmed: Ints
    """Equal where rows are confirmed as the same person, and -1 where they are not confirmed.
    "Mr Smith" and "Dr Smith" are one name to the roster, and two people here."""
    name: Ints
    """The confirmed name's number in the roster, or -1."""
    parted: Bools
    """Whether a decision took it away from somebody."""

    def regroup(self, groups: Ints) -> "Rules":
        """A row in group -1, or past the end of `groups`, is left out."""
        count = int(groups.max(initial=-1)) + 1
        groups = np.append(groups, -1).take(np.arange(len(self.name)), mode="clip")
        kept = groups >= 0

        def most(column: Ints) -> Ints:
            rows = np.flatnonzero(kept & (column >= 0))
            return largest(groups[rows], column[rows].astype(float), count, -1).astype(int)

        carried, barred, refused = (
            table.where(kept[table.rows]).union(groups)
            for table in (self.carried, self.barred, self.rejected)
        )
        parted = most(self.parted - 1) >= 0
        return Rules(carried, barred, refused, most(self.confirmed), most(self.name), parted)

    def merged(self, a: Ints, b: Ints) -> "Rules":
        """Each `a` takes in its `b`. The answer is only for asking `cost` and `confirmed`."""
        carried, barred = (merged(t, a, b, len(self.name)) for t in (self.carried, self.barred))
        confirmed = self.confirmed.copy()
        confirmed[a] = np.maximum(confirmed[a], confirmed[b])
        return replace(self, carried=carried, barred=barred, confirmed=confirmed)

    def cost(self, a: Ints, b: Ints, sizes: Ints) -> Floats:
        """The log-odds against each pair of rows being one person.

        Large groups hold a few strays, so each further member of the smaller excuses a little.
        """
        one, two = self.confirmed[a], self.confirmed[b]
        ways = np.stack([self.carried.dot(a, self.barred, b), self.carried.dot(b, self.barred, a)])
        excused = p.STRAYS * (np.minimum(sizes[a], sizes[b]) - 1)
        forbidden = (ways.max(axis=0) >= FORBIDDEN) | (one != two) & (one >= 0) & (two >= 0)
        cost: Floats = np.where(forbidden, FORBIDDEN, np.maximum(ways.min(axis=0) - excused, 0))
        return cost

    def yielding(self, groups: Ints, standing: Floats) -> Floats:
        """For each row, the highest cost of being in its group with a row of higher `standing`."""
        cost = np.zeros(len(groups))
        for own, others in (self.carried, self.barred), (self.barred, self.carried):
            marks = others.union(groups)
            cell = marks.find(groups[others.rows], others.columns)
            best = largest(cell, standing[others.rows], len(marks.keys), -np.inf)
            at = marks.find(groups[own.rows], own.columns)
            beaten = np.append(best, -np.inf)[at] > standing[own.rows]
            costs = own.values[beaten] * marks.values[at[beaten]]
            cost = np.maximum(cost, largest(own.rows[beaten], costs, len(groups)))
        return cost


def read_rules(collection: Collection, roster: Roster) -> Rules:
    decided = collection.constraints
    confirmed, name = np.full((2, len(collection.faces.file) + len(collection.voices.file)), -1)
    spellings = [fold(given_first(given)) or given for given in decided.named.values()]
    confirmed[list(decided.named)] = renumber(np.array(spellings))
    name[list(decided.named)] = [roster.numbers[given] for given in decided.named.values()]
    rejected = [(u, roster.numbers[given]) for u, given in decided.not_named if name[u] < 0]
    refused = Sparse.of(*np.array(rejected, int).reshape(-1, 2).T)

    # Each entry: the units that carry marks and their marks, the same for barring, and the cost.
    named, parted = np.flatnonzero(name >= 0), np.zeros(len(name), bool)
    kinds = [(named, name[named], refused.rows, refused.columns, FORBIDDEN)]
    for leaving, staying in ((np.array(one), np.array(two)) for one, two in decided.apart):
        kinds.append((leaving, 0 * leaving, staying, 0 * staying, FORBIDDEN))
        parted[leaving] = True
    carried, barred, first = [], [], 0
    for carriers, marks, barrers, bars, cost in kinds + _observed(collection):
        carried.append((carriers, first + marks, np.full(len(marks), cost)))
        barred.append((barrers, first + bars, np.ones(len(bars))))
        first += int(max(marks.max(initial=0), bars.max(initial=0))) + 1
    one, two = (Sparse.of(*map(np.concatenate, zip(*t, strict=True))) for t in (carried, barred))
    return Rules(one, Sparse(two.keys, np.ones(len(two.keys))), refused, confirmed, name, parted)


def _observed(collection: Collection) -> list[tuple[Ints, Ints, Ints, Ints, float]]:
    """The faces of one photo, the speakers of one file, and tracks that are on screen together."""
    faces, voices = collection.faces, collection.voices
    stills = np.flatnonzero(faces.still)
    stills = stills[np.bincount(faces.file[stills], minlength=1)[faces.file[stills]] > 1]
    speakers = np.flatnonzero([seconds(turns) >= p.ENOUGH_SPEECH for turns in voices.turns])
    heard, file = len(faces.file) + speakers, voices.file[speakers]
    # A track carries a mark of its own, and bars those of the tracks on screen with it.
    one, two = overlapping(faces.file, faces.spans, p.TOGETHER_ON_SCREEN)
    tracks = np.union1d(one, two)
    return [
        (stills, faces.file[stills], stills, faces.file[stills], p.SEEN_TOGETHER),
        (heard, file, heard, file, p.HEARD_TOGETHER),
        (tracks, tracks, np.append(one, two), np.append(two, one), p.SEEN_TOGETHER),
    ]


def bundles(together: Sequence[Sequence[int]], rules: Rules) -> Ints:
    """Equal for units that are one person by decision: merged, or confirmed under one name.

    A name that is confirmed on two who were told apart, or seen together, is left to likeness.
    """
    count = len(rules.confirmed)
    bundle, merged = np.arange(count), np.zeros(count, bool)
    for units in map(list, together):
        # Only a merge that meets an earlier one needs a pass over the whole collection.
        members = np.isin(bundle, bundle[units]) if merged[units].any() else np.array(units)
        bundle[members], merged[units] = bundle[units[0]], True
    name = largest(bundle, rules.confirmed.astype(float), count, -1).astype(int)[bundle]
    by_name = np.where(name >= 0, count + name, bundle)
    namesakes = by_name[rules.yielding(by_name, bundle.astype(float)) > 0]
    return renumber(np.where(np.isin(by_name, namesakes), bundle, by_name))


def enforce(groups: Ints, bundle: Ints, rules: Rules, confidence: Floats) -> Ints:
    """Each unit's group, such that every decision holds whatever was inferred.

    A bundle goes whole to where most of it is. Of two that must be apart, the one that was taken
    away leaves, or else the unconfirmed or the less sure, and gets a number that no group has.
    """
    count, confirmed = len(groups), rules.confirmed >= 0
    homes = Sparse.of(bundle, groups, 1.0 + count * confirmed)
    home = homes.columns[winners(homes.rows, homes.values, count)[bundle]]
    keys = (confidence, -1.0 * rules.parted, 1.0 * confirmed)
    order = np.lexsort([largest(bundle, key, count, -1) for key in keys])
    leaving = bundle[rules.yielding(home, np.argsort(order)[bundle].astype(float)) >= FORBIDDEN]
    return np.where(np.isin(bundle, leaving), count + groups.max(initial=0) + bundle, home)
