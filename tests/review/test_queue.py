import pytest

from castlist.store import questions


def ids(question):
    return [row.id for row in question.rows]


def test_questions_come_in_order_of_worth(album):
    everything = album.catalog.questions(1000)
    assert {each.person.id for each in everything} == {p.id for p in album.catalog.people()}
    worths = [each.worth for each in everything]
    assert worths == sorted(worths, reverse=True)
    assert [each.worth for each in album.catalog.questions(3)] == pytest.approx(worths[:3])
    assert everything[0].person.files > 1
    assert all(each.person.name for each in album.catalog.questions(1000, named=True))


@pytest.mark.parametrize("reply", ["yes", "no", "skip"])
def test_the_queue_ends_and_never_repeats(album, reply):
    catalog, asked = album.catalog, []
    while found := catalog.questions():
        person, shown = found[0].person, ids(found[0])
        pairs = [(row, person.name) for row in shown]
        assert not set(pairs) & set(asked)
        asked += pairs
        if reply == "yes":
            catalog.answer(dict.fromkeys(shown, person.name or f"Guest {len(asked)}"))
        elif reply == "skip":
            catalog.skip(shown)
        else:
            catalog.reject(shown) if person.name else catalog.ignore(person.id)
    assert len(asked) >= 10
    album.label()
    assert not catalog.questions()


def test_a_refused_name_is_not_offered_again(album):
    row = album.row("b0.jpg")

    def choices():
        return next(q for q in album.catalog.questions(1000) if row.id in ids(q)).choices

    album.label(manifest=album.write_manifest({"b0.jpg": "Tony Blair; Jack Straw; Robin Cook"}))
    album.catalog.split(row.id)
    assert "Robin Cook" in choices()
    album.catalog.answer({album.row("b1.jpg").id: "Tony Blair"})
    refused = album.catalog.row(row.id, min_confidence=0).name
    album.catalog.reject(row.id)
    assert refused not in choices()


def test_an_answer_is_one_decision(album):
    before = album.state()
    *kept, crossed = (album.row(f"b{number}.jpg").id for number in range(4))
    album.catalog.answer(dict.fromkeys(kept, "Anthony Eden"), crossed)
    assert {album.catalog.row(row).status for row in kept} == {"confirmed"}
    assert album.catalog.row(crossed).person != album.catalog.row(kept[0]).person
    assert album.catalog.row(crossed).name != "Anthony Eden"
    album.catalog.undo()
    assert album.state() == before


def test_a_skip_can_be_taken_back(album):
    (first,) = album.catalog.questions()
    for take_back in (album.catalog.undo, album.catalog.unskip):
        album.catalog.skip(ids(first))
        assert album.catalog.questions()[0].person != first.person
        take_back()
        assert album.catalog.questions() == [first]
    with album.catalog.database.read() as db:
        assert questions.count_skipped(db) == 0
