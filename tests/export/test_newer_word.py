"""Between castlist and another program, the newer word wins, and reaches every twin of a tag."""

import os
import shutil
import time

import pytest
from tagging import as_digikam, bag, face, iptc_region, listed_in, mwg, packet, tags_in

from castlist.core.errors import CastlistError, UsageError

ADA, BEN, EVE = "Ada Okafor", "Ben Li", "Eve Marsh"


@pytest.fixture
def exported(couple):
    couple.name(ADA, BEN)
    couple.export()
    return couple


def rewrite(couple, *names):
    """As digiKam does, which leaves PersonInImage as it was."""
    tags = {name: box for name, box in zip(names, couple.boxes(), strict=True) if name}
    couple.write(as_digikam(tags, people=[ADA, BEN]))


CHANGES = {
    "retyped": (lambda couple: couple.retype(ADA, EVE), [EVE, BEN]),
    "renamed in digiKam": (lambda couple: rewrite(couple, EVE, BEN), [EVE, BEN]),
    "swapped": (lambda couple: rewrite(couple, BEN, ADA), [BEN, ADA]),
    "removed": (lambda couple: rewrite(couple, None, BEN), [None, BEN]),
    "all removed": (lambda couple: rewrite(couple, None, None), [None, None]),
    "made unknown": (lambda couple: couple.retype(ADA, "Unknown"), [None, BEN]),
}


@pytest.mark.parametrize(
    ("change", "first"),
    [
        *((change, "export") for change in CHANGES),
        ("retyped", "label"),
        ("removed", "label"),
        ("renamed in digiKam", "move"),
        ("all removed", "move"),
    ],
)
def test_an_outside_change_becomes_a_decision_once(exported, caplog, change, first):
    make, names = CHANGES[change]
    make(exported)
    if first == "move":
        exported.folder = exported.folder.rename(exported.folder.with_name("moved"))
    exported.export() if first == "export" else exported.label()
    assert exported.confirmed() == names
    told = [message for message in caplog.messages if "another program" in message]
    assert len(told) == sum(new != old for new, old in zip(names, (ADA, BEN), strict=True))
    caplog.clear()
    exported.export()
    exported.label()
    assert (caplog.messages, exported.confirmed()) == ([], names)
    text = exported.sidecar.read_text()
    if change == "made unknown":  # The region is the user's now, and stays as they left it.
        text = text.replace(f"keywords: {ADA}", "")
    assert {name for name in (ADA, BEN, EVE) if name in text} == set(names) - {None}
    assert {row.name for row in exported.catalog.rows(min_confidence=0)} <= {*names, None}


def test_a_rewrite_that_changes_no_name_is_no_news(exported):
    rewrite(exported, ADA, BEN)
    assert exported.label() == []
    exported.catalog.undo()
    exported.export()
    assert BEN not in exported.sidecar.read_text()
    assert list(tags_in(exported.sidecar, "Microsoft")) == [ADA]


def test_a_list_that_is_emptied_holds_no_blank(exported, exiftool):
    exported.catalog.reject([row.id for row in exported.rows()])
    exported.export()
    tags = exiftool("-json", "-struct", exported.sidecar)["a.jpg.xmp"]
    assert not (tags["Subject"] or tags["HierarchicalSubject"] or tags["RegionInfo"]["RegionList"])


def test_a_later_decision_beats_an_earlier_edit(exported):
    exported.retype(ADA, EVE)
    time.sleep(0.02)  # longer than a tick of the file system's clock
    exported.name("Cy Dunn")
    assert "your decision here is newer" in exported.label()[0]
    exported.export()
    assert exported.confirmed() == ["Cy Dunn", BEN]
    assert set(tags_in(exported.sidecar)) == {"Cy Dunn", BEN}
    assert listed_in(exported.sidecar, "dc:subject") == [BEN, "Cy Dunn"]


def test_a_tag_made_after_a_decision_that_was_never_exported(couple):
    couple.name(ADA)
    time.sleep(0.02)
    couple.write(mwg(face(EVE, couple.boxes()[0])))
    couple.export()
    assert (couple.confirmed(), list(tags_in(couple.sidecar))) == ([EVE, None], [EVE])
    couple.catalog.undo()
    couple.export()
    assert list(tags_in(couple.sidecar)) == [ADA]


def test_a_tag_that_was_overruled_does_not_outlast_the_name_that_replaced_it(couple):
    rewrite(couple, EVE, None)
    couple.label()
    couple.name(ADA)
    couple.catalog.reject(couple.rows()[0].id)
    couple.export()
    assert (couple.confirmed(), tags_in(couple.sidecar)) == ([None, None], {})


