"""The real tagger, on every source of free text."""

from pathlib import Path

import pytest
from scenes import Scene

from castlist.core.span import Span
from castlist.core.text import Text
from castlist.names import tagger
from castlist.names.mentions import find_mentions, needs_tagger
from castlist.names.paths import path_texts
from castlist.names.spoken import in_context


def names(models, *texts):
    return [m.name for each in find_mentions(models, texts) for m in each if m.role == "subject"]


@pytest.mark.parametrize(
    "path",
    [
        "2002/09/01/big/img_16136.jpg",
        "DCIM/100CANON/DSC_0042 copy.JPG",
        "Takeout/Google Photos/Photos from 2019/PXL_20210101_120000.MP.jpg",
        "WhatsApp Image 2019-03-02 at 10.11.12 AM.jpeg",
        "3fa85f64-5717-4562-b3fc-2c963f66afa6.png",
    ],
)
def test_a_path_of_codes_and_filing_words_needs_no_tagger(path):
    root = Path("/home/ada/Emma/photos")
    assert path_texts(root / path, root) == []


def test_folders_count_from_the_root_down_but_never_a_home_folder():
    path = Path("/home/ada/Emma/Liam/1.jpg")
    assert [t.text for t in path_texts(path, path.parent)] == ["Liam"]
    assert [t.text for t in path_texts(path, Path("/home"))] == ["Liam", "Emma"]
    assert path_texts(path, path) == []


@pytest.mark.parametrize(
    ("path", "people"),
    [
        ("Emma/1.jpg", ["Emma"]),
        ("emma/1.jpg", ["Emma"]),
        ("Emma's 5th birthday/1.jpg", ["Emma"]),
        ("Florence 2016/beach.jpg", []),
        ("Lake Tahoe/June 2019/cmyk.jpg", []),
        ("Okafor_Ada_2019-03-02.jpg", ["Ada Okafor"]),
        ("Okafor_Ada_part1.wav", ["Ada Okafor"]),
        ("Okafor, Ada - interview.wav", ["Ada Okafor"]),
        ("Interview with Ada Okafor [dQw4w9WgXcQ].wav", ["Ada Okafor"]),
        ("interview-ada-okafor-03.wav", ["Ada Okafor"]),
        ("IMG_2041_KwameMensah.jpg", ["Kwame Mensah"]),
        ("Xi_Jinping_0001.jpg", ["Xi Jinping"]),
        ("Mary-Jane Smith and Liam.jpg", ["Mary-Jane Smith", "Liam"]),
        ("IMG_2034 emma and liam.jpg", ["Emma", "Liam"]),
        ("Emma Liam Noah.jpg", ["Emma", "Liam", "Noah"]),
        ("Emma_Italy_2019.jpg", ["Emma"]),
        ("Liam Prom.jpg", ["Liam"]),
        ("Baby Noah first bath.jpg", ["Noah"]),
        ("Neuer Ordner/Nueva carpeta (2)/1.jpg", []),
        ("Peter's iPhone/James' iPad/Peter_iPhone_backup/1.jpg", []),
        ("Photos from Tom and Sarah/For Linda/1.jpg", []),
        ("Tom & Sarah's house/Emma's mum.jpg", []),
        ("Tom & Sarah's wedding/Liam at Emma's.jpg", ["Liam", "Tom", "Sarah"]),
        ("Ada Okafor interviewed by John Smith.wav", ["Ada Okafor"]),
        ("Ada Okafor phone interview.wav", ["Ada Okafor"]),
        ("Interview with Anna Winter.wav", ["Anna Winter"]),
        ("Emma Winter 2019/1.jpg", ["Emma"]),
        ("Voicemail from Peter.m4a", ["Peter"]),
        ("Thomas Jefferson High School reunion/Grave of John Smith.jpg", []),
        ("The Smiths/Johnson family reunion/Smith wedding.jpg", []),
    ],
)
def test_names_in_paths(models, path, people):
    assert names(models, *path_texts(Path("/1") / path, Path("/1"))) == people


def test_strange_words_in_lower_case_are_weak_evidence(models):
    texts = [Text("file name", name) for name in ("cmyk_icc", "ada_okafor", "Oluwaseun_Adeyemi")]
    strange, given, capitalised = find_mentions(models, texts)
    assert all(mention.strength < 0.5 for mention in strange)
    assert given[0].strength > 0.8 and capitalised[0].strength > 0.8


def test_a_lone_word_is_judged_in_its_sentence(models):
    assert names(models, Text("caption", "Many people arrive on the Greek island, Lesbos.")) == []


