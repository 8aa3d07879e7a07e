"""Whom a name at a given time belongs to: a subtitle's speaker, or the face over a name caption."""

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.box import Box
from castlist.core.span import Span
from castlist.core.text import Mention
from castlist.link.cluster.calibration import sigmoid
from castlist.link.collection import Faces
from castlist.link.timeline import Timeline, seconds

_REPLY = 10.0
"""Seconds within which someone who is thanked has spoken, or someone who is asked will."""
_LISTENING = 1.5
"""Seconds either side of a name caption in which to see who is speaking."""


def voices_meant(mention: Mention, span: Span, timeline: Timeline) -> dict[int, float]:
    """For a subtitle's mention, the probability that each voice is the one meant."""
    speech = {voice: seconds(spans) for voice, spans in timeline.heard(span).items()}
    if not speech:
        return {}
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
    chance = min(1.0, _REPLY / max(float(wait[nearest]), _REPLY))
    return {int(timeline.speakers[nearest]): chance} if chance > 0.2 else {}


def tracks_meant(
    mention: Mention, span: Span, timeline: Timeline, faces: Faces, alone: bool
) -> dict[int, float]:
    """For a name on screen, the probability that each track is the one meant.

    A name caption is put up for whoever is speaking, and as a rule under them. When the picture
    has moved on to a listener, it is nobody's. Where the caption is not `alone`, each of those on
    screen has their own, and place is all that counts.
    """
    seen = timeline.seen(span)
    if not seen:
        return {}
    tracks = np.array(list(seen))
    shown = np.array(list(seen.values())) / max(seen.values())
    around = Span(span.start - _LISTENING, span.end + _LISTENING)
    speech = [spoken for spans in timeline.heard(around).values() for spoken in spans]
    lips = np.array([timeline.lips(track, speech) for track in seen])
    boxes = faces.boxes[tracks]
    weights = shown**2 * (boxes[:, 2] / max(boxes[:, 2].max(), 1e-9)) ** 2
    # A face that is alone keeps its name even when it is dubbed, or silent under a narrator.
    if weights.sum() > 1.25 * weights.max():
        over = _over(mention.box, boxes)
        chances = weights * over * (0.02 + sigmoid(lips - 1) if alone else over**2)
        chances /= chances.sum() + 0.05
    else:
        chances = weights / weights.sum() * (0.85 + 0.15 * sigmoid(lips))
    return dict(zip(seen, chances.tolist(), strict=True))


def dubbing(voice: int, timeline: Timeline) -> float:
    """The share of a voice's speech that runs over faces, none of which seems to speak it."""
    spoken = shown = 0.0
    turns = [Span(*turn) for turn in timeline.turns[timeline.speakers == voice].tolist()]
    for turn in turns:
        seen = timeline.seen(turn)
        shown += min(sum(seen.values()), turn.duration)
        spoken += sum(time for track, time in seen.items() if timeline.lips(track, [turn]) > -1)
    # Cutaways are common. A speaker needs to be seen speaking only now and then.
    return max(shown - 4 * spoken, 0) / max(seconds(turns), 1e-6)


def _over(caption: Box | None, boxes: Floats) -> Floats:
    """How well each face stands over the caption. Many styles sit at one side whoever speaks."""
    if caption is None:
        return np.full(len(boxes), 0.5)
    across = boxes[:, 0] + boxes[:, 2] / 2
    aside = np.maximum(abs(across - caption.centre[0]) - caption.w / 2, 0) / (boxes[:, 2] + 0.05)
    above = boxes[:, 1] < caption.y
    fit: Floats = 0.2 + 0.8 * np.exp(-(aside**2)) * above
    return fit
