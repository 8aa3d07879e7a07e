"""Names for a whole recording, as in its title. They go to whoever is seen or heard most."""

import numpy as np

from castlist.core.arrays import Ints
from castlist.core.span import Span, seconds
from castlist.link import parameters as p
from castlist.link.arrays.sparse import Sparse, largest, total
from castlist.link.sources.candidates import Candidates, Context
from castlist.link.timeline import Timeline


def candidates(context: Context, mentions: Ints) -> Candidates:
    roster, identities, collection = context.roster, context.identities, context.collection
    voiced = identities.kind == "voice"
    # A name that is also given at some time, to this modality, is left to that.
    timed = "subtitle" if voiced else "screen"
    told = np.array([m.source == timed and m.role != "absent" for m in roster.mentions])
    given = Sparse.of(roster.file[told], roster.name[told]).times(roster.aliases)
    identity, mention = context.everyone(
        mentions[given.find(roster.file[mentions], roster.name[mentions]) < 0]
    )
    dubbed = np.zeros(len(identities))
    if voiced:
        time = np.array([seconds(turns) for turns in collection.voices.turns])
        for voice in np.unique(identity).tolist():
            dubbed[voice] = _dubbed(voice, context.timelines[identities.file[voice]])
    else:
        time = np.nan_to_num(np.diff(collection.faces.spans)[:, 0] * collection.faces.boxes[:, 2])
    time = total(identities.of_unit, time, len(identities)) + 1e-6
    most = largest(identities.file, time, len(collection.files.labels))[identities.file]
    strength = roster.strength[mention]
    terms = {
        "named with the recording": p.TITLED,
        "may be no name": np.log(strength) - np.log1p(p.WEAK_TITLE * (1 - strength)),
        "less prominent than another": p.PROMINENCE * np.log(time / most)[identity],
        "runs over silent mouths": -p.DUBBED * dubbed[identity],
    }
    return Candidates.of(identity, mention, terms)


def _dubbed(voice: int, timeline: Timeline) -> float:
    """The share of a voice's speech that runs over faces, none of which seems to speak it."""
    spoken = shown = 0.0
    turns = [Span(*turn) for turn in timeline.turns[timeline.speakers == voice].tolist()]
    for turn in turns:
        seen = timeline.seen(turn)
        shown += min(sum(seen.values()), turn.duration)
        spoken += sum(t for track, t in seen.items() if timeline.mouth(track, [turn]) > -p.SPEAKS)
    return max(shown - p.CUTAWAYS * spoken, 0) / max(seconds(turns), 1e-6)
