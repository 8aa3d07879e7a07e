import subprocess
from fractions import Fraction

import cv2
import numpy as np
import pytest
from footage import write_video

from castlist.core.errors import UnreadableError
from castlist.core.span import Span
from castlist.media.container import open_media
from castlist.media.video import frame_at, read_frames, view_of

CORNERS = np.array([[(220, 30, 30), (30, 200, 60)], [(40, 60, 210), (235, 235, 235)]], np.uint8)
PICTURE = CORNERS.repeat(32, axis=0).repeat(48, axis=1)


def counting(count):
    return [np.full((32, 32, 3), 2 * index + 10, np.uint8) for index in range(count)]


@pytest.mark.parametrize(
    ("stored", "settings"),
    [
        (PICTURE, {}),
        (np.rot90(PICTURE, -1), {"rotation": 90}),
        (np.rot90(PICTURE, 2), {"rotation": 180}),
        (np.rot90(PICTURE, 1), {"rotation": -90}),
        (PICTURE[:, ::2], {"aspect": 2}),
        (np.rot90(PICTURE, -1)[:, ::2], {"aspect": 2, "rotation": 90}),
        (PICTURE, {"pix_fmt": "yuv420p10le"}),
        (PICTURE, {"pix_fmt": "yuv444p"}),
        (PICTURE, {"pix_fmt": "yuvj420p", "codec": "mjpeg"}),
        (PICTURE, {"pix_fmt": "rgb24", "codec": "png"}),
    ],
)
def test_a_frame_shows_as_in_a_player(tmp_path, stored, settings):
    shown = frame_at(write_video(tmp_path / "a.mov", [stored] * 2, **settings), 0)
    assert shown.shape == PICTURE.shape
    assert np.abs(shown[16::32, 24::48] - CORNERS.astype(int)).max() <= 6


def test_an_interlaced_frame_is_not_combed(tmp_path):
    combed = np.zeros((64, 64, 3), np.uint8)
    combed[::2] = 200
    path = write_video(tmp_path / "a.mp4", [combed] * 2, flags="+ildct+ilme", x264opts="tff=1")
    assert frame_at(path, 0).std() < 3


def test_a_patch_is_the_mean_of_what_it_covers(tmp_path):
    noise = cv2.blur(np.random.default_rng(0).integers(0, 255, (96, 128, 3), np.uint8), (3, 3))
    with open_media(write_video(tmp_path / "a.mp4", [noise])) as media:
        (frame,) = read_frames(media, Span(0, 1))
    whole = frame.grey(frame.whole, (128, 96))
    means = whole[16:80, 32:96].reshape(16, 4, 16, 4).mean(axis=(1, 3))
    assert np.abs(frame.grey(view_of(32, 16, 64, 64), (16, 16)) - means).max() <= 1.5
    turned = frame.grey(view_of(32, 16, 64, 64, np.pi / 2), (16, 16))
    assert np.abs(turned - np.rot90(means)).max() <= 1.5


def test_time_comes_from_timestamps(tmp_path):
    times = np.cumsum([0, *np.random.default_rng(1).choice([0.04, 0.08, 0.4], 59)])
    path = write_video(tmp_path / "a.mkv", counting(60), times=times, start=7.0, g="20", bf="2")
    for index in (0, 19, 20, 37, 59):
        assert frame_at(path, times[index] + 0.02).mean() == pytest.approx(2 * index + 10, abs=1.4)
    with pytest.raises(UnreadableError, match="no picture at"):
        frame_at(path, times[-1] + 5)


def test_spans_read_apart_share_one_frame_and_miss_none(tmp_path):
    path = write_video(tmp_path / "a.mp4", counting(120), g="100", bf="3")
    with open_media(path) as media:
        late = [frame.time for frame in read_frames(media, Span(3.5, 9))]
    with open_media(path) as media:
        early = [frame.time for frame in read_frames(media, Span(0, 3.5))]
    assert early[-1] == late[0]
    assert early + late[1:] == pytest.approx(np.arange(120) / 25)


@pytest.mark.parametrize("name", ["a.h264", "a.avi", "a.asf", "a.mxf"])
def test_frames_without_times_of_their_own_keep_their_order_and_place(tmp_path, program, name):
    settings = {"g": "100", "bf": "3", "preset": "veryfast", "x264-params": "b-adapt=0:scenecut=0"}
    source = write_video(tmp_path / "a.ts", counting(120), **settings)
    copy = "-i", source, "-c", "copy", "-r", "25", tmp_path / name
    subprocess.run([program("ffmpeg"), "-v", "error", *copy], check=True)
    for start in (0, 3.5):
        with open_media(tmp_path / name) as media:
            frames = list(read_frames(media, Span(start, 9)))
        shown = np.array([(frame.picture().mean() - 10) / 2 for frame in frames])
        assert len(frames) >= 119 - 25 * start
        assert [25 * frame.time for frame in frames] == pytest.approx(shown, abs=3)


def test_a_fast_video_is_thinned(tmp_path):
    times = [float(Fraction(index, 50)) for index in range(50)]
    with open_media(write_video(tmp_path / "a.mkv", counting(50), times=times)) as media:
        assert len(list(read_frames(media, Span(0, 1)))) == 25
