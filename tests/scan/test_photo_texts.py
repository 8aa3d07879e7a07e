import json
import random
import struct
import subprocess
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin
from portraits import save_dng
from tagging import bag, face, iptc_region, mwg, packet

from castlist.core.box import Box
from castlist.core.text import Text
from castlist.media import xmp
from castlist.media.image import read_image
from castlist.media.marks import SUGGESTED
from castlist.names.spelling import names_somebody
from castlist.scan.sidecars import Sidecars
from castlist.scan.texts import read_texts


def photo(path, exif=None, **options):
    tags = Image.Exif()
    tags.update(exif or {})
    Image.new("RGB", (200, 100)).save(path, exif=tags, **options)
    return path


def read(path):
    sidecars = Sidecars(path.parent, [each.name for each in path.parent.iterdir()])
    return read_texts(path, "photo", sidecars.of(path))


def regions(path):
    """The tags of the most trusted list, each with its box as its schema says to read it."""
    holder = next((each for each in read(path).holders if each.regions), None)
    first = [r for r in holder.regions if r.schema == holder.regions[0].schema] if holder else []
    return [Text("region", r.name, box=r.upright(holder.orientation)) for r in first]


def said(path):
    named = [text for text in regions(path) if names_somebody(text.text)]
    return [(text.source, text.text) for text in (*read(path).texts, *named)]


def with_segments(path, marker, *segments):
    data = path.read_bytes()
    added = b"".join(struct.pack(">BBH", 255, marker, len(s) + 2) + s for s in segments)
    path.write_bytes(data[:2] + added + data[2:])
    return path


def test_real_regions_stand_in_one_place_under_every_rotation(data):
    folder = data / "tagged-photos"
    upright = {
        "Marie Curie": Box(0.31, 0.21, 0.11, 0.2),
        "Pierre Curie": Box(0.64, 0.12, 0.1, 0.24),
    }
    paths = [*folder.glob("portrait*.jpg"), *folder.glob("rotated/*.jpg")]
    assert len(paths) == 11
    for path in paths:
        found = read(path)
        assert [text.text for text in regions(path)] == list(upright)
        assert all(text.box.iou(upright[text.text]) > 0.8 for text in regions(path)), path
        assert read_image(path, found.orientation).shape[:2] == (700, 840)


def test_real_agency_photos(data):
    folder = data / "tagged-photos"
    assert ("people", "Petr Cech") in said(folder / "cech.jpg")
    assert [text[:10] for source, text in said(folder / "pa.jpg") if source == "caption"] == [
        "File photo"
    ]
    assert said(folder / "sample1.jpg")[1:] == [("region", "Barack Obama")]  # and not the dog
    assert said(folder / "sample4.jpg") == [("region", "Barack Obama")]
    assert said(folder / "longXMP.jpg") == []
    heic = read(folder / "IMG_2682.heic")
    assert datetime.fromtimestamp(heic.taken, UTC).isoformat()[:16] == "2019-03-21T11:04"
    assert not any(read(path).problems for path in folder.glob("*.*"))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("form", ["a.png", "a.tif", "a.webp", "a.heic", "sidecar", "iptc"])
def test_a_region_covers_its_patch_under_every_rotation(tmp_path, form, orientation):
    rng = random.Random(f"{form}{orientation}")
    x, y, w, h = rng.randrange(60), rng.randrange(30), rng.randint(20, 60), rng.randint(20, 34)
    stored = Image.new("RGB", (128, 64))
    stored.paste("white", (x, y, x + w, y + h))
    body = mwg(face("Ada", (x / 128, y / 64, w / 128, h / 64)))
    if form == "iptc":
        body = iptc_region("Ada", Shape="rectangle", Unit="pixel", X=x, Y=y, W=w, H=h)
    exif, path = Image.Exif(), tmp_path / (form if "." in form else "a.jpg")
    exif[274] = orientation
    if form == "sidecar":
        stored.save(path)
        turned = f"<tiff:Orientation>{orientation}</tiff:Orientation>"
        (tmp_path / "a.xmp").write_bytes(packet(body + turned))
    elif form == "a.tif":
        stored.save(path, tiffinfo={274: orientation, 700: packet(body)})
    else:
        if form == "a.heic":
            import pillow_heif

            pillow_heif.register_heif_opener()
        chunks = PngImagePlugin.PngInfo()
        chunks.add_itxt("XML:com.adobe.xmp", packet(body))
        stored.save(path, exif=exif.tobytes(), xmp=packet(body), pnginfo=chunks)
    found = read(path)
    pixels = read_image(path, found.orientation)
    stored.getexif()[274] = orientation
    assert np.abs(pixels - np.asarray(ImageOps.exif_transpose(stored), int)).mean() < 5
    left, top, right, bottom = Image.fromarray(pixels[..., 1] > 128).getbbox()
    patch = left, top, right - left, bottom - top
    assert regions(path)[0].box.pixels(*pixels.shape[1::-1]) == pytest.approx(patch, abs=1)


