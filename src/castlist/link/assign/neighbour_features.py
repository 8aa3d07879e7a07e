"""What the rest of the collection says about a pairing of a presence with a name."""

from typing import NamedTuple

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import Sparse, blocks, largest, renumber, total
from castlist.link.arrays.vectors import dots, sums
from castlist.link.cluster.calibration import Likeness, sigmoid
from castlist.link.cluster.identities import Identities
from castlist.link.roster import Roster
from castlist.link.sources.candidates import Pairs

WEIGHTS = {
    "lacking": -0.95,  # the log of the look-alikes whose files have names, but not this one
    "contradicted": -0.4,  # how much surer the likeness is to those than to any that have it
    "vouched": 0.35,  # the reverse, from other occasions, against the file's best such face
    "given": 1.1,  # the log of the look-alikes that are given the name
    "like": 0.1,  # the log likelihood ratio against all who hold the name, where positive
    "unlike": 0.45,  # and where negative
    "absent": -1.0,  # the log of the name's mentions elsewhere over those that found a face
}
_ALIKE = 0.67
"""Look-alikes are counted generously: as if there were the people to this power."""
_CONFIRMED = 8.0
"""A confirmed look-alike counts as this many captions."""
_SUREST = 10.0
"""No likeness has a higher log likelihood ratio: there are twins, and files with wrong names."""
_ECHO = 0.3
"""What a holder of the name counts for when it is from the same occasion."""


class _Holders(NamedTuple):
    """Which cells go `into` which of `size` sums, and which sum each entry is to `read`."""

    weight: float
    size: int
    cells: Ints
    into: Ints
    entries: Ints
    read: Ints


