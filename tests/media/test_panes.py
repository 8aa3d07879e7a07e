"""Files with more than one video stream."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from footage import observe

from castlist import Catalog
from castlist.core.box import Box
from castlist.media.examine import examine
from castlist.media.identity import identify
from castlist.media.panes import MAX_PANES
from castlist.media.video import frame_at
from castlist.review.previews import playable_type
from castlist.scan.walk import Walk

QUICK = "-t 2 -preset ultrafast -crf 16 -threads 1"


@pytest.fixture
def mux(encode, data):
    """Input 0 is a man and input 1 a woman, filmed on one set."""
    inputs = " ".join(f"-i {data}/talking/grid/{clip}.mpg" for clip in ("sbwe5n", "brbk7n"))
    return lambda name, options: encode(name, f"{inputs} {options} {QUICK}")


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_each_stream_gives_the_face_that_it_gives_alone(models, mux, suffix):
    path = mux(f"both.{suffix}", "-map 0:v -map 1:v -map 1:a")
    both = observe(models, path)
    assert (both.shape.width, both.shape.height, both.problems) == (720, 288, ())
    assert len(both.faces) == 2
    for n, face in enumerate(both.faces):
        (alone,) = observe(models, mux(f"{n}.{suffix}", f"-map {n}:v -map 1:a")).faces
        x, y, w, h = alone.box
        assert face.box == pytest.approx(Box((n + x) / 2, y, w / 2, h), abs=1e-5)
        assert face.vectors == pytest.approx(alone.vectors, abs=1e-4)
    man, woman = (face.track.speaking[:, 2].max() for face in both.faces)
    assert man < 0.5 < woman


def test_the_picture_shows_the_streams_side_by_side(mux):
    path = mux("a.mp4", "-map 0:v -map 1:v -s:v:1 180x144")
    picture, second = frame_at(path, 1.5), frame_at(mux("b.mp4", "-map 1:v -s 180x144"), 1.5)
    assert picture.shape == (288, 540, 3)
    assert np.array_equal(picture[:144, 360:], second) and not picture[144:, 360:].any()
    assert playable_type(path) is None, "a browser would show only the first"


def test_a_stream_that_starts_late_is_black_until_then(models, mux):
    path = mux("a.mkv", "-map 0:v -map 1:v -filter:v:1 setpts=PTS+1/TB -fps_mode passthrough")
    assert not frame_at(path, 0.5)[:, 360:].any() and frame_at(path, 1.5)[:, 360:].any()
    assert [face.span.start for face in observe(models, path).faces] == pytest.approx([0, 1])


def test_streams_that_are_alike_only_for_a_while_are_both_read(mux):
    dark = "drawbox=c=black:t=fill:enable='lt(t,1.3)'"
    assert examine(mux("a.mp4", f"-map 0:v -map 1:v -vf {dark}"))[0].width == 720


def test_a_small_copy_of_the_picture_is_not_a_second_person(models, mux):
    path = mux("a.mp4", "-map 0:v -map 0:v -s:v:1 120x96 -r:v:1 10")
    seen = observe(models, path)
    assert (len(seen.faces), seen.shape.width, seen.problems) == (1, 360, ())
    assert identify(path, "video") == identify(mux("b.mp4", "-map 0:v"), "video")


def test_the_second_stream_is_part_of_the_identity(mux):
    plain, flipped = (
        mux(f"{f}.mp4", f"-map 0:v -map 1:v -filter:v:1 {f}") for f in ("null", "hflip")
    )
    assert identify(plain, "video") != identify(flipped, "video")


def test_a_name_outlives_the_rescan_that_finds_the_second_stream(model_folder, mux, tmp_path):
    """Earlier releases catalogued such a file as if it had only its first stream."""
    path, catalog = mux("a.mp4", "-map 0:v -map 0:a"), Catalog(tmp_path / "a.db", model_folder)
    catalog.label(path, jobs=1)
    (before,) = (row for row in catalog.rows() if row.kind == "face")
    catalog.name(before.id, "Ben Li")
    mux("b.mp4", "-map 0:v -map 1:v -map 0:a").replace(path)
    (entry,) = Walk().entries([path])
    with closing(sqlite3.connect(catalog.path)) as db, db:
        db.execute("UPDATE files SET stamp = ?", (entry.stamp,))
    catalog.label(path, jobs=1, rescan=True)
    faces = sorted((row for row in catalog.rows() if row.kind == "face"), key=lambda row: row.box)
    assert [(row.name, row.status) for row in faces] == [("Ben Li", "confirmed"), (None, "unnamed")]


def test_streams_past_the_limit_are_reported(encode):
    maps = "-map 0:v " * (MAX_PANES + 1)
    _, problems = examine(encode("a.mkv", f"-f lavfi -i testsrc=s=64x48 {maps} {QUICK}"))
    assert problems == ["1 of its 9 video streams cannot be decoded, or are past the limit of 8"]