def test_regions_of_other_schemas_and_shapes(tmp_path):
    member = '<rdf:Description MPReg:PersonDisplayName="Ben" MPReg:Rectangle="0.5, 0.1, 0.2, 0.3"/>'
    body = f"<MP:RegionInfo>{bag('MPRI:Regions', member)}</MP:RegionInfo>"
    body += iptc_region("Cy", Shape="circle", Unit="relative", X=0.5, Y=0.5, Rx=0.1)
    (holder,) = read(photo(tmp_path / "a.jpg", xmp=packet(body))).holders
    cy, ben = holder.regions
    assert (ben.name, ben.box) == ("Ben", pytest.approx((0.5, 0.1, 0.2, 0.3)))
    assert (cy.name, cy.box) == ("Cy", pytest.approx((0.4, 0.3, 0.2, 0.4)))


def test_only_named_faces_with_a_box_are_regions(tmp_path):
    body = mwg(
        face("Rex", more='mwg-rs:Type="Pet"'),
        face("Centre", more='mwg-rs:Type="Focus"'),
        face("Unknown"),
        face("Ada", (float("nan"), 0, 1, 1)),
    )
    path = photo(tmp_path / "a.jpg", xmp=packet(body + bag("dc:subject", "Rex", "Ada", "Lagos")))
    assert said(path) == [("people", "Ada"), ("keyword", "Lagos")]


@pytest.mark.parametrize(
    ("field", "bar"), [("lr:hierarchicalSubject", "|"), ("digiKam:TagsList", "/")]
)
def test_keywords_filed_under_people_are_names_and_their_headings_are_not(tmp_path, field, bar):
    paths = ["People|Colleagues", "People|Colleagues|Ada", "People|Ben", "Places|Florence"]
    body = bag(field, *(path.replace("|", bar) for path in paths))
    path = photo(tmp_path / "a.jpg", xmp=packet(body + bag("dc:subject", "Ada", "Florence")))
    assert said(path) == [("people", "Ada"), ("people", "Ben")]


def test_a_regions_wrong_dimensions_do_not_move_it(tmp_path):
    size = '<mwg-rs:AppliedToDimensions stDim:w="40" stDim:h="90" stDim:unit="pixel"/>'
    body = f"<mwg-rs:Regions>{size}{bag('mwg-rs:RegionList', face('Ada'))}</mwg-rs:Regions>"
    (region,) = regions(photo(tmp_path / "a.jpg", xmp=packet(body)))
    assert region.box == pytest.approx((0.1, 0.2, 0.3, 0.4))


def test_a_suggestion_of_our_own_does_not_come_back(tmp_path):
    marked = f'mwg-rs:Description="{SUGGESTED}"'
    body = mwg(face("Ada", more=marked), face("Ben", more=marked))
    body += bag("dc:subject", "Ada", "Ben") + bag("Iptc4xmpExt:PersonInImage", "Ada")
    body += bag("lr:hierarchicalSubject", "People|Ada", f"{SUGGESTED}|Ada")
    (tmp_path / "a.jpg.xmp").write_bytes(packet(body))
    assert said(photo(tmp_path / "a.jpg")) == [("keyword", "Ben")]  # which was there before


def test_a_sidecar_overrides_what_is_embedded(tmp_path):
    path = photo(
        tmp_path / "a.jpg", xmp=packet(mwg(face("Ada")) + bag("dc:description", "Old one"))
    )
    (tmp_path / "a.xmp").write_bytes(packet(mwg(face("Eve")) + bag("dc:description", "New one")))
    assert said(path) == [("caption", "New one"), ("region", "Eve")]


