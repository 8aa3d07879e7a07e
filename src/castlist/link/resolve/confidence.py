"""Names pass from look to look within a person, and grow less sure with each step."""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.link.arrays.sparse import Sparse, largest, winners
from castlist.link.constraints import Rules
from castlist.link.resolve.modalities import Sides
from castlist.link.resolve.names import Named, agreement
from castlist.link.resolve.people import People, Step
from castlist.link.roster import Roster

_CORRECTED = 0.2
"""A caption for another name cuts the odds on a confirmed one to no less than this."""
_UNMENTIONED = 0.25
"""The odds on a name are cut to this where the photo's own caption names others and not it."""


@dataclass(frozen=True, eq=False)
class Flow:
    name: Ints
    """Each look's: its person's."""
    chance: Floats
    via: dict[int, Step]
    """For a look that has its name from another, the step, with `one` in this look."""
    doubt: Floats
    """The probability that a conflict is real, and the other side's name is right."""
    confirmed: Bools
    """Whether the look has a confirmed member."""


def flow(sides: Sides, roster: Roster, rules: Rules, named: Named, people: People) -> Flow:
    """`rules` has a row a look."""
    person, look = people.of_look, sides.look[sides.presence]
    # A person's name is a confirmed one, or else the surest, with a full name preferred.
    standing = named.chance * (1 + 1e-3 * np.log(sides.size)) + 2 * (rules.name >= 0)
    standing += 0.2 * ((named.chance > 0.5) & (np.append(roster.words, 0)[named.name] > 1))
    name = named.name[winners(person, standing, sides.looks)[person]]
    has = np.flatnonzero(named.name >= 0)
    chance, other = agreement(Sparse.of(has, named.name[has], named.chance[has]), name, roster)

    steps = defaultdict(list)
    for step in people.steps:
        steps[int(look[step.two])].append(step)
        steps[int(look[step.one])].append(step._replace(one=step.two, two=step.one))
    via: dict[int, Step] = {}
    queue = [(-chance[source], source) for source in steps if chance[source] > 0]
    heapq.heapify(queue)
    while queue:
        _, source = heapq.heappop(queue)
        for step in steps[source]:
            target = int(look[step.one])
            arrives = _scale_odds(chance[source] * step.chance, 1 - other[target] * step.chance)
            if arrives > chance[target] + 1e-9:
                chance[target], via[target] = arrives, step
                heapq.heappush(queue, (-float(arrives), target))

    doubt = np.zeros(sides.looks)
    for step in people.conflicts:
        ends = look[[step.one, step.two]]
        # A look that many files agree on is shaken less by one contrary scene.
        weight = np.minimum(sides.size[ends[::-1]] / sides.size[ends], 1)
        doubt[ends] = np.maximum(doubt[ends], chance[ends[::-1]] * step.chance * weight)
    return Flow(name, chance, via, doubt, rules.name >= 0)


def confidences(sides: Sides, roster: Roster, flowed: Flow, photos: Bools) -> Floats:
    """For each presence, the probability that its person's name is its own."""
    name = flowed.name[sides.look]
    own, other = agreement(sides.beliefs, name, roster)
    spread: Floats = flowed.chance[sides.look] * sides.membership
    # A caption for another name is outweighed only by a decision, and a close likeness to it.
    overruled = _scale_odds(spread, np.maximum(1 - other, _CORRECTED))
    spread = np.where(flowed.confirmed[sides.look], overruled, spread * (1 - other))
    spread = _scale_odds(spread, np.where(photos & (own == 0) & (other > 0), _UNMENTIONED, 1))
    confidence = _scale_odds(np.maximum(own, spread).clip(0, 0.999), 1 - flowed.doubt[sides.look])
    # Two faces in one photo do not share a name that its caption gives once.
    rivals = np.flatnonzero(photos & (name >= 0))
    contest = np.unique(sides.file[rivals] << 32 | name[rivals], return_inverse=True)[1]
    best = largest(contest, confidence[rivals], len(rivals))[contest]
    beaten = confidence[rivals] < best
    confidence[rivals[beaten]] = np.minimum(confidence[rivals], 1 - best)[beaten]
    return confidence


def _scale_odds(chance: Floats, factor: Floats) -> Floats:
    scaled: Floats = chance * factor / np.maximum(chance * factor + 1 - chance, 1e-12)
    return scaled
