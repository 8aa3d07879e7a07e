import numpy as np
import pytest
from albums import portraits
from PIL import Image

from castlist.core.arrays import unit
from castlist.names.aliases import name_key
from castlist.people import relink, scope
from castlist.people.lookup import rows_meant
from castlist.people.write import _typical
from castlist.store import proposals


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


@pytest.mark.parametrize("count", [1, 2])
def test_a_bystanders_suggested_name_does_not_rename_a_larger_person(album, monkeypatch, count):
    ids = [album.row(f"a{i}.jpg").id for i in range(5)]
    with album.catalog.database.write() as db:
        rows = [rows_meant(db, [each])[0].n for each in ids]
        own, company = set(rows[:-count]), set(rows[-count:])
        misnamed = proposals.proposals_of(db, company).values()
        proposals.put_proposals(
            db, [p._replace(person=999, name="Karzai Zinat", confidence=0.95) for p in misnamed]
        )
        proposals.sum_people(db, {999, *proposals.people_of(db, own)}, name_key)
        part = scope.Scope(own, proposals.media_of(db, rows), scope._held(db, company))
        assert len(part.held) == 2 * (count - 1)
        monkeypatch.setattr(relink, "_TINY_CATALOG", 0)
        monkeypatch.setattr(relink, "scope_of", lambda *_: part)
        relink.relink_around(db, album.catalog.index, own)
    assert {album.catalog.row(each).name for each in ids[:-count]} == {"Hamid Karzai"}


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


@pytest.mark.parametrize("neighbourhood", [False, True])
@pytest.mark.parametrize("action", ["name", "split", "forget"])
def test_a_decision_leaves_everybody_else_exactly_as_they_were(
    album, monkeypatch, action, neighbourhood
):
    if neighbourhood:
        monkeypatch.setattr(relink, "_TINY_CATALOG", 0)
    monkeypatch.setattr(relink, "link", None)  # no new fit
    catalog, face = album.catalog, album.row("a4.jpg")
    own = {row.file for row in catalog.rows(person=face.person)}
    touched = {face.file} if action == "split" else own
    before = [row for row in catalog.rows(min_confidence=0) if row.file not in touched]
    {
        "name": lambda: catalog.name(face.person, "Uncle"),
        "split": lambda: catalog.split(face.id),
        "forget": lambda: catalog.forget(face.person),
    }[action]()
    assert face not in catalog.rows()
    assert [row for row in catalog.rows(min_confidence=0) if row.file not in touched] == before


def test_undo_after_a_scan_gives_what_that_scan_alone_would_have(album):
    def shown():
        return [(r.id, r.name, r.confidence, r.evidence) for r in album.catalog.rows()]

    relink.relink_all(album.catalog.database)
    alone = shown()
    album.catalog.name_rows(album.row("a0.jpg").id, "Tony Blair")
    relink.relink_all(album.catalog.database)
    assert shown() != alone
    album.catalog.undo()
    assert shown() == alone


def test_forgetting_leaves_the_others_in_the_cohort_as_they_were(album):
    def cohort():
        with album.catalog.database.read() as db:
            return {
                centroid.tobytes() for centroid in album.catalog.index.cohort(db, "face").round(4)
            }

    relink.relink_all(album.catalog.database)
    before = cohort()
    album.catalog.forget("Tony Blair")
    assert set() < cohort() < before


def test_what_rested_on_a_face_goes_when_it_is_split_off(album, data):
    first, second = (album.folder / f"p{n}.jpg" for n in range(2))
    for source, path in zip(portraits(data, "Colin Powell", 2), (first, second), strict=True):
        Image.open(source).save(path)
    first.with_suffix(".txt").write_text("Colin Powell gives a talk.")
    album.label()
    assert album.row("p1.jpg").name == "Colin Powell"
    album.catalog.split(album.row("p0.jpg").id)
    assert [album.row(path.name).name for path in (first, second)] == [None, None]
