"""Transcripts against the sound of a real call between a bank's agent and a customer."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from albums import Album
from tagging import ThisProcess

from castlist import Catalog
from castlist.core.observations import Turn
from castlist.core.span import Span, clock
from castlist.core.text import Text, Word
from castlist.core.words import tokens
from castlist.media.transcripts.plain import untimed
from castlist.scan.transcripts.aligning import aligned
from castlist.scan.transcripts.fit import doubt, where_said
from castlist.store import words

NAMES = {"agent": "Jo Wu", "caller": "Ada Okafor"}
OTHER = "We came by boat in the spring of that year, and I stayed with my aunt for a long time."


@pytest.fixture(scope="module")
def truth(data):
    with (data / "conversations/truth/harper-0002f70f.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return [(float(row["start"]), NAMES[row["speaker"]], row["text"]) for row in rows]


def typed(truth):
    lines = (f"{'JW' if name == 'Jo Wu' else 'AO'}: {text}.\n" for _, name, text in truth)
    return "Narrator: Ada Okafor\nInterviewer: Jo Wu\nDate: 1998\n\n" + "".join(lines)


def otter(truth):
    return "".join(f"{name}  {clock(start)}\n{text}\n\n" for start, name, text in truth)


@pytest.fixture(scope="module")
def scanned(data, truth, model_folder, tmp_path_factory):
    """Aligning has recognised the whole call, so no test does that again."""
    home = tmp_path_factory.mktemp("fit") / "live"
    (home / "media").mkdir(parents=True)
    shutil.copyfile(data / "conversations/harper-0002f70f.flac", home / "media/call.flac")
    (home / "media/call.txt").write_text(typed(truth))
    call = Album(home / "media", Catalog(home / "castlist.db", model_folder))
    assert "has no times" in call.label(listen=False).notes[0].cause
    assert not any(call.names().values())
    assert not call.label(listen=True).notes
    return call, shutil.copytree(home, home.with_name("kept"))


@pytest.fixture
def call(scanned, monkeypatch):
    monkeypatch.setattr("castlist.scan.run.LocalPool", ThisProcess)
    call, kept = scanned
    return call.restored(kept)


def given(call, name, text, **options):
    """Label the call with this as its only transcript. Returns the notes."""
    (call.folder / "call.txt").unlink(missing_ok=True)
    (call.folder / name).parent.mkdir(exist_ok=True)
    (call.folder / name).write_text(text)
    summary = call.label(listen=False, **options)
    assert not summary.problems and not summary.passed_over
    return " ".join(note.cause for note in summary.notes)


def lines(call):
    return call.catalog.transcript(call.folder / "call.flac")


def check_placed(call, truth):
    found = lines(call)
    assert [(line.name or line.label, line.text.rstrip(".")) for line in found] == [
        (name, text) for _, name, text in truth
    ]
    late = [line for line, (t, *_) in zip(found, truth, strict=True) if abs(line.start - t) > 1.5]
    assert len(late) <= 2


def test_untimed_text_takes_the_times_of_the_sound(call, truth):
    check_placed(call, truth)


def test_times_of_another_clock_are_mended(call, truth):
    late = [(start + 95, *rest) for start, *rest in truth]
    assert "was aligned by its words" in given(call, "call_otter_ai.txt", otter(late))
    check_placed(call, truth)


@pytest.mark.parametrize("write", [typed, otter])
def test_another_recordings_transcript_names_nobody_and_every_scan_says_so(call, write):
    other = [(9.0 * n, [*NAMES.values()][n % 2], OTHER) for n in range(12)]
    for _ in range(2):
        assert "does not fit its sound" in given(call, "call.txt", write(other))
        assert not {*call.names().values()} & {*NAMES.values()}
        assert lines(call) == []
    assert "does not fit its sound" in call.label().notes[0].cause


def test_a_short_transcript_names_nobody_until_its_words_are_heard(call, truth):
    cue = "WEBVTT\n\n00:01.000 --> 00:{:06.3f}\n<v Ben Li>{}\n".format
    assert "names nobody" in given(call, "call.vtt", cue(30, OTHER))
    assert "Ben Li" not in call.names().values()
    assert {line.label for line in lines(call)} == {"Ben Li"}
    assert given(call, "call.vtt", cue(truth[3][0], " ".join(t for *_, t in truth[:3]))) == ""
    assert "Ben Li" in call.names().values()


def test_without_listening_a_short_transcript_must_keep_time(call, truth):
    with call.catalog.database.write() as db:
        words.drop_heard(db, 1)
    cues = (f"00:{5 * n:02}.000 --> 00:{5 * n + 4:02}.000\n<v Ben Li>{OTHER}" for n in (2, 3, 4))
    notes = given(call, "call.vtt", "\n\n".join(["WEBVTT", *cues]))
    assert "until `label --listen`" in notes and "Ben Li" not in call.names().values()
    assert call.label().notes[0].cause == notes
    (call.folder / "call.vtt").unlink()
    assert given(call, "call.txt", otter(truth)) == ""
    assert set(call.names().values()) == set(NAMES.values())


def test_notes_that_quote_the_recording_are_not_its_transcript(call):
    notes = f"The customer says: I lost my debit card, can you send me a new one. {OTHER} {OTHER}"
    assert given(call, "call.txt", notes) == ""
    assert lines(call) == []


def test_bare_words_are_a_transcript_and_no_description(call, truth):
    given(call, "call.txt", " ".join(f"{text.capitalize()}." for *_, text in truth))
    assert len({line.person for line in lines(call)} - {None}) == 2
    with call.catalog.database.read() as db:
        assert not db.execute("SELECT 1 FROM texts WHERE instr(text, '\"title\"')").fetchall()


def test_rttm_names_the_voices_and_leaves_the_words_to_be_transcribed(call, truth):
    turns = (f"{start} 1.0 <NA> <NA> {name.replace(' ', '_')}" for start, name, _ in truth)
    given(call, "call.rttm", "".join(f"SPEAKER call 1 {turn} <NA> <NA>\n" for turn in turns))
    assert set(call.names().values()) >= set(NAMES.values())
    with call.catalog.database.read() as db:
        assert not words.subtitled(db, [1])


def test_a_manifest_gives_a_transcript_and_follows_its_edits(call, truth):
    table = call.folder / "list.csv"
    table.write_text("File,Transcript\ncall.flac,Transcripts/17.txt\n")
    assert given(call, "Transcripts/17.txt", typed(truth), manifest=table) == ""
    call.label()
    check_placed(call, truth)
    given(call, "Transcripts/17.txt", typed(truth).replace("Jo Wu", "Jon Wu"), manifest=table)
    assert (lines(call)[0].name or lines(call)[0].label) == "Jon Wu"
    (call.folder / "Transcripts/17.txt").unlink()
    for _ in range(2):
        assert "17.txt: No such file" in call.label(manifest=table).problems[0].cause


def spoken(text, start=0):
    """A word every half second."""
    return [Word(w, Span(start + n / 2, start + n / 2 + 0.4)) for n, w in enumerate(tokens(text))]


def test_a_preface_and_a_cut_passage_are_left_out_and_a_misheard_word_is_kept():
    first, second = "We came by boat in May.", "My aunt Ngozi met us at the pier."
    cut = "This part was taken out of the tape at her wish, and stays closed for fifty years."
    cues = untimed(f"A preface by the archive. {first} {cut} {second}")
    heard = spoken(f"{first} {second.replace('Ngozi', 'and gauzy')}")
    placed = aligned(cues, heard, [Span(0, 7.5)], whole=False)
    assert [(cue.text, cue.span.start) for cue in placed] == [(first, 0), (second, 3)]
    assert placed[1].words[2][:2] == ("Ngozi", pytest.approx((3.9, 5)))


TURNS = [Turn(Span(10 * n, 10 * n + 9), n % 2) for n in range(12)]


def labelled(shift=0, labels="AB", text=OTHER):
    spans = (Span(turn.span.start + shift, turn.span.end + shift) for turn in TURNS)
    return [Text("subtitle", text, s, speaker=labels[n % len(labels)]) for n, s in enumerate(spans)]


@pytest.mark.parametrize(
    ("cues", "cause"),
    [
        (labelled(5), "do not change where the voices do"),
        (labelled(60, "A"), "it runs to 2:59"),
        ([replace(cue, rough=True) for cue in labelled(0, "A", "Childhood")], "as a log has"),
    ],
)
def test_times_that_speak_against_a_transcript(cues, cause):
    assert cause in doubt(cues, TURNS, 120, names=True).cause


@pytest.mark.parametrize("labels", ["AB", "ABCB"])
def test_labels_that_follow_the_voices_for_long_need_no_listening(labels):
    cues = labelled(1.5, labels)
    assert doubt(cues, TURNS, 120, names=True) == (None,)
    turns = [Turn(Span(t.span.start + 120, t.span.end + 120), t.speaker) for t in TURNS]
    assert doubt(cues + labelled(121.5, labels), TURNS + turns, 240, names=True) is None


def test_a_short_translation_is_known_by_keeping_time_with_the_voices():
    cues, remark = labelled(0.3, [None])[:3], Turn(Span(4, 5), 1)
    assert doubt(cues, [*TURNS[:3], remark], 30, names=True) is None
    assert doubt(cues, TURNS[:4], 40, names=True) is None
    late = [replace(cues[0], span=Span(0, 12)), *cues[2:]]
    for others, turns in ((late, TURNS[:3]), (cues[:1] * 9, TURNS), (cues[:1], TURNS[:1])):
        assert doubt(others, turns, 40, names=True) == (None,)


def test_unrelated_times_seldom_keep_time():
    edges = np.random.default_rng(0).uniform(0, 120, (500, 8))
    tries = ([Text("subtitle", OTHER, Span(*s)) for s in np.sort(e).reshape(4, 2)] for e in edges)
    assert sum(doubt(cues, TURNS, 120, names=True) is None for cues in tries) <= 5


def test_one_speakers_transcript_is_judged_by_its_words_unless_they_are_a_translation():
    cues = labelled(1.5, "A")
    assert doubt(cues, TURNS, 120, names=True) == (None,)
    english = "I was at school in the north for a year and my father came by with a car of his own"
    english += " so we stayed on in that town until spring"
    german = "Wir kamen im Frühjahr jenes Jahres mit dem Schiff und ich blieb lange bei der Tante"
    heard = {OTHER: "in place", english: "nowhere", f"{german} {german}": "unclear"}
    assert {text: where_said(cues, [spoken(text)]) for text in heard} == heard
