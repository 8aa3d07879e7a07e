"""Make small videos from real clips, and observe them."""

import math
import pickle
from fractions import Fraction

import av
import numpy as np

from castlist.core.span import Span
from castlist.media.audio import RATE
from castlist.media.container import open_media
from castlist.media.examine import probe
from castlist.media.video import read_frames
from castlist.scan.recording import chunks, hear_chunk, join_chunks, spoken_in, watch_chunk

CLIPS = {
    "film": (Fraction(24000, 1001), "01:00:00:00"),
    "pal": (Fraction(25), "10:00:59:10"),
    "drop": (Fraction(30000, 1001), "00:00:59;15"),
}


def pictures(path, seconds=math.inf):
    with open_media(path) as media:
        return [frame.picture() for frame in read_frames(media, Span(0, seconds))]


def write_video(path, frames, samples=None, times=None, start=0.0, codec="libx264", **settings):
    """`settings` are `pix_fmt`, `aspect` (of a pixel), `rotation` and the encoder's options."""
    times = np.arange(len(frames)) / 25 if times is None else times
    with av.open(str(path), "w") as file:
        video = file.add_stream(codec, rate=25)
        encoder = video.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt = settings.pop("pix_fmt", "yuv420p")
        encoder.time_base = Fraction(1, 1000)
        encoder.sample_aspect_ratio = Fraction(settings.pop("aspect", 1))
        if rotation := settings.pop("rotation", 0):
            video.set_display_rotation(rotation)
        quick = {"preset": "ultrafast", "crf": "18"} if codec == "libx264" else {}
        encoder.options = quick | {"threads": "1"} | settings
        if samples is not None:
            audio = file.add_stream("aac", rate=RATE, layout="mono")
            sound = av.AudioFrame.from_ndarray(np.float32(samples)[None], "fltp", "mono")
            sound.sample_rate, sound.pts = RATE, round(start * RATE)
            sound.time_base = Fraction(1, RATE)
            file.mux([*audio.encode(sound), *audio.encode()])
        for time, pixels in zip(times, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = round((start + time) * 1000), Fraction(1, 1000)
            file.mux(video.encode(frame))
        file.mux(video.encode())
    return path


def observe(models, path, spans=None):
    """As a scan does it, with each chunk sent back from a worker."""
    shape = probe(path)
    found = [hear_chunk(models, path, shape, span) for span in spans or chunks(shape)]
    if shape.kind == "video":
        spans, spoken = spans or chunks(shape, picture=True), spoken_in(found)
        found += [watch_chunk(models, path, span, spoken) for span in spans]
    return join_chunks(shape, [pickle.loads(pickle.dumps(chunk)) for chunk in found])
