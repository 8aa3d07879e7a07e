"""The last word on groups: whatever was inferred, every rule holds.

Clusters are formed without knowing which will be united, and large ones are united in spite of a
stray member. Here the units that must be one person are brought together, and the strays leave.
"""

from collections.abc import Sequence

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.link.arrays.sparse import Sparse, by_index, largest, renumber, winners
from castlist.link.constraints import Held, Rules


def bundles(together: Sequence[Sequence[int]], rules: Rules) -> Ints:
    """Equal for units that are one person by decision: merged, or confirmed under one name.

    A name that is confirmed on two who cannot be one is left to their looks to sort out.
    """
    count = len(rules.confirmed)
    bundle = np.arange(count)
    if together or (rules.confirmed >= 0).any():
        merged = np.zeros(count, bool)
        for units in map(list, together):
            # Only a merge that meets an earlier one needs a pass over the whole collection.
            members = np.isin(bundle, bundle[units]) if merged[units].any() else np.array(units)
            bundle[members], merged[units] = bundle[units[0]], True
        name = largest(bundle, rules.confirmed.astype(float), count, -1).astype(int)[bundle]
        by_name = np.where(name >= 0, count + name, bundle)
        bundle = np.where(_troubled(by_name, rules), bundle, by_name)
    return renumber(bundle)


def settle(groups: Ints, bundle: Ints, rules: Rules, typical: Floats) -> Ints:
    """Each unit's group. One that had to leave gets a number that none of `groups` has."""
    count = len(groups)
    confirmed = rules.confirmed >= 0
    homes = Sparse.of(bundle, groups, 1.0 + count * confirmed)
    groups = homes.columns[winners(homes.rows, homes.values, count)[bundle]]
    troubled = np.flatnonzero(_troubled(groups, rules))
    fresh = int(homes.columns.max(initial=0)) + 1
    for units in by_index(groups[troubled], troubled).values():
        parts = list(by_index(bundle[units], np.array(units)).values())
        parts.sort(key=lambda p: (confirmed[p].any(), len(p), typical[p].max()), reverse=True)
        staying = Held.of(rules, parts[0])
        for part in parts[1:]:
            held = Held.of(rules, part)
            if staying.forbids(held) or staying.seen_with(held):
                groups[part] = fresh + bundle[part]
            else:
                staying.take(held)
    return groups


def _troubled(groups: Ints, rules: Rules) -> Bools:
    """For each unit, whether any two of its group bar each other."""
    broken = []
    for marks in rules.decided, rules.observed:
        unit, mark = marks.barred.rows, marks.barred.columns
        carried = marks.carried.regroup(groups).get(groups[unit], mark)
        broken.append(groups[unit[carried > marks.carried.get(unit, mark)]])
    return np.isin(groups, np.concatenate(broken))
