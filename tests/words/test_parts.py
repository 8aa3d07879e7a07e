"""The steps around Whisper, on words that are made up."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castlist.core.observations import Turn
from castlist.core.span import Span, outside, seconds, union, within
from castlist.core.text import Hearing, Mention, Text, Word
from castlist.media.audio import RATE
from castlist.names.forgotten import BLANK, Forgotten, name_hashes, others_hashes
from castlist.names.heard import as_heard, respelling
from castlist.names.sounds import sound_of
from castlist.words.checks import believed
from castlist.words.decoding import Said
from castlist.words.hints import with_hinted, worth_giving
from castlist.words.lines import lines_of
from castlist.words.places import equal_portions, portions, where_names_are_said
from castlist.words.priming import better, may_name
from castlist.words.windows import Clip, pack


def spoken(text, probability=0.9, step=0.3):
    """A word with a `~` before it is doubtful."""
    return [
        Word(
            f" {w.lstrip('~')}", Span(at * step, (at + 1) * step), 0.1 if "~" in w else probability
        )
        for at, w in enumerate(text.split())
    ]


def written(words):
    return "".join(word.text for word in words).strip()


spans = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9)), max_size=6).map(
    lambda pairs: [Span(start, start + length) for start, length in pairs]
)


@settings(derandomize=True, deadline=None)
@given(spans, spans)
def test_spans_are_cut_as_sets_are(some, others):
    def ticks(spans):
        return {tick for start, end in spans for tick in range(start, end)}

    assert ticks(outside(some, others)) == ticks(some) - ticks(others)
    assert ticks(within(some, others)) == ticks(some) & ticks(others)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Sorry. " + "I did not. " * 30 + "I", "Sorry."),
        ("Well " + "no, " * 40, "Well"),
        ("He said " + "ha" * 20, "He said"),
        ("No, no, no, no, it was 10000000 then.", None),
        ("Am I to speak my piece or not? Am I to speak my piece or not? Go on.", None),
    ],
)
def test_a_loop_goes_and_what_people_repeat_stays(text, kept):
    assert written(believed(Said(spoken(text), 0.0))) == (kept or text)


def test_words_that_take_no_time_were_not_said():
    assert believed(Said(spoken("Subtitles by Ada Okafor", step=0), 0.0)) == []


def test_a_name_is_no_surer_for_being_repeated():
    words = believed(Said(spoken("Here is ~Linda. Thank you, Linda."), 0.0))
    assert words[-1].probability == 0.1


@pytest.mark.parametrize(
    ("plain", "hinted", "result"),
    [
        ("I am Sheela ~Oka ~for.", "I am Sheila Okafor.", "I am Sheila Okafor."),
        (
            "Thanks, ~Sheela. Go on.",
            "Sheila Okafor, Darren. Thanks, Sheila. Go",
            "Thanks, Sheila. Go on.",
        ),
        ("I am ~Peter now.", "I am Darren now.", "I am Peter now."),
        ("I am Karen now.", "I am Darren now.", "I am Karen now."),
        ("Good morning.", "Sheila Okafor.", "Good morning."),
    ],
)
def test_a_hint_only_respells_what_sounds_like_it(plain, hinted, result):
    names = ["Sheila Okafor", "Darren Li"]
    assert written(with_hinted(spoken(plain), spoken(hinted), names)) == result


def test_only_names_that_may_have_been_misheard_are_hinted():
    names = ["Sheila Okafor", "Tom Lindqvist"]
    assert worth_giving(spoken("Over to Sheela now."), names) == names[:1]
    assert worth_giving(spoken("Over to Sheila now."), names) == []


def test_lines_end_with_sentences_and_speakers_but_not_within_a_name():
    words = spoken("I met Dr. J. Ada Okafor. And then, what happened")
    turns = [Turn(Span(0, 1.5), 0), Turn(Span(1.5, 2.4), 1), Turn(Span(2.4, 3), 0)]
    lines = ["I met Dr. J. Ada Okafor.", "And then,", "what happened"]
    assert [line.text for line in lines_of(words, turns)] == lines


def test_a_name_is_read_with_its_speakers_sentences_and_timed_by_its_own():
    said = "It rained all day long. Here is a letter for you. My name is Ada Okafor."
    said += " How very kind of her."
    turns = [Turn(Span(0, 4.8), 0), Turn(Span(4.8, 7), 1)]
    _, line, reply = lines_of(spoken(said), turns)
    assert line.text == "Here is a letter for you. My name is Ada Okafor."
    assert reply.text == "How very kind of her."
    (found,) = as_heard(line, [Mention("Ada Okafor", "subtitle", span=line.span)])
    assert found.span == pytest.approx((3.3, 4.8))


def test_only_what_may_name_is_heard_again_and_the_primer_names_nobody():
    first = spoken("Hello there, my name is Omar had it in")
    assert may_name(first) and not may_name(spoken("It rained all day long."))
    for text, is_taken in {
        "Hello there, my name is Omar Haddadin": True,
        "Hello there, my name is Tobiah Adeyemi": False,
        "Hello there.": False,
    }.items():
        assert (better(first, spoken(text)) != first) == is_taken


@settings(derandomize=True, deadline=None)
@given(spans.filter(bool), st.integers(1, 4))
def test_equal_portions_have_all_the_speech(speech, count):
    parts = equal_portions(speech := union(speech), count)
    assert union(span for part in parts for span in part) == speech and len(parts) <= count
    assert max(map(seconds, parts)) <= 2 * seconds(speech) / count + 1e-6


@pytest.mark.parametrize("length", [10, 30])
def test_packing_loses_no_sound(length):
    rng = np.random.default_rng(0)
    clips = [Clip(n, 0, rng.random(s * RATE, "f")) for n, s in enumerate((3, 70, 25, 2, 4))]
    windows = list(pack(clips, length))
    assert all(len(window.samples()) <= length * RATE for window in windows)
    packed = [clip.samples for window in windows for clip in window.clips]
    assert np.array_equal(np.concatenate(packed), np.concatenate([c.samples for c in clips]))


def test_packing_gives_each_word_its_file_and_time():
    rng = np.random.default_rng(0)
    clips = [Clip(n, 100.0 * n, rng.random(s * RATE, "f")) for n, s in enumerate((3, 70, 25, 2, 4))]
    windows = list(pack(clips))
    ((clip, (word,)),) = windows[0].placed([Word("a", Span(4.3, 4.8))])
    assert (clip.source, word.span) == (1, Span(101, 101.5))


def test_words_that_are_drawn_over_skipped_speech_leave_it_to_be_heard_again():
    (window,) = pack([Clip(0, 0, np.ones(11 * RATE, "f"))])
    times = {"Claire.": (2.9, 3.3), "My": (3.8, 5.6), "name": (5.6, 8), "is": (8, 8.3)}
    ((_, words),) = window.placed([Word(f" {w}", Span(*span)) for w, span in times.items()])
    assert outside([Span(2.9, 8.3)], [word.span for word in words]) == [Span(3.3, 7.04)]


@pytest.mark.parametrize(
    ("times", "start"),
    [
        ({"I": (0.1, 6.1), "was": (6.1, 8), "there.": (8, 8.5)}, 7.28),
        ({"And": (1, 3.2), "who": (3.2, 3.4), "were": (3.4, 3.5), "you?": (3.5, 7)}, 5.62),
    ],
)
def test_a_sentence_is_not_torn_around_skipped_speech(times, start):
    (window,) = pack([Clip(0, 0, np.ones(11 * RATE, "f"))])
    ((_, words),) = window.placed([Word(f" {w}", Span(*span)) for w, span in times.items()])
    assert union(word.span for word in words) == [Span(start, words[-1].span.end)]


def test_listening_keeps_to_the_ends_and_to_those_without_a_name():
    speech = [Span(start, start + 4) for start in range(300, 3900, 5)]
    turns = [Turn(span, int(2000 <= span.start < 2100)) for span in speech]
    heard = where_names_are_said(speech, turns, {1})
    for moment in (301, 325, 1996, 2001, 3897):
        assert within([Span(moment, moment + 1)], heard)
    assert seconds(heard) < 90 and set(heard) <= set(speech)
    assert where_names_are_said(speech, turns, set()) == []
    crowd = [Turn(span, at // 5) for at, span in enumerate(speech)]
    assert seconds(where_names_are_said(speech, crowd, set(range(144)))) < 400


def test_portions_have_all_the_speech():
    speech = [Span(0, 90), Span(91, 120), Span(121, 400)]
    parts = list(portions(speech, 100))
    assert max(map(seconds, parts)) <= 100 and sum(map(seconds, parts)) == seconds(speech)


def test_spellings_that_sound_alike_and_those_that_do_not():
    alike = "Sheela/Sheila Jon/John Kathryn/Cathryn Steven/Stephen Clark/Clarke Fay/Faye Li/Lee"
    unlike = "Maria/Mario Tim/Tom Jan/Jane Daniel/Danielle Sheila/Shelly Jean/Jin 王晓东/王小东"
    for pairs, count in ((alike, 1), (unlike, 2)):
        assert [p for p in pairs.split() if len({*map(sound_of, p.split("/"))}) != count] == []


@pytest.mark.parametrize(
    ("heard", "collection", "own", "name", "is_written"),
    [
        ("Sheela Okafer", ["Sheila Okafor", "Sheila Brown"], [], "Sheila Okafor", True),
        ("Sheela", ["Sheila Okafor", "Sheila Brown"], [], "Sheila", True),
        ("Sheela Patel", ["Sheila Okafor"], [], "Sheela Patel", False),
        ("Kathy Lee", ["Cathy Li", "Kathy Li"], [], "Kathy Lee", False),
        ("Kathy Lee", ["Kathy Li"], ["Cathy Li"], "Cathy Li", True),
        ("Paziah Bhote", [], ["Keziah Boateng"], "Keziah Boateng", True),
        ("Paziah Bhote", ["Keziah Boateng"], [], "Paziah Bhote", False),
        ("Ben Boateng", [], ["Keziah Boateng"], "Ben Boateng", False),
        ("Joan Smith", [], ["John Smith"], "Joan Smith", False),
        ("Mrs Jon Smith", ["John Smith"], [], "Mrs Jon Smith", False),
    ],
)
def test_a_heard_name_is_spelt_as_it_is_written(heard, collection, own, name, is_written):
    hearing = Hearing(heard, 0.1)
    found = respelling(collection + own, [hearing])(Mention(heard, "heard", heard=hearing), own)
    assert (found.name, found.heard.written) == (name, is_written)


@pytest.mark.parametrize(
    ("source", "said", "left"),
    [
        ("heard", "I'm Sheela Okafer, or Sheela.", f"I'm {BLANK}, or {BLANK}."),
        ("heard", "Neal Okafor's here, so kneel.", f"{BLANK}'s here, so kneel."),
        ("heard", "Ask Shiela Okafor.", "Ask Shiela Okafor."),
        ("subtitle", "Sheila Okafor met Sheela Okafer", f"{BLANK} met Sheela Okafer"),
    ],
)
def test_a_forgotten_name_leaves_the_words_and_is_not_heard_back(source, said, left):
    hashes = name_hashes(b"", "Sheila Okafor") | name_hashes(b"", "Neil Okafor")
    forgotten = Forgotten(b"", hashes | others_hashes(b"", "Shiela Okafor"))
    words = tuple(word._replace(text=word.text.strip()) for word in spoken(said))
    text, _ = forgotten.blank("", Text(source, said, words=words), ())
    assert text.text == left and [word.text for word in text.words] == left.split()
    assert seconds(w.span for w in text.words) == pytest.approx(seconds(w.span for w in words))


def test_a_very_short_sentence_stays_with_the_next_of_its_speaker():
    lines = lines_of(spoken("Ada Okafor. I run the mill. It is old."), ())
    assert [line.text for line in lines] == ["Ada Okafor. I run the mill.", "It is old."]


@pytest.mark.parametrize(
    ("name", "is_doubted"), [("Farer", True), ("Farah", False), ("Avon Vale County Day", True)]
)
def test_a_rare_unclear_word_or_many_words_are_hardly_a_name(name, is_doubted):
    line = Text("heard", f"Thanks, {name}.", words=tuple(spoken(f"Thanks, ~{name}.")))
    (found,) = as_heard(line, [Mention(name, "subtitle")])
    assert (found.heard.probability < 0.01) == is_doubted


@pytest.mark.parametrize(
    ("said", "names", "are_doubted"),
    [
        ("Iris, Kim, thanks so much.", ["Iris", "Kim"], True),
        ("Rian ~and Pog, I keep the accounts.", ["Pog"], True),
        ("~Thanks, Kim. ~Prices fell.", ["Kim"], False),
        ("Thanks, Iris. Kim, go on.", ["Iris", "Kim"], False),
        ("I am ~Dr. Kim now.", ["Kim"], False),
    ],
)
def test_one_word_of_a_misheard_name_is_hardly_a_name(said, names, are_doubted):
    line = Text("heard", said.replace("~", ""), words=tuple(spoken(said)))
    found = as_heard(line, [Mention(name, "subtitle") for name in names])
    assert [each.heard.probability < 0.01 for each in found] == [are_doubted] * len(names)


@pytest.mark.parametrize(("name", "probability"), [("Ada Crapper", 0.81), ("Ada Crap", 0)])
def test_a_name_is_as_likely_as_its_words_unless_one_is_obscene(name, probability):
    line = Text("heard", f"I'm {name}.", words=tuple(spoken(f"I'm {name}.")))
    (found,) = as_heard(line, [Mention(name, "subtitle")])
    assert found.heard.probability == probability
