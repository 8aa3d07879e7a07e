"""A decision changes what it says that it does, and is refused if its screen is out of date."""

from dataclasses import replace

import pytest

from castlist import CastlistError, Seen, StaleError
from castlist.core.errors import UsageError
from castlist.people import carry


def changed(album, before):
    return {row: name for row, name in album.names().items() if name != before.get(row)}


@pytest.mark.parametrize("confirmed", [False, True])
@pytest.mark.parametrize("name", ["A Double", "Hamid Karzai Jr.", "Tony Blair"])
def test_somebody_else_changes_that_face_alone_whichever_it_is(album, confirmed, name):
    uncaptioned = album.row("a4.jpg").id
    for face in (album.row(f"a{i}.jpg").id for i in (0, 2, 4)):
        if confirmed:
            album.catalog.confirm(face)
        for give in (
            lambda face=face: album.catalog.name_rows(face, name),
            lambda face=face: album.catalog.answer({face: name}),
        ):
            before, outcome = album.names(), give()
            # The face with no caption may have had its name from this one.
            after = changed(album, before)
            assert after in ({face: name}, {uncaptioned: None, face: name})
            assert [(each.was, each.name) for each in outcome.others] == [
                ("Hamid Karzai", None)
            ] * (len(after) - 1)
            album.catalog.undo(outcome.number)


def test_the_whole_person_is_renamed_from_any_row_and_keeps_their_id(album):
    row = album.row("a4.jpg")
    outcome = album.catalog.name_rows(row.id, "Uncle", scope="person")
    rows = list(album.catalog.rows(person="Uncle"))
    assert (len(rows), {each.person for each in rows}) == (5, {row.person})
    assert [each.id for each in rows if each.status == "confirmed"] == [row.id]
    assert (outcome.naming, outcome.others) == ("renamed", ())


def test_a_large_person_is_renamed_and_merged_as_a_small_one_is(album, monkeypatch):
    def play():
        album.catalog.confirm(person="Tony Blair")
        album.catalog.name("Hamid Karzai", "Uncle")
        album.catalog.merge("Uncle", "Tony Blair", name="Both")
        album.catalog.ignore("Pete Sampras")
        return [(row.person, row.name, row.status) for row in album.catalog.rows()]

    start, small = album.state(), play()
    for _ in range(4):
        album.catalog.undo()
    monkeypatch.setattr(carry, "_LARGE", 1)
    monkeypatch.setattr("castlist.people.relink._TINY_CATALOG", 0)
    monkeypatch.setattr("castlist.people.scope._LARGE_PERSON", 1)
    assert play() == small
    for _ in range(4):
        album.catalog.undo()
    assert album.state() == start


def test_an_answer_to_a_whole_question_names_its_person(album):
    asked = {question.person.name: question for question in album.catalog.questions(20)}
    album.catalog.answer({row.id: "Uncle" for row in asked["Hamid Karzai"].rows})
    assert {album.row(f"a{i}.jpg").name for i in range(5)} == {"Uncle"}


def test_the_outcome_says_whose_suggestions_rested_on_it(album):
    turn = album.row("r0.opus")
    outcome = album.catalog.name_rows(turn.id, "Ada Okafor")
    (other,) = outcome.others
    assert (other.person, other.was, other.name) == (turn.person, None, "Ada Okafor")
    assert other.rows == len(list(album.catalog.rows(person="Ada Okafor"))) - 1


@pytest.mark.parametrize("confirmed", [False, True])
def test_one_turn_given_to_somebody_moves_alone(talks, confirmed):
    his, turn = talks.turn_at("call.flac", 7), talks.turn_at("call.flac", 19)
    assert (his.name, turn.name) == ("Bo Chen", None)
    if confirmed:
        talks.catalog.confirm(his.id)
    before = talks.names()
    own = {row.id for row in talks.catalog.rows(person=his.person)}
    outcome = talks.catalog.name_rows(turn.id, "bo chen", same_as=his.person)
    assert changed(talks, before).keys() - own == {turn.id}
    assert {talks.catalog.row(row.id).name for row in (his, turn)} == {"Bo Chen"}
    assert (outcome.people, outcome.naming) == ((his.person,), "existing")
    assert talks.catalog.row(his.id).person == his.person


