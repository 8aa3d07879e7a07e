"""Which presence takes which claim, given the priors and everyone's looks across the collection.

Three things about a pair are read from other files: how many look-alikes are given the name, how
many are not, and how well the presence resembles all who hold the name. Each round's
probabilities say who holds which name in the next.
"""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.claims import Pairs
from castlist.link.cues import Priors
from castlist.link.likeness import Likeness, sigmoid
from castlist.link.matching import Matching
from castlist.link.presences import Presences
from castlist.link.roster import Roster
from castlist.link.tally import Tally, blocks, largest, renumber, total
from castlist.link.vectors import dots, sums

LOOKS = np.array([1.0, -1.2, 0.12, 0.45, -1.0])
"""The weights of the three, in log-odds."""
_ALIKE = 0.67
"""Look-alikes are counted generously: as if there were the people to this power."""
_CONFIRMED = 8.0
"""A confirmed look-alike counts as this many captions."""
_ECHO = 0.1
"""What a holder of the name counts for when it is from the same occasion."""
_ROUNDS = 4
_STIFFNESS = 10.0
"""How firmly the weights of the cues are held to their starting values."""
_LESSONS = 2
_SHOWN = 12.0
"""Added to every pair while learning, so that each name takes some face."""


@dataclass(frozen=True, eq=False)
class Paired:
    pairs: Pairs
    chances: Floats
    """The probability of each pair."""
    beliefs: Tally
    """Presence by name, the probability from its own file's claims. 1 for a confirmed name."""


