"""XMP sidecars and the exiftool argument file, checked by exiftool and by a new scan."""

import shutil

import pytest
from PIL import Image

from castlist import Catalog
from castlist.core.box import Box
from castlist.media.regions import read_regions
from castlist.media.xmp import parse_xmp

T = Image.Transpose
# What stores an upright picture so that each EXIF orientation shows it upright again.
STORING = [None, T.FLIP_LEFT_RIGHT, T.ROTATE_180, T.FLIP_TOP_BOTTOM]
STORING += [T.TRANSPOSE, T.ROTATE_90, T.TRANSVERSE, T.ROTATE_270]
READ = ("-json", "-struct", "-G1", "-n", "--System:all", "--ExifTool:all", "--XMPToolkit")
REGIONS, KEYWORDS = "XMP-mwg-rs:RegionInfo", "XMP-dc:Subject"
PEOPLE, HIERARCHY = "XMP-iptcExt:PersonInImage", "XMP-lr:HierarchicalSubject"
PET = "{Name=Rex,Type=Pet,Area={X=0.9,Y=0.9,W=0.1,H=0.1,Unit=normalized}}"
THEIRS = ("-XMP:Rating=4", "-XMP:Subject=harbour", "-XMP:Creator=Zoë", f"-RegionList={PET}")


def others(tags):
    return {k: v for k, v in tags.items() if k not in (REGIONS, KEYWORDS, PEOPLE, HIERARCHY)}


def faces(tags):
    return [r for r in tags.get(REGIONS, {}).get("RegionList", []) if r["Type"] == "Face"]


def area_of(album, file):
    sides = Image.open(album.folder / file).size * 2
    box = Box(*(value / side for value, side in zip(album.row(file).box, sides, strict=True)))
    return "{{X={:.4f},Y={:.4f},W={:.4f},H={:.4f},Unit=normalized}}".format(
        *box.centre, box.w, box.h
    )


def rescanned(path, model_folder, tmp_path):
    """By a catalog without the decisions: a new one, or a copy that a test left, to spare time."""
    catalog = Catalog(tmp_path / "again.db", model_folder)
    assert not catalog.label(path, jobs=1).problems
    return list(catalog.rows())


def embed(catalog, exiftool, tmp_path, **options):
    catalog.export("exiftool", tmp_path / "names.args", **options)
    assert exiftool("-@", tmp_path / "names.args") == ""


@pytest.mark.parametrize("format", ["xmp", "exiftool"])
def test_all_eight_orientations(album, exiftool, model_folder, tmp_path, format):
    folder, upright = album.folder / "turned", Image.open(album.folder / "b0.jpg")
    folder.mkdir()
    for number, storing in enumerate(STORING, 1):
        exif = Image.Exif()
        exif.update({274: number, 271: "Leica"})
        stored = upright if storing is None else upright.transpose(storing)
        stored.save(folder / f"{number}.jpg", exif=exif, quality=95)
    exiftool(*THEIRS, "-overwrite_original", folder)
    if format == "xmp":
        exiftool("-o", "%d%f.%e.xmp", *sorted(folder.iterdir())[::2])
    album.label()
    rows = [album.row(f"turned/{number}.jpg") for number in range(1, 9)]
    name = "<b>x</b>, O'Neil; -- {李|明}"
    shutil.copyfile(album.catalog.path, tmp_path / "again.db")
    album.catalog.name_rows([row.id for row in rows], name)
    before = exiftool(*READ, folder)

    if format == "xmp":
        album.catalog.export("xmp", album.folder)
    else:
        embed(album.catalog, exiftool, tmp_path)
        exiftool("-@", tmp_path / "names.args")  # a second run adds nothing
    after = exiftool(*READ, folder)
    for file, tags in before.items():
        assert others(after[file]) == others(tags)
    for number, (row, storing) in enumerate(zip(rows, STORING, strict=True), 1):
        x, y, w, h = row.box
        mask = Image.new("1", upright.size)
        mask.paste(1, (x, y, x + w, y + h))
        mask = mask if storing is None else mask.transpose(storing)
        left, top, right, bottom = mask.getbbox()
        tags = after[f"{number}.jpg" + ".xmp" * (format == "xmp")]
        (face,) = faces(tags)
        area = [face["Area"][key] * side for key, side in zip("XYWH", mask.size * 2, strict=True)]
        centre = (left + right) / 2, (top + bottom) / 2
        assert area == pytest.approx([*centre, right - left, bottom - top], abs=0.01)
        assert tags[REGIONS]["AppliedToDimensions"] == {
            "W": mask.width,
            "H": mask.height,
            "Unit": "pixel",
        }
        assert [region["Name"] for region in tags[REGIONS]["RegionList"]] == ["Rex", name]
        assert (tags[KEYWORDS], tags[PEOPLE]) == (["harbour", name], [name])

    found = [row for row in rescanned(folder, model_folder, tmp_path) if row.status == "confirmed"]
    assert [(row.id, row.name) for row in found] == [(row.id, name) for row in rows]


