"""Opening recordings: their shape, their clock, their damage, and what they may not do."""

from fractions import Fraction

import numpy as np
import pytest

from castlist.core.errors import UnreadableError
from castlist.media import container
from castlist.media.container import open_media, orientation, tags_of
from castlist.media.examine import examine, probe
from castlist.media.kinds import kind_of

PICTURE = "-f lavfi -i testsrc=s=64x48:r=25:d=8"
SOUND = "-f lavfi -i anoisesrc=r=48000:d=8:seed=1"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("late.mkv", f"{PICTURE} {SOUND} -output_ts_offset 100"),
        ("no length in the header.mkv", f"{PICTURE} {SOUND} -live 1"),
        ("clock wraps.ts", f"{PICTURE} {SOUND} -output_ts_offset 95440"),
        ("silent.avi", PICTURE),
        ("no times.h264", PICTURE),
        ("length guessed.mp3", f"{SOUND} -af volume=0:enable=lt(t\\,4) -q:a 2 -write_xing 0"),
        ("concat:a|b.wav", SOUND),
    ],
)
def test_the_length_is_what_a_player_plays(encode, name, options):
    shape, problems = examine(encode(name.replace(" ", "-"), options))
    assert shape.duration == pytest.approx(8, abs=0.1)
    assert shape.kind == ("video" if PICTURE in options else "audio")
    assert not problems


def test_shape_has_the_rational_rate_the_timecode_and_square_pixels(encode):
    source = "-f lavfi -i testsrc=s=64x48:r=30000/1001:d=1 -vf setsar=2 -timecode 01:00:00;02"
    shape = probe(encode("a.mov", source))
    assert (shape.width, shape.height) == (128, 48)
    assert (shape.rate, shape.timecode) == (Fraction(30000, 1001), "01:00:00;02")


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, 0), (180, 0), (270, 0), (0, 1), (90, 1)])
def test_orientation_shows_what_ffmpeg_shows(encode, tmp_path, degrees, mirrored):
    import av
    from PIL import Image, ImageOps

    with av.open(tmp_path / "turned.mp4", "w") as file:
        stream = file.add_stream("mpeg4", 25, width=64, height=48)
        stream.set_display_rotation(degrees, hflip=bool(mirrored))
        picture = np.zeros((48, 64, 3), np.uint8)
        picture[:16, :32] = 255
        file.mux(stream.encode(av.VideoFrame.from_ndarray(picture)) + stream.encode())
    shown = Image.open(encode("shown.png", "-i turned.mp4"))
    with open_media(tmp_path / "turned.mp4") as media:
        _, frame = next(media.frames(media.video))
    stored = frame.to_image()
    stored.getexif()[0x112] = orientation(frame)
    ImageOps.exif_transpose(stored, in_place=True)
    shape = probe(tmp_path / "turned.mp4")
    assert stored.size == shown.size == (shape.width, shape.height)
    assert np.abs(np.asarray(stored, float) - np.asarray(shown)).mean() < 3


def test_cover_art_is_not_video(encode):
    art = "-f lavfi -i color=s=32x32:d=0.04 -map 0 -map 1 -c:v mjpeg -disposition:v attached_pic"
    shape, problems = examine(encode("a.m4a", f"{SOUND} {art}"))
    assert (shape.kind, shape.width, problems) == ("audio", None, [])


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4"])
def test_reading_from_a_time_misses_no_frame(encode, name):
    with open_media(encode(name, f"{PICTURE} -c:v libx264 -g 70 -output_ts_offset 9")) as media:
        for start in (6.5, 3.0, 0.0, 1.0):
            times = [time for time, _ in media.frames(media.video, start) if time > start - 0.01]
            assert times == pytest.approx(np.arange(np.ceil(start * 25), 200) / 25, abs=0.002)
        assert not media.problems


@pytest.mark.parametrize("name", ["a.ts", "a.mpg"])
def test_streams_joined_end_to_end_play_straight_on(encode, name):
    path = encode(name, f"{PICTURE} {SOUND}")
    path.write_bytes(path.read_bytes() * 3)
    assert probe(path).duration == pytest.approx(24, abs=0.2)
    with open_media(path) as media:
        times = [time for time, _ in media.frames(media.video)]
        later = [time for time, _ in media.frames(media.video, 19)]
    assert len(times) == 600
    assert np.diff(times) == pytest.approx(0.04, abs=0.035)
    assert 16 < later[0] <= 19
    assert later == pytest.approx(times[-len(later) :])


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.opus", "a.mka", "a.m4a"])
def test_a_file_cut_short_says_so_and_keeps_the_rest(encode, name):
    path = encode(name, f"{SOUND} -movflags faststart" if name == "a.m4a" else SOUND)
    assert examine(path)[1] == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    shape, [problem] = examine(path)
    assert 3.5 < shape.duration < 5.2
    assert "cut short" in problem


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile private.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\nprivate.ts\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
def test_a_playlist_cannot_open_another_file(encode, text, name):
    private = encode("private.ts", SOUND)
    assert probe(private).kind == "audio"
    private.with_name(name).write_text(text)
    with pytest.raises(UnreadableError, match="a playlist is not followed"):
        probe(private.with_name(name))


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"words" * 99, "damaged"), (None, "No such file")]
)
def test_an_unreadable_file_gives_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(UnreadableError, match=cause):
        probe(tmp_path / "a.mp4")


def test_a_recording_past_the_limit_is_refused(encode):
    jump = f"-af asetpts=PTS+gt(T\\,4)*{container.MAX_SECONDS}/TB"
    with pytest.raises(UnreadableError, match="limit of 100 hours"):
        probe(encode("a.mka", f"{SOUND} {jump} -c:a flac"))


def test_a_frame_past_the_limit_is_refused(encode, monkeypatch):
    monkeypatch.setitem(container._DECODING, "max_pixels", "2000")
    with pytest.raises(UnreadableError, match="limit of 16384 by 8704 pixels"):
        probe(encode("a.mov", f"{PICTURE} -t 0.1 -c:v png"))


@pytest.mark.parametrize("name", ["a.ra", "a.tta", "a.voc"])
def test_old_recorders_formats_are_media(encode, name):
    path = encode(name, "-f lavfi -i sine=duration=2")
    assert kind_of(path) == probe(path).kind == "audio"
    assert probe(path).duration == pytest.approx(2, abs=0.1)


def test_a_tag_that_is_not_utf_8_can_be_stored(encode):
    path = encode("a.wav", "-f lavfi -i sine=d=1 -metadata title=Cafe")
    path.write_bytes(path.read_bytes().replace(b"Cafe", b"Caf\xe9"))
    with open_media(path) as media:
        assert tags_of(media.container)["title"] == "Caf\ufffd"
