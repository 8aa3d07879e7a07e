"""Names in subtitles: a cue's own speaker, or one whom it thanks or hands over to."""

import numpy as np

from castlist.core.arrays import Ints
from castlist.core.span import seconds
from castlist.core.text import Mention
from castlist.link import parameters as p
from castlist.link.sources.candidates import Candidates, Context, tally
from castlist.link.timeline import Timeline


def candidates(context: Context, mentions: Ints) -> Candidates:
    said, file, timelines = context.roster.mentions, context.roster.file, context.timelines
    return tally(context, ((m, _voices_meant(said[m], timelines[file[m]])) for m in mentions))


def _voices_meant(mention: Mention, timeline: Timeline) -> dict[int, float]:
    """The probability that each voice is the one meant."""
    if not ((span := mention.span) and (heard := timeline.heard(span))):
        return {}
    speech = {voice: seconds(spans) for voice, spans in heard.items()}
    if mention.role == "speaker":
        # Cues run a little early or late, so a small overlap says next to nothing.
        weight = sum(time**2 for time in speech.values())
        return {voice: time**2 / weight for voice, time in speech.items()}
    others = timeline.speakers != max(speech, key=speech.__getitem__)
    start, end = timeline.turns.T
    if mention.role == "previous speaker":
        wait = np.where(others & (start < span.start), span.start - end, np.inf)
    else:
        wait = np.where(others & (end > span.end), start - span.end, np.inf)
    # Whoever thanks a guest may go on for a while first, but then the guest is less surely meant.
    nearest = int(np.argmin(wait))
    return {int(timeline.speakers[nearest]): p.REPLY / max(float(wait[nearest]), p.REPLY)}
