import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from castlist import CastlistError, Catalog
from castlist.cli import console, people
from castlist.core.span import Span
from castlist.core.text import Text, Word, pack_cells
from castlist.store import files, schema, texts

KARZAI, BLAIR = "Hamid Karzai", "Tony Blair"


def give(album, name, *said):
    """Store texts for a file, as a manifest's."""
    with album.catalog.database.write() as db:
        (file,) = files.files_under(db, album.folder / name)
        readings = [texts.Reading(texts.digest(text), text, ()) for text in said]
        texts.put_texts(db, file.media, file.id, readings, album.folder / "more.csv")


def set_taken(album, name, *moment):
    with album.catalog.database.write() as db:
        (file,) = files.files_under(db, album.folder / name)
        taken = datetime(*moment, tzinfo=UTC).timestamp()
        files.put_file(db, file.path, file.root, file.media, file.stamp, file.sidecars, taken)


def found(album, **filters):
    return [each.file.stem for each in album.catalog.files(**filters)]


def cue(words, start, end, **more):
    return Text("subtitle", words, Span(start, end), **more)


def test_any_of_gives_rows_and_all_of_gives_files(couple):
    one, two = couple.catalog.rows()
    couple.catalog.name_rows(one.id, "Ada Okafor")
    assert [row.id for row in couple.catalog.rows(person="Ada Okafor")] == [one.id]
    for both in ("person", "with_"):
        assert len(list(couple.catalog.rows(**{both: ["Ada Okafor", two.person]}))) == 2
    (entry,) = couple.catalog.files(with_=["ada okafor", two.person])
    assert [each.name for each in entry.people] == ["Ada Okafor", None]
    assert [hit.row.id for hit in couple.catalog.find(f"okafor and {two.person}")] == [
        one.id,
        two.id,
    ]


def test_people_who_never_meet_share_no_file(album, command):
    assert len(found(album, person=[KARZAI, BLAIR])) == 9
    assert found(album, with_=[KARZAI, BLAIR]) == album.catalog.find("Karzai and Blair") == []
    assert found(album, with_=BLAIR, min_confidence=1) == []
    both = ["--person", KARZAI, "--person", BLAIR, "--catalog", album.catalog.path]
    rows = map(json.loads, command("export", *both).stdout.splitlines())
    assert {row["name"] for row in rows} == {KARZAI, BLAIR}
    with pytest.raises(CastlistError, match="did you mean 'Tony Blair'"):
        found(album, with_="Tony Balir")
    with pytest.raises(CastlistError, match="did you mean 'Tony Blair'"):
        found(album, with_="Blair, Tony (1953-)")


def test_a_doubtful_row_puts_nobody_in_a_file(album):
    row = album.row("b3.jpg")
    with album.catalog.database.write() as db:
        db.execute("UPDATE rows SET confidence = 0.3 WHERE id = ?", (row.id,))
    for who in (BLAIR, row.person):
        assert found(album, with_=who) == found(album, person=who) == ["b0", "b1", "b2"]
    assert row.id in [each.id for each in album.catalog.rows(person=BLAIR)]
    assert "b3" in found(album, with_=BLAIR, min_confidence=0.2)


def test_a_scan_is_dated_by_its_path(album):
    cases = {
        # The year in EXIF, whether a camera wrote it, and the file's date.
        "1965 Wedding/scan.jpg": (2019, False, "1965"),
        "1965 Wedding/photographed.jpg": (2019, True, "1965"),
        "1965 Wedding/dated by hand.jpg": (1968, False, "1968-03-04"),
        "Rome 1987.jpg": (2019, False, "1987"),
        "TSV 1860/match.jpg": (2019, True, "2019-03-04"),
        "1999 winter/a.jpg": (2000, False, "2000-03-04"),
        "2012 Anna/a.jpg": (2019, False, "2019-03-04"),
    }
    for name, (year, by_camera, _) in cases.items():
        exif, path = Image.Exif(), album.folder / "box" / name
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{year}:03:04 10:11:12"
        if by_camera:
            exif.get_ifd(IFD.Exif)[Base.ExposureTime] = 0.01
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (64, 64)).save(path, exif=exif)
    album.catalog.label(album.folder / "box", jobs=1)
    dated = {each.file: each.taken for each in album.catalog.files(album.folder / "box")}
    assert dated == {album.folder / "box" / name: case[2] for name, case in cases.items()}


