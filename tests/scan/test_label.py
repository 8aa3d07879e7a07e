import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest
from albums import PEOPLE, Album, portraits
from PIL import Image

from castlist import CastlistError, Catalog
from castlist.core.errors import UnreadableError
from castlist.core.span import Span
from castlist.models.folder import Models
from castlist.scan import tasks
from castlist.scan.observe import Observer


def test_captions_name_faces_and_reach_uncaptioned_photos(album):
    for letter, (person, count) in zip("abc", PEOPLE.items(), strict=True):
        rows = [album.row(f"{letter}{i}.jpg") for i in range(count)]
        assert {(row.name, row.status) for row in rows} == {(person, "suggested")}
        assert len({row.person for row in rows}) == 1
        assert all(row.evidence for row in rows)
    voices = [album.row(name).person for name in ("r0.opus", "r1.opus", "s0.opus", "s1.opus")]
    assert voices[0] == voices[1] != voices[2] == voices[3]


def test_a_second_run_changes_nothing_even_without_the_manifest(album):
    before = album.state()
    assert album.label().decoded == 0
    assert album.state() == before


def test_a_move_decodes_nothing_and_keeps_ids_and_names(album):
    before = [(row["id"], row["person"], row["name"]) for row in album.state()]
    moved = album.folder.rename(album.folder.with_name("2024"))
    summary = album.catalog.label(moved, jobs=1)
    assert (summary.decoded, summary.missing) == (0, 0)
    assert [(row["id"], row["person"], row["name"]) for row in album.state()] == before
    assert {row.file.parent for row in album.catalog.rows()} == {moved}


@pytest.mark.parametrize(
    "renames",
    [
        [("a0", "x"), ("b0", "a0"), ("x", "b0")],
        [("b0", "x"), ("a0", "b0")],
        [("b0", "a0")],
        [("a0", "b0")],
    ],
)
def test_a_manifests_names_follow_pictures_that_take_each_others_file_names(album, renames):
    album.label(manifest=album.write_manifest({"a0.jpg": "Ada Okafor", "b0.jpg": "Bo Chen"}))
    names = {"a0": "Ada Okafor", "b0": "Bo Chen"}
    for old, new in renames:
        (album.folder / f"{old}.jpg").replace(album.folder / f"{new}.jpg")
        names[new] = names.pop(old)
    summary = album.label()
    assert (summary.decoded, summary.missing) == (0, 0)
    assert {file: album.row(f"{file}.jpg").name for file in names} == names
    assert {person.name for person in album.catalog.people()} == {None, *names.values()}


def test_a_retouched_picture_keeps_its_manifests_name_and_a_bad_path_is_only_reported(album):
    manifest = album.write_manifest({"a0.jpg": "Ada Okafor", "x" * 300 + ".jpg": "Bo Chen"})
    assert len(album.label(manifest=manifest).problems) == 1
    Image.open(album.folder / "a0.jpg").save(album.folder / "a0.jpg", quality=80)
    assert album.label().decoded == 1
    assert album.row("a0.jpg").name == "Ada Okafor"


def test_an_edited_manifest_changes_the_name(album):
    manifest = album.write_manifest({"c0.jpg": "Ada Okafor", "c1.jpg": "Ada Okafor", "x.jpg": "Y"})
    summary = album.label(manifest=manifest)
    assert summary.decoded == 0
    assert [problem.file.name for problem in summary.problems] == ["x.jpg"]
    assert (album.row("c0.jpg").name, album.row("a0.jpg").name) == ("Ada Okafor", None)


def test_an_edited_caption_and_a_new_sidecar_decode_nothing(album, program):
    caption = "-XMP-dc:Description=Ada Okafor speaks in Lagos."
    edit = [program("exiftool"), "-q", "-P", "-overwrite_original", caption]
    subprocess.run([*edit, album.folder / "b0.jpg"], check=True)
    (album.folder / "c0.txt").write_text("Maria Lopez serves during the final.")
    assert album.label(manifest=album.write_manifest({})).decoded == 0
    assert (album.row("b0.jpg").name, album.row("c0.jpg").name) == ("Ada Okafor", "Maria Lopez")


