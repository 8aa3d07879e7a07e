"""The one way to open audio or video, and the one clock for what is in it.

Time is counted as a player shows it: in seconds from the first timestamp of the whole file, so
that picture and sound keep their offset from each other.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.rational import AVRational
from av.stream import Discard, Disposition, Stream
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from castlist.core.errors import UnreadableError
from castlist.core.paths import on_disk
from castlist.core.span import clock
from castlist.media.splices import SPLICED_FORMATS, Splices, find_splices

MAX_SECONDS = 100 * 3600
MAX_FRAME = 16384, 8704

# Bare streams of frames: they carry no times, and FFmpeg guesses their length from the bit rate.
BARE_FORMATS = frozenset(
    "aac ac3 amr dts eac3 gsm h264 hevc loas m4v mp3 mpegvideo truehd".split()  # noqa: SIM905
)
# Only formats that hold their own data. Playlists, concat scripts, manifests and image sequences
# are left out, since they would have FFmpeg open other files.
_FORMATS = BARE_FORMATS | frozenset(
    "aiff ape asf au avi caf dsf dss dv flac flv gif ivf matroska mov mpc mpc8 mpeg mpegts mxf "  # noqa: SIM905
    "nistsphere nut ogg oma qcp rm tta voc w64 wav wtv wv yuv4mpegpipe".split()
)
_GUARDS = {
    "format_whitelist": ",".join(sorted(_FORMATS)),
    "protocol_whitelist": "file",
    "enable_drefs": "0",  # a QuickTime reference movie points at other files
}
_DECODING = {"threads": "1", "max_pixels": str(math.prod(MAX_FRAME))}
STILLS = Disposition.attached_pic | Disposition.timed_thumbnails
_SEEK_MARGINS = (0.0, 2.0, 15.0, 120.0)
_NOUNS = {"audio": "sound", "video": "picture"}
_Found = TypeVar("_Found")


class Media:
    """An open file. Reading passes over damage, and `problems` says where it was."""

    def __init__(self, path: Path, files: ExitStack) -> None:
        self.path = path
        self.container = container = files.enter_context(_open(path))
        self.problems: list[str] = []
        self.origin = (container.start_time or 0) / av.time_base
        self._files = files
        self._moved = False
        for stream in container.streams:
            if stream.type in ("audio", "video") and stream.codec_context is not None:
                stream.codec_context.thread_count = 1
                stream.codec_context.options = dict(_DECODING)

    @property
    def videos(self) -> list[VideoStream]:
        """The moving pictures that have a decoder, the likeliest first. Cover art is not one."""
        decodable = [s for s in self.container.streams.video if s.codec_context is not None]
        return sorted(
            (s for s in decodable if not s.disposition & STILLS),
            key=lambda s: (bool(s.disposition & Disposition.default), pixel_count(s)),
            reverse=True,
        )

    @property
    def video(self) -> VideoStream | None:
        """The moving picture that a player would show."""
        return next(iter(self.videos), None)

    @property
    def audio(self) -> list[AudioStream]:
        """The sound tracks that can be decoded, the default one first."""
        tracks = [s for s in self.container.streams.audio if s.codec_context is not None]
        return sorted(tracks, key=lambda s: not s.disposition & Disposition.default)

    @cached_property
    def _splices(self) -> Splices | None:
        if self.container.format.name not in SPLICED_FORMATS:
            return None
        return _splices_of(self.path)

    def stamps_frames(self, stream: Stream) -> bool:
        """Whether the file says when each picture shows. If not, they have to be counted."""
        return not (self.container.format.name in BARE_FORMATS or self._makes_up_times(stream))

    def _makes_up_times(self, stream: Stream) -> bool:
        """Whether FFmpeg's `pts` may be in the order of storage, which B-frames do not show in."""
        form, decoder = self.container.format.name, stream.codec_context
        reordered = form in ("asf", "mxf") and getattr(decoder, "name", "") in ("h264", "hevc")
        return stream.type == "video" and (form == "avi" or reordered)

    def seconds(self, timestamp: int, stream: Stream) -> float:
        """A packet's or a frame's timestamp as a player shows it."""
        base = stream.time_base or Fraction(1, av.time_base)
        return timestamp * base.numerator / base.denominator - self.origin

    def note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def packets(self, stream: Stream, start: float = 0.0) -> Iterator[Any]:
        """The stream's packets, from a key frame at or before `start` to the end of the file.

        The last is empty or None, and flushes a decoder. Some formats seek to a point past the
        one asked for, so each landing is checked, and tried again from further back.
        """
        for margin in _SEEK_MARGINS:
            if start - margin <= 0:
                break
            if self._seek(stream, start - margin):
                packets = self._demux(stream)
                key = next((p for p in packets if p is not None and p.is_keyframe), None)
                time = None if key is None else self._time(key)
                if key is not None and time is not None and time <= start and not key.is_corrupt:
                    return chain([key], packets)
        if self._moved:  # the only sure way back to the start
            again = self._files.enter_context(_open(self.path))
            return self._demux(again.streams[stream.index])
        return self._demux(stream)

    def frames(self, stream: Stream, start: float = 0.0) -> Iterator[tuple[float, Any]]:
        """Each decoded frame with its time, from at or before `start` to the end of the file."""
        decoder: Any = stream.codec_context
        packets = self.packets(stream, start)
        decoder.flush_buffers()
        following, begun, damaged = 0.0, False, False
        made_up = self._makes_up_times(stream)
        for packet in packets:
            try:
                frames = decoder.decode(packet)
            except av.FFmpegError:
                # A decoder may stumble where it is dropped into the middle of a stream.
                if not damaged and (begun or start <= 0) and not _is_tag(packet):
                    damaged = True
                    self.note(f"the {_NOUNS[stream.type]} is damaged at {clock(following)}")
                continue
            for frame in frames:
                stamp = frame.dts if made_up else frame.pts
                time = following if stamp is None else self.seconds(stamp, stream)
                following, begun = time + _length(frame, stream), True
                yield time, frame

    def end(self, stream: Stream) -> float:
        """When the stream's last packet ends. Headers may lack this, or be wrong about it."""
        bare = self.container.format.name in BARE_FORMATS
        start = 0.0 if bare else min(self.declared_end(stream) or 0.0, MAX_SECONDS) - 1
        end = 0.0
        for packet in self.packets(stream, start):
            if packet is not None and packet.size:
                time = self._time(packet)
                end = max(end, (end if time is None else time) + _length(packet, stream))
        return end

    def declared_end(self, stream: Stream) -> float | None:
        """When the header says that the stream ends, or failing that the file."""
        if self._splices:
            return float(self._splices.times[-1]) - self.origin
        if stream.duration:
            return self.seconds((stream.start_time or 0) + stream.duration, stream)
        # Matroska and FLV, which give no length for a stream, count the file's from zero.
        length = self.container.duration
        return length / av.time_base - max(self.origin, 0.0) if length else None

    def _time(self, packet: Any) -> float | None:
        timestamp = packet.dts if packet.pts is None else packet.pts
        return None if timestamp is None else self.seconds(timestamp, packet.stream)

    def _seek(self, stream: Stream, time: float) -> bool:
        self._moved = True
        # Indexes list the picture's key frames, not the sound's.
        guide = stream if stream.type == "video" else self.video or stream
        for other in self.container.streams:
            wanted = other.index in (stream.index, guide.index)
            other.discard = Discard.default if wanted else Discard.all
        try:
            if self._splices:
                place = self._splices.place(time + self.origin)
                self.container.seek(place, unsupported_byte_offset=True)
            else:
                timestamp = math.floor((time + self.origin) / (guide.time_base or 1))
                self.container.seek(timestamp, stream=guide)
        except (av.FFmpegError, OverflowError):
            return False
        return True

    def _demux(self, stream: Stream) -> Iterator[Any]:
        self._moved = True
        container: Any = stream.container
        for other in container.streams:
            other.discard = Discard.default if other.index == stream.index else Discard.all
        last, shift = None, 0
        try:
            for last in container.demux(stream):
                if self._splices and last.pos is not None:
                    shift = round(self._splices.shift(last.pos) / last.time_base)
                if shift:
                    last.pts, last.dts = (
                        None if t is None else t + shift for t in (last.pts, last.dts)
                    )
                yield last
        except av.FFmpegError:
            time = None if last is None else self._time(last)
            where = "" if time is None else f" after {clock(max(time + _length(last, stream), 0))}"
            self.note(f"the file is damaged, and nothing{where} could be read")
            yield None