@pytest.mark.parametrize("format", ["xmp", "exiftool"])
def test_a_suggestion_never_comes_back(album, exiftool, model_folder, tmp_path, format):
    photo = album.folder / "b3.jpg"

    def export(**options):
        if format == "xmp":
            album.catalog.export("xmp", album.folder, paths=photo, **options)
        else:
            embed(album.catalog, exiftool, tmp_path, paths=photo, **options)
        return exiftool(*READ, album.folder)["b3.jpg" + ".xmp" * (format == "xmp")]

    assert not album.catalog.export("xmp", album.folder).files
    tags = export(suggested=True)
    assert (faces(tags), tags.get(PEOPLE), tags[KEYWORDS]) == ([], None, ["Tony Blair?"])
    assert tags[HIERARCHY] == ["Suggested by castlist|Tony Blair?"]
    assert {row.name for row in rescanned(photo, model_folder, tmp_path)} == {None}
    album.label()
    assert album.row("b3.jpg").status == "suggested"

    album.catalog.confirm(album.row("b3.jpg").id)
    tags = export(suggested=True)
    assert (len(faces(tags)), tags[HIERARCHY]) == (1, ["People|Tony Blair"])
    assert "confirmed" in {row.status for row in rescanned(photo, model_folder, tmp_path)}

    if format == "xmp":  # with a scan in between, and without
        album.label()
    album.catalog.reject(album.row("b3.jpg").id)
    assert "Blair" not in str(export())


@pytest.mark.parametrize("format", ["xmp", "exiftool"])
def test_only_a_decision_changes_somebodys_tag(album, exiftool, tmp_path, format):
    row, photo = album.row("a0.jpg"), album.folder / "a0.jpg"
    tagged = photo.with_suffix(".xmp") if format == "xmp" else photo
    region = f"Name=Indy Jones,Type=Face,Area={area_of(album, 'a0.jpg')}"
    exiftool(f"-RegionList={{{region}}}", "-Subject=Indy Jones", tagged)

    def export():
        if format == "xmp":
            album.catalog.export("xmp", album.folder, paths=photo, suggested=True)
        else:
            embed(album.catalog, exiftool, tmp_path, paths=photo, suggested=True)
        return exiftool(*READ, tagged)[tagged.name]

    (before,) = faces(export())
    assert before["Name"] == "Indy Jones"
    album.label()
    album.catalog.name_rows(row.id, "Han Solo")
    tags = export()
    assert faces(tags) == [before | {"Name": "Han Solo"}]
    assert tags[KEYWORDS] == ["Han Solo"]
    assert not (album.folder / "a0.jpg.xmp").exists()


