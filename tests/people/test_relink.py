import numpy as np
import pytest
from albums import portraits
from PIL import Image

from castlist.core.arrays import unit
from castlist.people import relink
from castlist.people.write import _typical


@pytest.fixture
def fits(album, monkeypatch):
    """Treats the album as a large catalog, and lists the full links."""
    album.label()  # its files were just copied into place, and so count as changed
    link, made = relink.link, []
    monkeypatch.setattr(relink, "SMALL_CATALOG", 0)
    monkeypatch.setattr(relink, "_TINY_CATALOG", 0)
    monkeypatch.setattr(relink, "_REFIT_GROWTH", 0.2)
    monkeypatch.setattr(relink, "link", lambda each: made.append(each) or link(each))
    return made


def test_a_small_addition_joins_its_person_without_a_new_fit(album, data, fits):
    Image.open(portraits(data, "Tony Blair", 5)[-1]).save(album.folder / "b4.jpg")
    album.label()
    assert not fits
    assert album.row("b4.jpg").name == "Tony Blair"
    assert album.row("b4.jpg").person == album.row("b0.jpg").person


def test_voices_that_are_few_beside_the_faces_are_fitted_as_they_come(album, data, fits):
    (album.folder / "t0.opus").write_bytes((data / "readers/2033-164914-0000.opus").read_bytes())
    album.label()
    assert len(fits) == 1


def test_how_typical_a_row_is_equals_a_plain_loop():
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(200, 8)) * random.uniform(1, 9, (200, 1))).astype("f")
    groups = 3 * random.integers(40, size=200)
    expected = [
        unit(vector) @ unit(unit(vectors[groups == group]).sum(0))
        for vector, group in zip(vectors, groups, strict=True)
    ]
    assert _typical(vectors, groups) == pytest.approx(expected, abs=1e-5)