def test_a_range_of_years_may_be_any_of_them(album):
    for name in ("a0.jpg", "a1.jpg"):
        give(album, name, Text("date", "1950/1959"))
    set_taken(album, "a1.jpg", 1952, 5, 17, 8)
    assert [each.taken for each in album.catalog.files(until=1959)] == ["1950/1959", "1952-05-17"]
    assert found(album, since="1959-06") == found(album, until="1950-02") == ["a0"]
    assert found(album, since=1960) == found(album, until=1949) == []


def test_dates(album, command):
    give(album, "a0.jpg", Text("date", "1965"))
    set_taken(album, "a0.jpg", 2019, 3, 4, 12)
    give(album, "a1.jpg", Text("date", "1969-12"))
    set_taken(album, "a1.jpg", 1969, 12, 31, 23, 59)
    set_taken(album, "a2.jpg", 1970, 1, 1)
    set_taken(album, "a3.jpg", 1965, 5, 17, 8)
    entries = album.catalog.files(person=KARZAI, order="oldest")
    assert [each.taken for each in entries] == ["1965", "1965-05-17", "1969-12-31", "1970", None]
    assert found(album, until=1969) == ["a0", "a1", "a3"]
    assert found(album, since="1965-06", until="1970-02") == ["a0", "a1", "a2"]
    assert found(album, since=date(1965, 5, 17), until="1965-05-17") == ["a0", "a3"]
    assert album.catalog.count(person=KARZAI, since=1966) == (2, 1)
    give(album, "a0.jpg")
    done = command(
        "files", "--with", KARZAI, "--since", 2000, "--json", "--catalog", album.catalog.path
    )
    (entry,) = json.loads(done.stdout)
    assert (list(entry), entry["taken"]) == (["file", "taken", "missing", "people"], "2019-03-04")
    assert done.stderr == "1 file has no date, and so is left out.\n"


@pytest.mark.parametrize("as_json", [False, True])
def test_a_long_list_of_people_shows_in_parts_and_whole(album, monkeypatch, capsys, as_json):
    def shown():
        people.people(as_json=as_json, catalog=album.catalog.path)
        out = capsys.readouterr().out
        return out if as_json else [line.split() for line in out.splitlines()]

    whole = shown()
    assert len(json.loads(whole) if as_json else whole[1:]) == len(album.catalog.people()) > 2
    for module in (console, people):
        monkeypatch.setattr(module, "LINES_AT_ONCE", 2)
    assert shown() == whole


def test_a_command_whose_output_is_closed_still_does_its_work(album, command):
    def close():
        os.closerange(1, 3)

    Image.new("RGB", (64, 64)).save(album.folder / "new.png")
    for words in ["people"], ["label", album.folder / "new.png", "--jobs", 1]:
        command(*words, "--catalog", album.catalog.path, preexec_fn=close)
    assert len(album.catalog.files(album.folder / "new.png")) == 1


def test_the_cast_of_a_file_has_its_own_times(album, command):
    turns = album.turns("r0.opus")
    done = command("people", "r0.opus", "--json", "--catalog", album.catalog.path, cwd=album.folder)
    (reader,) = json.loads(done.stdout)
    assert (reader["files"], reader["turns"]) == (1, len(turns))
    assert reader["speaking_time"] == pytest.approx(sum(t.span.duration for t in turns), abs=0.02)
    assert album.catalog.person(reader["id"]).speaking_time > reader["speaking_time"] + 1


@pytest.mark.parametrize(
    ("phrase", "stems"),
    [
        ("CAFE de lodz", ["a0"]),
        ("strasse", ["a0"]),
        ("lodz cafe", []),
        ("caf", []),
        ("NEAR( OR", ["a1"]),
        ('"* and -x', []),
        ("北京", ["a2"]),
        ("京大学", ["a2"]),
        ("北大", []),
        ("елка", ["a2"]),
        ("don't go", ["a1"]),
        ("Lagos", ["a3"]),
        ("Lagos box", []),
        ("Place", []),
        ("jpg", []),
        ("old harbour", ["r0"]),
        ("harbour later", []),
        ("later who", []),
    ],
)
def test_phrases(album, phrase, stems):
    give(album, "a0.jpg", Text("caption", "Le cafe\u0301 de Łódź, Straße 5"))
    give(album, "a1.jpg", Text("caption", "Near, or far: don’t go"))
    give(album, "a2.jpg", Text("caption", "在北京大学。Ёлка"))
    give(album, "a3.jpg", pack_cells([("File", "a3.jpg"), ("Place", "Lagos"), ("In", "box 4")]))
    cues = cue("harbour.", 1, 2), cue("By the old", 0, 1), cue("Later", 30, 31, speaker="A")
    give(album, "r0.opus", *cues, cue("Who?", 31, 32, speaker="B"))
    assert found(album, said=phrase) == stems