@pytest.mark.parametrize(
    ("caption", "people"),
    [
        ("Liv Strand", ["Liv Strand"]),
        ("Liv Strand at the regatta", ["Liv Strand"]),
        ("Emma Summer 1985", ["Emma"]),
        ("Lucy Beach at low tide", []),
        ("Milkmaid with pails", []),
    ],
)
def test_a_common_word_beside_or_for_a_name(models, caption, people):
    assert names(models, Text("caption", caption)) == people


def test_a_capital_that_any_noun_would_have_makes_no_sure_name(models):
    captions = ["Varina com canastra", "Bigoudène en coiffe", "Brandt (rechts) mit Kollegin"]
    *nouns, placed = find_mentions(models, [Text("caption", each) for each in captions])
    assert all(m.role == "absent" or m.strength < 0.85 for each in nouns for m in each)
    assert placed[0].strength > 0.9


def test_keywords_and_captions(models):
    keywords = [Text("keyword", word) for word in ("Wembley Stadium", "Petr Cech", "Soccer")]
    assert names(models, *keywords) == ["Petr Cech"]
    assert names(models, Text("caption", "emma and liam at the beach")) == ["Emma", "Liam"]
    caption = "Former Navy SEAL CHRISTOPHER HEBEN gestures. (Credit Image: © Mike Cardew/TNS)"
    assert names(models, Text("caption", caption)) == ["Christopher Heben"]
    assert not needs_tagger([Text("caption", "2019-03-02"), Text("people", "Ada")])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Hello, I'm Ada.", [("Ada", "speaker")]),
        ("my name is ada okafor and i teach", [("Ada Okafor", "speaker")]),
        (
            "Thanks, Ada. Over to\nBen Li.",
            [("Ada", "previous speaker"), ("Ben Li", "next speaker")],
        ),
        ("I'M ADA OKAFOR.", [("Ada Okafor", "speaker")]),
        ("I'm Canadian, and I'm Ada's brother. Back to Washington.", []),
        ("Then he said, I'm Peter.", []),
        ("I gave the book back to Peter last week.", []),
    ],
)
def test_spoken_cues(models, words, expected):
    (found,) = find_mentions(models, [Text("subtitle", words, Span(1, 2))])
    assert [(m.name, m.role) for m in found] == expected
    assert all(m.span == Span(1, 2) for m in found)


def test_a_text_gives_the_same_alone_as_among_others(models):
    texts = ["Ada Okafor waves.", "Ben Okafor sings.", "Emma Okafor runs.", "Chase won."]
    assert tagger.find_people(models, texts) == [tagger.find_people(models, [t])[0] for t in texts]


def test_a_text_longer_than_the_window_loses_no_name(models, monkeypatch):
    settings = tagger.Tagging(models.preprocessing("name_tagger", tagger.Tagging).labels, 32)
    monkeypatch.setattr(models, "preprocessing", lambda role, kind: settings)
    people = ["Ada Okafor", "Kwame Mensah", "Angela Merkel", "Petr Cech", "Ngozi Adichie"] * 2
    text = " ".join(f"Later {name} spoke to them." for name in people)
    assert [text[f.start : f.end] for f in tagger.find_people(models, [text])[0]] == people


def test_a_name_with_an_unreadable_letter_is_not_misspelt(models):
    caption = "Ben Li meets Ada Moré in Lagos.".encode("cp1252").decode(errors="replace")
    assert names(models, Text("caption", caption)) == ["Ben Li"]


@pytest.mark.parametrize("apart", [True, False])
@pytest.mark.parametrize(
    ("words", "caller"),
    [
        ("Susan, are you there? | No, we have lost Susan. | Line three, go ahead.", None),
        ("Susan, are you there? | No, she's gone. | Line three, go ahead.", None),
        ("Let's go to Susan. | Hello? | No. | We'll try line three.", None),
        ("Susanne, sind Sie da? | Nein, sie hat aufgelegt. | Leitung drei, bitte.", None),
        ("Susanne, sind Sie da? | Nein, wir haben Susanne verloren. | Leitung drei.", None),
        ("Is Susan Li there? Susan, hello. | Sorry, you have the wrong number.", None),
        ("Susan, are you there? | She doesn't live here. | Who is this?", None),
        ("We have lost Susan. | Peter, go ahead.", "Peter"),
        ("Our next question is from Susan Li with Raymond James. | Please go ahead.", "Susan Li"),
        ("Susan, are you there? | Go ahead, please.", "Susan"),
    ],
)
def test_a_hand_over_that_is_withdrawn(models, words, caller, apart):
    lines = words.split(" | ") if apart else [words.replace(" | ", " ")]
    cues = [Text("subtitle", line, Span(2 * n, 2 * n + 2)) for n, line in enumerate(lines)]
    scene = Scene().file(m for found in find_mentions(models, in_context(cues)) for m in found)
    scene.voice("host", (0, end := cues[-1].span.end))
    scene.voice("caller", (end, end + 10))
    assert scene.link().names == [None, caller]
