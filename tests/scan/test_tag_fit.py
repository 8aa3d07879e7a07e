"""A face tag confirms only a face that it fits, and only in its own file."""

import shutil
import sqlite3

import pytest
from PIL import Image, ImageOps
from portraits import save_dng, save_turned
from tagging import SIZE, as_digikam, bag, face, microsoft, mwg, packet, tags_in

from castlist import Catalog
from castlist.core.box import Box
from castlist.media.regions import Region
from castlist.scan.owners import are_twins, owner_of
from castlist.scan.tags.fit import fit
from castlist.store import observations

NAMES = ["Ada Okafor", "Ben Li"]
BACKGROUND = Box(0.8, 0.3, 0.12, 0.35)


def both(boxes, size=SIZE):
    return mwg(*map(face, NAMES, boxes), size=size)


def test_each_convention_gives_the_same_names(couple):
    boxes, picture, bodies = couple.boxes(), Image.open(couple.photo), {}
    for turn in (3, 6, 8):
        stored = [box.stored(turn) for box in boxes]
        bodies[f"stored{turn}"] = turn, both(stored, SIZE[::-1] if turn > 4 else SIZE)
        bodies[f"shown{turn}"] = turn, both(boxes)
    bodies["windows"] = 6, microsoft(dict(zip(NAMES, boxes, strict=True)))
    bodies["digikam"] = 6, microsoft({n: b.stored(6) for n, b in zip(NAMES, boxes, strict=True)})
    bodies["corner"] = 1, both([Box(x - w / 2, y - h / 2, w, h) for x, y, w, h in boxes])
    bodies["pixels turned"] = 1, both([box.stored(6) for box in boxes], SIZE[::-1])
    bodies["wrong size"] = 1, both(boxes, (4000, 3000))
    for quality, (name, (turn, body)) in enumerate(bodies.items(), 80):
        save_turned(picture, couple.folder / f"{name}.jpg", turn, xmp=packet(body), quality=quality)
    assert couple.label() == []
    assert {name: couple.confirmed(f"{name}.jpg") for name in bodies} == dict.fromkeys(
        bodies, NAMES
    )


def test_tags_from_before_a_crop(couple):
    boxes, picture = couple.boxes(), Image.open(couple.photo)
    body = packet(both(boxes) + microsoft(dict(zip(NAMES, boxes, strict=True))))
    picture.crop((30, 0, 600, 280)).save(couple.folder / "both.jpg", xmp=body)
    picture.crop((280, 0, 760, 300)).save(couple.folder / "one.jpg", xmp=body)
    (note,) = couple.label()
    assert "Ada Okafor" in note and "cropped" in note
    assert couple.confirmed("both.jpg") == NAMES
    (ben,) = couple.rows("one.jpg")
    assert ben.name != "Ada Okafor"


def test_a_box_that_reads_two_ways_confirms_nobody():
    faces = {1: Box(0.1, 0.4, 0.2, 0.2), 2: Box(0.7, 0.4, 0.2, 0.2)}
    regions = [Region("Ada", faces[1])]
    assert fit(regions, 1, SIZE, faces).faces == {0: 1}
    assert fit(regions, 3, SIZE, faces) == ({}, "its box can be read in two ways", False)
    assert not fit([Region("Ada", Box(0, 0.3, 1, 0.4))], 1, SIZE, faces).faces


def test_the_background_is_no_face_and_is_reported_once(couple):
    couple.write(mwg(face("Cy Marsh", BACKGROUND)))
    assert couple.label() == ["the face tag of Cy Marsh confirms nobody: no face is there"]
    assert couple.confirmed() == [None, None]
    assert "Cy Marsh" in {row.name for row in couple.catalog.rows(min_confidence=0)}
    couple.write(mwg(face("Cy Marsh", BACKGROUND)) + bag("dc:subject", "harbour"))
    assert couple.label() == []


