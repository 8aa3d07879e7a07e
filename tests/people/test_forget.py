import pytest

from castlist import CastlistError
from castlist.core.text import Mention, Text
from castlist.names.forgotten import BLANK, Forgotten, name_hashes
from castlist.store import observations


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


@pytest.mark.parametrize(
    ("name", "text", "others", "left"),
    [
        ("José Álvarez", "JOSE ALVAREZ and Bo", ["Bo"], f"{BLANK} and Bo"),
        ("Ada Okafor", "Okafor_Ada_2019", [], f"{BLANK}_2019"),
        ("Emma", "Emma's cake, by Emma Stone", ["Emma Stone"], f"{BLANK}'s cake, by Emma Stone"),
        ("李 明", "这是李明的照片", [], f"这是{BLANK}的照片"),
    ],
)
def test_blanking(name, text, others, left):
    forgotten = Forgotten(b"salt", name_hashes(b"salt", name))
    mentions = [Mention(each, "caption", detail=text) for each in (name, *others)]
    blanked, kept = forgotten.blank("identity", Text("caption", text), mentions)
    assert blanked.text == left
    assert [(each.name, each.detail) for each in kept] == [(each, left) for each in others]
