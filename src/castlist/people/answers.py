"""A reviewer's answer to one of the queue's questions."""

from collections.abc import Mapping, Sequence

from castlist.people.decide import Decision, by_person
from castlist.people.lookup import rows_meant
from castlist.people.naming import Given, holder_of, name_some, name_whole
from castlist.people.queue import rows_asked
from castlist.store.queries import Key


def answer(
    decision: Decision,
    names: Mapping[str, str],
    wrong: Sequence[str],
    same_as: str | None,
    new: bool,
) -> None:
    """A wrong row is not the name given to its person's other rows, or else not its own.

    Names come in full, since a scan may have changed a suggestion since it was shown. A turn
    stands for its voice in its file. An answer to the whole of the question about somebody who is
    not confirmed names that person, and any other only its rows.
    """
    db, crossed = decision.db, rows_meant(decision.db, wrong)
    named = {
        name: rows_meant(db, [row for row in names if names[row] == name])
        for name in dict.fromkeys(names.values())
    }
    decision.subjects = [key for keys in named.values() for key in keys] + crossed
    crossed = _voices(decision, crossed)
    given, left, out = dict[int | None, str](), set[int](), {key.n for key in crossed}
    for name, keys in named.items():
        for own in _namesakes_apart(keys, name, same_as is None and not new):
            holder = holder_of(decision, Given(name, same_as, new), own, trusting=False)
            if (person := _whole_question(decision, own, out)) is not None:
                everyone = [key for key in decision.keys_of(person) if key.n not in out]
                name_whole(decision, person, everyone, own, holder, new)
            else:
                left |= name_some(decision, own, _voices(decision, own), holder, new)
            given.update((key.person, holder.name) for key in own)
    for person, own in by_person(crossed).items():
        if person in left:
            decision.claim("is not", own, given[person])
        else:
            decision.refuse(own, person, given.get(person) or decision.name_of(person))
    decision.subjects += [key for key in crossed if key not in decision.subjects]


def _namesakes_apart(keys: Sequence[Key], name: str, agreeing: bool) -> list[Sequence[Key]]:
    """To agree with the name of two people who share it does not make them one."""
    if agreeing and all(key.person and key.name == name for key in keys):
        return list(by_person(keys).values())
    return [keys]


def _voices(decision: Decision, keys: Sequence[Key]) -> list[Key]:
    """With each turn, the others of its speaker, unless the answer tells that speaker's apart."""
    given = {key.n for key in keys}
    told = {(k.media, k.speaker) for k in decision.subjects if k.n not in given}
    found = list(keys)
    for person, own in by_person(keys).items():
        voices = {(k.media, k.speaker) for k in own if k.anchor.kind == "voice"} - told
        rest = (k for k in decision.keys_of(person) if k.n not in given and not k.confirmed)
        found += [key for key in rest if (key.media, key.speaker) in voices]
    return found


def _whole_question(decision: Decision, keys: Sequence[Key], crossed: set[int]) -> int | None:
    """The unconfirmed person whose whole question is answered, with their typical row named."""
    if len(people := by_person(keys)) != 1:
        return None
    (person,), named = people, {key.n for key in keys}
    if any(key.confirmed for key in decision.keys_of(person)):
        return None
    asked = rows_asked(decision.db, person)
    return person if asked and asked[0] in named and {*asked} <= named | crossed else None
