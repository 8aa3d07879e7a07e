"""MPEG streams whose clock starts again midway.

A DVD of several recordings, or camcorder clips joined end to end, has timestamps that jump. A
player plays straight on, so each part is moved to follow the one before it.
"""

from array import array
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from castlist.core.arrays import Floats, Ints

SPLICED_FORMATS = ("mpeg", "mpegts")

_BACK, _FORWARD = 3.0, 600.0  # seconds. Smaller steps are interleaving, or a gap in one recording
_SAMPLES = 64
_LANDMARK = 32  # packets from one place that can be sought to the next


@dataclass(frozen=True, eq=False)
class Splices:
    starts: Ints
    """The byte at which each part starts."""
    shifts: Floats
    """The seconds to add to each part's timestamps."""
    places: Ints
    """Bytes to seek to."""
    times: Floats
    """The shifted time that has been reached at each of them."""

    def shift(self, place: int) -> float:
        return float(self.shifts[self.starts[1:].searchsorted(place, "right")])

    def place(self, time: float) -> int:
        return int(self.places[self.times[1:].searchsorted(time)])


def find_splices(container: InputContainer) -> Splices | None:
    """None for a file with one clock, which a few samples show without reading all of it."""
    size, sampled = container.size or 0, list[float]()
    for place in np.linspace(0, max(size - 50_000, 0), _SAMPLES):
        sampled += _stamps(container, int(place), 8)[:1, 1].tolist()
    if not len(_jumps(np.array(sampled), _FORWARD * 6)):
        return None
    stamps = _stamps(container, 0, None)
    parts = np.split(stamps, _jumps(stamps[:, 1], _FORWARD))
    gaps = [old[:, 2].max() - new[:, 1].min() for old, new in pairwise(parts)]
    shifts = np.cumsum([0.0, *gaps])
    times = stamps[:, 1] + np.repeat(shifts, [len(part) for part in parts])
    starts = np.array([part[0, 0] for part in parts], np.int64)
    places = stamps[::_LANDMARK, 0].astype(np.int64)
    return Splices(starts, shifts, places, np.maximum.accumulate(times)[::_LANDMARK])


def _jumps(times: Floats, forward: float) -> Ints:
    steps = np.diff(times)
    return np.flatnonzero((steps < -_BACK) | (steps > forward)) + 1


def _stamps(container: InputContainer, place: int, count: int | None) -> Floats:
    """[n, 3] the byte, start and end of the packets from `place` on, in the file's order."""
    found = array("d")
    with suppress(av.FFmpegError):  # damage is reported where the file is decoded
        container.seek(place, unsupported_byte_offset=True)
        packets: Any = container.demux(*container.streams.video, *container.streams.audio)
        for packet in islice(packets, count):
            if packet.pos is not None and packet.pts is not None:
                tick = float(packet.time_base)
                end = packet.pts + (packet.duration or 0)
                found.extend((packet.pos, packet.pts * tick, end * tick))
    stamps = np.array(found).reshape(-1, 3)
    return stamps[np.argsort(stamps[:, 0], kind="stable")]