@contextmanager
def open_media(path: Path) -> Iterator[Media]:
    """Open a file of audio or video. Any error of FFmpeg's becomes an `UnreadableError`."""
    try:
        with ExitStack() as files:
            yield Media(path, files)
    except av.FFmpegError as error:
        raise UnreadableError(f"cannot be decoded: {error.strerror}") from error


def _open(path: Path) -> InputContainer:
    try:
        if not path.stat().st_size:
            raise UnreadableError("the file is empty")
        # The prefix keeps a name such as `concat:a` from being read as a protocol.
        return av.open(f"file:{path}", "r", options=_GUARDS | _DECODING)
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error
    except av.FFmpegError as error:
        raise UnreadableError(
            "it is damaged or cut short, or is not audio or video (a playlist is not followed)"
        ) from error


def per_file(find: Callable[[Path], _Found]) -> Callable[[Path], _Found]:
    """Keep the answer for the last few files, since each chunk of one asks again."""

    @lru_cache(maxsize=4)
    def kept(path: Path, size: int, modified: int) -> _Found:
        return find(path)

    def answer(path: Path) -> _Found:
        try:
            status = on_disk(path).stat()
        except OSError as error:
            raise UnreadableError(error.strerror or str(error)) from error
        return kept(path.absolute(), status.st_size, status.st_mtime_ns)

    return answer