class NeighbourFeatures:
    """A *cell* is a presence and a name that it may have. An *entry* is a pair and an alias."""

    def __init__(self, pairs: Pairs, presences: Identities, roster: Roster, likeness: Likeness):
        self._pairs, self._presences, self._likeness = pairs, presences, likeness
        self._names, self._name = len(roster.keys), roster.name[pairs.mention]
        confirmed = np.flatnonzero(presences.rules.name >= 0)
        # A confirmed presence holds its own name for certain. Its file may still call it by a
        # former one, which is a witness to who is meant, and never a belief.
        self._free = free = ~roster.compatible(self._name, presences.rules.name[pairs.presence])
        self._cells = cells = Sparse.of(
            np.concatenate([pairs.presence[free], confirmed]),
            np.concatenate([self._name[free], presences.rules.name[confirmed]]),
        )
        self._cell = cells.find(pairs.presence[free], self._name[free])
        own = presences.rules.name[cells.rows]
        self._certain = own == cells.columns
        self._former = (own >= 0) & ~self._certain
        self._claim = renumber(pairs.claim)

        self._pair, alias = roster.aliases.cells(self._name)
        self._alias, self._closeness = roster.aliases.columns[alias], roster.aliases.values[alias]
        self._own = cells.find(pairs.presence[self._pair], self._alias)

        self._occasion = occasion = _occasions(presences, roster)
        shared = Sparse.of(occasion[cells.rows], cells.columns)
        of_cell = shared.find(occasion[cells.rows], cells.columns)
        of_entry = shared.find(occasion[pairs.presence[self._pair]], self._alias)
        self._held = (
            self._holders(cells.columns, self._alias, 1),
            self._holders(of_cell, of_entry, _ECHO - 1),
        )

        strength = np.array([mention.strength for mention in roster.mentions], float)
        self._say = largest(pairs.presence, strength[pairs.mention], len(presences))
        self._say[confirmed] = _CONFIRMED
        # Where a file has fewer names than faces, a face may just have gone unmentioned.
        share = 1 / np.bincount(self._claim)[self._claim]
        self._covered = total(pairs.presence, share, len(presences)).clip(0, 1) ** 2
        self._covered[confirmed] = 1
        self._mentioned = total(self._name, share, self._names)[self._name]

        # The first three kinds of testimony do not change from round to round.
        self._settled = np.zeros((len(pairs.presence), 3))
        self._for = [self._question(block) for block in blocks(len(pairs.presence), 20_000)]
        vouched = self._settled[:, 2]
        vouched -= largest(self._claim, vouched, len(vouched))[self._claim]

    def beliefs(self, chances: Floats) -> Sparse:
        """Presence by name, the probability by its own file's claims; 1 for a confirmed name."""
        return Sparse(self._cells.keys, self._in_cells(chances)).where(~self._former)

    def _in_cells(self, chances: Floats) -> Floats:
        beliefs = total(self._cell, chances[self._free], len(self._cells.keys))
        beliefs[self._certain] = 1
        return beliefs

    def log_odds(self, chances: Floats | None) -> Floats:
        """What is added to each pair's log-odds, given every pair's probability so far."""
        testimony = self._settled if chances is None else self.testimony(chances)
        log_odds: Floats = testimony @ np.array(list(WEIGHTS.values()))[: testimony.shape[1]]
        return log_odds

    def testimony(self, chances: Floats) -> Floats:
        """[pair, kind] in the order of WEIGHTS."""
        beliefs = self._in_cells(chances)
        given = np.zeros(len(chances))
        for block, pair, cell, alike in self._for:
            given[block] = total(pair, alike * (0.3 + 0.7 * beliefs[cell]), len(given[block]))
        ratio = self._resemblance(beliefs)
        found = total(self._name, chances, self._names)[self._name]
        found -= total(self._claim, chances, 0)[self._claim]
        absent = np.log(self._mentioned / (found.clip(0) + 1)) * self._pairs.doubt.clip(0, 1)
        return np.column_stack(
            [self._settled, np.log1p(given), ratio.clip(0), ratio.clip(None, 0), absent]
        )

    def _question(self, block: slice) -> tuple[slice, Ints, Ints, Floats]:
        """Sort the look-alikes of a block of pairs into those that may have the name, which are
        returned as pair, cell and weight, and the rest."""
        presences, people = self._presences, self._likeness.people
        own = self._pairs.presence[block]
        others = presences.neighbours[own]
        ratio = self._likeness.log_ratio(presences.scores[own])
        alike = sigmoid(ratio - _ALIKE * float(np.log(people))) * self._say[others]
        alike[(presences.file[others] == presences.file[own, None]) | (alike < 0.01)] = 0

        entries = np.arange(*np.searchsorted(self._pair, [block.start, block.stop]))
        entry, place = np.nonzero(alike[self._pair[entries] - block.start])
        pair = self._pair[entries[entry]] - block.start
        cell = self._cells.find(others[pair, place], self._alias[entries[entry]])
        pair, place, cell = pair[cell >= 0], place[cell >= 0], cell[cell >= 0]
        spellings = np.bincount(pair * alike.shape[1] + place, minlength=alike.size)
        spellings = spellings.reshape(alike.shape)

        lacks, odds = spellings == 0, alike * np.exp(ratio.clip(-20, _SUREST)) / people
        contrary = (odds * lacks).sum(axis=1)
        covered = (odds * lacks * self._covered[others]).sum(axis=1) / (contrary + 1e-9)
        again = self._occasion[others] == self._occasion[own, None]
        self._settled[block, 0] = np.log1p((alike * lacks).sum(axis=1))
        self._settled[block, 1] = covered * np.log1p(contrary / (1 + (odds * ~lacks).sum(axis=1)))
        self._settled[block, :2] *= self._pairs.doubt[block, None]
        self._settled[block, 2] = np.log1p((odds * (~lacks & ~again)).sum(axis=1) / (1 + contrary))

        # A look-alike with two spellings of the name is still one witness.
        weight = alike[pair, place] / spellings[pair, place]
        weight[again[pair, place]] *= _ECHO
        weight[self._former[cell]] /= _CONFIRMED
        return block, pair.astype(np.int32), cell.astype(np.int32), weight.astype(np.float32)

    def _holders(self, of_cell: Ints, of_entry: Ints, weight: float) -> _Holders:
        """Most names have no holder but the presence itself, and need no sum of vectors."""
        size = int(max(of_cell.max(initial=0), of_entry.max(initial=0))) + 1
        others = np.bincount(of_cell, minlength=size)[of_entry] > (self._own >= 0)
        entries = np.flatnonzero((of_entry >= 0) & others)
        wanted, read = np.unique(of_entry[entries], return_inverse=True)
        cells = np.flatnonzero(np.isin(of_cell, wanted))
        into = np.searchsorted(wanted, of_cell[cells])
        return _Holders(weight, len(wanted), cells, into, entries, read)

    def _resemblance(self, beliefs: Floats) -> Floats:
        """By the mean score with the name's holders, less most of this occasion's and itself."""
        centres, count = self._presences.centres, len(self._name)
        holders, scores = np.zeros((2, len(self._pair)))
        for weight, size, cells, into, entries, read in self._held:
            presence, own = self._pairs.presence[self._pair[entries]], self._own[entries]
            itself = np.where(own < 0, 0, beliefs[own])
            summed = sums(into, centres.means, self._cells.rows[cells], beliefs[cells], size)
            score = dots(centres.means, presence, summed, read)
            holders[entries] += weight * (total(into, beliefs[cells], size)[read] - itself)
            scores[entries] += weight * (score - itself * centres.traits.length[presence])
        holders = total(self._pair, holders * self._closeness, count).clip(0)
        scores = total(self._pair, scores * self._closeness, count) / holders.clip(1e-3)
        ratio: Floats = self._likeness.log_ratio(scores).clip(-6, 8) * holders / (holders + 0.5)
        return ratio


def _occasions(presences: Identities, roster: Roster) -> Ints:
    """Equal for presences whose captions open with the same two names.

    A set of pictures of one event repeats one caption. It is hardly more than one witness to
    which of the two is which. A confirmed presence stands alone.
    """
    first = np.flatnonzero(np.diff(roster.file, prepend=-1))
    first = first[np.append(roster.file, -1)[first + 1] == roster.file[first]]
    two = np.sort([roster.name[first], roster.name[first + 1]], axis=0)
    opening = np.full(max(roster.file.max(initial=0), presences.file.max(initial=0)) + 1, -1)
    opening[roster.file[first]] = two[0] << 32 | two[1]
    key = opening[presences.file]
    return renumber(np.where((key < 0) | (presences.rules.name >= 0), ~np.arange(len(key)), key))