def test_a_raw_files_sidecar_does_not_turn_its_upright_export(tmp_path):
    body = "<tiff:Orientation>6</tiff:Orientation>" + mwg(face("Ada"))
    body += "<photoshop:SidecarForExtension>CR2</photoshop:SidecarForExtension>"
    (tmp_path / "a.xmp").write_bytes(packet(body))
    path = photo(tmp_path / "a.jpg")
    assert read(path).orientation == 1
    assert regions(path)[0].box == pytest.approx((0.4, 0.1, 0.4, 0.3))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_and_exif(tmp_path, encoding):
    caption = "Zoë waves".encode(encoding)
    assert said(photo(tmp_path / "a.jpg", {270: caption})) == [("caption", "Zoë waves")]
    record = b"".join(
        struct.pack(">BBBH", 28, 2, number, len(value)) + value
        for number, value in [(120, caption), (25, b"Ada"), (25, b"Ben"), (55, b"19700102")]
    )
    block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record
    path = with_segments(photo(tmp_path / "b.jpg", {270: "Stale words"}), 0xED, block)
    assert said(path) == [("caption", "Zoë waves"), ("keyword", "Ada"), ("keyword", "Ben")]
    assert read(path).taken == 86400


def test_xmp_that_outgrew_its_segment(tmp_path):
    rest, digest = packet(bag("Iptc4xmpExt:PersonInImage", "Ada")), "A" * 32
    head = b"http://ns.adobe.com/xmp/extension/\0" + digest.encode()
    parts = [head + struct.pack(">II", len(rest), at) + rest[at : at + 700] for at in (700, 0)]
    path = photo(
        tmp_path / "a.jpg", xmp=packet(f"<xmp:HasExtendedXMP>{digest}</xmp:HasExtendedXMP>")
    )
    assert said(with_segments(path, 0xE1, *parts)) == [("people", "Ada")]


@pytest.mark.parametrize(
    "junk", ["OLYMPUS DIGITAL CAMERA   ", "SONY DSC", "DCIM\\100GOPRO", "default", "IMG_0042", " "]
)
def test_what_cameras_write_is_no_caption(tmp_path, junk):
    assert said(photo(tmp_path / "a.jpg", {270: junk})) == []


@pytest.mark.parametrize(
    "caption", ["Emma", "emma", "Samsung chief Lee Jae-yong", "Ada with my camera"]
)
def test_what_people_write_is(tmp_path, caption):
    (tmp_path / "a.txt").write_text(caption)
    assert said(photo(tmp_path / "a.jpg")) == [("caption", caption)]


def test_people_and_keywords_past_their_limits_get_a_note(tmp_path):
    path = photo(tmp_path / "a.jpg")
    names = [f"Pupil {chr(0x4E00 + number)}" for number in range(3_100)]
    lists = bag("Iptc4xmpExt:PersonInImage", *names[:2_050]) + bag("dc:subject", *names[2_050:])
    (tmp_path / "a.jpg.xmp").write_bytes(packet(lists))
    found = read(path)
    assert len(found.texts) == 3_000
    assert found.notes == (
        "only the first 2,000 of its 2,050 people are read",
        "only the first 1,000 of its 1,050 keywords are read",
    )


def test_takeout(tmp_path):
    record = {
        "title": "a.jpg",
        "description": "At the lake",
        "people": [{"name": "Ada Okafor"}, {}, 3],
        "photoTakenTime": {"timestamp": "1551484800"},
    }
    (tmp_path / "a.jpg.supplemental-metadata.json").write_text(json.dumps(record))
    path = photo(tmp_path / "a.jpg")
    assert said(path) == [("caption", "At the lake"), ("people", "Ada Okafor")]
    assert read(path).taken == 1551484800