def test_one_turn_or_its_whole_voice_gets_a_new_name(talks):
    turn, before = talks.turn_at("call.flac", 19), talks.names()
    voice = [row.id for row in talks.turns("call.flac") if row.person == turn.person]
    talks.catalog.name_rows(turn.id, "Ada", alone=True)
    assert changed(talks, before) == {turn.id: "Ada"}
    talks.catalog.undo()
    talks.catalog.name_rows(turn.id, "Ada", scope="voice")
    assert changed(talks, before) == dict.fromkeys(voice, "Ada")
    assert [row.id for row in talks.catalog.rows() if row.status == "confirmed"] == [turn.id]


def test_a_voice_in_one_file_leaves_its_persons_other_files(album):
    album.catalog.name(album.row("r0.opus").person, "Ada")
    (confirmed,) = (row for row in album.catalog.rows() if row.status == "confirmed")
    other = {"r0.opus": "r1.opus", "r1.opus": "r0.opus"}[confirmed.file.name]
    album.catalog.name_rows(album.row(other).id, "Bea", scope="voice")
    assert {row.name for row in album.rows(other)} == {"Bea"}
    assert {row.name for row in album.rows(confirmed.file.name)} == {"Ada"}


def test_her_voice_follows_a_track_that_is_renamed(talks):
    track, voice = talks.tracks("talk.mp4")[1], talks.turn_at("talk.mp4", 10)
    assert track.person == voice.person == talks.row("still.jpg").person
    talks.catalog.name_rows(talks.row("still.jpg").id, "Ada", scope="person")
    talks.catalog.name_rows(track.id, "Bea", scope="person")
    hers = list(talks.catalog.rows(person=track.person))
    assert {row.name for row in hers} == {"Bea"}
    assert {track.id, voice.id, talks.row("still.jpg").id} <= {row.id for row in hers}
    talks.catalog.undo(), talks.catalog.undo()

    talks.catalog.name_rows(talks.row("still.jpg").id, "Ada")
    talks.catalog.name_rows(track.id, "Bea")
    assert [talks.catalog.row(row.id).name for row in (track, voice)] == ["Bea", "Bea"]
    assert talks.row("still.jpg").name == "Ada"


@pytest.mark.parametrize("how", ["answer", "reject"])
def test_a_turn_that_is_crossed_out_takes_the_name_from_its_voice(talks, how):
    turn = talks.turn_at("call.flac", 7)
    if how == "answer":
        talks.catalog.answer({}, turn.id)
    else:
        talks.catalog.reject(turn.id, scope="voice", name="Bo Chen")
    voice = [
        row for row in talks.turns("call.flac") if row.person == talks.catalog.row(turn.id).person
    ]
    assert len(voice) > 3
    assert {row.name for row in voice} == {None}
    assert "Bo Chen" not in {question.person.name for question in talks.catalog.questions(20)}


@pytest.mark.parametrize("confirmed", [False, True])
def test_faces_that_are_split_off_lose_the_name(album, confirmed):
    if confirmed:
        album.catalog.confirm(person="Hamid Karzai")
    outcome = album.catalog.split([album.row(f"a{i}.jpg").id for i in (0, 1)])
    assert [album.row(f"a{i}.jpg").name for i in range(4)] == [None] * 2 + ["Hamid Karzai"] * 2
    assert len(outcome.people) == 1


def test_all_of_an_unnamed_person_get_the_name_or_are_counted(talks):
    for person in [each for each in talks.catalog.people() if not each.name]:
        rows = [row.id for row in talks.catalog.rows(person=person.id)]
        outcome = talks.catalog.name(person.id, f"Guest {person.id}")
        assert {talks.catalog.row(row).name for row in rows} == {f"Guest {person.id}"}
        assert (outcome.doubtful, outcome.people) == (0, (person.id,))


def test_an_ignored_person_stays_one_and_comes_back_whole(album):
    album.catalog.merge("Hamid Karzai", album.row("r0.opus").person)
    album.catalog.confirm([album.row(f"a{i}.jpg").id for i in range(2)])
    person, before = album.catalog.person("Hamid Karzai"), album.names()
    album.catalog.ignore(person.id)
    album.label(rescan=True)
    rows = list(album.catalog.rows(person=person.id))
    assert (len(rows), {row.name for row in rows}) == (person.faces + person.turns, {None})
    album.catalog.unignore("hamid karzai")
    assert (album.catalog.person(person.id), album.names()) == (person, before)
    with pytest.raises(UsageError, match="not ignored"):
        album.catalog.unignore(person.id)