def test_a_backups_old_tags_undo_nothing(couple):
    rewrite(couple, EVE, None)
    couple.label()
    couple.name(ADA)
    shutil.copytree(couple.folder, couple.folder.with_name("backup"))
    couple.export()
    couple.catalog.label(couple.folder.with_name("backup"), jobs=1)
    assert couple.confirmed()[0] == ADA


def test_a_deleted_or_broken_sidecar_rejects_nobody(exported):
    whole = exported.sidecar.read_bytes()
    exported.sidecar.write_bytes(whole[:700])
    assert exported.catalog.label(exported.folder, jobs=1).problems
    exported.sidecar.unlink()
    assert (exported.label(), exported.confirmed()) == ([], [ADA, BEN])


def test_a_mirror_keeps_its_corrections(couple, tmp_path):
    couple.name(ADA)
    couple.export(tmp_path)
    couple.retype(ADA, EVE, tmp_path / "a.jpg.xmp")
    couple.export(tmp_path)
    assert (couple.confirmed()[0], list(tags_in(tmp_path / "a.jpg.xmp"))) == (EVE, [EVE])
    assert listed_in(tmp_path / "a.jpg.xmp", "dc:subject") == [EVE]


def test_a_catalog_that_cannot_be_written_leaves_an_edit_alone(exported, monkeypatch):
    def refuse():
        raise CastlistError("the catalog is read-only")

    exported.retype(ADA, EVE)
    before = exported.sidecar.read_bytes()
    monkeypatch.setattr(exported.catalog.database, "write", refuse)
    ((_, cause),) = exported.catalog.export("xmp", exported.folder).problems
    assert "changed in another program" in cause and exported.sidecar.read_bytes() == before


def test_an_older_copy_of_the_catalog_takes_nothing_out(couple):
    copies = [couple.copy_catalog("before.db")]
    couple.name(ADA, EVE)
    couple.catalog.reject(couple.rows()[0].id)
    copies.append(couple.copy_catalog("between.db"))
    couple.export()
    copies.append(couple.copy_catalog("exported.db"))
    couple.name(ADA, BEN)
    time.sleep(0.02)
    couple.export()
    before = couple.sidecar.read_bytes()
    for copy in copies:
        copy.export()
        assert (couple.sidecar.read_bytes(), copy.confirmed()) == (before, [ADA, BEN])


def test_a_recordings_names_outlast_an_older_copy_and_obey_a_removal(album, tmp_path, caplog):
    sidecar, before = album.folder / "r0.opus.xmp", album.catalog.path.read_bytes()
    album.catalog.name_rows(album.row("r0.opus").id, ADA)
    album.catalog.export("xmp", album.folder)
    (tmp_path / "old.db").write_bytes(before)
    type(album.catalog)(tmp_path / "old.db").export("xmp", album.folder)
    assert listed_in(sidecar, "dc:subject") == [ADA]
    sidecar.write_text(sidecar.read_text().replace(f">{ADA}<", ">harbour<"))
    for _ in range(2):
        album.catalog.export("xmp", album.folder)
    assert listed_in(sidecar, "dc:subject") == ["harbour"]
    assert sum("stays out" in message for message in caplog.messages) == 1


@pytest.mark.parametrize("format", ["xmp", "exiftool"])
def test_a_rename_and_a_rejection_reach_every_twin(couple, exiftool, tmp_path, format):
    ada, ben = couple.boxes()
    body = as_digikam({ADA: ada, BEN: ben}, people=[ADA, BEN])
    body += iptc_region(ADA, Shape="rectangle", Unit="relative", X=ada.x, Y=ada.y, W=ada.w, H=ada.h)
    body += bag("MicrosoftPhoto:LastKeywordXMP", f"People/{ADA}", f"Places/{BEN}")
    couple.edit(lambda image: image, xmp=packet(body))
    exiftool(f"-IPTC:Keywords={ADA}", "-IPTC:Keywords=pier", "-overwrite_original", couple.photo)
    couple.label()
    couple.name(EVE)
    couple.catalog.reject(couple.rows()[1].id)
    if format == "xmp":
        couple.export()
    else:
        couple.catalog.export("exiftool", tmp_path / "names.args")
        assert exiftool("-@", tmp_path / "names.args", "-overwrite_original", "-m") == ""
    written = couple.sidecar if format == "xmp" else couple.photo
    tags = exiftool("-json", "-struct", written)[written.name]
    assert ADA not in str(tags) and str(tags).count(BEN) == 1
    assert tags["TagsList"] == ["Places/Lagos", f"People/{EVE}"]
    assert sorted(tags["LastKeywordXMP"]) == [f"People/{EVE}", f"Places/{BEN}"]
    assert [each["Name"] for each in tags["RegionInfo"]["RegionList"]] == [EVE]
    assert [each["PersonDisplayName"] for each in tags["RegionInfoMP"]["Regions"]] == [EVE]
    assert [each["PersonInImage"] for each in tags["ImageRegion"]] == [[EVE]]
    assert (couple.label(), couple.confirmed()) == ([], [EVE, None])


