"""Two clients decide from screens that may be out of date, while scans change the suggestions."""

import random
from collections import Counter

import pytest
from albums import PEOPLE

from castlist import CastlistError, StaleError
from castlist.people import carry, relink, scope
from castlist.people.load import load_standing
from castlist.store import observations

NAMES = [*PEOPLE, "Ada", "tony blair"]


def settled(catalog):
    """What decisions say of each row: whether it is confirmed and as what, refused, or ignored."""
    with catalog.database.read() as db:
        standing = load_standing(db, observations.scanned_media(db))
        rows = db.execute("SELECT n, id, confirmed, name FROM rows").fetchall()
    return {
        id: (confirmed and name, {*standing.not_named.get(n, ())}, n in standing.ignored)
        for n, id, confirmed, name in rows
    }


def differs(before, after):
    """A refusal may go, since `forget` erases a name wherever it stands."""
    return after is None or before[::2] != after[::2] or not after[1] <= before[1]


def act(catalog, screen, chance):
    """A random decision about what is on a screen: its call, and the rows in its stated scope."""
    rows, people = screen
    row, name = chance.choice(rows), chance.choice(NAMES)
    person, other = people[row.person], people[chance.choice(rows).person]
    some = [each for each in rows if each.person == row.person and chance.random() < 0.4] or [row]
    ids, theirs = [each.id for each in some], [each for each in rows if each.person == row.person]
    voice = [each for each in theirs if (each.file, each.kind) == (row.file, "voice")] or [row]
    both = [each for each in rows if each.person in (person.id, other.id)]
    new = chance.random() < 0.2
    calls = [
        (lambda: catalog.name_rows(ids, name, new=new, seen=some), some),
        (lambda: catalog.name_rows(row.id, name, scope="voice", seen=[row]), [row]),
        (lambda: catalog.name(person.id, name, new=new, seen=[person]), theirs),
        (lambda: catalog.confirm(ids, seen=some), some),
        (lambda: catalog.confirm(person=person.id, seen=[person]), theirs),
        (lambda: catalog.reject(ids, seen=some), some),
        (lambda: catalog.reject(row.id, scope="voice", seen=[row]), [row, *voice]),
        (lambda: catalog.split(ids, seen=some), some),
        (lambda: catalog.merge(person.id, other.id, seen=[person, other]), both),
        (lambda: catalog.ignore(person.id, seen=[person]), theirs),
        (lambda: catalog.unignore(person.id, seen=[person]), theirs),
    ]
    forget = (lambda: catalog.forget(person.id, seen=[person]), theirs)
    return forget if chance.random() < 0.04 and len(people) > 4 else chance.choice(calls)


def look(catalog):
    rows = list(catalog.rows())
    return rows, {id: catalog.person(id) for id in {row.person for row in rows}}


@pytest.mark.parametrize("seed", range(4))
def test_only_what_was_shown_or_in_scope_is_ever_settled(album, seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(relink, "_TINY_CATALOG", 0)
    if seed % 4 == 3:
        monkeypatch.setattr(carry, "_LARGE", 3)
        monkeypatch.setattr(scope, "_LARGE_PERSON", 3)
    if seed % 4 == 1:
        monkeypatch.setattr(scope, "_CROWD", 2)
    chance, catalog, counts = random.Random(seed), album.catalog, Counter()
    screens = [look(catalog), look(catalog)]
    for step in range(60):
        before, client = settled(catalog), chance.randrange(2)
        if step % 15 == 7:
            captions = {
                f"{x}{i}.jpg": n for x in "abc" for n in [chance.choice(NAMES)] for i in (0, 1)
            }
            album.label(manifest=album.write_manifest(captions))
            assert settled(catalog) == before
            continue
        if chance.random() < 0.1 and (made := [e for e in catalog.history() if e.undoable]):
            state = album.state()
            try:
                catalog.undo(chance.choice(made).number)
            except CastlistError as error:
                assert "builds on the name" in str(error)
                assert album.state() == state
        else:
            (call, meant), state = act(catalog, screens[client], chance), album.state()
            try:
                call()
            except CastlistError as error:
                counts["stale"] += isinstance(error, StaleError)
                assert album.state() == state
            else:
                counts["done"] += 1
                after = settled(catalog)
                touched = {id for id in before if differs(before[id], after.get(id))}
                assert touched <= {row.id for row in meant}
        if chance.random() < 0.7:
            screens[client] = look(catalog)
        names = {(row.person, row.name) for row in catalog.rows() if row.name}
        assert len(names) == len(dict(names)), "one person has two names"
    assert counts["stale"] >= 3
    assert counts["done"] >= 15
