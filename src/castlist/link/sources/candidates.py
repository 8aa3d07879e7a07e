"""Every pairing of a presence with a name that its own file suggests, and the prior on each.

A *claim* is a name that at most one presence takes. Each kind of text is a source of such pairs,
and `link.pairing` weighs them all alike.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple, get_args

import numpy as np

from castlist.core.arrays import Bools, Floats, Ints
from castlist.core.text import Mention, Source
from castlist.link.arrays.sparse import Sparse, by_index, expand, largest, total
from castlist.link.cluster.identities import Identities
from castlist.link.collection import Collection
from castlist.link.roster import Roster
from castlist.link.sources.caption import OF_THE_FACE, WEIGHTS, Priors, photo_cues
from castlist.link.sources.position import place_chances
from castlist.link.sources.speech import dubbing, tracks_meant, voices_meant
from castlist.link.timeline import Timeline, overlaps, seconds

_ELSEWHERE = ("region", "cast", "folder")
"""The first two come as confirmed names, and `link.naming` weighs the third."""
_SOURCES = {source: number for number, source in enumerate(get_args(Source))}
_CERTAIN = 12.0
"""The log-odds with which a confirmed presence takes its own name's claim."""
_RENAMED = -3.0
"""The log-odds that a name in a confirmed presence's file is another name for the same person."""
_UNSURE = 0.03
"""Even a speaker's label is wrong this often, or the turns under it are."""
_TITLED = 1.5
"""The log-odds that the main face or voice of a recording is the person in its title."""
_DUBBED = 3.5
"""What a voice loses of that when it runs over faces that do not speak it."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """One entry a pair. Its prior log-odds is `offset` plus the weighted `cues`."""

    presence: Ints
    mention: Ints
    """In the roster."""
    claim: Ints
    offset: Floats
    doubt: Floats
    """How much it counts against the pair that look-alikes elsewhere lack the name."""
    cues: Floats

    def __getitem__(self, chosen: Bools) -> "Pairs":
        return Pairs(*(getattr(self, column.name)[chosen] for column in fields(self)))


class _Pair(NamedTuple):
    presence: int
    mention: int
    claim: int
    offset: float
    doubt: float = 1.0


def find_pairs(
    collection: Collection,
    roster: Roster,
    presences: Identities,
    timelines: Mapping[int, Timeline],
    priors: Priors,
) -> Pairs:
    claims = _claims(roster)
    recorded = np.isin(roster.file, list(timelines))
    listed: list[_Pair] = []
    in_recordings = np.flatnonzero(claims & recorded)
    for file, mentions in by_index(roster.file[in_recordings], in_recordings).items():
        listed += _in_recording(collection, roster, presences, timelines[file], mentions)
    presence, mention, claim, offset, doubt = np.array(listed, float).reshape(-1, 5).T
    blank = np.zeros((len(listed), len(WEIGHTS)), np.float32)
    pairs = Pairs(
        presence.astype(int), mention.astype(int), claim.astype(int), offset, doubt, blank
    )
    if presences.kind == "face":
        mentions_of_photos = np.flatnonzero(claims & ~recorded)
        photos = _in_photos(collection, roster, presences, mentions_of_photos, priors)
        columns = [[getattr(part, c.name) for part in (photos, pairs)] for c in fields(Pairs)]
        pairs = Pairs(*map(np.concatenate, columns))
    return _as_decided(pairs, roster, presences)


def _claims(roster: Roster) -> Bools:
    """The mentions to pair. A keyword that repeats the caption's name is not a second person."""
    said = roster.mentions
    usable = np.array([m.source not in _ELSEWHERE and m.strength > 0 for m in said], bool)
    whole = np.flatnonzero(usable & np.array([m.span is None for m in said], bool))
    # Only a file with one name twice, or with names from two sources, has anything to sort out.
    source = np.array([_SOURCES[m.source] for m in said], int)[whole]
    names, sources = (Sparse.of(roster.file[whole], each) for each in (roster.name[whole], source))
    mixed = np.append(names.rows[names.values > 1], sources.rows[1:][np.diff(sources.rows) == 0])
    whole = whole[np.isin(roster.file[whole], mixed)]
    for mentions in by_index(roster.file[whole], whole).values():
        kept: dict[int, Mention] = {}
        for index in sorted(mentions, key=lambda i: _standing(said[i]), reverse=True):
            mention, name = said[index], int(roster.name[index])
            usable[index] = name not in kept and not any(
                other.source != mention.source
                and other.role != "absent"
                and number in roster.aliases.row(name)
                for number, other in kept.items()
            )
            if usable[index]:
                kept[name] = mention
    claims: Bools = usable & np.array([m.role != "absent" for m in said], bool)
    return claims


def _standing(mention: Mention) -> tuple[bool, bool, bool, float]:
    explicit = mention.role == "absent" or mention.order is not None
    return mention.place is not None, mention.source == "people", explicit, mention.strength


def _sureness(strength: Floats) -> Floats:
    """What is added to the log-odds for the chance that a mention is no name of anyone there."""
    log_odds: Floats = np.log(strength) - np.log1p(12 * (1 - strength))
    return log_odds