def test_every_action_refuses_a_screen_that_is_out_of_date(album):
    catalog, row = album.catalog, album.row("r0.opus")
    person, other = catalog.person(row.person), catalog.person("Tony Blair")
    catalog.name(person.id, "Tony Blair")
    state, history = album.state(), catalog.history()
    for act in (
        lambda seen: catalog.ignore(person.id, seen=seen),
        lambda seen: catalog.unignore(person.id, seen=seen),
        lambda seen: catalog.forget(person.id, seen=seen),
        lambda seen: catalog.merge("Pete Sampras", person.id, seen=seen),
        lambda seen: catalog.name(person.id, "Ada", seen=seen),
        lambda seen: catalog.describe(person.id, born="1950", seen=seen),
        lambda seen: catalog.name_rows(row.id, "Ada", seen=seen),
        lambda seen: catalog.answer({row.id: "Ada"}, seen=seen),
        lambda seen: catalog.confirm(row.id, seen=seen),
        lambda seen: catalog.reject(row.id, seen=seen),
        lambda seen: catalog.split(row.id, seen=seen),
        lambda seen: catalog.skip(row.id, seen=seen),
        lambda seen: catalog.cut(row.id, row.start + 0.5, seen=seen),
    ):
        for seen in (person, row, other, replace(other, status="confirmed"), Seen("fgone")):
            with pytest.raises(StaleError):
                act([seen])
    assert (album.state(), catalog.history()) == (state, history)


def test_the_name_that_was_on_screen_is_refused_and_not_a_newer_one(album):
    shown = [album.row(f"c{i}.jpg") for i in range(3)]
    album.label(manifest=album.write_manifest({f"c{i}.jpg": "Andre Agassi" for i in range(2)}))
    with pytest.raises(StaleError, match="has become Andre Agassi"):
        album.catalog.reject([row.id for row in shown], seen=shown)
    album.catalog.reject([row.id for row in shown], name="Pete Sampras", seen=shown)
    assert album.row("c0.jpg").name == "Andre Agassi"
    album.label(manifest=album.write_manifest({f"c{i}.jpg": "Pete Sampras" for i in range(2)}))
    assert album.row("c0.jpg").name is None


@pytest.mark.parametrize("later", [False, True])
def test_an_id_that_was_merged_returns_with_undo_and_goes_with_forget(album, later):
    one, two = album.row("a0.jpg").person, album.row("b0.jpg").person
    merged = album.catalog.merge(one, two)
    assert {album.row(f"b{i}.jpg").name for i in range(4)} == {"Hamid Karzai"}
    assert [row.file.name[0] for row in album.catalog.rows() if row.status == "confirmed"] == ["a"]
    if later:
        album.catalog.confirm(album.row("c0.jpg").id)
    album.catalog.undo(merged.number)
    assert [album.catalog.person(each).name for each in (one, two)] == [
        "Hamid Karzai",
        "Tony Blair",
    ]
    assert album.catalog.forget(two).faces == 4
    with pytest.raises(CastlistError, match="nobody"):
        album.catalog.person(two)


def test_a_face_drawn_inside_a_larger_one_is_another(album):
    large = album.row("a0.jpg")
    x, y, w, h = large.box
    added = album.catalog.add_face(large.file, (x + 2, y + 2, 0.6 * w, 0.6 * h), "A Baby")
    album.catalog.name_rows(added.rows, "The Baby")
    album.label(rescan=True)
    assert album.catalog.row(large.id).name == "Hamid Karzai"
    assert album.catalog.row(added.rows[0]).name == "The Baby"
    album.catalog.undo(added.number)
    album.label(rescan=True)
    assert (album.catalog.row(large.id).name, album.catalog.history()) == ("Hamid Karzai", [])
    assert album.catalog.add_face(large.file, (x + 2, y + 2, w, h)).rows == (large.id,)
