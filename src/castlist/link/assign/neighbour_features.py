"""What the rest of the collection says of a candidate: what its look-alikes are called."""

from datetime import timedelta
from functools import partial

import numpy as np

from castlist.arrays.odds import logit, sigmoid
from castlist.arrays.sparse import Sparse, by_index, largest, ranks, renumber, total
from castlist.arrays.threads import in_blocks
from castlist.arrays.vectors import dots
from castlist.core.arrays import Bools, Floats, Ints
from castlist.link import parameters as p
from castlist.link.cluster.identities import Identities
from castlist.link.sources.candidates import Candidates, Context
from castlist.link.terms import Terms


class NeighbourFeatures:
    """A *holder* of a name is an identity that is a candidate for it, or is confirmed under it.

    `alone` is each candidate's probability by its own file alone.
    """

    def __init__(
        self, context: Context, candidates: Candidates, recurrence: Floats, alone: Floats
    ) -> None:
        identities, roster = context.identities, context.roster
        self._identities, self._roster, self._recurrence = identities, roster, recurrence
        self._identity = identity = candidates.identity
        self._name = name = roster.name[candidates.mention]
        self._slot = slot = renumber(candidates.slot)
        self._occasion = occasion = _occasions(context)
        count, self._confirmed = len(identities), identities.rules.name >= 0
        self._counted = recurrence > 0

        # How much each identity's word counts: as its surest mention, or as several captions.
        say = largest(identity, roster.strength[candidates.mention] * self._counted, count)
        say[self._confirmed] = p.CONFIRMED_CAPTIONS
        # Where a file has fewer names than faces, a face may just have gone unmentioned.
        share = 1 / np.bincount(slot)[slot]
        covered = np.maximum(total(identity, share, count).clip(0, 1) ** 2, self._confirmed)
        self._told = told = renumber(occasion[identity].astype(np.int64) << 32 | name)
        self._once = 1 / total(told, share, 0)[told]  # a name is told once on an occasion
        self._mentioned = total(name, share * self._once, 0)[name]

        held, theirs = self._holders(np.ones(len(identity))), self._holders(alone).values
        row, other, alike, odds = _look_alikes(identities, identity, say)
        cell = held.find(other, name[row])
        holds, again = cell >= 0, occasion[other] == occasion[identity[row]]

        def summed(values: Floats) -> Floats:
            return total(row, values, len(identity))

        contrary, agreeing = summed(odds * ~holds), summed(odds * holds)
        surely = summed(odds * ~holds * covered[other]) / (contrary + 1e-9)
        vouched = np.log1p(summed(odds * holds) / (1 + contrary))
        # One text is one piece of evidence, so an occasion's photos are averaged, not added up.
        theirs, ours = (logit(x.clip(p.NEGLIGIBLE, 1 - p.NEGLIGIBLE)) for x in (theirs, alone))
        burst = alike * (holds & again)
        lead = summed(burst * (np.append(theirs, 0)[cell] - ours[row]))
        self._fixed = {
            "other photos with this caption": lead / (1 + summed(burst)),
            "look-alikes lack the name": recurrence * np.log1p(summed(alike * ~holds)),
            "those are the more alike": recurrence * surely * np.log1p(contrary / (1 + agreeing)),
            "another face recurs with it": largest(slot, vouched, len(slot))[slot] - vouched,
        }
        # A confirmed identity's former name counts as one caption.
        sure = np.flatnonzero(self._confirmed[other])
        agrees = roster.compatible(name[row[sure]], identities.rules.name[other[sure]])
        alike[sure[~agrees]] /= p.CONFIRMED_CAPTIONS
        self._edges = row[holds & ~again], cell[holds & ~again], alike[holds & ~again]

    def terms(self, marginals: Floats | None) -> Terms:
        """Given each candidate's probability so far, if there is one yet."""
        terms = self._fixed if marginals is None else self._fixed | self._changing(marginals)
        return Terms.of(len(self._name), {k: v * self._counted for k, v in terms.items()})

    def _changing(self, marginals: Floats) -> dict[str, Floats]:
        holders, count = self._holders(marginals), len(marginals)
        row, cell, alike = self._edges
        held = total(row, alike * np.minimum(holders.values[cell], 1), count)
        found = marginals * self._once
        found = total(self._name, found, 0)[self._name] - total(self._told, found, 0)[self._told]
        unfound = np.log(self._mentioned / (found.clip(0) + 1))
        holders = holders.where(holders.values > p.NEGLIGIBLE)
        holders = holders.where(ranks(holders.columns, -holders.values) < p.NEIGHBOURS)
        by_name = Sparse.of(holders.columns, holders.rows, holders.values.clip(0, 1))
        mean, agreeing, contrary = in_blocks(partial(self._resemblance, by_name), count, 2**14)
        return {
            "look-alikes have the name": np.log1p(held),
            "unlike the name's holders": -mean.clip(None, 0) / (1 + held),
            "another face has it elsewhere": np.log1p(contrary) / (1 + agreeing + held),
            "often named when absent": unfound * self._recurrence.clip(0, 1),
        }

    def _holders(self, marginals: Floats) -> Sparse:
        """Identity by name: the probability that it has that name, by any of its spellings."""
        aliases = Sparse(self._roster.aliases.keys, np.ones(len(self._roster.aliases.keys)))
        return self.posteriors(marginals, self._counted).times(aliases)

    def posteriors(self, marginals: Floats, kept: Bools) -> Sparse:
        """Identity by name: the sum of these candidates' probabilities, and 1 if confirmed."""
        confirmed = np.flatnonzero(self._confirmed)
        return Sparse.of(
            np.append(self._identity[kept], confirmed),
            np.append(self._name[kept], self._identities.rules.name[confirmed]),
            np.append(marginals[kept], np.ones(len(confirmed))),
        )

    def _resemblance(self, by_name: Sparse, block: slice) -> tuple[Floats, Floats, Floats]:
        """Each candidate against the name's surest holders on other occasions.

        Returns its mean log likelihood ratio with them, and the sums of the occasions' log
        likelihood ratios that are for it and against. On each, the name is one holder's or none's.
        """
        points, occasion, identity = self._identities.points, self._occasion, self._identity[block]
        (row, cell), count = by_name.cells(self._name[block]), len(identity)
        elsewhere = occasion[identity[row]] != occasion[by_name.columns[cell]]
        row, cell = row[elsewhere], cell[elsewhere]
        own, other, weight = identity[row], by_name.columns[cell], by_name.values[cell]
        crowding = (points.traits.crowding[own] + points.traits.crowding[other]) / 2
        cosines = dots(points.means, own, points.means, other)
        ratio = self._identities.likeness.log_ratio(cosines, crowding)
        ratio = ratio.clip(-p.SUREST_LIKENESS, p.SUREST_LIKENESS)
        held = Sparse.of(row, occasion[other], weight)
        gain = total(held.find(row, occasion[other]), weight * np.expm1(ratio - 2), 0)
        each = np.log1p((1 - p.NEGLIGIBLE) * gain / np.maximum(held.values, 1))
        mean = total(row, weight * ratio, count) / (total(row, weight, count) + 0.5)
        return mean, total(held.rows, each.clip(0), count), total(held.rows, (-each).clip(0), count)


