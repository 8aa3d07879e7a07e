import json

import pytest
from albums import portraits
from PIL import Image

from castlist import CastlistError


def files(hits):
    return {hit.row.file.name for hit in hits}


@pytest.mark.parametrize(
    "query", ["Tony Blair", "tóny BLAIR", "Tony Balir", "Toni Blare", "blair", "Blair, Tony"]
)
def test_by_name(album, query):
    assert files(album.catalog.find(query)) == {f"b{i}.jpg" for i in range(4)}


def test_a_stranger_is_not_found(album):
    assert album.catalog.find("Maria Lopez") == []


def test_by_a_new_photo_and_on_to_the_voice(album, data):
    photo = portraits(data, "Hamid Karzai", 6)[-1]
    assert files(album.catalog.find(photo, top=5)) == {f"a{i}.jpg" for i in range(5)}
    assert album.catalog.find(photo, within="voices") == []
    album.catalog.merge("Hamid Karzai", album.row("r0.opus").person)
    hits = album.catalog.find(photo, within="voices")
    assert files(hits) == {"r0.opus", "r1.opus"}
    assert {(hit.match, hit.presence) for hit in hits} == {("same person", "heard")}


def test_by_a_new_recording_through_the_command(album, data, command):
    clip = sorted((data / "readers").glob("1998-*"))[1]
    done = command("find", clip, "--json", "--top", 2, "--catalog", album.catalog.path)
    hits = json.loads(done.stdout)
    assert {hit["file"].rsplit("/")[-1] for hit in hits} == {"s0.opus", "s1.opus"}
    assert all(hit["score"] > 0.5 and hit["end"] > hit["start"] for hit in hits)


def test_a_query_that_cannot_be_used_is_named(album):
    (album.folder / "empty.jpg").touch()
    for name in ("empty.jpg", "absent.jpg"):
        with pytest.raises(CastlistError, match=name):
            album.catalog.find(str(album.folder / name))


def test_people_set_apart_are_not_offered_as_duplicates(album):
    album.catalog.split(album.row("a0.jpg").id)
    alone, rest = album.row("a0.jpg").person, album.row("a1.jpg").person
    assert rest not in {each.person.id for each in album.catalog.lookalikes(alone)}


def test_a_new_name_is_found_and_the_one_that_it_replaced_is_not(album):
    assert album.catalog.find("Tony Balir")
    album.catalog.name("Tony Blair", "Ada Okafor")
    assert album.catalog.find("Tony Balir") == []
    assert files(album.catalog.find("okaf")) == {f"b{i}.jpg" for i in range(4)}


def names(hits):
    return list(dict.fromkeys(hit.row.name for hit in hits))


def test_a_fuller_name_is_found_beside_the_exact_one_but_no_near_miss(album):
    for old, new in [
        ("Tony Blair", "George W. Bush"),
        ("Hamid Karzai", "George Bush"),
        ("Pete Sampras", "George Busch"),
    ]:
        album.catalog.name(old, new)
    assert names(album.catalog.find("george bush")) == ["George Bush", "George W. Bush"]


def test_a_surname_spelt_by_ear(album):
    album.catalog.name("Tony Blair", "George Foreman")
    assert names(album.catalog.find("Formen")) == ["George Foreman"]
    assert album.catalog.find("Farmer") == []


def test_each_face_of_a_group_photo_is_answered_and_a_stranger_is_nobody(album, data, command):
    people = {"Tony Blair": 5, "Serena Williams": 1, "Hamid Karzai": 6}
    group, path = Image.new("RGB", (1500, 500)), album.folder.with_name("group.jpg")
    for i, (person, count) in enumerate(people.items()):
        group.paste(Image.open(portraits(data, person, count)[-1]), (500 * i, 0))
    group.save(path)
    found = {}
    for answer in album.catalog.search(path):
        found.setdefault(answer.box[0] // 500, []).extend(names(answer.hits))
    assert found == {0: ["Tony Blair"], 1: [], 2: ["Hamid Karzai"]}
    done = command("find", path, "--every-face", "--top", 2, "--catalog", album.catalog.path)
    assert "nobody in the catalog" in done.stdout and "--top gives more" in done.stderr


def test_it_says_whether_there_are_more(album):
    assert [album.catalog.search("Tony Blair", top=top)[0].more for top in (3, 4)] == [True, False]