def test_a_corrected_or_forgotten_name_is_taken_back(album, exiftool, tmp_path):
    photo, sidecar = album.folder / "b0.jpg", album.folder / "r0.opus.xmp"
    album.catalog.name_rows(album.row("b0.jpg").id, "Tony Blair")
    embed(album.catalog, exiftool, tmp_path)
    for name in ("Ada Okafur", "Ada Okafor"):
        album.catalog.name_rows(album.row("r0.opus").id, name)
        album.catalog.export("xmp", album.folder, paths=album.folder / "r0.opus")
        album.label()
    assert exiftool(*READ, sidecar)[sidecar.name][KEYWORDS] == ["Ada Okafor"]
    assert "Okafur" not in sidecar.read_text()
    assert album.catalog.export("vtt", tmp_path / "Ada Okafor", person="Ada Okafor").files

    for name in ("Ada Okafor", "Tony Blair"):
        album.catalog.forget(name)
    assert b"Okafor" not in album.catalog.path.read_bytes()
    album.catalog.export("xmp", album.folder)
    embed(album.catalog, exiftool, tmp_path)
    assert "Okafor" not in sidecar.read_text()
    assert b"Blair" not in photo.read_bytes()


def test_another_catalogs_tags_stay(album, model_folder, tmp_path):
    """Among them a face that was drawn by hand, which no other scan finds."""
    photo, sidecar = album.folder / "b0.jpg", album.folder / "b0.jpg.xmp"
    album.catalog.add_face(photo, (5, 5, 30, 40), "Ada Okafor")
    album.catalog.export("xmp", album.folder)
    other = Catalog(tmp_path / "other.db", model_folder)
    other.label(photo, jobs=1)
    for name in ("Tony", "Tony Blair"):
        other.name_rows(max(other.rows(), key=lambda row: row.box[2]).id, name)
        other.export("xmp", album.folder)
    regions = read_regions(parse_xmp(sidecar.read_bytes()))
    assert [region.name for region in regions] == ["Ada Okafor", "Tony Blair"]


def test_a_cameras_region_keeps_its_measurements(album, exiftool, tmp_path):
    photo = album.folder / "a0.jpg"
    region = f"Type=Face,Area={area_of(album, 'a0.jpg')},Extensions={{XMP-xmp:Label=yaw}}"
    exiftool(f"-RegionList={{{region}}}", photo)
    (before,) = faces(exiftool(*READ, photo)[photo.name])
    album.catalog.confirm(album.row("a0.jpg").id)
    embed(album.catalog, exiftool, tmp_path)
    camera, named = faces(exiftool(*READ, photo)[photo.name])
    assert (camera, named["Name"]) == (before, "Hamid Karzai")


def test_tags_go_to_no_other_picture(album, tmp_path):
    inner = album.folder / "inner"
    inner.mkdir()
    Image.open(album.folder / "c0.jpg").save(inner / "b1.png")
    album.label()
    album.catalog.confirm(person="Tony Blair")
    shutil.copyfile(album.folder / "a0.jpg", album.folder / "b0.jpg")
    args = album.catalog.export("exiftool", tmp_path / "names.args")
    assert [path.name for path, _ in args.problems] == ["b0.jpg"]
    assert "b0.jpg" not in args.files[0].read_text()
    sidecars = album.catalog.export("xmp", inner, sidecar_name="stem")
    assert [path.name for path, _ in sidecars.problems] == ["b0.jpg", "b1.jpg"]
    assert not list(inner.glob("b[01].xmp"))


