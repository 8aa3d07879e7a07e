import subprocess

import pytest
from albums import portraits
from PIL import Image

from castlist import CastlistError
from castlist.names.forgotten import BLANK
from castlist.store import observations, texts


def traces(album, person):
    """The start of each of the person's stored vectors and thumbnails."""
    number = int(album.catalog.person(person).id[1:])
    with album.catalog.database.read() as db:
        blobs = db.execute(
            "SELECT vectors FROM rows JOIN faces ON row = n WHERE person = ?1"
            " UNION SELECT substr(jpeg, 800) FROM rows JOIN thumbnails ON row = n WHERE person = ?1"
            " UNION SELECT vector FROM rows JOIN voices USING (media, speaker) WHERE person = ?1",
            (number,),
        )
        found = [blob[:24] for (blob,) in blobs]
        heard = "SELECT DISTINCT media FROM rows WHERE person = ? AND kind = 'voice'"
        for (media,) in db.execute(heard, (number,)).fetchall():
            windows = observations.speech_of(db, media).vectors
            found += [vector.astype("<f2").tobytes()[:24] for vector in windows]
    return found


def stored_bytes(album):
    return b"".join(path.read_bytes() for path in album.catalog.path.parent.iterdir())


def test_nothing_is_left_and_the_same_files_bring_nothing_back(album):
    (album.folder / "a0.txt").write_text("President Hamid Karzai waves. Karzai's visit ends today.")
    (album.folder / "b0.txt").write_text("Tony Blair speaks about HAMID KARZAI in London.")
    album.label()
    album.catalog.merge("Hamid Karzai", album.row("r0.opus").person)
    album.catalog.confirm(person="Hamid Karzai")
    album.catalog.confirm(album.row("b1.jpg").id)
    gone = {row.id for row in album.catalog.rows(person="Hamid Karzai")}
    secrets, before = traces(album, "Hamid Karzai"), stored_bytes(album)
    assert sum(secret in before for secret in secrets) > 15

    erased = album.catalog.forget("hamid karzai")
    assert (erased.faces, len(erased.files)) == (5, 7)
    for _ in range(2):
        after = stored_bytes(album)
        assert not [secret for secret in secrets if secret in after]
        assert b"hamid" not in after.lower()
        assert b"Karzai" not in after
        assert not gone & {row.id for row in album.catalog.rows()}
        assert not album.rows("r0.opus")
        assert (album.row("b1.jpg").name, album.row("b1.jpg").status) == ("Tony Blair", "confirmed")
        with pytest.raises(CastlistError, match="no decision"):
            album.catalog.undo()
        album.label(rescan=True, manifest=album.folder / "names.csv")


def test_the_captions_name_for_somebody_renamed_goes_too(album):
    album.catalog.reject(album.row("a4.jpg").id)
    album.catalog.name("Hamid Karzai", "Uncle")
    album.catalog.forget("Uncle")
    assert b"Karzai" not in stored_bytes(album)
    assert album.row("b0.jpg").name == "Tony Blair"


def test_the_command_asks_first(album, command):
    options = ["--catalog", album.catalog.path]
    command("forget", "Tony Blair", *options, input="", status=1)
    assert album.row("b0.jpg").name == "Tony Blair"
    assert "b0.jpg" in command("forget", "Tony Blair", *options, input="y\n").stdout
    assert "Tony Blair" not in {person.name for person in album.catalog.people()}


def stored_texts(album):
    with album.catalog.database.read() as db:
        return {reading.text.text for _, _, reading in texts.all_readings(db)}


def tagged_rows(album, file):
    """From left to right, without the faces in the background."""
    return sorted((row for row in album.rows(file) if row.box[3] > 120), key=lambda row: row.box)


def names(album, file):
    return [(row.name, row.status) for row in tagged_rows(album, file)]


@pytest.fixture
def tagged(album, program):
    """Make a photo of the faces of some of the album's, side by side, each with a face tag."""

    def make(file, **tags):
        sheet, regions = Image.new("RGB", (300 * len(tags), 300)), []
        for place, (stem, name) in enumerate(tags.items()):
            x, y, w, h = album.row(f"{stem}.jpg").box
            around = (x + w / 2 - h, y - h / 2, x + w / 2 + h, y + 1.5 * h)
            face = Image.open(album.folder / f"{stem}.jpg").crop(around).resize((300, 300))
            sheet.paste(face, (300 * place, 0))
            area = f"X={(place + 0.5) / len(tags)},Y=0.5,W={w / h / 2 / len(tags)},H=0.5"
            regions.append(
                f"-RegionList+={{Name={name},Type=Face,Area={{{area},Unit=normalized}}}}"
            )
        sheet.save(path := album.folder / file)
        subprocess.run(
            [program("exiftool"), "-q", "-overwrite_original", *regions, path], check=True
        )

    return make


