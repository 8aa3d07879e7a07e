"""Keeping a person's id from one link to the next."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple


class Ids(NamedTuple):
    people: dict[int, int]
    """The id of each new group."""
    merged: dict[int, int]
    """Where each id that is gone now leads."""


def inherit(sizes: Mapping[int, int], overlaps: Counter[tuple[int, int]], last_person: int) -> Ids:
    """Give each group the id of the old person that it overlaps most, if no other has more claim.

    `overlaps` counts the rows of each (group, old person). Other groups get ids above
    `last_person`, the largest group first.
    """
    people: dict[int, int] = {}
    heirs: dict[int, int] = {}
    taken = set()
    for group, old in sorted(overlaps, key=lambda pair: (-overlaps[pair], pair[1])):
        heirs.setdefault(old, group)
        if group not in people and old not in taken:
            people[group] = old
            taken.add(old)
    fresh = sorted((group for group in sizes if group not in people), key=lambda g: -sizes[g])
    people.update({group: last_person + i for i, group in enumerate(fresh, 1)})
    return Ids(people, {old: people[group] for old, group in heirs.items() if old not in taken})
