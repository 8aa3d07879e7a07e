"""A clip with no sound, beside a recorder's file of the same moments."""

import subprocess

import cv2
import numpy as np
import pytest
from footage import pictures, write_video
from production import labelled, write_wave
from tagging import ThisProcess

from castlist.media.audio import RATE, read_clip

TEN_PAST_TWO = 14 * 3600 + 600


@pytest.fixture
def shoot(data, program, model_folder, tmp_path, monkeypatch):
    """Two talk in the picture, and the one on the left is heard. The recorder is not yet there."""
    monkeypatch.setattr("castlist.scan.run.LocalPool", ThisProcess)
    heard = data / "talking/lrs3/gVfgkFaswn4_00002.webm"
    both = zip(pictures(heard), pictures(data / "talking/avspeech/FrKHP3yLjJw_130_.mp4"))  # noqa: B905
    frames = [np.hstack([cv2.resize(left, (360, 360)), right]) for left, right in both]
    (day := tmp_path / "day").mkdir()
    copy = "-i", write_video(tmp_path / "a.mp4", frames), "-c", "copy", "-timecode", "14:10:03:00"
    subprocess.run([program("ffmpeg"), "-v", "error", *copy, day / "clip.mov"], check=True)
    return day, np.pad(read_clip(heard), (3 * RATE, RATE))


def faces_of(catalog):
    return sorted((row for row in catalog.rows() if row.kind == "face"), key=lambda row: row.box[0])


def test_the_face_that_a_recorder_hears_is_joined_to_its_voice(shoot):
    day, sound = shoot
    before = faces_of(labelled(day))
    write_wave(day / "take.wav", sound, TEN_PAST_TWO)
    catalog = labelled(day)
    (voice,) = {row.person for row in catalog.rows() if row.kind == "voice"}
    left, right = faces_of(catalog)
    assert [left.id, right.id] == [row.id for row in before]
    assert left.person == voice != right.person
    assert left.speaking and not right.speaking
