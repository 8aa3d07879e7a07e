"""Caption conventions, with the names marked in advance so that only the parser is on trial."""

import random
import re
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castlist.core.text import Place, Text
from castlist.names.captions import read_caption
from castlist.names.finding import with_names
from castlist.names.mentions import find_mentions
from castlist.names.prose import prepare, whole_names
from castlist.names.tagger import Found

PEOPLE = ["Ada Okafor", "Ben Li", "Cy Young", "Di Moss", "Ed Park", "Flo Reyes"]
SCRAPS = ["L-R", "0th", "2nd", "from", "left", "row", "back", "and", "by"]
KNOWN = re.compile("|".join([*PEOPLE, "Okafor"]))


def read(caption):
    text = prepare(caption.format(*PEOPLE))
    found = [Found(*name.span(), 1.0) for name in KNOWN.finditer(text)]
    return read_caption(Text("caption", caption), with_names(text, whole_names(text, found)))


def short(mention):
    """`L2` is second from the left, `-` no place, and `x` absent."""
    if mention.role == "absent":
        return "x"
    place = mention.place or Place()
    side = {None: "", "centre": "C"}.get(
        place.side, f"{str(place.side)[0].upper()}{place.rank + 1}"
    )
    return (side + (f"/{place.row}" if place.row else "")) or "-"


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("{0} (L) greets {1} (3rdR), {2}(c) and {3} ( 2nd L ).", "L1 R3 C L2"),
        ("{0} (2-R), {1} (far left) and {2} (front, center)", "R2 L1 C/front"),
        ("{0}, 47, right, and {1} of Ohio, second from left, wave.", "R1 L2"),
        ("{0}, third from right holds a sign.", "R3"),
        ("{0} on the left and {1} on the right", "L1 R1"),
        ("At left, {0}; at right, {1}.", "L1 R1"),
        ("On the right is {0}. Left: {1}.", "R1 L1"),
        ("(L) {0}, (C) {1} and (R) {2}", "L1 C R1"),
        ("{0} (center left) and {1} (top right)", "- R1/top"),
        ("{0} left the room, and {1} was right.", "- -"),
        ("{0} and her mother, left, wave.", "-"),
        ("{0} waves. A guard, right, looks on.", "-"),
        ("Far-right leader {0} at the Arts Center, with {1}.", "- -"),
        ("From left: {0}, {1} and {2}.", "L1 L2 L3"),
        ("(R-L) {0}, coach {1} & {2} listen to Mayor {3}.", "R1 R2 R3 -"),
        ("Pictured left to right are {0}, {1}, and {2}.", "L1 L2 L3"),
        ("L to R: {0}, {1}", "L1 L2"),
        ("{0}, from left, {1} and {2} pose.", "L1 L2 L3"),
        ("{0}, {1} and {2} (L-R) pose.", "L1 L2 L3"),
        ("{0}, joined by, from left, {1} and {2}, speaks about {3}.", "- L1 L2 x"),
        ("From left, {0}, an unidentified aide, the President and {1}.", "L1 L4"),
        ("From left: unknown, {0}, two unidentified men, ?, {1}", "L2 L6"),
        ("From left: {0}, her husband, {1}, and {2}.", "L1 L2 L3"),
        ("From left, {0}, the club's chair; {1}, a nurse; and {2}.", "L1 L2 L3"),
        ("From left, Sen. {0}, R-Ariz., Rep. {1}, D-N.Y., and {2}.", "L1 L2 L3"),
        ("From left, {0} and {1}. They met {2} later.", "L1 L2 x"),
        (
            "Front row, from left: {0}, {1}. Back row: {2}, {3}.",
            "L1/front L2/front L1/back L2/back",
        ),
        ("Back row (R-L): {0}, {1}\nFront: {2}, {3}", "R1/back R2/back R1/front R2/front"),
        ("Seated, left to right: {0}, {1}; standing: {2}", "L1/front L2/front L1/back"),
        ("{0}, seated, and {1}, standing at right.", "/front R1/back"),
        ("Clockwise from top left: {0}, {1}", "- -"),
        ("Sen. {0} (R) and Rep. {1} (R-Texas) vote.", "- -"),
        ("{0} (R) debates {1} (D).", "- -"),
        ("Sen. {0} (R) greets Sen. {1} (L).", "R1 L1"),
        ("{0} meets {1} (not pictured) and {2}, unseen.", "- x x"),
        ("From left: {0}, {1}. Not pictured: {2} and {3}.", "L1 L2 x x"),
        ("{0}, widow of the late President {1}, holds a photo of {2}.", "- x x"),
        ("{1} speaks under a poster of opposition leader {0}.", "- x"),
        ("A portrait of {0}, 1911.", "-"),
        ("{0} (AP Photo/{1}) Photo by {2}. {3}/Getty Images © 2019 {4}", "- x x x x"),
        ("{0} waves. REUTERS/{1}", "- x"),
        ("{0} is taken by {1} to the dock.", "- -"),
        ("{0} (photo at left) with {1}", "- -"),
        ("{0} &amp; {1}&nbsp;(R) say &ldquo;hi&rdquo;<br>", "- R1"),
        ("{0} , left , and {1} ( R ) .", "L1 R1"),
        ("ADA OKAFOR (L) AND BEN LI", "L1 -"),
        ("{0} Jr. (L) and {1} Jr., right, sit.", "L1 R1"),
        ("{0} speaks. Okafor, right, won.", "R1"),
        ("{0} walks {1}, the family dog.", "- x"),
    ],
)
def test_conventions(caption, expected):
    assert " ".join(map(short, read(caption))) == expected