def test_a_caption_that_could_not_be_read_is_tried_again(album, monkeypatch):
    def fail(self, texts):
        yield []
        return {text: UnreadableError("crashed") for text in texts}

    (album.folder / "c0.txt").write_text("Maria Lopez serves during the final.")
    with monkeypatch.context() as patch:
        patch.setattr(Observer, "mentions", fail)
        assert album.label(manifest=album.write_manifest({})).problems
    assert not album.label().problems
    assert album.row("c0.jpg").name == "Maria Lopez"


def test_a_recording_that_lost_a_part_keeps_the_rest_and_is_tried_again(album, data, monkeypatch):
    real_plan, real_play = tasks.plan, tasks.play

    def plan(path):
        shape, problems, _ = real_plan(path)
        return shape, problems, [Span(0, 3), Span(3, shape.duration)]

    def play(models, path, shape, span, **rest):
        if span.start:
            raise MemoryError
        return real_play(models, path, shape, span, **rest)

    longest = max((data / "readers").glob("1688-*"), key=lambda path: path.stat().st_size)
    shutil.copyfile(longest, album.folder / "new.opus")
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "plan", plan)
        patch.setattr(tasks, "play", play)
        (problem,) = album.label().problems
    assert problem.cause == "a part needs more memory than there is"
    assert 2 < album.rows("new.opus")[-1].end < 3.5
    album.catalog.name_rows(album.row("new.opus").id, "Ada Okafor")
    again = album.label()
    assert (again.decoded, again.problems) == (1, ())
    assert album.rows("new.opus")[-1].end > 10
    assert {row.name for row in album.rows("new.opus")} == {"Ada Okafor"}
    assert album.label().decoded == 0


def test_a_rescan_that_cannot_start_drops_nothing(album, monkeypatch):
    def refuse(*_):
        raise CastlistError("no network")

    monkeypatch.setattr(Models, "fetch_all", refuse)
    with pytest.raises(CastlistError, match="no network"):
        album.label(rescan=True)
    assert album.label().decoded == 0


def test_changed_missing_copied_and_oddly_named_files(album):
    karzai, kept = album.row("a4.jpg").person, album.rows("b0.jpg")
    Image.open(album.folder / "a0.jpg").save(album.folder / "c2.jpg", quality=80)
    odd = os.fsdecode(b"\xff copy.jpg")
    shutil.copyfile(album.folder / "a4.jpg", album.folder / odd)
    away = (album.folder / "b0.jpg").rename(album.folder.parent / "b0.jpg")
    summary = album.label()
    assert (summary.decoded, summary.missing, summary.problems) == (1, 1, ())
    assert album.row("c2.jpg").person == album.row(odd).person == karzai
    assert [row.id for row in album.rows("b0.jpg")] == [row.id for row in kept]
    away.rename(album.folder / "b0.jpg")
    summary = album.label()
    assert (summary.decoded, summary.missing) == (0, 0)


def test_bad_files_get_a_line_each_and_the_rest_finish(data, command, model_folder, tmp_path):
    (photo,) = portraits(data, "Tony Blair", 1)
    bad = {"empty.jpg": b"", "text.png": b"hello", "empty.mp4": b"", "noise.wav": bytes(range(256))}
    for name, content in {**bad, "notes.doc": b"x", "good.jpg": photo.read_bytes()}.items():
        (tmp_path / name).write_bytes(content)
    done = command("label", ".", "--jobs", 1, status=1, cwd=tmp_path)
    lines = sorted(done.stderr.splitlines())
    assert [line.split(": ")[0] for line in lines] == sorted(str(tmp_path / name) for name in bad)
    assert {row.file.name for row in Catalog(tmp_path / "castlist.db").rows()} == {"good.jpg"}