def _look_alikes(
    identities: Identities, asked: Ints, say: Floats
) -> tuple[Ints, Ints, Floats, Floats]:
    """For each look-alike in another file: the place in `asked`, the look-alike, how much its
    word counts, and that times the odds that the two are one person."""
    (own, other), people = identities.alike, identities.likeness.people
    ratio = np.minimum(identities.ratios, p.SUREST_LIKENESS)
    alike = sigmoid(ratio - p.ALIKE * np.log(people)) * say[other]
    kept = np.flatnonzero((alike > p.NEGLIGIBLE) & (identities.file[own] != identities.file[other]))
    row, at = Sparse.of(own[kept], kept).cells(asked)
    edge = kept[at]
    return row, other[edge], alike[edge], (alike * np.exp(ratio) / people)[edge]


def _occasions(context: Context) -> Ints:
    """Equal for identities whose files open with the same two names, or have one name under the
    same caption or on the same day.

    A set of pictures of one event repeats one caption, which hardly says more than once who is
    who. A confirmed identity stands alone.
    """
    roster, identities, taken = context.roster, context.identities, context.collection.files.taken
    opening, texts = ~np.arange(len(taken)), dict[object, int]()
    for file, (first, *rest) in by_index(roster.file, np.arange(len(roster.file))).items():
        if rest:
            key = frozenset((roster.name[first], roster.name[rest[0]]))
            opening[file] = texts.setdefault(key, len(texts))
        elif (only := roster.mentions[first]).source == "caption" and only.detail not in only.name:
            opening[file] = texts.setdefault(only.detail, len(texts))
        elif np.isfinite(day := taken[file] // timedelta(days=1).total_seconds()):
            opening[file] = texts.setdefault((roster.name[first], day), len(texts))
    alone = ~(len(opening) + np.arange(len(identities)))
    return renumber(np.where(identities.rules.name >= 0, alone, opening[identities.file]))
