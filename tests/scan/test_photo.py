import io
import itertools
import json

import numpy as np
import pillow_heif
import pytest
from embedders import apart, dlib_fixture  # noqa: F401
from PIL import Image, ImageOps
from portraits import HOPPER_FACE, collins, hopper, save_dng, save_turned

from castlist.core.box import Box
from castlist.core.errors import UnreadableError
from castlist.models.folder import Models
from castlist.scan.photo import observe_box, observe_photos

pillow_heif.register_heif_opener()


@pytest.fixture
def observe(models, tmp_path):
    def run(image, name="a.jpg"):
        image.save(tmp_path / name)
        return observe_photos(models, [(tmp_path / name, 1)])[0]

    return run


@pytest.fixture(scope="module")
def known(models, tmp_path_factory):
    """Hopper's face and Collins's, from the portraits as they are."""
    folder = tmp_path_factory.mktemp("known")
    photos = [
        (save_turned(who(), folder / f"{who.__name__}.png", 1), 1) for who in (hopper, collins)
    ]
    (first,), (second,) = (seen.faces for seen in observe_photos(models, photos))
    return first, second


def distance(face, other):
    return apart(face.vectors, other.vectors, Models().calibration("face_embedder"))


def test_a_face_has_all_its_parts(known):
    face, other = known
    assert face.box.iou(HOPPER_FACE) > 0.7
    assert face.vectors.shape == (1, 128)
    assert distance(face, other) > 1
    right_eye, left_eye, nose, *mouth = face.landmarks
    assert right_eye[0] < nose[0] < left_eye[0] and left_eye[1] < nose[1] < mouth[0][1]
    assert Image.open(io.BytesIO(face.thumbnail)).size == (96, 96)


def test_any_copy_gives_the_same_person_in_the_same_place(models, known, tmp_path):
    copies = [(save_turned(hopper(), tmp_path / f"{n}.jpg", n), n) for n in range(2, 9)]
    copies.append(
        (save_turned(hopper(), tmp_path / "a.heic", 6, enc_params={"preset": "ultrafast"}), 6)
    )
    copies.append((save_turned(hopper().convert("CMYK"), tmp_path / "inks.jpg", 1), 1))
    deep = Image.fromarray(np.asarray(hopper().convert("L"), np.uint16) * 257)
    copies.append((save_turned(deep, tmp_path / "deep.png", 8), 8))
    copies.append((save_turned(hopper().resize((2560, 3000)), tmp_path / "large.jpg", 6), 6))
    copies.append((save_dng(tmp_path / "a.dng", collins(), hopper().resize((1024, 1200))), 1))
    for (path, _), seen in zip(copies, observe_photos(models, copies), strict=True):
        (face,) = seen.faces
        assert seen.shape.width * 600 == seen.shape.height * 512, path.name
        assert face.box.iou(known[0].box) > 0.85, path.name
        assert distance(face, known[0]) < 0.5, path.name