def test_a_wrong_call_writes_nothing(command, tmp_path):
    assert "does not exist" in command("label", "~typo", status=2, cwd=tmp_path).stderr
    assert "no catalog" in command("people", status=1, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_file_that_changes_during_the_scan_is_not_stored(album):
    new = album.folder / "new.jpg"
    Image.open(album.folder / "a0.jpg").save(new, quality=70)

    def grow(what, done, total):
        with new.open("ab") as file:
            file.write(b"more")

    (problem,) = album.label(progress=grow).problems
    assert problem.file == new
    assert "changed while" in problem.cause
    assert album.label().decoded == 1


def test_a_given_number_of_speakers_cuts_stored_speech_again(album):
    assert album.catalog.label(album.folder / "r1.opus", speakers=2, jobs=1).decoded == 0
    for rescan in (False, True):
        album.label(rescan=rescan)
        with album.catalog.database.read() as db:
            assert db.execute("SELECT max(speaker) FROM rows").fetchone() == (1,)


def test_the_cast_names_people_and_unclear_portraits_are_reported(album, data):
    cast = album.folder.with_name("cast")
    (cast / "Ada Okafor").mkdir(parents=True)
    shutil.copyfile(sorted((data / "readers").glob("1688-*"))[4], cast / "Ada Okafor/take 1.opus")
    face = Image.open(portraits(data, "Hamid Karzai", 6)[-1])
    face.save(cast / "Uncle.png")
    twins = Image.new("RGB", (2 * face.width, face.height))
    twins.save(cast / "Nobody.png")
    for x in (0, face.width):
        twins.paste(Image.open(portraits(data, "Tom Daschle", 1)[0]), (x, 0))
    twins.save(cast / "Twins.png")
    summary = album.label(cast=cast, manifest=album.write_manifest({}))
    assert [problem.file.name for problem in summary.problems] == ["Nobody.png", "Twins.png"]
    assert (album.row("a0.jpg").name, album.row("a0.jpg").status) == ("Uncle", "suggested")
    assert album.row("../cast/Uncle.png").status == "confirmed"
    assert (album.row("r0.opus").name, album.row("s0.opus").name) == ("Ada Okafor", None)


def test_other_models_are_refused_until_a_rescan_which_keeps_decisions(album, model_folder):
    other = album.folder.with_name("models")
    shutil.copytree(model_folder, other, copy_function=os.symlink)
    listing = (model_folder / "models.toml").read_text()
    (other / "models.toml").unlink()
    (other / "models.toml").write_text(listing.replace('"povey"', '"hamming"'))
    before = album.row("r0.opus").person
    album.catalog.name(before, "Ada Okafor")
    album.catalog.reject(album.row("a1.jpg").id)
    changed = Album(album.folder, Catalog(album.catalog.path, other))
    with pytest.raises(CastlistError, match="--rescan"):
        changed.label()
    assert changed.catalog.label(album.folder / "a0.jpg", rescan=True, jobs=1).decoded == 16
    assert changed.catalog.person("Ada Okafor").id == before
    assert changed.catalog.person("Ada Okafor").status == "confirmed"
    assert (changed.row("a0.jpg").name, changed.row("a1.jpg").name) == ("Hamid Karzai", None)


def finished(path):
    try:
        with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM files").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_scan_resumes_to_the_same_result(album, model_folder, tmp_path, stop, status):
    path, manifest = tmp_path / "again.db", album.folder / "names.csv"
    arguments = ["label", album.folder, "--manifest", manifest, "--jobs", "1", "--catalog", path]
    call = [sys.executable, "-m", "castlist", *arguments]
    # A shell's background jobs, such as a CI run, inherit Ctrl-C as ignored.
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(call, stderr=subprocess.PIPE, text=True, preexec_fn=hear) as process:
        while process.poll() is None and not finished(path):
            time.sleep(0.005)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    again = Album(album.folder, Catalog(path, model_folder))
    assert again.label(manifest=manifest).decoded < 16
    assert again.state() == album.state()
