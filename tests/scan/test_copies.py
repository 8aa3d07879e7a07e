"""Copies of a photo or a clip give the same people in the same places."""

import subprocess

import numpy as np
import pillow_heif
import pytest
from footage import pictures, write_video
from PIL import Image
from portraits import save_turned

from castlist import Catalog
from castlist.media.audio import read_clip

TWO_SPEAKERS = ("3DsHHfu4_co_106_.mp4", "FrKHP3yLjJw_130_.mp4")
CLIPS = {
    "uneven.mkv": ["-vf", "select='mod(n,5)*mod(n,7)'", "-fps_mode", "vfr"],
    "offset.ts": ["-output_ts_offset", "3600"],
    "interlaced.mp4": ["-vf", "fps=50,interlace", "-flags", "+ildct+ilme"],
    "opposite-phase.mp4": ["-af", "pan=stereo|c0=c0|c1=-1*c0"],
}


def test_copies_of_a_photo(album):
    pillow_heif.register_heif_opener()
    photo, folder = Image.open(album.folder / "a4.jpg").convert("RGB"), album.folder
    deep = Image.fromarray(np.asarray(photo.convert("L"), np.uint16) * 257)
    copies = [
        save_turned(photo, folder / "1.jpg", 6),
        save_turned(photo.convert("CMYK"), folder / "2.jpg", 1),
        save_turned(deep, folder / "3.tif", 1),
        save_turned(photo, folder / "4.heic", 8, enc_params={"preset": "ultrafast"}),
    ]
    assert album.label().decoded == len(copies)
    original = album.row("a4.jpg")
    assert original.name == "Hamid Karzai"
    for copy in copies:
        row = album.row(copy.name)
        assert (row.person, row.name) == (original.person, original.name), copy.name
        assert row.box == pytest.approx(original.box, abs=original.box[2] / 8), copy.name


def test_copies_of_a_clip(data, model_folder, program, tmp_path):
    def ffmpeg(*arguments):
        subprocess.run([program("ffmpeg"), "-v", "error", *arguments], check=True, cwd=folder)

    (folder := tmp_path / "clips").mkdir()
    inputs = [part for name in TWO_SPEAKERS for part in ("-i", data / "talking/avspeech" / name)]
    quick = ("-c:v", "libx264", "-preset", "ultrafast", "-crf", "20", "-c:a", "aac")
    ffmpeg(*inputs, "-filter_complex", "concat=n=2:v=1:a=1", "-r", "25", *quick, "plain.mp4")
    for name, options in CLIPS.items():
        ffmpeg("-i", "plain.mp4", *options, *quick, name)
    sideways = [np.rot90(frame, -1) for frame in pictures(folder / "plain.mp4")]
    write_video(folder / "rotated.mp4", sideways, read_clip(folder / "plain.mp4"), rotation=90)
    catalog = Catalog(tmp_path / "castlist.db", model_folder)
    assert not catalog.label(folder, jobs=1).problems

    def who_and_when(path):
        rows = sorted(catalog.rows(path), key=lambda row: (row.kind, row.start))
        return [(row.kind, row.person) for row in rows], [(row.start, row.end) for row in rows]

    people, times = who_and_when(folder / "plain.mp4")
    kinds, (one, other, _, last_voice) = zip(*people, strict=True)
    assert kinds == ("face", "face", "voice", "voice") and one != other == last_voice
    for path in folder.iterdir():
        assert who_and_when(path) == (people, pytest.approx(np.array(times), abs=0.3)), path.name