def test_a_whole_list_says_how_many_stand_in_it():
    def among(caption):
        return {m.place.among for m in read(caption) if m.place}

    assert among("From left: {0}, {1} and an unidentified man.") == {3}
    assert among("{0}, joined by, from left, {1} and {2}.") == {None}


def test_each_name_has_its_role_and_only_those_present_a_rank():
    found = read("{0}'s sister {1} leaves {2} Hospital with {3}. Absent: {4}. Photograph: {5}")
    assert [m.reason for m in found] == ["topic", None, "namesake", None, "missing", "credit"]
    assert [m.order for m in found] == [None, 0, None, 1, None, None]


@pytest.mark.parametrize(
    "caption",
    [
        "Possibly {0}, 1920",
        "Wahrscheinlich Dr. {0} im Garten",
        "{0} (?) in the garden",
    ],
)
def test_a_guess_counts_for_half(caption):
    assert 0.3 < max(m.strength for m in read(caption) if m.role == "subject") <= 0.5


@pytest.mark.parametrize(
    "caption",
    [
        "{0} or {1}",
        "{0} ou sa sœur {1}",
        "Vermutlich {0} oder ihre Schwester {1}",
        "{0}, {1} or else their young cousin {2}, in the garden",
        "{0} (?), or her twin",
        "Portret van {0} of {1}",
        "{0} or Zuzu",
        "Zuzu or {0} at the lake",
    ],
)
def test_each_of_several_guesses_counts_for_a_quarter(caption):
    assert max((m.strength for m in read(caption) if m.role == "subject"), default=0) <= 0.25


@pytest.mark.parametrize(
    "caption", ["{0}, o filho de {1}, na praia com a família", "{0} of {1} Road, at home"]
)
def test_a_word_for_or_in_another_language_is_no_choice(caption):
    assert read(caption)[0].strength > 0.7


@pytest.mark.parametrize(
    ("caption", "there"),
    [
        ("Nicht {0}, sondern {1}", [False, True]),
        ("{0}, not {1}", [True, False]),
        ("{0}, probably in Leeds", [True]),
        ("{0} com o filho {1}", [True, True]),
        ("Legs de Mme {0}, 1987", [False]),
        ("Alla mia cara {0} con affetto", [False]),
        ("Da sinistra {0} e {1}; Fondo {2}", [True, True, False]),
    ],
)
def test_a_denied_name_a_donor_and_a_dedicatee_are_not_there(caption, there):
    assert [m.role == "subject" and m.strength > 0.7 for m in read(caption)] == there