def test_sidecars_names_and_a_mirror(album, exiftool, tmp_path):
    Image.open(album.folder / "b0.jpg").save(album.folder / "a0.png")
    exiftool("-IPTC:Keywords=harbour", "-overwrite_original", album.folder / "c0.jpg")
    exiftool("-Rating=5", album.folder / "c1.jpg.xmp")
    album.label()
    files = ("a0.jpg", "a0.png", "c0.jpg", "c1.jpg", "r0.opus")
    for file in files:
        album.catalog.name_rows(album.row(file).id, album.row(file).name or "Ada")
    before = {path: path.read_bytes() for path in album.folder.iterdir()}
    album.catalog.export("xmp", tmp_path, sidecar_name="stem")
    tags = exiftool(*READ, tmp_path)
    assert set(tags) == {"a0.jpg.xmp", "a0.png.xmp", "c0.xmp", "c1.xmp", "r0.xmp"}
    assert tags["a0.jpg.xmp"][PEOPLE] == ["Hamid Karzai"]
    assert tags["c0.xmp"][KEYWORDS] == ["harbour", "Pete Sampras"]
    assert tags["c1.xmp"]["XMP-xmp:Rating"] == 5
    assert (tags["r0.xmp"][KEYWORDS], PEOPLE in tags["r0.xmp"]) == (["Ada"], False)
    assert {path: path.read_bytes() for path in album.folder.iterdir()} == before


def test_a_broken_sidecar_is_reported_and_kept(album, command):
    album.catalog.confirm(person="Tony Blair")
    broken = {"b0.jpg.xmp": "<x:xmpmeta><unclosed", "b1.xmp": "<notes>mine</notes>"}
    for name, text in broken.items():
        (album.folder / name).write_text(text)
    options = ("--format", "xmp", "--output", album.folder, "--catalog", album.catalog.path)
    messages = command("export", *options, status=1).stderr
    assert "b0.jpg.xmp is left as it is" in messages
    assert "Exported 2 files" in messages
    assert {name: (album.folder / name).read_text() for name in broken} == broken


def test_real_photos_keep_their_tags(data, exiftool, model_folder, tmp_path):
    """Among them a HEIC that its container turns, and regions that other tools wrote."""
    folder = tmp_path / "photos"
    folder.mkdir()
    for path in [*(data / "tagged-photos/rotated").iterdir(), data / "tagged-photos/getty.jpg"]:
        shutil.copyfile(path, folder / path.name)
    from pillow_heif import register_heif_opener

    register_heif_opener()
    exif = Image.Exif()
    exif[274] = 6
    portrait = Image.open(data / "tagged-photos/portrait.jpg").convert("RGB").reduce(3)
    portrait.info.clear()
    portrait.transpose(T.ROTATE_90).save(folder / "turned.heic", exif=exif.tobytes())
    catalog = Catalog(tmp_path / "real.db", model_folder)
    catalog.label(folder, jobs=1)
    rows = list(catalog.rows())
    assert any(row.file.suffix == ".heic" for row in rows)
    shutil.copyfile(catalog.path, tmp_path / "again.db")
    catalog.answer({row.id: row.name or "Ada Okafor" for row in rows[-1:]})
    wanted = [(r.file, r.box, r.name) for r in catalog.rows() if r.status == "confirmed"]
    before = exiftool(*READ, folder)
    embed(catalog, exiftool, tmp_path)
    for name, tags in exiftool(*READ, folder).items():
        moved = ("Offset", "Size", "XMP-x")
        lost = {k for k, v in others(before[name]).items() if tags.get(k) != v}
        assert not {key for key in lost if not any(word in key for word in moved)}
        assert all(face in faces(tags) for face in faces(before[name]))
    again = rescanned(folder, model_folder, tmp_path)
    assert [(r.file, r.box, r.name) for r in again if r.status == "confirmed"] == wanted


def test_the_cast_and_an_empty_answer_leave_no_litter(album, exiftool, tmp_path):
    embed(album.catalog, exiftool, tmp_path)
    (tmp_path / "cast").mkdir()
    Image.open(album.folder / "b3.jpg").rotate(2).save(tmp_path / "cast/Tony Blair.jpg")
    album.label(cast=tmp_path / "cast")
    album.catalog.confirm(album.row("b0.jpg").id)
    assert album.catalog.export("xmp", album.folder).files == (album.folder / "b0.jpg.xmp",)
    above = album.folder.parent
    assert album.catalog.export("xmp", above).files == (above / "b0.jpg.xmp",)
