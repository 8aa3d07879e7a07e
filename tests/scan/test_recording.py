"""Whole recordings, from the file to its observations."""

import cv2
import numpy as np
import pytest
from footage import observe, pictures, write_video
from PIL import Image, ImageDraw, ImageFont

from castlist.core.shape import Shape
from castlist.core.span import Span
from castlist.faces.shots import steps
from castlist.media.audio import RATE, read_clip
from castlist.names import ocr
from castlist.names.mentions import find_mentions
from castlist.scan.recording import chunks
from castlist.speaking.odds import speaking_log_odds


@pytest.fixture(scope="module")
def clip(data):
    path = data / "talking/lrs3/gVfgkFaswn4_00002.webm"
    return pictures(path), read_clip(path)


@pytest.fixture(scope="module")
def plain(models, clip, tmp_path_factory):
    return observe(models, write_video(tmp_path_factory.mktemp("plain") / "a.mp4", *clip))


def odds(face):
    return speaking_log_odds(face.track, [face.span])


def after_hush(seconds, samples):
    """Not zeros, after which FFmpeg's AAC encoder may never return."""
    hush = np.random.default_rng(0).normal(0, 1e-4, round(seconds * RATE))
    return np.concatenate([hush, samples])


def test_chunks_cover_a_file_evenly():
    spans = chunks(Shape("video", duration=36000.5))
    assert spans[0].start == 0 and spans[-1].end == 36000.5
    assert [span.start for span in spans[1:]] == [span.end for span in spans[:-1]]
    assert max(span.duration for span in spans) <= 80
    assert chunks(Shape("audio", duration=0.3)) == [Span(0, 0.3)]


@pytest.mark.parametrize(("duration", "count"), [(19, 1), (20, 2), (160, 2), (161, 4), (600, 8)])
def test_all_but_a_short_clip_can_be_shared_by_two_workers(duration, count):
    assert len(chunks(Shape("video", duration=duration), picture=True)) == count


def test_a_face_speaks_with_its_own_sound(plain):
    (face,) = plain.faces
    assert odds(face) > 4
    assert np.median(face.track.speaking[:, 2]) > 0.9
    assert not plain.problems


@pytest.mark.parametrize("copy", ["rotated", "uneven", "late sound", "inverted", "chunked"])
def test_a_copy_gives_the_same_face_speaking_at_the_same_time(models, tmp_path, clip, plain, copy):
    (frames, samples), settings, spans = clip, {}, None
    match copy:
        case "rotated":
            frames = [np.rot90(frame, -1)[:, ::2] for frame in frames]
            settings = {"rotation": 90, "aspect": 2, "pix_fmt": "yuv420p10le"}
        case "uneven":
            kept = [index for index in range(len(frames)) if index % 7 != 3]
            frames = [frames[index] for index in kept]
            settings = {"times": np.array(kept) / 25, "start": 12.0}
        case "late sound":
            samples = np.pad(samples, (int(0.4 * RATE), 0))
        case "inverted":
            frames, samples = [frame[:, ::-1] for frame in frames], -samples
        case "chunked":
            spans = [Span(0, 1.9), Span(1.9, 4)]
    path = write_video(tmp_path / "a.mp4", frames, samples, **settings)
    (face,), (original,) = observe(models, path, spans).faces, plain.faces
    assert face.span == pytest.approx(original.span, abs=0.1)
    assert face.box.iou(original.box) > 0.75
    assert odds(face) > 2


def test_of_two_moving_mouths_only_the_one_heard_speaks(models, data, tmp_path, clip):
    other = pictures(data / "talking/avspeech/FrKHP3yLjJw_130_.mp4")
    frames = [
        np.hstack([cv2.resize(a, (360, 360)), b]) for a, b in zip(clip[0], other, strict=False)
    ]
    faces = observe(models, write_video(tmp_path / "a.mp4", frames, clip[1][: 3 * RATE])).faces
    left, right = sorted(faces, key=lambda face: face.box.x)
    assert odds(left) > 2 and odds(right) < 0


