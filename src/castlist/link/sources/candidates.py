"""What a source of names is given, and what it answers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from castlist.arrays.sparse import expand, largest, renumber
from castlist.core.arrays import Bools, Ints
from castlist.link import parameters as p
from castlist.link.cluster.identities import Identities
from castlist.link.collection import Collection
from castlist.link.roster import Roster
from castlist.link.terms import Terms
from castlist.link.timeline import Timeline


class Style(NamedTuple):
    """What is usual in a collection's photos and captions."""

    usual_score: float | None
    """The detector's median score for a file's clearest face."""
    full_names: float
    """The share of mentions with more than one word. A family's captions have few."""


@dataclass(frozen=True, eq=False)
class Context:
    """Everything that a source may read. `identities` are the faces or the voices, never both."""

    collection: Collection
    roster: Roster
    identities: Identities
    timelines: Mapping[int, Timeline]
    """By file, for each recording."""
    style: Style

    def everyone(self, mentions: Ints) -> tuple[Ints, Ints]:
        """Each of these mentions with each identity in its file, as identities and mentions."""
        file = self.identities.file
        order = np.argsort(file, kind="stable")
        start, end = np.searchsorted(file[order], self.roster.file[mentions] + [[0], [1]])
        which, at = expand(start, end - start)
        return order[at], mentions[which]


@dataclass(frozen=True, eq=False)
class Candidates:
    """One entry for each identity that a mention may mean. Its terms sum to the prior log-odds."""

    identity: Ints
    mention: Ints
    """In the roster."""
    slot: Ints
    """At most one of the candidates with the same slot is right. As a rule it is the mention."""
    terms: Terms

    @classmethod
    def of(
        cls, identity: Ints, mention: Ints, terms: Mapping[str, ArrayLike], exclusive: bool = True
    ) -> "Candidates":
        """Unless it is `exclusive`, a mention may be right for several identities at once."""
        # Two numbers are packed in one, and made negative so that it is no mention's.
        slot = mention if exclusive else ~(mention.astype(np.int64) << 32 | identity)
        return cls(identity, mention, slot, Terms.of(len(identity), terms))

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        if len(parts) == 1:
            return parts[0]
        columns = [np.stack([each.identity, each.mention, each.slot]) for each in parts]
        identity, mention, slot = np.hstack([np.zeros((3, 0), int), *columns])
        return cls(identity, mention, slot, Terms.stacked([part.terms for part in parts]))

    def __getitem__(self, rows: Bools) -> "Candidates":
        return Candidates(
            self.identity[rows], self.mention[rows], self.slot[rows], self.terms[rows]
        )


def tally(
    context: Context,
    meant: Iterable[tuple[int, Mapping[int, float]]],
    fuller: Mapping[int, int] = {},
) -> Candidates:
    """Candidates from timed mentions, each with the probability that it means each face or voice.

    The odds of all that give one identity one name add up. One person may have been taken for two,
    so both may have the name, but a stray vote is discounted by the name's votes for another.
    A mention that is in `fuller` votes for that one's name.
    """
    roster, identities = context.roster, context.identities
    votes: defaultdict[tuple[int, int], list[tuple[float, int]]] = defaultdict(list)
    for mention, units in meant:
        shares: defaultdict[int, float] = defaultdict(float)
        for unit, share in units.items():
            shares[identities.of_unit[unit]] += share * roster.strength[mention] * (1 - p.WRONG_CUE)
        for identity, share in shares.items():
            if share:
                cited = fuller.get(mention, mention)
                votes[identity, roster.name[cited]].append((share / (1 - share), cited))
    identity, name = np.array(list(votes), int).reshape(-1, 2).T
    log_odds = np.log([sum(odds for odds, _ in cast) for cast in votes.values()])
    contest = renumber(identities.file[identity].astype(np.int64) << 32 | name)
    best = largest(contest, log_odds, len(contest), -np.inf)[contest]
    terms = {"named at that time": log_odds, "more often another's name": 2 * (log_odds - best)}
    strongest = np.array([max(cast)[1] for cast in votes.values()], int)
    candidates = Candidates.of(identity, strongest, terms, exclusive=False)
    return candidates[candidates.terms.log_odds({}) > 2 * np.log(p.NEGLIGIBLE)]
