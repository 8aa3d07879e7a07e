"""A manifest's `names` cell, as people and programs fill it."""

import pytest

from castlist.core.text import Text
from castlist.names.headings import heading_mentions


def read(cell):
    return heading_mentions(Text("names", cell))


@pytest.mark.parametrize(
    "cell",
    [
        "Ida Marsh, Sam Cole and Una Frey",
        "Ida Marsh, Sam Cole e Una Frey",
        "Ida Marsh/Sam Cole / Una Frey",
        "Ida Marsh with Sam Cole; Una Frey with her dog",
        "1. Ida Marsh 2. Sam Cole 3. Una Frey",
        "['Ida Marsh', 'Sam Cole', 'Una Frey']",
        "Ida Marsh, mayor, Sam Cole, clerk, Una Frey",
        "Marsh, Ida, 1901-1980--Portraits; Cole, Sam; Frey, Una",
        "Ida Marsh, Sam Cole, Una Frey et al.",
        "Ida Marsh; Sam Cole; Una Frey; etc.",
        "Ida Marsh, Sam Cole, Una Frey, etc.",
        "Ida Marsh, Sam Cole, Una Frey usw.",
        "Ida Marsh; Sam Cole; Una Frey; not pictured: Ann Moy, Ed Roe",
    ],
)
def test_three_people_however_they_are_parted(cell):
    shown = [(m.name, m.order, m.place) for m in read(cell) if m.role == "subject"]
    assert shown == [("Ida Marsh", 0, None), ("Sam Cole", 1, None), ("Una Frey", 2, None)]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Sorel, Eve, Ibsen, Max", ["Eve Sorel", "Max Ibsen"]),
        ("Al Gore, Bill Clinton", ["Al Gore", "Bill Clinton"]),
        ("De Niro, Robert", ["Robert De Niro"]),
        ("Smith, J. R.; L. R. Jones", ["J. R. Smith", "L. R. Jones"]),
        ("Панин О. И., Юдина В. А.", ["Панин О. И.", "Юдина В. А."]),
        ("Ida Marsh, Sam Cole, Jr., Una Frey", ["Ida Marsh", "Sam Cole Jr.", "Una Frey"]),
        ("汪明 邹丽", ["汪明", "邹丽"]),
        ("bell hooks; Ida Marsh or Una Frey", ["bell hooks"]),
    ],
)
def test_what_is_one_name(cell, names):
    assert [(m.name, m.place) for m in read(cell)] == [(name, None) for name in names]


@pytest.mark.parametrize(
    ("cell", "places"),
    [
        ("R to L: Ida Marsh, Sam Cole", [("right", 0, 2), ("right", 1, 2)]),
        ("Marsh, Ida; Cole, Sam (von rechts)", [("right", 0, 2), ("right", 1, 2)]),
        ("V.l.n.r. Ida Marsh en Sam Cole", [("left", 0, 2), ("left", 1, 2)]),
        ("Ida Marsh, 2 unknown men and Sam Cole", [("left", 0, 4), ("left", 3, 4)]),
        ("From left: Ida Marsh; Nurse; Sam Cole", [("left", 0, 3), ("left", 2, 3)]),
        ("From left: 1. Ida Marsh 2. Bride 3. Sam Cole", [("left", 0, 3), ("left", 2, 3)]),
        ("Back row: Marsh, Ida; Front row: Cole, Sam", [("left", 0, 1), ("left", 0, 1)]),
    ],
)
def test_a_direction_or_a_gap_gives_places(cell, places):
    mentions = read(cell)
    assert [m.name for m in mentions] == ["Ida Marsh", "Sam Cole"]
    assert [(m.place.side, m.place.rank, m.place.among) for m in mentions] == places


def test_somebody_unknown_at_the_end_is_counted_but_places_nobody():
    assert [(m.listed, m.place) for m in read("Ida Marsh; unknown man")] == [(2, None)]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Staff; Nurses", []),
        ("Bride; Best Man; Old Man; Woman in hat; Wife of Sam Cole", []),
        ("Ida Marsh; Ehefrau; Lehrling; esposa; Солдат; 新娘", ["Ida Marsh"]),
        ("Grandma; Oma; Man Ray; Dr. Farmer", ["Grandma", "Oma", "Man Ray", "Dr. Farmer"]),
        ("Son In-ho; Neto da Silva", ["Son In-ho", "Neto da Silva"]),
        ("Meier; Pfarrer; Schulz", ["Meier", "Pfarrer", "Schulz"]),
    ],
)
def test_a_common_noun_is_no_name(cell, names):
    assert [m.name for m in read(cell)] == names


def test_a_maiden_name_is_left_off():
    cell = "Ida Marsh née Cole; Frey, Una geb. Voss; Max Born Roe"
    assert [m.name for m in read(cell)] == ["Ida Marsh", "Una Frey", "Max Born Roe"]