class Pairing:
    def __init__(self, pairs: Pairs, presences: Presences, roster: Roster, likeness: Likeness):
        self._pairs, self._presences, self._roster = pairs, presences, roster
        self._likeness = likeness
        self._matching = Matching(presences.file[pairs.presence], pairs.presence, pairs.claim)
        self._confirmed = np.flatnonzero(presences.rules.name >= 0)
        self._free = presences.rules.name[pairs.presence] < 0
        name = roster.name[pairs.mention]
        self._cells = Tally.of(
            np.concatenate([pairs.presence[self._free], self._confirmed]),
            np.concatenate([name[self._free], presences.rules.name[self._confirmed]]),
        )
        self._cell = self._cells.find(pairs.presence[self._free], name[self._free])
        # One entry for each pair and each name that may stand for the pair's own.
        self._pair, alias = roster.aliases.cells(name)
        self._alias, self._closeness = roster.aliases.columns[alias], roster.aliases.values[alias]
        self._own = self._cells.find(pairs.presence[self._pair], self._alias)
        self._claim = renumber(pairs.claim)
        self._share = 1 / np.bincount(self._claim)[self._claim]
        self._occasion = _occasions(presences, roster)
        shared = Tally.of(self._occasion[self._cells.rows], self._cells.columns)
        self._cell_occasion = shared.find(self._occasion[self._cells.rows], self._cells.columns)
        self._entry_occasion = shared.find(self._occasion[pairs.presence[self._pair]], self._alias)
        self._find_witnesses()

    def solve(self, priors: Priors, rounds: int = _ROUNDS) -> Paired:
        before = self._pairs.offset + self._pairs.cues @ priors.vector.astype(np.float32)
        chances = self._matching.solve(before + LOOKS[1] * self._lacking)
        for _ in range(rounds):
            chances = self._matching.solve(before + self._looks(chances))
        return Paired(self._pairs, chances, Tally(self._cells.keys, self._beliefs(chances)))

    def learn(self, priors: Priors) -> Priors:
        """Expectation-maximisation: move the weights until the cues alone predict the pairs that
        looks and cues together find. Where nobody recurs, looks say nothing and nothing moves.

        Only *which* face a name goes to is learnt, from photos with a face for every name. Looks
        cannot teach *whether* a name is shown: the people who recur are the ones who are also
        mentioned in their absence.
        """
        pairs, file = self._pairs, self._presences.file[self._pairs.presence]
        claim = self._claim
        faces, names = np.bincount(claim)[claim], np.bincount(pairs.presence)[pairs.presence]
        taught = self._free & pairs.cues.any(axis=1) & (faces >= np.maximum(names, 2))
        if not taught.any():
            return priors
        lesson, start = pairs[taught], priors.vector
        matching, weights = Matching(file[taught], lesson.presence, lesson.claim), start.copy()
        for _ in range(_LESSONS):
            looks = self._looks(self.solve(priors.reweighted(weights), 1).chances)[taught]
            for _ in range(4):
                before = _SHOWN + lesson.offset + lesson.cues @ weights
                expected = matching.solve(before)
                slope = (matching.solve(before + looks) - expected) @ lesson.cues
                curve = _covariance(lesson.cues, expected, lesson.claim)
                step = np.linalg.solve(
                    curve + _STIFFNESS * np.eye(len(start)), slope - _STIFFNESS * (weights - start)
                )
                weights += step / max(1.0, abs(step).max())
        return priors.reweighted(weights)

    def _find_witnesses(self) -> None:
        """For each pair, the look-alikes in other files that may have its name, and the rest."""
        presences, pairs, cells = self._presences, self._pairs, self._cells
        strength = np.array([mention.strength for mention in self._roster.mentions], float)
        say = largest(pairs.presence, strength[pairs.mention], len(presences))
        say[self._confirmed] = _CONFIRMED
        self._lacking = np.zeros(len(pairs.presence))
        found: list[tuple[Ints, Ints, Floats]] = []
        starts = np.searchsorted(self._pair, np.arange(len(pairs.presence) + 1))
        for block in blocks(len(pairs.presence), 50_000):
            own = pairs.presence[block]
            others = presences.neighbours[own]
            ratio = self._likeness.log_ratio(presences.scores[own])
            alike = sigmoid(ratio - _ALIKE * float(np.log(self._likeness.people))) * say[others]
            alike[(presences.file[others] == presences.file[own, None]) | (alike < 0.01)] = 0
            entries = np.arange(starts[block.start], starts[block.start + len(own)])
            entry, place = np.nonzero(alike[self._pair[entries] - block.start])
            row = self._pair[entries[entry]] - block.start
            cell = cells.find(others[row, place], self._alias[entries[entry]])
            row, place, cell = row[cell >= 0], place[cell >= 0], cell[cell >= 0]
            # A look-alike with two spellings of the name is still one witness.
            spellings = np.zeros(alike.shape)
            np.add.at(spellings, (row, place), 1)
            found.append((row + block.start, cell, alike[row, place] / spellings[row, place]))
            self._lacking[block] = np.log1p((alike * (spellings == 0)).sum(axis=1))
        self._lacking *= pairs.doubt
        self._witnesses = found

    def _beliefs(self, chances: Floats) -> Floats:
        beliefs = total(self._cell, chances[self._free], len(self._cells.keys))
        beliefs[self._presences.rules.name[self._cells.rows] >= 0] = 1
        return beliefs

    def _looks(self, chances: Floats) -> Floats:
        """What other files add to each pair's log-odds."""
        looks: Floats = self.witnessed(chances) @ LOOKS
        return looks

    def witnessed(self, chances: Floats) -> Floats:
        """[pair, 3] what other files say: given, lacking and resembling."""
        cells, count, points = self._cells, len(chances), self._presences.points
        beliefs = self._beliefs(chances)
        given = np.zeros(count)
        for pair, cell, alike in self._witnesses:
            again = self._occasion[self._pairs.presence[pair]] == self._occasion[cells.rows[cell]]
            given += total(
                pair, alike * (0.3 + 0.7 * beliefs[cell]) * np.where(again, _ECHO, 1), count
            )

        # The mean score with the name's holders, less most of this occasion's and all of its own.
        presence = self._pairs.presence[self._pair]
        holders, scores = np.zeros((2, len(presence)))
        for cell_of, entry_of, weight in (
            (cells.columns, self._alias, 1),
            (self._cell_occasion, self._entry_occasion, _ECHO - 1),
        ):
            size, at = int(cell_of.max(initial=0)) + 1, np.flatnonzero(entry_of >= 0)
            at = at[entry_of[at] < size]
            summed = sums(cell_of, points, cells.rows, beliefs, size)
            holders[at] += weight * total(cell_of, beliefs, size)[entry_of[at]]
            scores[at] += weight * dots(points, presence[at], summed, entry_of[at])
        own = _ECHO * np.append(beliefs, 0)[self._own]
        holders = total(self._pair, (holders - own) * self._closeness, count).clip(1e-3)
        scores -= own * self._presences.lengths[presence]
        scores = total(self._pair, scores * self._closeness, count) / holders
        resembling = self._likeness.log_ratio(scores).clip(-6, 8) * holders / (holders + 0.5)
        # How often the name, in other files, turned out to be nobody's there.
        name, names = self._roster.name[self._pairs.mention], len(self._roster.keys)
        shown = total(self._claim, chances, 0)[self._claim]
        others = total(name, self._share, names)[name] - 1
        found = total(name, chances, names)[name] - shown
        absent = np.log((others + 1) / (np.maximum(found, 0) + 1)) * self._pairs.doubt.clip(0, 1)
        columns = (
            np.log1p(given),
            self._lacking,
            resembling.clip(0),
            resembling.clip(None, 0),
            absent,
        )
        return np.stack(columns, axis=1)


def _occasions(presences: Presences, roster: Roster) -> Ints:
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


def _covariance(cues: Floats, chances: Floats, claim: Ints) -> Floats:
    """The covariance of the summed cues, were each claim to choose by itself."""
    weighted, claim = cues * chances[:, None], renumber(claim)
    expected = np.stack([total(claim, column, 0) for column in weighted.T])
    covariance: Floats = weighted.T @ cues - expected @ expected.T
    return covariance