def _in_photos(
    collection: Collection,
    roster: Roster,
    presences: Identities,
    mentions: Ints,
    priors: Priors,
) -> Pairs:
    faces = collection.faces
    order = np.argsort(faces.file, kind="stable")
    start, end = np.searchsorted(faces.file[order], roster.file[mentions] + [[0], [1]])
    which, at = expand(start, end - start)
    face, mention = order[at], mentions[which]
    cues = photo_cues(collection, roster, priors, face, mention)
    offset = _sureness(np.array([roster.mentions[m].strength for m in mentions.tolist()]))[which]
    placed = np.flatnonzero([roster.mentions[m].place is not None for m in mentions.tolist()])
    for numbers in by_index(roster.file[mentions[placed]], placed).values():
        shown = order[start[numbers[0]] : end[numbers[0]]]
        places = [place for n in numbers if (place := roster.mentions[mentions[n]].place)]
        if len(shown):
            chances = place_chances(places, faces.boxes[shown])
            for first, chance in zip(np.searchsorted(which, numbers), chances, strict=True):
                # A place says that the person is there, and outweighs how the face looks.
                offset[first : first + len(shown)] += 1.5 * (1 + np.log(chance))
                cues[first : first + len(shown), OF_THE_FACE] *= 0.4
    return Pairs(presences.of_unit[face], mention, mention, offset, np.ones(len(face)), cues)


def _in_recording(
    collection: Collection,
    roster: Roster,
    presences: Identities,
    timeline: Timeline,
    mentions: list[int],
) -> Iterator[_Pair]:
    voiced = presences.kind == "voice"
    votes: defaultdict[int, defaultdict[int, list[tuple[float, int]]]]
    votes = defaultdict(lambda: defaultdict(list))
    said = [roster.mentions[index] for index in mentions]
    on_screen = [index for index in mentions if roster.mentions[index].source == "screen"]
    captions = np.array([roster.mentions[i].span or (0, 0) for i in on_screen]).reshape(-1, 2)
    captioned = roster.name[on_screen]
    for index, mention in zip(mentions, said, strict=True):
        if mention.span is None or (mention.source == "screen") == voiced:
            continue
        if voiced:
            meant = voices_meant(mention, mention.span, timeline)
        else:
            beside = overlaps(captions, mention.span) >= mention.span.duration / 2
            alone = bool((captioned[beside] == roster.name[index]).all())
            meant = tracks_meant(mention, mention.span, timeline, collection.faces, alone)
        chances: defaultdict[int, float] = defaultdict(float)
        for unit, chance in meant.items():
            chances[int(presences.of_unit[unit])] += chance * mention.strength * (1 - _UNSURE)
        for presence, chance in chances.items():
            votes[int(roster.name[index])][presence].append((chance / (1 - chance), index))
    for voters in votes.values():
        odds = {presence: sum(vote for vote, _ in cast) for presence, cast in voters.items()}
        for presence, cast in voters.items():
            # Each is a claim of its own, as one person may have been taken for two. A stray vote
            # is discounted by the name's votes for another.
            discounted = odds[presence] ** 3 / max(odds.values()) ** 2
            claim = len(roster.mentions) + max(cast)[1] * len(presences) + presence
            if discounted > 1e-3:
                yield _Pair(presence, max(cast)[1], claim, np.log(discounted), 0.3)

    units = timeline.voices if voiced else timeline.tracks
    if voiced:
        time = np.array([seconds(collection.voices.turns[unit]) for unit in units])
    else:
        time = np.diff(collection.faces.spans[units])[:, 0] * collection.faces.boxes[units, 2]
    present, which = np.unique(presences.of_unit[units], return_inverse=True)
    time = total(which, time, len(present)) + 1e-6
    prominence = 1.5 * np.log(time / time.max(initial=0))
    if voiced and any(mention.span is None for mention in said):
        prominence -= _DUBBED * np.array([dubbing(voice, timeline) for voice in units])
    for index in mentions:
        mention = roster.mentions[index]
        if mention.span is None and not votes.keys() & roster.aliases.row(roster.name[index]):
            base = _TITLED + np.log(mention.strength / (1.3 - mention.strength) / 2)
            # A host is heard under every guest's name, and that is how to tell the two apart.
            for presence, offset in zip(present.tolist(), base + prominence, strict=True):
                yield _Pair(presence, index, index, offset, 2.5)


def _as_decided(pairs: Pairs, roster: Roster, presences: Identities) -> Pairs:
    """A confirmed presence takes its own name's claim and no other. A rejected name is out.

    "Dad" is in no caption, which says "John Smith" and means him. So a presence whose confirmed
    name is not in its file may still use up a claim, which would else go to the next face.
    """
    name = roster.name[pairs.mention]
    confirmed = presences.rules.name[pairs.presence]
    fits = roster.aliases.get(name, np.maximum(confirmed, 0)) * (confirmed >= 0)
    barred = presences.rules.decided.barred
    refused = barred.where(barred.columns < len(roster.keys)).times(roster.aliases)
    best = largest(pairs.presence, fits, len(presences))[pairs.presence]
    renamed = (confirmed >= 0) & (best == 0) & ~np.isin(name, presences.rules.name)
    pairs.offset[:] += _CERTAIN * fits + _RENAMED * renamed
    free = (confirmed < 0) & (refused.get(pairs.presence, name) == 0)
    return pairs[free | renamed | ((fits > 0) & (fits == best))]