def test_a_sidecar_cut_short_keeps_whole_values_and_confirms_nobody(tmp_path):
    whole = packet(mwg(face("Cy")) + bag("dc:subject", "Ada", "Benedict"))
    (tmp_path / "a.xmp").write_bytes(whole[: whole.index(b"edict")])
    path = photo(tmp_path / "a.jpg")
    assert said(path) == [("people", "Cy"), ("keyword", "Ada")]
    assert read(path).problems[0].startswith("a.xmp: its XMP is broken")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xmp", b'<!DOCTYPE x [<!ENTITY e "Eve">]>' + packet(bag("dc:subject", "&e;")), "type"),
        ("a.xmp", packet("<a>" * 1000 + "</a>" * 1000), "depth"),
        ("a.xmp", b"", "broken"),
        ("a.xmp", None, "limit of 64 MB"),
        ("a.jpg.json", b"[" * 100_000, "nested too deeply"),
        ("a.jpg.json", b'{\n"people": [', "line 2 is not valid JSON"),
    ],
    ids=["entity", "deep", "empty", "large", "deep JSON", "cut JSON"],
)
def test_a_bad_sidecar_is_named_and_costs_only_itself(tmp_path, name, content, cause):
    with (tmp_path / name).open("wb") as file:
        file.truncate(xmp.MAX_XMP_BYTES + 1) if content is None else file.write(content)
    found = read(photo(tmp_path / "a.jpg", {270: "Ada waves"}))
    assert [text.text for text in found.texts] == ["Ada waves"]
    assert found.problems[0].startswith(f"{name}: ") and cause in found.problems[0]


def test_damaged_headers_never_raise(tmp_path, data):
    rng, path = random.Random(0), tmp_path / "a.jpg"
    sources = [data / "tagged-photos" / name for name in ("getty.jpg", "pa.jpg", "portrait.jpg")]
    kept = 0
    for source in sources * 50:
        damaged = bytearray(source.read_bytes()[:30_000])
        for _ in range(6):
            damaged[rng.randrange(rng.choice([400, 9000]))] = rng.randrange(256)
        path.write_bytes(damaged)
        kept += bool(read(path).texts)
    assert kept > 75


@pytest.mark.parametrize(
    "name", ["Mom", "Grandma", "Les Blank", "50 Cent", "Smith, John, 1901-1980", "王"]
)
def test_a_face_tag_is_a_name_whatever_its_words(tmp_path, name):
    assert said(photo(tmp_path / "a.jpg", xmp=packet(mwg(face(name))))) == [("region", name)]
    people = packet(bag("Iptc4xmpExt:PersonInImage", name))
    assert said(photo(tmp_path / "b.jpg", xmp=people)) == [("people", name)]


@pytest.mark.parametrize(
    "name", ["Unknown man", "Unconfirmed", "Ignored", "Person 3", "Face #12", "Baby", "Ada?", "17"]
)
def test_a_placeholder_is_no_face_tag(tmp_path, name):
    assert said(photo(tmp_path / "a.jpg", xmp=packet(mwg(face(name))))) == []


TAGGED = packet(mwg(face("Ada")) + bag("dc:description", "Ada at home"))


@pytest.mark.parametrize("kind", ["B", 7], ids=["bytes", "undefined"])
def test_a_raw_files_own_xmp(tmp_path, kind):
    picture = Image.new("RGB", (400, 300))
    path = save_dng(tmp_path / "a.dng", picture, picture, 6, [(700, kind, len(TAGGED), TAGGED)])
    (caption,), (region,) = read(path).texts, regions(path)
    assert (caption.text, region.text) == ("Ada at home", "Ada")
    assert region.box == pytest.approx(Box(0.1, 0.2, 0.3, 0.4).upright(6))


def test_xmp_in_jpeg_2000_as_exiftool_writes_it(tmp_path, program):
    Image.new("RGB", (200, 100)).save(path := tmp_path / "a.jp2")
    assert said(path) == []
    call = [program("exiftool"), "-q", "-overwrite_original", "-XMP-dc:Description=Ada at home"]
    subprocess.run([*call, path], check=True)
    assert said(path) == [("caption", "Ada at home")]


def test_xmp_in_photoshops_own_format(tmp_path):
    padded = TAGGED + b" " * (len(TAGGED) % 2)
    resource = b"8BIM" + struct.pack(">HHI", 1060, 0, len(padded)) + padded
    header = b"8BPS" + struct.pack(">H6xHIIHHII", 1, 3, 2, 2, 8, 3, 0, len(resource))
    (path := tmp_path / "a.psd").write_bytes(header + resource + bytes(4 + 2 + 12))
    assert said(path) == [("caption", "Ada at home"), ("region", "Ada")]