@per_file
def _splices_of(path: Path) -> Splices | None:
    with _open(path) as container:
        return find_splices(container)


def fraction(ratio: AVRational) -> Fraction | None:
    """None where FFmpeg does not know the ratio."""
    return Fraction(ratio.num, ratio.den) if ratio else None


def tags_of(holder: Stream | InputContainer) -> dict[str, str]:
    """By their keys in lower case. PyAV leaves bytes that are not UTF-8 as lone surrogates."""
    return {
        key.lower(): value.encode(errors="surrogateescape").decode(errors="replace")
        for key, value in holder.metadata.items()
    }


def pixel_count(stream: VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def _is_tag(packet: Any) -> bool:
    """Tags and padding between an MP3's frames reach the decoder as packets, and are no loss."""
    if packet is None or packet.stream.container.format.name != "mp3":
        return False
    return bytes(packet).startswith((b"ID3", b"TAG", b"APETAGEX", b"LYRICS", b"\0\0\0\0"))


def _length(piece: Any, stream: Stream) -> float:
    """The seconds that a packet or a frame lasts."""
    if isinstance(piece, av.AudioFrame):
        return piece.samples / piece.sample_rate
    if piece.duration and stream.time_base:
        return float(piece.duration * stream.time_base.numerator / stream.time_base.denominator)
    return 1 / float(stream.guessed_rate or 25) if isinstance(stream, VideoStream) else 0.0


def shown_size(frame: VideoFrame, stream: VideoStream) -> tuple[int, int]:
    """The width and height of a frame when it is upright, and its pixels are square."""
    size = round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height
    return size[::-1] if orientation(frame) > 4 else size


def orientation(frame: VideoFrame) -> int:
    """The EXIF orientation that shows this frame upright, from its display matrix."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 1
    # A stored point (x, y) shows at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return {(False, False): 5, (True, False): 6, (True, True): 7, (False, True): 8}[
            c < 0, b < 0
        ]
    return {(False, False): 1, (True, False): 2, (True, True): 3, (False, True): 4}[a < 0, d < 0]
