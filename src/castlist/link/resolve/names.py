"""What each cluster is called on the evidence of its members' files, and how that is spelt."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from castlist.arrays.sparse import Sparse, largest, total, winners
from castlist.core.arrays import Floats, Ints
from castlist.link import parameters as p
from castlist.link.constraints import Rules
from castlist.link.resolve.modalities import Both
from castlist.link.roster import Roster
from castlist.names.aliases import fullest


@dataclass(frozen=True, eq=False)
class Named:
    """One entry a cluster."""

    name: Ints
    """-1 for none."""
    probability: Floats
    anchor: Ints
    """The identity that gives the name most surely."""


def agreement(posteriors: Sparse, names: Ints, roster: Roster) -> tuple[Floats, Floats]:
    """Each row's probability of the name given for it, by any spelling, and of other names."""
    fits = roster.compatible(posteriors.columns, names[posteriors.rows])
    return (
        total(posteriors.rows, posteriors.values * fits, len(names)),
        total(posteriors.rows, posteriors.values * ~fits, len(names)),
    )


def name_clusters(both: Both, roster: Roster, rules: Rules) -> Named:
    """`rules` has a row a cluster."""
    count, cluster = len(both.size), both.cluster
    name = roster.likeliest(both.posteriors.regroup(cluster), count)
    name = np.where(rules.name >= 0, rules.name, name)

    own, other = agreement(both.posteriors, name[cluster], roster)
    member = both.belongs
    # Someone who is in a picture twice has its name whichever of the two faces takes it.
    by_file = Sparse.of(cluster, both.file, own * member)
    surest = largest(by_file.rows, by_file.values, count).clip(0, p.SUREST_NAME)
    support = total(cluster, own, count) ** 2 + 1e-12
    against = total(cluster, other * (other > 0.5), count) ** 2 * (both.size > 1) * (rules.name < 0)
    return Named(
        name, surest * support / (support + against), winners(cluster, own * member, count)
    )


def spell(
    confirmed: Mapping[int, str], roster: Roster, groups: Ints, name: Ints, cited: Ints
) -> list[str | None]:
    """A group's confirmed spelling, or else the best of its own mentions', or else the roster's.

    To the roster, "Mr Smith" and "Dr Smith" are one name, and each group must keep its own.
    """
    own, decided = defaultdict(list), defaultdict(list)
    spellings = np.bincount(np.fromiter(roster.numbers.values(), int))
    citing = np.flatnonzero(np.append(spellings[roster.name] > 1, False)[cited])
    for group, index in zip(groups[citing].tolist(), cited[citing].tolist(), strict=True):
        spelling = roster.mentions[index].name
        own[group, roster.numbers[spelling]].append(spelling)
    for unit, given in confirmed.items():
        decided[int(groups[unit]), roster.numbers[given]].append(given)
    spelt = {k: v[0] if len(set(v)) == 1 else fullest(v) for k, v in (own | decided).items()}
    usual = {number: spelling for spelling, number in sorted(roster.numbers.items())}
    keys = zip(groups.tolist(), name.tolist(), strict=True)
    return [spelt.get(key) or usual.get(key[1]) for key in keys]