def test_a_name_is_less_sure_in_a_language_that_is_not_understood():
    (known,), (finnish,) = read("A nurse talks with {0}."), read("Nainen katsoo patsasta {0}.")
    assert known.strength > 0.9
    assert finnish.role == "absent" or finnish.strength < 0.8


@pytest.mark.parametrize(
    ("text", "parts", "name"),
    [
        ("George W. Bush spoke", ["George W", "Bush"], "George W. Bush"),
        ("Ban Ki-moon spoke", ["Ban Ki"], "Ban Ki-moon"),
        ("the Trump-led party", ["Trump"], "Trump"),
        ("Omar al-Bashir's aide", ["Omar", "Bashir's"], "Omar al-Bashir"),
        ('Marion "Suge" Knight', ["Marion", "Suge", "Knight"], "Marion Knight"),
        ("Al Gore Jr. (L)", ["Al Gore Jr"], "Al Gore Jr."),
        ("Al Gore, Jr., waves", ["Al Gore"], "Al Gore Jr."),
    ],
)
def test_ragged_findings_become_whole_names(text, parts, name):
    found = [Found(text.index(part), text.index(part) + len(part), 1.0) for part in parts]
    assert [each.name for each in whole_names(text, found)] == [name]


def test_generated_captions_give_back_their_layout():
    rng = random.Random(0)
    ordinals = [("", ""), ("2nd ", "second from "), ("3rd ", "third from ")]
    for _ in range(300):
        people = rng.sample(PEOPLE, rng.randint(2, 6))
        titled = {p: rng.choice(["", "Dr. ", "Foreign Minister ", "actor "]) + p for p in people}
        side = rng.choice(["left", "right"])
        expected = {p: f"{side[0].upper()}{rank + 1}" for rank, p in enumerate(people)}
        if rng.random() < 0.5:
            other = "right" if side == "left" else "left"
            cue = rng.choice([f"From {side},", f"({side[0]}-{other[0]})", f"{side} to {other}:"])
            items = [titled[p] + rng.choice(["", ", 41", " of Peru", " (Kenya)"]) for p in people]
        else:
            cue, items, expected = "FILE -", [], dict(list(expected.items())[:3])
            for person, (number, word) in zip(people, ordinals, strict=False):
                style = rng.choice([f" ({number}{side[0].upper()})", f", {word}{side}"])
                items.append(titled[person] + style)
            rng.shuffle(items)
        caption = f"{cue} {', '.join(items[:-1])}, and {items[-1]}, pose in Lima, Jan. 5, 2017."
        assert {m.name: short(m) for m in read(caption)} == expected, caption


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from([*PEOPLE[:3], *"(),.:;LR?&é", *SCRAPS]),
        max_size=25,
    ),
    st.sampled_from([" ", ""]),
)
def test_any_jumble_gives_each_person_present_one_rank(words, space):
    mentions = read(space.join(words))
    present = [m for m in mentions if m.role == "subject"]
    assert sorted(m.order for m in present) == list(range(len(present)))
    assert all(m.place.rank < (m.place.among or 99) for m in mentions if m.place)


def test_real_captions_with_the_real_tagger(models, data):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/positions.py"))
    sample = list(benchmark["labelled"](data / "captions", "development"))[::4]
    found = find_mentions(models, [Text("caption", caption) for caption, _ in sample])
    right = [
        benchmark["reported"](m) == places for m, (_, places) in zip(found, sample, strict=True)
    ]
    assert sum(right) >= 0.9 * len(sample)


def test_a_wife_is_not_her_husband():
    assert [m.name for m in read("{0} with Mrs. Okafor")] == ["Ada Okafor", "Mrs. Okafor"]
    assert [m.name for m in read("Mrs. {1} waves. Mrs. {1} is 90.")] == ["Mrs. Ben Li"]
    assert [m.name for m in read("{0} waves. Mrs. Okafor is 90.")] == ["Ada Okafor"]
    assert [m.name for m in read("Mr. and Mrs. {1} wave.")] == ["Ben Li"]


def test_a_long_code_after_a_name_does_not_stall_the_parser():
    assert [short(m) for m in read("{0} of " + "A1" * 200 + " waves (L)")] == ["-"]
