"""From people and their names to an answer for each unit."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.link.arrays.sparse import largest, renumber, total, winners
from castlist.link.collection import Collection, Links
from castlist.link.constraints import Rules
from castlist.link.explain import Reasons
from castlist.link.resolve.confidence import confidences, flow
from castlist.link.resolve.enforce import bundles, settle
from castlist.link.resolve.modalities import Sides
from castlist.link.resolve.names import name_looks
from castlist.link.resolve.people import People
from castlist.link.resolve.speaking import Concurrence, find_joins, speaking_spans
from castlist.link.roster import Roster
from castlist.names.aliases import fullest

_SAME_PRESENCE = 0.99
"""The probability that a track is the same person as the tracks that it was taken with."""
_WORTH_SAYING = 0.02


def answer(
    collection: Collection,
    roster: Roster,
    rules: Rules,
    sides: Sides,
    concurrences: list[Concurrence],
) -> Links:
    settled, look = collection.constraints, sides.look[sides.presence]
    look_rules = rules.regroup(look)
    named = name_looks(sides, roster, look_rules)
    people = People(sides, roster, look_rules, named)
    people.unite_decided(settled.together)
    people.unite_speaking(find_joins(concurrences, look))
    people.unite_strays()
    denied = {(int(look[s.track]), int(look[s.voice])) for s in concurrences if s.lips < 0}
    people.unite_namesakes(collection.files.taken, denied)
    flowed = flow(sides, roster, look_rules, named, people)

    photos = np.zeros(len(sides.file), bool)
    photos[sides.presence[np.flatnonzero(np.isnan(collection.faces.spans[:, 0]))]] = True
    confidence = confidences(sides, roster, flowed, photos)[sides.presence]
    confidence[np.bincount(sides.presence)[sides.presence] > 1] *= _SAME_PRESENCE
    confidence[rules.name >= 0] = 1

    inferred, bundle = people.of_look[look], bundles(settled.together, rules)
    groups = settle(inferred, bundle, rules, sides.membership[sides.presence] + confidence)
    confidence[(groups != inferred) & (rules.name < 0)] = 0
    # Whoever is one person by decision has one name, as surely as the surest of them has it.
    lead = winners(bundle, confidence, len(bundle))[bundle]
    lead = np.where(confidence[lead] > confidence, lead, np.arange(len(lead)))
    name = np.where(rules.name >= 0, rules.name, flowed.name[look])[lead]
    confidence = confidence[lead]
    refused = rules.decided.barred.where(rules.decided.barred.columns < len(roster.keys))
    refusing = np.flatnonzero(refused.get(np.arange(len(name)), np.maximum(name, 0)) * (name >= 0))
    confidence[refusing] = 0
    alone = refusing[np.bincount(bundle)[bundle[refusing]] == 1]
    groups[alone] = groups.max(initial=0) + 1 + alone
    confidence[(confidence < _WORTH_SAYING) | (name < 0)] = 0

    groups = renumber(groups)
    cited = _cited(sides, roster, flowed.name[sides.look])
    name[confidence == 0] = -1
    names = _spell(collection, roster, groups, name, cited[sides.presence])
    reasons = Reasons(collection, roster, sides, named, people, flowed, names, lead, cited)
    mentions, chances = _own_mentions(sides, roster)
    speaking = speaking_spans(concurrences, groups)
    return Links(groups, names, confidence, reasons, speaking, mentions, chances)


def _spell(
    collection: Collection, roster: Roster, groups: Ints, name: Ints, cited: Ints
) -> Sequence[str | None]:
    """A group's confirmed spelling, or else the best of its own mentions', or else the roster's.

    To the roster, "Mr Smith" and "Dr Smith" are one name, and each group must keep its own.
    """
    own, confirmed = defaultdict(list), defaultdict(list)
    citing = np.flatnonzero(cited >= 0)
    for group, index in zip(groups[citing].tolist(), cited[citing].tolist(), strict=True):
        spelling = roster.mentions[index].name
        own[group, roster.numbers[spelling]].append(spelling)
    for unit, given in collection.constraints.named.items():
        confirmed[int(groups[unit]), roster.numbers[given]].append(given)
    spelt = {key: _best(spellings) for key, spellings in (own | confirmed).items()}
    usual = {number: spelling for spelling, number in sorted(roster.numbers.items())}
    return [
        spelt.get(key) or usual.get(key[1])
        for key in zip(groups.tolist(), name.tolist(), strict=True)
    ]


def _best(spellings: list[str]) -> str:
    return spellings[0] if len(set(spellings)) == 1 else fullest(spellings)


def _cited(sides: Sides, roster: Roster, name: Ints) -> Ints:
    """For each presence, its likeliest pair with its person's name, as a mention; or -1."""
    given, said = name[sides.paired], roster.name[sides.mention]
    fits = np.flatnonzero(roster.compatible(said, given))
    best = winners(sides.paired[fits], sides.chance[fits], len(name))
    return np.append(sides.mention[fits], -1)[best]


def _own_mentions(sides: Sides, roster: Roster) -> tuple[Ints, Floats]:
    """Each unit's likeliest mention in its own file, unless "nobody" is likelier still."""
    count = len(sides.file)
    best = winners(sides.paired, sides.chance, count)
    chance = largest(sides.paired, sides.chance, count)
    chosen = chance > 1 - total(sides.paired, sides.chance, count)
    mention = np.append(roster.place_in_file(sides.mention), -1)[np.where(chosen, best, -1)]
    return mention[sides.presence], (chance * chosen).clip(0, 1)[sides.presence]