@pytest.mark.parametrize("side", [48, 250, 900, 2400])
@pytest.mark.parametrize("margin", [0, 0.15])
def test_a_face_that_fills_the_frame(observe, known, side, margin):
    x, y, w, h = known[0].box.pixels(*hopper().size)
    tight = hopper().crop((x - w * margin, y - h * margin, x + w + w * margin, y + h + h * margin))
    (face,) = observe(tight.resize((side * w // h, side))).faces
    assert face.box.area > 0.45
    assert distance(face, known[0]) < 0.83


@pytest.mark.parametrize(("frame", "portrait"), [((640, 480), 50), ((4000, 3000), 130)])
def test_a_lone_tiny_face(observe, known, frame, portrait):
    wall = Image.new("RGB", frame, "grey")
    wall.paste(ImageOps.contain(hopper(), (portrait, portrait)), (frame[0] // 2, frame[1] // 4))
    (face,) = observe(wall).faces
    assert face.box.w * frame[0] < portrait / 2.5
    if portrait > 100:  # fifteen pixels wide as first decoded, so it must be decoded again
        assert distance(face, known[0]) < 0.7


@pytest.mark.parametrize(("width", "company"), [(44, False), (54, True)])
def test_a_face_that_the_glance_loses(observe, width, company):
    """In 24 megapixels, where the glance shows it at under nine pixels."""
    wall = Image.new("RGB", (6000, 4000), "grey")
    side = round(width / HOPPER_FACE.w * 600 / 512)
    wall.paste(ImageOps.contain(hopper(), (side, side)), (4100, 900))
    if company:
        wall.paste(collins().resize((2000, 2000)), (0, 2000))
    faces = observe(wall).faces
    assert len(faces) == 1 + company
    assert faces[-1].box.w * 6000 == pytest.approx(width, rel=0.25)


def test_three_hundred_faces(observe, known):
    crowd = Image.new("RGB", (5200, 3000), "grey")
    heads = [hopper().crop((90, 20, 440, 420)), collins().crop((140, 20, 315, 220))]
    heads = [head.resize((70, 80), Image.Resampling.LANCZOS) for head in heads]
    for row, column in itertools.product(range(12), range(25)):
        crowd.paste(heads[column % 2], (200 * column + 100, 240 * row + 60))
    faces = observe(crowd).faces
    cells = [(int(f.box.y * 3000 // 240), int((f.box.x * 5200 - 50) // 200)) for f in faces]
    assert len(cells) == len(set(cells)) == 300
    for face, (_, column) in zip(faces, cells, strict=True):
        assert distance(face, known[column % 2]) < distance(face, known[1 - column % 2])


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000), (700, 500)])
def test_pictures_of_nobody(observe, size):
    seen = observe(Image.effect_noise(size, 60).convert("RGB"), "a.png")
    assert (seen.shape.width, seen.shape.height, seen.faces) == (*size, ())


def test_a_bad_file_leaves_its_neighbours_as_they_are_alone(models, known, tmp_path):
    good = save_turned(hopper(), tmp_path / "good.png", 1)
    (tmp_path / "cut.png").write_bytes(good.read_bytes()[:9000])
    names = ["cut.png", "good.png", "gone.png", "good.png"]
    cut, first, gone, second = observe_photos(models, [(tmp_path / name, 1) for name in names])
    assert isinstance(cut, UnreadableError) and "truncated" in str(cut)
    assert isinstance(gone, UnreadableError) and "No such file" in str(gone)
    for seen in (first, second):
        assert seen.faces[0].box == known[0].box
        assert distance(seen.faces[0], known[0]) < 1e-4


@pytest.mark.parametrize(
    "drawn", [HOPPER_FACE, Box(0.22, 0.05, 0.6, 0.6), Box(0.39, 0.25, 0.26, 0.27)]
)
def test_a_drawn_box_keeps_its_place_and_gets_the_face_in_it(models, known, tmp_path, drawn):
    face = observe_box(models, save_turned(hopper(), tmp_path / "a.jpg", 6), 6, drawn)
    assert face.box == drawn and face.score > 0.7
    assert distance(face, known[0]) < 0.41


def test_a_drawn_box_with_no_face_in_it(models, tmp_path):
    drawn = Box(0.8, 0, 0.2, 0.2)
    face = observe_box(models, save_turned(hopper(), tmp_path / "a.jpg", 1), 1, drawn)
    assert (face.box, face.score, face.vectors.shape) == (drawn, 0, (1, 128))


def test_news_photos_give_the_benchmarks_own_faces(dlib_folder, data):
    models = Models(dlib_folder)
    news, items, first = data / "news", [], 0
    with (news / "items.jsonl").open() as lines:
        for item in map(json.loads, lines):
            if len(items) < 24 and (news / "photos" / item["id"]).exists():
                items.append((item, first))
            first += len(item["faces"])
    vectors, distances = np.load(news / "faces.npy", mmap_mode="r"), []
    results = observe_photos(models, [(news / "photos" / item["id"], 1) for item, _ in items])
    for (item, first), seen in zip(items, results, strict=True):
        for row, given in enumerate(item["faces"], first):
            if given["landmarks"]:
                distances.append(min(np.linalg.norm(f.vectors - vectors[row]) for f in seen.faces))
    assert len(distances) >= 24 and np.mean(distances) < 0.2 and max(distances) < 0.4
