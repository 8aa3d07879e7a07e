import sys

import imagecodecs
import numpy as np
import pytest
from portraits import hopper, save_turned

from castlist.core.errors import UnreadableError
from castlist.media import image
from castlist.media.identity import identify
from castlist.media.metadata import read_metadata

XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:description="Grace Hopper"/>'
    b"</rdf:RDF></x:xmpmeta>"
)


def box(name, content):
    return (len(content) + 8).to_bytes(4) + name + content


def container(*boxes):
    return box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl \0\0\0\0jxl ") + b"".join(boxes)


@pytest.fixture(scope="module")
def small():
    return np.asarray(hopper().reduce(4))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_recompressed_jpeg_is_upright_and_keeps_its_caption(tmp_path, small, orientation):
    jpeg = save_turned(hopper().reduce(4), tmp_path / "a.jpg", orientation, xmp=XMP, quality=95)
    (path := tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode_jpeg(jpeg.read_bytes()))
    assert np.abs(image.read_image(path) - small.astype(int)).mean() < 5
    metadata = read_metadata(path)
    assert (metadata.orientation, metadata.size) == (orientation, read_metadata(jpeg).size)
    assert metadata.descriptions[0].caption == "Grace Hopper"


@pytest.mark.parametrize(
    ("scale", "kind", "options"),
    [(1, "u1", {}), (257, "u2", {}), (4, "u2", {"bitspersample": 10}), (1 / 255, "f4", {})],
)
def test_any_depth(tmp_path, small, scale, kind, options):
    samples = (small.astype(float) * scale).astype(kind)
    (path := tmp_path / "a.jxl").write_bytes(
        imagecodecs.jpegxl_encode(samples, effort=1, **options)
    )
    assert np.array_equal(image.read_image(path), small)


@pytest.mark.parametrize("shape", [(64, 64), (48, 64), (40, 24), (90, 160), (9, 9001), (600, 7)])
def test_the_header_gives_the_size(tmp_path, shape):
    (path := tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode(np.zeros(shape, "u1")))
    assert read_metadata(path).size == shape[::-1]
    assert image.read_image(path).shape == (*shape, 3)


def test_identity_ignores_metadata_and_how_the_codestream_is_boxed(tmp_path, small):
    stream = imagecodecs.jpegxl_encode(small, effort=1, usecontainer=False)
    forms = [
        stream,
        container(box(b"jxlc", stream), box(b"xml ", XMP), box(b"Exif", b"\0\0\0\0broken")),
        container(box(b"jxlp", b"\0\0\0\0" + stream[:3]), box(b"jxlp", b"\x80\0\0\1" + stream[3:])),
    ]
    identities = set()
    for form in forms:
        (path := tmp_path / "a.jxl").write_bytes(form)
        assert np.array_equal(image.read_image(path), small)
        identities.add(identify(path, "photo"))
    path.write_bytes(imagecodecs.jpegxl_encode(small[::-1].copy(), effort=1))
    assert len(identities) == 1 and identify(path, "photo") not in identities


def test_damage_and_size_are_refused(tmp_path, small, monkeypatch):
    stream = imagecodecs.jpegxl_encode(small, effort=1, usecontainer=False)
    for cut in (stream[:2], stream[:900], container()):
        (path := tmp_path / "a.jxl").write_bytes(cut)
        with pytest.raises(UnreadableError, match="damaged"):
            image.read_image(path)
    path.write_bytes(stream)
    monkeypatch.setattr(image, "MAX_PIXELS", 1000)
    with pytest.raises(UnreadableError, match="larger than the limit"):
        image.read_image(path)


def test_without_its_extra_it_names_the_extra(tmp_path, monkeypatch):
    (path := tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode(np.zeros((8, 8), "u1")))
    monkeypatch.setitem(sys.modules, "imagecodecs", None)
    with pytest.raises(UnreadableError, match=r"castlist\[jxl\]"):
        image.read_photo(path)