@pytest.mark.parametrize(
    ("name", "relatives"),
    [
        ("John Smith", ("John Smith Jr.", "Mrs John Smith")),
        ("John Smith Jr.", ("John Smith", "Peter John Smith")),
        ("Ada Okafor", ("Mr Okafor", "Grandma Ada")),
        ("Mrs Okafor", ("Ada Okafor", "Okafor")),
        ("James Taylor", ("Taylor James", "James")),
        ("Mr Li", ("Dr Li", "Ben Li")),
    ],
)
def test_relatives_keep_their_names_in_the_same_photo_and_in_others(album, tagged, name, relatives):
    tagged("1.jpg", a0=name, b0=relatives[0], c0=relatives[1])
    tagged("2.jpg", b1=relatives[0], c1=relatives[1])
    album.label(manifest=album.write_manifest({}))
    assert names(album, "1.jpg") == [(each, "confirmed") for each in (name, *relatives)]
    erased = album.catalog.forget(name)
    assert erased.faces == 6
    assert (relatives[0], 2, "somebody else has it") in erased.left
    tagged("3.jpg", b2=relatives[0], c2=relatives[1])
    for files in (("1.jpg", "2.jpg"), ("1.jpg", "2.jpg", "3.jpg")):
        for file in files:
            assert names(album, file) == [(each, "confirmed") for each in relatives]
        assert name not in stored_texts(album)
        if len(files) == 2:
            (album.folder / "1.txt").write_text("A family at home.")
            album.label()


def test_every_linked_spelling_goes_in_every_file_and_the_rest_are_listed(album, command, data):
    captions = {
        "a0": "Hamid Karzai speaks in Kabul. #HamidKarzai, see hamidkarzai.example",
        "a4": "Hamid K. Karzai waves.",
        "b0": "Tony Blair waits for Hamid K. Karzai in London. Karzai is late.",
        "b1": "Tony Blair after a call with Hamid Khan Karzai.",
        "c0": "Pete Sampras thanks Mahmoud Karzai.",
    }
    for stem, caption in captions.items():
        (album.folder / f"{stem}.txt").write_text(caption)
    album.label()
    options = ["--catalog", album.catalog.path]
    said = command("forget", "Hamid Karzai", "--yes", *options).stdout
    assert "Hamid Khan Karzai, in 1 file: it may be somebody else's" in said
    Image.open(portraits(data, "Tony Blair", 5)[-1]).save(album.folder / "new.jpg")
    (album.folder / "new.txt").write_text("Tony Blair writes to Hamid K. Karzai")
    album.label()
    left = {text for text in stored_texts(album) if "karzai" in text.lower()}
    assert left == {captions["b1"], captions["c0"]}
    assert f"Tony Blair waits for {BLANK} in London. {BLANK} is late." in stored_texts(album)
    assert b"K. Karzai" not in stored_bytes(album)

    command("forget", "Hamid Khan Karzai", *options, input="y\n")
    assert b"Hamid" not in stored_bytes(album)
    assert [album.row(f"{stem}.jpg").name for stem in ("b1", "c0")] == [
        "Tony Blair",
        "Pete Sampras",
    ]


def test_a_wrong_tag_on_their_face_takes_nobody_elses_name(album, tagged):
    tagged("1.jpg", a0="Tony Blair")
    album.label()
    album.catalog.name_rows(album.row("1.jpg").id, "Hamid Karzai")
    album.catalog.forget("Hamid Karzai")
    assert {album.row(f"b{n}.jpg").name for n in range(4)} == {"Tony Blair"}


def test_a_brother_whose_face_was_taken_for_theirs_keeps_his_name(album):
    listed = dict.fromkeys(("a0.jpg", "a1.jpg", "a2.jpg"), "Hamid Karzai")
    album.label(manifest=album.write_manifest(listed | {"a3.jpg": "Mahmoud Karzai"}))
    assert album.row("a3.jpg").person == album.row("a0.jpg").person
    album.catalog.forget("Hamid Karzai")
    assert "Mahmoud Karzai" in stored_texts(album)


def test_a_surname_that_is_theirs_alone_goes_from_other_files(album):
    listed = dict.fromkeys(("a0.jpg", "a1.jpg", "a2.jpg"), "Hamid Karzai") | {"a3.jpg": "Karzai"}
    listed |= {"b0.jpg": "Tony Blair; Karzai", "b1.jpg": "Tony Blair", "b2.jpg": "Tony Blair"}
    album.label(manifest=album.write_manifest(listed))
    album.catalog.forget("Hamid Karzai")
    assert f"Tony Blair; {BLANK}" in stored_texts(album)
    assert b"Karzai" not in stored_bytes(album)


def test_one_of_two_namesakes_in_one_photo(album, tagged):
    tagged("1.jpg", a0="John Smith", b0="John Smith")
    album.label(manifest=album.write_manifest({}))
    first, second = tagged_rows(album, "1.jpg")
    if first.person == second.person:
        album.catalog.split(first.id)
    assert album.catalog.forget(album.catalog.row(first.id).person).namesakes
    assert names(album, "1.jpg") == [("John Smith", "confirmed")]


@pytest.mark.parametrize("name", ["Tony Blair", "Ada Okafor"])
def test_an_ignored_person_is_forgotten_by_the_name_that_they_had(album, name):
    album.catalog.name("Tony Blair", name)
    album.catalog.ignore(name)
    assert album.catalog.forget(name).faces == 4
    assert name.encode() not in album.catalog.path.read_bytes()


def test_a_name_that_only_the_history_has_can_be_forgotten(album):
    album.catalog.name_rows(album.row("r0.opus").id, "Ada Okafor")
    album.catalog.reject(album.row("r0.opus").id)
    assert album.catalog.forget("Ada Okafor").turns == 0
    assert b"Okafor" not in album.catalog.path.read_bytes()
