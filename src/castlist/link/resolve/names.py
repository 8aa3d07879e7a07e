"""What each look is called, on the evidence of its own members' files."""

from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import Sparse, largest, total, winners
from castlist.link.constraints import Rules
from castlist.link.resolve.modalities import Sides
from castlist.link.roster import Roster

_FOLDER_TRUST = 4.0
"""How much likelier a folder's word is to be a person's name, once one face runs through it."""


@dataclass(frozen=True, eq=False)
class Named:
    """One entry a look."""

    name: Ints
    """-1 for none."""
    chance: Floats
    anchor: Ints
    """The presence that gives the name most surely."""
    second: Ints
    """The next, or -1."""
    folder: Ints
    """The folder's mention, where that is what gives the name; else -1."""


def agreement(beliefs: Sparse, names: Ints, roster: Roster) -> tuple[Floats, Floats]:
    """Each row's belief in the name given for it, by any spelling, and in other names."""
    fits = roster.compatible(beliefs.columns, names[beliefs.rows])
    return (
        total(beliefs.rows, beliefs.values * fits, len(names)),
        total(beliefs.rows, beliefs.values * ~fits, len(names)),
    )


def name_looks(sides: Sides, roster: Roster, rules: Rules) -> Named:
    """`rules` has a row a look."""
    mass = sides.beliefs.regroup(sides.look)
    columns = np.append(mass.columns, -1)
    # Of two spellings that are about as well supported, the one without extra words.
    brevity = 0.7 ** np.maximum(roster.words[mass.columns] - 2, 0)
    pooled = mass.times(roster.aliases).get(mass.rows, mass.columns)
    name = columns[winners(mass.rows, pooled + mass.values * brevity, sides.looks)]
    # Where captions say "Bush" more often than "George W. Bush", the fuller name is the answer.
    fuller = (roster.words[name[mass.rows]] == 1) & (roster.words[mass.columns] > 1)
    fuller &= (mass.values > 0.4) & roster.compatible(mass.columns, name[mass.rows])
    options = mass.where(fuller)
    better = np.append(options.columns, -1)[
        winners(options.rows, options.values * brevity[fuller], sides.looks)
    ]
    name = np.where(rules.name >= 0, rules.name, np.where(better >= 0, better, name))

    own, other = agreement(sides.beliefs, name[sides.look], roster)
    support = total(sides.look, own, sides.looks) ** 2 + 1e-12
    against = total(sides.look, other * (other > 0.5), sides.looks) ** 2
    weight = own * sides.membership
    chance = largest(sides.look, weight, sides.looks)
    # A lone presence's doubts are already in its own probability.
    chance *= np.where((sides.size > 1) & (rules.name < 0), support / (support + against), 1)
    anchor = winners(sides.look, weight, sides.looks)
    weight[anchor] = 0
    second = winners(sides.look, weight, sides.looks)
    second[weight[second] < 0.5] = -1
    named = Named(name, chance, anchor, second, np.full(sides.looks, -1))
    _add_folders(named, sides, roster, rules)
    return named


def _add_folders(named: Named, sides: Sides, roster: Roster, rules: Rules) -> None:
    """A folder says one thing once, however many files it holds: it names the look that recurs
    there, and nobody where several do so alike, or none."""
    said = np.flatnonzero([m.source == "folder" and m.role != "absent" for m in roster.mentions])
    folders = Sparse.of(roster.file[said], roster.name[said])
    mention = np.zeros(len(folders.keys), int)
    mention[folders.find(roster.file[said], roster.name[said])] = said
    presence, cell = folders.cells(sides.file)
    seen = Sparse.of(sides.look[presence], folders.columns[cell])
    look, name = seen.rows, seen.columns
    example = winners(
        seen.find(sides.look[presence], folders.columns[cell]),
        sides.membership[presence],
        len(look),
    )
    # A folder's faces compete for its name, and so do its voices.
    contest, contests = 2 * name + (look >= sides.face_looks), 2 * len(roster.keys)
    kind = presence >= sides.face_presences
    occupied = np.unique(2 * cell + kind)
    files = np.bincount(2 * folders.columns[occupied // 2] + occupied % 2, minlength=contests)

    fits = roster.compatible(name, named.name[look])
    otherwise = np.where(fits, 1 + 20 * named.chance[look], 1 - named.chance[look])
    allowed = (rules.decided.barred.get(look, name) == 0) & (rules.name[look] < 0)
    weight = seen.values**3 * (seen.values / sides.size[look]) ** 0.5 * otherwise
    weight *= allowed | fits
    lead = weight / (total(contest, weight, contests)[contest] + 1e-12)
    strength = np.array([roster.mentions[m].strength for m in mention[cell[example]].tolist()])
    trust = strength * np.minimum(seen.values, _FOLDER_TRUST)
    chance = trust / (trust + 1 - strength + 1e-12) * lead
    chance *= np.minimum(2 * seen.values / files[contest], 1) * allowed

    best = winners(look, chance, sides.looks)
    best = best[best >= 0]
    best = best[chance[best] > np.maximum(named.chance[look[best]], 0.05)]
    won = look[best]
    keeps = fits[best] & (named.chance[won] > 0.5)
    named.name[won] = np.where(keeps, named.name[won], name[best])
    named.chance[won], named.anchor[won] = chance[best], presence[example[best]]
    named.folder[won], named.second[won] = mention[cell[example[best]]], -1
