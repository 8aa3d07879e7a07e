"""Folders as people bring them, from `label` to the rows."""

import json
import unicodedata
import warnings

import numpy as np
import pillow_heif
import pytest
from footage import write_video
from PIL import Image
from portraits import hopper

from castlist import CastlistError, Catalog


@pytest.fixture
def catalog(model_folder, tmp_path_factory):
    return Catalog(tmp_path_factory.mktemp("catalog") / "castlist.db", model_folder)


def test_both_halves_of_a_live_photo_are_one_named_person(catalog, tmp_path):
    pillow_heif.register_heif_opener()
    still = hopper().reduce(2)
    still.save(tmp_path / "IMG_1.HEIC", enc_params={"preset": "ultrafast"})
    write_video(tmp_path / "IMG_1.MOV", [np.asarray(still)] * 25)
    record = {"people": [{"name": "Grace Hopper"}], "photoTakenTime": {"timestamp": "1551484800"}}
    (tmp_path / "IMG_1.HEIC.json").write_text(json.dumps(record))
    assert not catalog.label(tmp_path, jobs=1).problems
    (person,) = catalog.people()
    assert (person.name, person.files) == ("Grace Hopper", 2)


def test_a_hundred_megapixels_give_a_face_and_no_warning(catalog, tmp_path):
    scan = Image.new("L", (11_000, 9_200), 128)
    scan.paste(hopper().convert("L").resize((2048, 2400), Image.Resampling.NEAREST), (4000, 3000))
    scan.save(tmp_path / "1.jpg")
    with warnings.catch_warnings():
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        assert not catalog.label(tmp_path, jobs=1).problems
    (row,) = catalog.rows()
    assert row.box == pytest.approx((4680, 3420, 750, 920), abs=100)


def test_read_only_media_is_labelled_and_left_as_it_was(catalog, tmp_path):
    """Permissions do not stop root, so every time of change is compared too."""
    hopper().reduce(2).save(tmp_path / "1.jpg")
    paths = [tmp_path / "1.jpg", tmp_path]
    for path in paths:
        path.chmod(0o555)
    before = [path.stat().st_ctime_ns for path in paths]
    assert not catalog.label(tmp_path, jobs=1).problems
    assert len(list(catalog.rows())) == 1
    assert [path.stat().st_ctime_ns for path in paths] == before


def test_a_name_that_a_mac_spelt_is_the_name_that_is_typed(catalog, tmp_path):
    hopper().reduce(2).save(tmp_path / unicodedata.normalize("NFD", "Zoë Müller.JPG"))
    catalog.label(tmp_path, cast=tmp_path, jobs=1)
    assert [person.name for person in catalog.people()] == ["Zoë Müller"]


def test_a_second_label_is_refused_and_loses_nothing(album):
    before = album.state()
    with album.catalog.database.alone(), pytest.raises(CastlistError, match="another castlist"):
        album.label(rescan=True)
    assert album.state() == before
