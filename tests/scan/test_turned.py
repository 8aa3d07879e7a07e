"""Pictures that lie on their side or stand on their head, with no tag that says so."""

import io

import numpy as np
import pytest
from embedders import apart
from footage import observe, pictures, write_video
from PIL import Image
from portraits import HOPPER_FACE, collins, hopper

from castlist import Catalog
from castlist.media.audio import read_audio
from castlist.scan.photo import observe_box, observe_photos

ANTICLOCKWISE = {1: 8, 2: 3, 3: 6}
"""The EXIF orientation that turns a picture by so many quarters."""


@pytest.fixture
def faces_in(models, tmp_path):
    def run(pixels):
        Image.fromarray(pixels).save(tmp_path / "a.png", compress_level=1)
        return observe_photos(models, [(tmp_path / "a.png", 1)])[0].faces

    return run


def pair(second=0):
    """Hopper, and Collins turned by so many quarters."""
    return np.hstack([np.asarray(hopper())[:512], np.rot90(collins(), second)])


def shown(face):
    return np.asarray(Image.open(io.BytesIO(face.thumbnail)).reduce(8)).ravel()


def assert_same(models, face, clean):
    assert apart(face.vectors, clean.vectors, models.calibration("face_embedder")) < 0.5
    assert np.corrcoef(shown(face), shown(clean))[0, 1] > 0.85, "the thumbnail is not upright"


@pytest.mark.parametrize("quarters", [1, 2, 3])
@pytest.mark.parametrize("step", [1, 3])
def test_a_turned_photo_gives_the_same_faces_where_they_now_lie(models, faces_in, quarters, step):
    pixels = np.asarray(Image.fromarray(pair()).reduce(step))
    clean, turned = faces_in(pixels), faces_in(np.rot90(pixels, quarters))
    assert len(clean) == len(turned) == 2
    for face in clean:
        (twin,) = (t for t in turned if t.box.iou(face.box.upright(ANTICLOCKWISE[quarters])) > 0.8)
        assert_same(models, twin, face)


@pytest.mark.parametrize("name", ["0077.jpg", "0112.jpg"])
def test_a_lying_face_that_passes_for_an_upright_one_is_turned(models, data, faces_in, name):
    pixels = np.asarray(Image.open(data / "ages/photos" / name).convert("RGB"))
    (clean,), (turned,) = faces_in(pixels), faces_in(np.rot90(pixels, 3))
    assert_same(models, turned, clean)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_one_lying_face_beside_an_upright_one(models, faces_in, quarters):
    for face, clean in zip(faces_in(pair(quarters)), faces_in(pair()), strict=True):
        assert_same(models, face, clean)


@pytest.mark.parametrize("quarters", [1, 2])
def test_left_and_right_are_those_of_the_photo_held_upright(model_folder, tmp_path, quarters):
    (folder := tmp_path / "photos").mkdir()
    Image.fromarray(np.rot90(pair(), quarters)).save(folder / "a.jpg")
    (folder / "a.txt").write_text("Grace Hopper (left) and Eileen Collins (right).")
    catalog = Catalog(tmp_path / "a.db", models=model_folder)
    catalog.label(folder, jobs=1)
    larger_first = sorted(catalog.rows(), key=lambda row: -row.box[2])
    assert [row.name for row in larger_first] == ["Grace Hopper", "Eileen Collins"]


@pytest.mark.parametrize(("name", "count"), [("solvay-1927", 29), ("football-illo49", 32)])
def test_a_turned_crowd(data, faces_in, name, count):
    with Image.open(data / f"groups/{name}.jpg") as image:
        assert len(faces_in(np.rot90(image.convert("RGB"), 3))) == count


def test_a_box_drawn_round_a_lying_face(models, faces_in, tmp_path):
    (clean,) = faces_in(np.asarray(hopper()))
    hopper().transpose(Image.Transpose.ROTATE_90).save(tmp_path / "b.jpg")
    drawn = HOPPER_FACE.upright(ANTICLOCKWISE[1])
    assert_same(models, observe_box(models, tmp_path / "b.jpg", 1, drawn), clean)


@pytest.mark.parametrize(("quarters", "tag"), [(1, 0), (2, 0), (3, 0), (0, 90), (1, 90)])
def test_a_turned_video_gives_the_same_speaking_face(models, data, tmp_path, quarters, tag):
    """A rotation tag that is wrong leaves the picture turned as well."""
    clip = data / "talking/grid/lwbsza.mpg"
    frames = [np.rot90(frame, quarters) for frame in pictures(clip)]
    path = write_video(tmp_path / "a.mp4", frames, read_audio(clip).samples, rotation=tag)
    (clean,), (face,) = observe(models, clip).faces, observe(models, path).faces
    assert face.box.iou(clean.box.upright(ANTICLOCKWISE[quarters + tag // 90])) > 0.85
    assert np.corrcoef(shown(face), shown(clean))[0, 1] > 0.85
    assert face.span == pytest.approx(clean.span, abs=0.05)
    assert face.track.speaking[:, 2].max() > 0.5