def test_lips_are_read_only_about_speech_and_score_the_same(models, tmp_path, clip, plain):
    frames, samples = clip
    there_and_back = frames[::-1] + frames + frames[::-1] + frames
    wait = 3 * len(frames) / 25
    samples = after_hush(wait, samples)
    (face,) = observe(models, write_video(tmp_path / "a.mp4", there_and_back, samples)).faces
    assert face.span.start == 0 and wait - 2.5 < face.track.speaking[0, 0] < wait - 1
    assert odds(face) == pytest.approx(odds(plain.faces[0]), rel=0.3)


def test_a_deserted_picture_is_skimmed_until_a_face_shows(models, tmp_path, clip, monkeypatch):
    frames, samples = clip
    empty = [np.full_like(frames[0], 40)] * 150
    samples = after_hush(6, samples)
    settings = {"preset": "veryfast", "bf": "3", "x264-params": "b-adapt=0"}
    path = write_video(tmp_path / "a.mp4", empty + frames, samples, **settings)
    times = []
    monkeypatch.setattr(
        "castlist.scan.footage.steps",
        lambda frames: steps(times.append(frame.time) or frame for frame in frames),
    )
    (face,) = observe(models, path).faces
    counts, _ = np.histogram(times, [0, 3, 6, 7, 8.99])
    assert counts[0] == 75 and counts[1] < 45 and counts[3] == 50
    assert face.span.start == pytest.approx(6, abs=0.01) and odds(face) > 4


def test_a_dubbed_voice_is_not_the_speakers(models, data):
    found = observe(models, data / "broadcast/dubbed-interview.mp4")
    (face,) = found.faces
    assert odds(face) < -4
    assert face.track.speaking[:, 2].mean() < 0.3


@pytest.mark.parametrize("samples", [None, np.zeros(RATE)], ids=["no sound", "silence"])
def test_without_speech_the_face_is_kept(models, tmp_path, clip, samples):
    found = observe(models, write_video(tmp_path / "a.mp4", clip[0][:25], samples))
    (face,) = found.faces
    assert len(face.track.speaking) == 0 and not found.problems


def test_sound_alone_is_heard_across_chunks(models, data):
    found = observe(models, data / "readers/1688-142285-0003.opus", [Span(0, 2), Span(2, 4)])
    assert not found.faces and len(found.speech.vectors) >= 2


def test_a_damaged_middle_is_reported_and_the_rest_kept(models, tmp_path, clip):
    path = write_video(tmp_path / "a.mp4", clip[0], g="10")
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 9000] = b"\xff" * 9000
    path.write_bytes(data)
    found = observe(models, path)
    assert "damaged" in found.problems[0]
    assert found.faces[0].span.start == 0 and found.faces[-1].span.end > 3.5


def test_the_panels_name_caption_is_read_and_its_headline_names_nobody(models, data):
    found = observe(models, data / "broadcast/panel-with-name-caption.mp4", [Span(0, 3.5)])
    assert any("MICHAEL BROWN" in text.text for text in found.screen)
    (mention,) = (one for mentions in find_mentions(models, found.screen) for one in mentions)
    assert mention.name == "Jason Pollock" and mention.strength > 0.9
    assert mention.span == pytest.approx((0, 2.4), abs=0.5)


def test_a_brief_caption_is_read_once_and_a_ticker_never(models, data, tmp_path, monkeypatch):
    frames, font = [], ImageFont.load_default(20)
    for index, pixels in enumerate(pictures(data / "talking/grid/bbaf2n.mpg")):
        draw = ImageDraw.Draw(image := Image.fromarray(pixels))
        draw.rectangle((0, 0, 360, 30), "black")
        draw.text((200 - 3 * index, 4), "Michael Brown", "white", font)
        if 20 <= index < 45:
            draw.rectangle((0, 250, 360, 288), "navy")
            draw.text((20, 256), "Ada Okafor", "white", font)
        frames.append(np.asarray(image))
    read, patches = ocr.read_line, []
    monkeypatch.setattr(ocr, "read_line", lambda *call: patches.append(call) or read(*call))
    (text,) = observe(models, write_video(tmp_path / "a.mp4", frames)).screen
    assert text.text == "Ada Okafor" and len(patches) == 1
    assert text.span == pytest.approx((0.8, 1.8), abs=0.4)
    assert text.box.centre == pytest.approx((0.2, 0.93), abs=0.04)