def test_an_argument_file_that_is_run_late_undoes_nothing(couple, exiftool, tmp_path):
    couple.name(ADA)
    couple.catalog.export("exiftool", tmp_path / "names.args")
    couple.name(EVE)
    exiftool("-@", tmp_path / "names.args", "-overwrite_original")
    assert (couple.label(), couple.confirmed()) == ([], [EVE, None])


def test_digikam_reads_past_a_phones_nameless_region(couple, exiftool, tmp_path):
    couple.edit(lambda image: image, xmp=packet(mwg(face("", couple.boxes()[1]))))
    couple.label()
    couple.name(ADA)
    couple.export()
    assert list(tags_in(couple.sidecar)) == [ADA, ""]
    couple.catalog.export("exiftool", tmp_path / "names.args")
    exiftool("-@", tmp_path / "names.args", "-overwrite_original")
    assert exiftool("-json", couple.photo)["a.jpg"]["RegionPersonDisplayName"] == ADA


def test_a_name_that_reads_as_a_placeholder_is_not_taken_for_removed(couple):
    couple.name("Baby")
    couple.export()
    assert (couple.label(), couple.confirmed()) == ([], ["Baby", None])


def test_a_placeholder_that_comes_and_goes_decides_nothing(couple):
    ada, ben = couple.boxes()
    couple.edit(lambda image: image, xmp=packet(mwg(face("Unknown", ada))))
    couple.write(mwg(face("Ignored", ben)))
    couple.label()
    couple.edit(lambda image: image.reduce(2), xmp=b"")
    couple.write("")
    assert (couple.label(), couple.confirmed()) == ([], [None, None])


def test_the_suggestions_of_early_versions_are_cleared(couple):
    marked = f'mwg-rs:Description="Suggested by castlist, with keywords: {ADA}"'
    body = mwg(face(ADA, couple.boxes()[0], marked)) + bag("Iptc4xmpExt:PersonInImage", ADA)
    body += bag("lr:hierarchicalSubject", f"People|{ADA}", f"Suggested by castlist|{ADA}")
    couple.write(body + bag("dc:subject", ADA, "harbour"))
    couple.export()
    assert ADA not in couple.sidecar.read_text()
    assert listed_in(couple.sidecar, "dc:subject") == ["harbour"]


def test_an_unlabelled_photo_keeps_its_sidecar_and_a_copy_gets_ours(exported, tmp_path):
    shutil.copyfile(exported.photo, tmp_path / "a.jpg")
    exported.export(tmp_path)
    assert list(tags_in(tmp_path / "a.jpg.xmp")) == [ADA, BEN]
    (other := tmp_path / "other").mkdir()
    exported.edit(lambda image: image.rotate(180))
    shutil.move(exported.photo, other / "a.jpg")
    shutil.copyfile(tmp_path / "a.jpg", exported.photo)
    for style in ("full", "stem"):
        assert exported.catalog.export("xmp", other, sidecar_name=style).problems
    assert os.listdir(other) == ["a.jpg"]  # noqa: PTH208


def test_a_moved_library_keeps_its_manifest_and_its_transcripts(album):
    album.catalog.export("vtt", album.folder)
    album.catalog.export("csv", album.folder / "rows.csv")
    moved = album.folder.rename(album.folder.with_name("moved"))
    album.catalog.label(moved, jobs=1)
    with pytest.raises(UsageError, match="is a manifest"):
        album.catalog.export("csv", moved / "names.csv")
    album.catalog.export("csv", moved / "rows.csv")
    for name in ("r0", "s0"):
        album.catalog.name_rows(next(album.catalog.rows(moved / f"{name}.opus")).id, f"{name} Ada")
    edited = moved / "s0.castlist.vtt"
    edited.write_text(text := edited.read_text() + "\nNOTE mine\n")
    problems = album.catalog.export("vtt", moved).problems
    assert [path.name for path, _ in problems] == ["s0.opus"]
    assert "r0 Ada" in (moved / "r0.castlist.vtt").read_text() and edited.read_text() == text
