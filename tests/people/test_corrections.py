"""Correcting a transcript's words and speakers, where two readers take four turns."""

import json
import random
import shutil
import subprocess
from collections import Counter

import pytest
from albums import Album
from pympi import Elan
from tagging import ThisProcess

from castlist import Catalog
from castlist.core.errors import CastlistError, StaleError, UsageError
from castlist.core.span import Span
from castlist.core.text import Word
from castlist.words.recognise import Recognised

SRT = """1
00:00:03,200 --> 00:00:07,800
Good morning, this is the bank.
How can I help you today?

2
00:00:08,500 --> 00:00:15,800
My name is Patrisha Braun. I lost my card, can you send a new one?

3
00:00:20,000 --> 00:00:27,000
Is there anything else I can do for you? No, that was going to be it.
"""


@pytest.fixture(scope="module", autouse=True)
def trusted():
    """The readers say other words, at other times. Here the transcript is taken for theirs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("castlist.scan.transcripts.fit.keeps_time", lambda *_: True)
        yield


@pytest.fixture(scope="module")
def scanned(data, model_folder, program, tmp_path_factory):
    home = tmp_path_factory.mktemp("call") / "live"
    (home / "media").mkdir(parents=True)
    readers = [sorted((data / "readers").glob(f"{each}-*")) for each in ("1688", "3080")]
    clips = [
        sorted(own, key=lambda clip: -clip.stat().st_size)[n] for n in (0, 1) for own in readers
    ]
    inputs = [word for clip in clips for word in ("-t", "8", "-i", clip)]
    joined = ["-filter_complex", "concat=n=4:v=0:a=1", "-ar", "16000", home / "media/call.flac"]
    subprocess.run([program("ffmpeg"), "-v", "error", *inputs, *joined], check=True)
    (home / "media/call.srt").write_text(SRT)
    call = Album(home / "media", Catalog(home / "castlist.db", model_folder))
    call.label(speakers=2)
    return call, shutil.copytree(home, home.with_name("kept"))


@pytest.fixture
def call(scanned, monkeypatch):
    monkeypatch.setattr("castlist.scan.run.LocalPool", ThisProcess)
    call, kept = scanned
    return call.restored(kept)


def lines(call):
    return call.catalog.transcript(call.folder / "call.flac")


def correct(call, at, **how):
    return call.catalog.correct(call.folder / "call.flac", lines(call)[at].id, **how)


def exported(call, format="txt", **selection):
    (path,) = call.catalog.export(format, call.folder.parent / "out", **selection).files
    return path


def test_exports_split_a_cue_where_the_speaker_changes(call):
    bank, caller = (line.person for line in lines(call)[:2])
    assert [line.person for line in lines(call)] == [bank, caller, bank, caller]
    call.catalog.name(bank, "Bo Chen")
    assert "Bo Chen" in exported(call).read_text().split("\n\n")[2]
    theirs = exported(call, person=caller).read_text()
    assert "No, that was" in theirs and "anything else" not in theirs
    document = Elan.Eaf(str(exported(call, "eaf")))
    words = document.get_annotation_data_for_tier(f"{lines(call)[1].speaker} (words)")
    assert [each[2] for each in words] == [lines(call)[1].text, "No, that was going to be it."]


def test_a_corrected_name_is_read_found_and_taken_back(call):
    def name():
        return call.catalog.row(before[1].turn, min_confidence=0).name

    before, state = lines(call), call.state()
    assert name() == "Patrisha Braun"
    number = correct(call, 1, part="patrisha braun", words="Patricia Brown").number
    assert (name(), lines(call)[1].text[:29]) == ("Patricia Brown", "My name is Patricia Brown. I ")
    assert list(call.catalog.rows(said="Patricia Brown"))
    assert call.catalog.history()[0].words.startswith(
        "Corrected “Patrisha Braun.” to “Patricia Brown.” in call.flac at 0:"
    )
    correct(call, 0, part="morning", words="evening")
    call.catalog.undo(number)
    assert name() == "Patrisha Braun"
    call.catalog.undo()
    assert lines(call) == before
    assert [row["name"] for row in call.state()] == [row["name"] for row in state]


def test_any_edits_come_out_as_typed_outlast_a_rescan_and_are_undone(call):
    before, rng = lines(call), random.Random(1)
    for _ in range(12):
        words = lines(call)[0].text.split()
        at = rng.randrange(len(words) + 1)
        words[at : at + rng.randrange(3)] = rng.choices(["the", "bank", "so,"], k=rng.randrange(3))
        correct(call, 0, words=" ".join(words))
        assert lines(call)[0].text.split() == words
    (call.folder / "call.srt").write_text(SRT.replace("Good", "Good ").replace("send", "post"))
    with call.catalog.database.write() as db:
        db.execute("UPDATE texts SET digest = ''")
    assert not call.label().notes
    assert lines(call)[0].text.split() == words
    for _ in call.catalog.history():
        call.catalog.undo()
    assert lines(call)[0] == before[0]


def test_a_correction_gives_way_to_the_file(call):
    first = correct(call, 0, part="bank", words="store").number
    correct(call, 1, part="card", words="debit card")
    (call.folder / "call.srt").write_text(SRT.replace("bank", "shop").replace("card", "debit card"))
    (note,) = call.label().notes
    assert f"decision {first} does not apply" in note.cause
    assert "my debit card, can" in lines(call)[1].text


def test_corrections_follow_a_trimmed_recording(call, program):
    correct(call, 1, part="card", words="wallet")
    correct(call, 3, speaker="Jo Wu")
    for name in ("call.flac", "call.srt"):
        trim = ["-v", "error", "-ss", "3", "-i", call.folder / name, call.folder.parent / name]
        subprocess.run([program("ffmpeg"), *trim], check=True)
        (call.folder.parent / name).replace(call.folder / name)
    call.label(speakers=2)
    assert "my wallet," in lines(call)[1].text
    assert (lines(call)[-1].speaker, lines(call)[-1].text[-6:]) == ("Jo Wu", "be it.")


def test_a_part_of_a_line_goes_to_a_person_and_no_turn_moves(call):
    state, bank = call.state(), lines(call)[0].person
    correct(call, 1, speaker=bank, part="can you send a new one")
    assert call.state() == state
    call.catalog.name(bank, "Bo Chen")
    assert "] Bo Chen: can you send a new one?" in exported(call, person="Bo Chen").read_text()
    assert call.catalog.history()[1].words.endswith(f"in call.flac to Bo Chen ({bank})")
    call.catalog.undo(call.catalog.history()[1].number)
    assert len(lines(call)) == 4


def test_what_cannot_be_meant_is_refused(call):
    stale = lines(call)[0].id
    first = correct(call, 0, part="morning", words="evening").number
    correct(call, 0, part="evening", words="day")
    with pytest.raises(StaleError):
        call.catalog.correct(call.folder / "call.flac", stale, words="Hello")
    with pytest.raises(CastlistError, match="undo that first"):
        call.catalog.undo(first)
    for how in ({}, {"part": "night", "words": "x"}, {"part": range(99), "speaker": "Jo"}):
        with pytest.raises(UsageError):
            correct(call, 0, **how)
    assert correct(call, 0, words=lines(call)[0].text).number is None
    assert len(call.catalog.history()) == 2


def held(call, *words):
    return [word for word in words if word.encode() in call.catalog.path.read_bytes().lower()]


def test_forget_takes_what_was_corrected_to_the_name_wherever_the_file_has_it(call):
    srt = SRT.replace("for you?", "for you, Braun?").replace("the bank", "the colour cheque bank")
    (call.folder / "call.srt").write_text(srt)
    call.label()
    correct(call, 1, part="Patrisha Braun", words="Zenobia Quillfeather")
    correct(call, 0, part="colour cheque", words="Quillfeather")
    call.catalog.forget("Zenobia Quillfeather")
    assert not held(call, "braun", "cheque")
    call.label(rescan=True)
    assert not held(call, "braun", "cheque")


@pytest.mark.parametrize(
    "text",
    [
        SRT.replace("I lost my card", "Once Yorick Vandeleur lost my card"),
        "WEBVTT\n\n10:00.000 --> 10:30.000\n<v Yorick Vandeleur>" + "It was long ago. " * 20,
    ],
)
def test_a_name_that_is_only_spoken_of_or_in_the_wrong_transcript_can_be_forgotten(call, text):
    (call.folder / "call.srt").write_text(text)
    call.label()
    assert held(call, "vandeleur")
    call.catalog.forget("Yorick Vandeleur")
    assert not held(call, "yorick", "vandeleur")


def test_forget_takes_a_misheard_name_out_of_what_others_say(call, monkeypatch):
    said = {
        3: "Thank you, Walter.",
        5: "My guest today is Walter Calcick.",
        9: "My name is Walter Calcick.",
    }
    words = [
        Word(f" {word}", Span(start + n / 4, start + n / 4 + 0.2), 0.9)
        for start, line in said.items()
        for n, word in enumerate(line.split())
    ]
    found = Recognised(words, Counter(en=1), [])
    monkeypatch.setattr("castlist.scan.hearing.recognise", lambda *_: [found])
    monkeypatch.setattr("castlist.scan.transcribing.LocalPool", ThisProcess)
    (call.folder / "call.srt").unlink()
    call.label()
    call.catalog.transcribe()
    assert lines(call)[-1].name == "Walter Calcick"
    call.catalog.name(lines(call)[-1].person, "Walter Kowalczyk")
    call.catalog.forget("Walter Kowalczyk")
    assert held(call, "guest", "walter", "calcick") == ["guest"]


def test_forget_and_remove_reach_corrections(call):
    correct(call, 1, part="Patrisha", words="Zenobia")
    correct(call, 1, part="Braun", words="Quillfeather")
    correct(call, 0, speaker="Yorick Vandeleur")
    correct(call, 2, part="else", words="xylophonic")
    call.catalog.forget("Zenobia Quillfeather")
    call.catalog.forget("Yorick Vandeleur")
    assert not held(call, "zenobia", "quillf", "patrisha", "braun", "yorick")
    call.label(rescan=True)
    assert not held(call, "zenobia", "quillf", "patrisha", "braun", "yorick")
    assert lines(call)[0].speaker is None
    assert "My name is ███ ███. I lost" in (text := exported(call).read_text())
    assert "xylophonic" in text
    call.catalog.remove(call.folder)
    assert b"xylophonic" not in call.catalog.path.read_bytes()


def test_on_the_command_line(call, command):
    file, where = call.folder / "call.flac", ["--catalog", call.catalog.path]
    first = json.loads(command("transcript", file, "--json", *where).stdout)[0]
    done = command("correct", file, first["id"], "--part", "bank", "--words", "shop", *where)
    assert done.stdout.startswith("Corrected “bank.” to “shop.” in call.flac")
    assert "this is the shop. How can" in command("transcript", file, *where).stdout
