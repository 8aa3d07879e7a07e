import hashlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castlist.core.text import Mention, Text
from castlist.names.forgotten import BLANK, Forgotten, name_hashes, others_hashes, short_forms

SALT = b"salt"


def forgetting(name, others=()):
    """As in a file `own` that shows them."""
    hashes = [name_hashes(SALT, name), *(others_hashes(SALT, other) for other in others)]
    hashes += [name_hashes(SALT, word, "own") for word in short_forms(name)]
    return Forgotten(SALT, set().union(*hashes))


def blank(forgotten, words, names=(), source="caption", identity="own"):
    mentions = [Mention(each, source, detail=words) for each in names]
    text, kept = forgotten.blank(identity, Text(source, words), mentions)
    assert forgotten.blank(identity, text, kept) == (text, kept)
    assert {each.detail for each in kept} <= {text.text}
    return text.text.replace(BLANK, "*"), [each.name for each in kept]


@pytest.mark.parametrize(
    ("name", "words", "others", "left"),
    [
        ("José Álvarez", "JOSE ALVAREZ and Bo", ["Bo"], "* and Bo"),
        ("Ada Okafor", "Okafor_Ada_2019", [], "*_2019"),
        ("Ada Okafor", "Okafor, Ada; Okafor, Ben", ["Ben Okafor"], "*; Okafor, Ben"),
        ("Ada Okafor", "#AdaOkafor2019 #VoteAdaOkafor adaokafor.org", [], "#*2019 #Vote* *.org"),
        ("Ada Okafor", 'Ada "Dee" Okafor sings. Okafor bows', [], '* "Dee" * sings. * bows'),
        ("Emma", "Emma's cake, by Emma Stone", ["Emma Stone"], "*'s cake, by Emma Stone"),
        ("李 明", "这是李明的照片", [], "这是*的照片"),
        ("李明", "李明和李明华", ["李明华"], "*和李明华"),
        ("Conan O'Brien", "Conan O’Brien, or conan obrien", [], "*, or *"),
        ("John Smith", "John Smith, John Smith, Jr.", ["John Smith Jr."], "*, John Smith, Jr."),
        ("John Smith", "John Smith and Mrs. John Smith", [], "* and Mrs. John Smith"),
        ("John Smith", "Mr and Mrs John Smith", [], "Mr and Mrs *"),
        ("John Smith", "John Smith, senior adviser", [], "*, senior adviser"),
        ("John Smith Jr.", "John Smith Jr and John Smith", ["John Smith"], "* and John Smith"),
        ("James Taylor", "James Taylor, Taylor James", ["Taylor James"], "*, Taylor James"),
        ("Will Brown", "Will Brown will wear brown", [], "* will wear brown"),
        ("Donald Smith", "Donald Smith at McDonald's", [], "* at McDonald's"),
        ("Li Na", "Li Na and Lina", [], "* and Lina"),
    ],
)
@pytest.mark.parametrize("identity", ["own", "another"])
def test_one_name_goes_and_the_others_stay(name, words, others, left, identity):
    assert blank(forgetting(name), words, [name, *others], identity=identity) == (left, others)


@pytest.mark.parametrize(
    ("words", "left"),
    [
        ("Thanks, Ada. Ms Okafor is right", "Thanks, *. Ms * is right"),
        ("so ada okafor said", "so * said"),
        ("Ben Okafor read Ada Lovelace", "Ben Okafor read Ada Lovelace"),
        ("Mr Okafor, Mrs Okafor, Grandma Ada", "Mr Okafor, Mrs Okafor, Grandma Ada"),
        ("Chidi Okafor, Ada Li", "Chidi Okafor, Ada Li"),
    ],
)
def test_speech_in_which_no_name_was_looked_for(words, left):
    forgotten = forgetting("Ada Okafor", others=["Mr Okafor", "Chidi Okafor"])
    assert blank(forgotten, words, source="subtitle") == (left, [])


def test_a_surname_alone_stays_in_other_files():
    assert blank(forgetting("Ada Okafor"), "Okafor", ["Okafor"], identity="another")[1] == [
        "Okafor"
    ]


def test_a_tag_without_a_capital_is_still_a_name():
    assert blank(forgetting("Rose"), "rose", ["rose"], source="region") == ("*", [])


def test_a_label_goes_from_a_cue():
    cue = Text("subtitle", "Yes.", speaker="OKAFOR", lead="OKAFOR (softly):")
    text, _ = forgetting("Ada Okafor").blank("own", cue, [])
    assert (text.speaker, text.lead) == (BLANK, f"{BLANK} (softly):")


def test_a_blank_that_is_read_again_names_nobody():
    assert blank(forgetting("Ada Okafor"), BLANK, [BLANK], source="region") == ("*", [])


def test_the_hashes_of_catalog_formats_1_and_2_still_hold():
    hashed = (b" ada okafor", b"own okafor")
    old = Forgotten(SALT, {hashlib.blake2b(h, key=SALT, digest_size=16).digest() for h in hashed})
    assert blank(old, "Okafor Ada, ADA OKAFOR", ["Ada Okafor"], identity="another")[1] == []
    assert blank(old, "by Okafor Ada", identity="another") == ("by *", [])
    assert blank(old, "Okafor waves", ["Okafor"]) == ("* waves", [])
    assert blank(old, "Okafor waves", ["Okafor"], identity="another")[0] == "Okafor waves"
    assert blank(old, "Mr Okafor", ["Mr Okafor"], source="region")[1] == ["Mr Okafor"]


PIECES = ["Ada", "Okafor", "okafor", "Ben", "Mrs", "Mr", "Jr.", " ", " ", ", ", "_", "1", "明", "é"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["caption", "subtitle"]))
def test_blanking_twice_is_blanking_once(pieces, source):
    forgotten = forgetting("Ada Okafor", others=["Mr Okafor"])
    words, kept = blank(forgotten, "".join(pieces) + "; Ada Okafor", ["Ben Okafor"], source)
    assert words.endswith("; *") and kept == ["Ben Okafor"]