def test_a_tag_finds_a_face_that_the_scan_missed(couple):
    couple.write(both(couple.boxes()))
    with couple.catalog.database.write() as db:
        observations.drop_rows(db, [1])
    assert couple.label() == []
    assert couple.confirmed() == NAMES


def test_an_invented_face_goes_and_a_drawn_one_keeps_its_id(couple):
    """Earlier formats made of a tag what `add-face` makes, but for its claim."""
    couple.catalog.add_face(couple.photo, BACKGROUND.pixels(*SIZE))
    with sqlite3.connect(couple.catalog.path) as db:
        db.execute("DELETE FROM claims")
    couple.catalog.add_face(couple.photo, (600, 230, 50, 60), "Drawn One")
    couple.write(mwg(face("Cy Marsh", BACKGROUND)))
    assert "no longer listed" in couple.label()[0]
    before = [(row.id, row.person, row.name) for row in couple.rows()]
    assert couple.confirmed() == [None, None, "Drawn One"]
    couple.label(rescan=True)
    assert [(row.id, row.person, row.name) for row in couple.rows()] == before


EDITS = {
    "mirrored": (ImageOps.mirror, NAMES[::-1]),
    "cropped": (lambda image: image.crop((280, 0, 760, 300)), NAMES[1:]),
    "halved": (lambda image: image.reduce(2), NAMES),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("writer", ["castlist", "digiKam"])
def test_tags_follow_their_faces_through_an_edit(couple, edit, writer):
    change, names = EDITS[edit]
    if writer == "castlist":
        couple.name(*NAMES)
        couple.export()
    else:
        couple.write(as_digikam(dict(zip(NAMES, couple.boxes(), strict=True))))
        couple.label()
    couple.edit(change)
    assert bool(couple.label()) == (edit == "cropped")
    assert couple.confirmed() == names
    couple.export()
    assert (couple.label(), couple.confirmed()) == ([], names)
    tags, (width, _) = tags_in(couple.sidecar), Image.open(couple.photo).size
    for row in couple.rows():
        assert tags[row.name].x * width == pytest.approx(row.box[0], abs=5)
    assert writer == "digiKam" or set(tags) == set(names)


def test_a_tag_that_comes_with_an_edit_may_be_older_than_the_edit(couple):
    couple.edit(lambda image: image.crop((0, 0, 560, 300)))
    couple.label()
    x, y, w, h = couple.rows()[0].box
    couple.write(mwg(face(NAMES[0], (x / 560, y / 300, w / 560, h / 300))))
    left, right = (row.box for row in couple.rows())

    def swap(image):
        places = [(bx + bw // 2 - 90, by + bh // 2 - 75) for bx, by, bw, bh in (left, right)]
        heads = [image.crop((px, py, px + 180, py + 150)) for px, py in places]
        for head, place in zip(heads, places[::-1], strict=True):
            image.paste(head, place)
        return image

    couple.edit(swap)
    (note,) = couple.label()
    assert "before the picture was edited" in note
    couple.sidecar.touch()
    assert (couple.label(), couple.confirmed()) == ([], [None, None])


def test_a_tag_that_fits_only_before_an_edit_goes_with_its_face(couple):
    couple.write(mwg(face(NAMES[0], couple.boxes()[0])))
    couple.edit(ImageOps.mirror)
    assert (couple.label(), couple.confirmed()) == ([], [None, NAMES[0]])


def test_our_regions_know_their_picture_in_any_catalog(couple, model_folder, tmp_path):
    couple.name(*NAMES)
    couple.export()
    picture = Image.open(couple.photo)
    swapped = picture.copy()
    swapped.paste(picture.crop((0, 0, 280, 300)), (280, 0))
    swapped.paste(picture.crop((280, 0, 560, 300)), (0, 0))
    for name, image in (("small", picture.reduce(2)), ("swapped", swapped)):
        image.save(tmp_path / f"{name}.jpg")
        shutil.copyfile(couple.sidecar, tmp_path / f"{name}.jpg.xmp")
    catalog = Catalog(tmp_path / "new.db", model_folder)
    (note,) = catalog.label(tmp_path, jobs=1).notes
    assert note.file.name == "swapped.jpg" and "has changed" in note.cause
    confirmed = [(r.file.name, r.name) for r in catalog.rows() if r.status == "confirmed"]
    assert confirmed == [("small.jpg", name) for name in NAMES]


def test_an_editor_that_keeps_no_tags_loses_no_name(couple):
    body = packet(both(couple.boxes()))
    couple.edit(lambda image: image, xmp=body)
    couple.label()
    couple.edit(lambda image: image.reduce(2), xmp=b"")
    assert len(couple.label()) == 2
    assert couple.confirmed() == NAMES


def test_picasa(couple):
    def rect(box):
        sides = box.x, box.y, box.x + box.w, box.y + box.h
        return "".join(f"{round(side * 0xFFFF):04x}" for side in sides).lstrip("0")

    ada, ben = map(rect, couple.boxes())
    faces = f"rect64({ada}),a1;rect64({ben}),b2;rect64(1000100020002000),ffffffffffffffff"
    (couple.folder.parent / ".picasa.ini").write_text("[Contacts2]\nb2=Ben Li;;\n")
    ini = couple.folder / ".picasa.ini"
    ini.write_bytes(f"[A.JPG]\r\nfaces={faces}\r\nstar=yes\r\n".encode())
    assert "lacks the names of 1" in couple.label()[0]
    ini.write_bytes(ini.read_bytes() + "[Contacts2]\r\na1=Zoë 100%;z@example.org;\r\n".encode())
    assert (couple.label(), couple.confirmed()) == ([], ["Zoë 100%", "Ben Li"])
    couple.export()
    ini.unlink()
    couple.label()
    couple.export()
    assert couple.confirmed() == list(tags_in(couple.sidecar)) == ["Zoë 100%", "Ben Li"]


@pytest.mark.parametrize(
    ("names", "stated", "owner"),
    [
        ("a.jpg a.CR2", "", "a.CR2"),
        ("a.jpg a.CR2", "jpeg", "a.jpg"),
        ("a.HEIC a.MOV", "", "a.HEIC"),
        ("a.jpg a.png", "png", "a.png"),
        ("a.jpg a.png", "", None),
        ("a.mp4 a.wav", "", None),
    ],
)
def test_whose_a_shared_sidecar_is(tmp_path, names, stated, owner):
    found = owner_of([tmp_path / name for name in names.split()], stated)
    assert (found and found.name) == owner
    assert not are_twins(tmp_path / "a.jpg", tmp_path / "a.png")


def test_a_rival_counts_though_it_is_not_labelled(couple):
    (couple.folder / "a.xmp").write_bytes(shared := packet(both(couple.boxes())))
    assert (couple.label(), couple.confirmed()) == ([], NAMES)
    Image.open(couple.photo).save(couple.folder / "a.png")
    assert "rename it a.jpg.xmp" in couple.label(exclude="*.png")[0]
    assert couple.confirmed() == [None, None]
    couple.name("Cy Marsh")
    couple.export(sidecar_name="stem")
    assert (couple.folder / "a.xmp").read_bytes() == shared
    assert list(tags_in(couple.sidecar)) == ["Cy Marsh"]


def test_a_raw_file_and_its_jpeg_share_a_sidecar(couple):
    picture = Image.open(couple.photo)
    save_dng(couple.folder / "a.dng", picture, picture)
    couple.label()
    couple.catalog.name_rows(couple.rows("a.dng")[0].id, "Ada Okafor")
    couple.export(sidecar_name="stem")
    assert [path.name for path in couple.folder.glob("*.xmp")] == ["a.xmp"]
    assert (couple.label(), couple.confirmed()) == ([], ["Ada Okafor", None])