def test_who_says_a_phrase_and_when(album, command):
    turn = max(album.turns("r0.opus"), key=lambda row: row.span.duration)
    start, other = turn.start, album.row("s0.opus").person
    words = [Word(w, Span(start + i / 4, start + (i + 1) / 4)) for i, w in enumerate("abcd")]
    heard = Text("heard", "a b c d", Span(start, start + 1), words=tuple(words))
    give(album, "r0.opus", heard, cue("- Going?\n- Never.", *turn.span), cue("Gone", 900, 901))
    give(album, "a0.jpg", Text("caption", "Gone fishing"))
    album.catalog.name(turn.person, "Cy Moreno")
    (hit,) = json.loads(command("find", "B C", "--json", "--catalog", album.catalog.path).stdout)
    assert (hit["name"], hit["match"], hit["words"]) == ("Cy Moreno", "said", "a b c d")
    assert [hit["start"], hit["end"]] == pytest.approx([start + 0.25, start + 0.75], abs=1e-3)
    assert [row.id for row in album.catalog.rows(said="b c")] == [turn.id]
    assert found(album, said="b c", person="Cy Moreno") == ["r0"]
    assert (
        found(album, said="b c", person=other)
        == found(album, said="gone", person="Cy Moreno")
        == []
    )
    assert found(album, said="gone", with_="Cy Moreno") == ["r0"]
    for unclear, count in (("never", 1), ("gone", 2)):
        (answer,) = album.catalog.search(unclear)
        assert (answer.hits, [each.row for each in answer.quotes]) == ([], [None] * count)


def test_a_phrase_is_not_given_to_a_guess_that_the_transcript_contradicts(album):
    turn = album.row("r1.opus")
    album.catalog.name_rows(album.row("r0.opus").id, "Cy Moreno")
    give(album, "r1.opus", cue("The old harbour", *turn.span, speaker="Dee Varga"))
    assert album.catalog.row(turn.id).name == "Cy Moreno"
    (quote,) = album.catalog.search("old harbour")[0].quotes
    assert (quote.row, quote.label) == (None, "Dee Varga")
    assert found(album, said="old harbour", person="Cy Moreno") == []


def test_a_name_finds_its_holder_and_not_those_who_say_it(album):
    give(album, "r0.opus", cue("Tony Blair", *album.row("r0.opus").span))
    assert {hit.match for hit in album.catalog.find("blair")} == {"name"}
    assert [hit.match for hit in album.catalog.find("blair", within="words")] == ["said"]


def test_forgetting_and_removing_leave_no_word_in_the_index(album):
    album.catalog.name(BLAIR, "Zyxwell Quorrum")
    give(album, "b0.jpg", Text("caption", "Zyxwell Quorrum at home"))
    give(album, "a0.jpg", Text("caption", "Xylographer"))
    assert found(album, said="quorrum") == ["b0"]
    album.catalog.forget("Zyxwell Quorrum")
    assert b"uorrum" not in album.catalog.path.read_bytes()
    album.catalog.remove(album.folder / "a0.jpg")
    assert b"ylographer" not in album.catalog.path.read_bytes()
    assert found(album, said="at home") == ["b0"]


def test_an_older_catalog_gains_dates_and_words(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "old.db")) as db, db, monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:3])
        schema.migrate(db)
        for n, path in enumerate([b"/p/1987/caf\xe9.jpg", b"/p/b.jpg"], 1):
            db.execute(
                "INSERT INTO media (identity, orientation, kind) VALUES (?, 1, 'photo')", (n,)
            )
            db.execute(
                "INSERT INTO files (path, root, media, stamp, sidecars) VALUES (?, ?, ?, '', '')",
                (path, b"/p", n),
            )
        for source, text in (("date", "1931-05"), ("caption", "The old harbour")):
            db.execute(
                "INSERT INTO texts (media, file, origin, digest, text, mentions)"
                " VALUES (2, 2, 'm', '', ?, '[]')",
                (json.dumps({"source": source, "text": text}),),
            )
    catalog = Catalog(tmp_path / "old.db")
    assert [each.taken for each in catalog.files()] == ["1987", "1931-05"]
    assert [each.file.name for each in catalog.files(said="old harbour")] == ["b.jpg"]
