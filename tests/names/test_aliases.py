import random
from itertools import combinations

import pytest

from castlist.names.aliases import alias_pairs, fullest, likeness, name_key

SAME = [
    ("President BUSH", "Bush"),
    ("Bush, George W.", "George W Bush"),
    ("Dr. José Muñoz", "Jose Mun\u0303oz"),
    ("Søren Łukasz", "soren lukasz"),
    ("Tom Hanks His", "Tom Hanks's"),
    ("Conan O’Brien", "Conan O'Brien"),
    ("Jean-Claude Juncker", "Jean Claude Juncker"),
    ("Martin Luther King, Jr.", "Martin Luther King Junior"),
    ('Marion "Suge" Knight', "Marion Knight"),
    ("Smith, John, 1901-1980", "John Smith (1901–1980)"),
    ("Smith, Mrs. John", "Mrs John Smith"),
    ("ΓΙΩΡΓΟΣ", "Γιώργος"),
]
MAY_BE = [
    ("President Bush", "George W. Bush"),
    ("George Bush", "George W. Bush"),
    ("G. Bush", "George Walker Bush"),
    ("Mrs Smith", "Jane Smith"),
    ("Mrs. John Smith", "John Smith"),
    ("John Smith", "John Smith (1901-1980)"),
    ("Grandma Mary", "Mary Smith"),
    ("Chase", "Robert Chase"),
    ("Ada", "Ada Okafor"),
    ("Okafor Ada", "Ada Okafor"),
    ("Bill Clinton", "William Jefferson Clinton"),
    ("Tom Hanks Oscar", "Tom Hanks"),
    ("Gerhard Schröder", "Gerhard Schroeder"),
    ("Ban Ki-moon", "Ban Kimoon"),
    ("Ludwig van Beethoven", "Ludwig Beethoven"),
    ("Владимир Путин", "Vladimir Putin"),
]
NEVER = [
    ("Laura Bush", "George Bush"),
    ("George W. Bush", "George P. Bush"),
    ("Maria Rossi", "Mario Rossi"),
    ("Daniel Ortega", "Daniela Ortega"),
    ("Jane Smith", "Joan Smith"),
    ("Kim Jong Un", "Kim Jong Il"),
    ("John Smith Jr.", "John Smith Sr."),
    ("Ada Okafor", "Ada Lovelace"),
    ("John Smith (1901-1980)", "John Smith (1930-1999)"),
    ("Uncle Bob", "Grandpa Bob"),
    ("王伟", "王薇"),
]


@pytest.mark.parametrize(("a", "b"), SAME)
def test_spellings_of_one_name_share_a_key(a, b):
    assert name_key(a) == name_key(b) == name_key(name_key(a))


@pytest.mark.parametrize(("a", "b"), MAY_BE)
def test_spellings_that_may_be_one_person(a, b):
    assert 0 < likeness(a, b) == likeness(b, a) < 1
    assert alias_pairs([name_key(a), name_key(b)]) == [(0, 1, likeness(a, b))]


@pytest.mark.parametrize(("a", "b"), NEVER)
def test_spellings_that_are_two_people(a, b):
    assert likeness(a, b) == likeness(b, a) == 0


def test_the_index_finds_what_comparing_every_pair_does():
    rng = random.Random(0)
    given = ["", "Ada", "A.", "Bill", "William", "Mohammed", "Muhammad", "Laura"]
    middle = ["", "", "W.", "Walker", "van"]
    family = ["Bush", "Okafor", "Schroeder", "Schröder", "Ada", "Bush Jr."]
    parts = [(rng.choice(given), rng.choice(middle), rng.choice(family)) for _ in range(150)]
    names = sorted({" ".join(filter(None, part)) for part in parts})
    every = [(i, j, likeness(names[i], names[j])) for i, j in combinations(range(len(names)), 2)]
    assert alias_pairs([name_key(name) for name in names]) == [pair for pair in every if pair[2]]


def test_the_spelling_to_show_is_the_commonest_full_one():
    assert fullest(["Bush"] * 9 + ["President George Bush", "George Bush"]) == "George Bush"
    assert fullest(["Tom Hanks His", "TOM HANKS", "Tom Hanks"]) == "Tom Hanks"
    assert fullest(["Jose Munoz", "Jose Munoz", "José Muñoz"]) == "José Muñoz"
