"""Telephones, microphones, and several files of one event, through `label`."""

import shutil
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from conversations import read_readers, telephone
from production import labelled, phone_in, pick_up, tracks, write_clip, write_wave
from tagging import ThisProcess

from castlist import Catalog
from castlist.core.span import seconds
from castlist.media.audio import RATE
from castlist.store import files, observations

START = 14 * 3600 + 600
DATED = "-metadata", "creation_time=2024-05-02T12:10:04Z"


@pytest.fixture(scope="module", autouse=True)
def in_this_process(model_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("castlist.scan.run.LocalPool", ThisProcess)
        yield


@pytest.fixture(scope="module")
def readers(data):
    return read_readers(data / "readers", each=10)


@pytest.fixture(scope="module")
def scene(readers):
    voices, turns = tracks(readers, 2, seed=3, turns=4)
    return voices, turns, pick_up(voices, [0, -24], 1), pick_up(voices, [-24, 0], 2)


@pytest.fixture(scope="module")
def scanned(scene, program, tmp_path_factory):
    program("ffmpeg")
    voices, _, left, right = scene
    home = tmp_path_factory.mktemp("shoot") / "live"
    write_wave(home / "day/sound/1.wav", left, START, "2024-05-02", names=["Ada Okafor"])
    write_wave(home / "day/sound/2.wav", right, START, "2024-05-02", names=["Lav 2"])
    write_clip(home / "day/a/near.mp4", pick_up(voices, [-9, -12], 3, 0.4, -58)[2 * RATE :])
    write_clip(home / "day/b/mute.mov", 12, "-timecode", "14:10:04:00", *DATED)
    labelled(home / "day")
    return home, shutil.copytree(home, home.with_name("kept"))


@pytest.fixture
def day(scanned):
    home, kept = scanned
    shutil.rmtree(home)
    shutil.copytree(kept, home)
    return home / "day"


def turns_in(catalog, name):
    return [row for row in catalog.rows() if row.file.name == name]


def assert_counted_once(catalog, scene):
    """The true turns are short, and begin with a breath. Bleed would double the times."""
    found = sorted(person.speaking_time for person in catalog.people())
    assert found == pytest.approx(sorted(map(seconds, scene[1])), rel=0.15)


def test_callers_are_told_apart_and_known_from_the_studio(readers, tmp_path):
    found = phone_in(readers, 0, tmp_path, partial(telephone, order=6))
    assert found == {"people": 5, "named": 4, "wrong": 0}


def test_two_channels_are_named_by_their_tracks(scene, tmp_path):
    _, turns, left, right = scene
    names = ["Mix", "Ada Okafor", "Lav 2 - Ben Li"]
    write_wave(tmp_path / "a/take.wav", [(left + right) / 2, left, right / 4], names=names)
    catalog = labelled(tmp_path / "a")
    assert_counted_once(catalog, scene)
    for name, own in zip(("Ada Okafor", "Ben Li"), turns, strict=True):
        assert name in {row.name for row in catalog.rows() if row.start < own[0].middle < row.end}
    assert {row.evidence[0].source for row in catalog.rows()} == {"track"}


def test_a_faint_start_in_an_echoing_room_is_no_third_person(readers, tmp_path):
    voices, _ = tracks(readers, 2, seed=7001)
    left, right = pick_up(voices, [0, -24], 1, 0.4), pick_up(voices, [-24, 0], 2, 0.4)
    write_wave(tmp_path / "a/take.wav", [left, right / 2])
    assert len(labelled(tmp_path / "a").people()) == 2


def test_one_voice_that_crosses_a_stereo_pair_is_one_person(readers, tmp_path):
    voice = np.concatenate(readers["1688"])[: 20 * RATE]
    side = np.arange(len(voice)) < len(voice) / 2
    write_wave(tmp_path / "a/walk.wav", [voice * (side + 0.03), voice * (~side + 0.03)])
    assert len(labelled(tmp_path / "a").people()) == 1


def test_files_of_one_event_count_once_and_share_their_voices(day, scene):
    catalog = Catalog(day.with_suffix(".db"))
    assert_counted_once(catalog, scene)
    assert [{r.name for r in turns_in(catalog, f"{n}.wav")} for n in "12"] == [
        {"Ada Okafor"},
        {None},
    ]
    lavaliers = [*turns_in(catalog, "1.wav"), *turns_in(catalog, "2.wav")]
    for name, late in ("near.mp4", 2), ("mute.mov", 4):
        assert len({row.person for row in turns_in(catalog, name)}) == 2
        for row in turns_in(catalog, name):
            middle = row.span.middle + late
            assert row.person in {own.person for own in lavaliers if own.start < middle < own.end}
    assert all(person.speaking_time > 3 for person in catalog.people(paths=day / "a"))


@pytest.mark.parametrize("options", [{}, {"rescan": True}, {"speakers": 2}])
def test_an_event_and_its_decisions_outlast_a_scan(day, scene, options):
    catalog = Catalog(day.with_suffix(".db"))
    catalog.name_rows(
        next(r.id for r in turns_in(catalog, "mute.mov") if not r.name), "Ben Li", scope="person"
    )
    before = [(row.id, row.name, row.status) for row in catalog.rows()]
    assert [(r.id, r.name, r.status) for r in labelled(day, **options).rows()] == before


def test_reels_and_reports_have_each_turn_once(day, scene, monkeypatch, tmp_path):
    from castlist.export import report

    given, shown = [], report.shown
    monkeypatch.setattr(report, "shown", lambda *job: (given.append(f) or f for f in shown(*job)))
    Catalog(day.with_suffix(".db")).export("report", tmp_path / "report.html")
    heard = seconds(row.span for file in given for row in file.rows)
    assert heard == pytest.approx(sum(map(seconds, scene[1])), rel=0.15)


def test_a_microphones_bleed_is_not_its_wearers_words_or_name(day, scene):
    said = sorted((span.end, who) for who, own in enumerate(scene[1]) for span in own)
    # Each cue begins a little early, in the other's turn.
    cues = (
        f"00:{start - 0.5:06.3f} --> 00:{end - 0.5:06.3f}\n<v {('Ada Okafor', 'Host')[who]}>Yes."
        for (start, _), (end, who) in pairwise([(0.5, 0), *said])
    )
    (day / "sound/2.vtt").write_text("\n\n".join(["WEBVTT", *cues]))
    catalog = labelled(day)
    assert {row.name for row in turns_in(catalog, "2.wav")} == {None}
    people = [turns_in(catalog, f"{n}.wav")[0].person for n in "12"]
    lines = catalog.transcript(day / "sound/2.wav")
    assert [line.person for line in lines] == [people[who] for _, who in said]


def test_forgetting_reaches_the_bleed(day, scene):
    catalog = Catalog(day.with_suffix(".db"))
    catalog.forget("Ada Okafor")
    with catalog.database.read() as db:
        (file,) = files.files_under(db, day / "sound/2.wav")
        windows = observations.speech_of(db, file.media).windows
    assert not any(start < own.middle < end for own in scene[1][0] for start, end in windows)
    assert len(labelled(day, rescan=True).people()) == 1


def test_removing_the_recorder_takes_what_the_cameras_had_from_it(day):
    catalog = Catalog(day.with_suffix(".db"))
    catalog.remove(day / "sound")
    assert "Ada Okafor" not in {row.name for row in catalog.rows()}
    heard = seconds(row.span for row in turns_in(catalog, "near.mp4"))
    assert sum(person.speaking_time for person in catalog.people()) == pytest.approx(heard, abs=0.1)
    catalog.remove(day / "a")
    assert not list(catalog.rows())


def test_a_timecode_alone_is_not_enough(day, readers):
    write_clip(
        day / "b/tomorrow.mov",
        3,
        "-timecode",
        "14:10:04:00",
        "-metadata",
        "creation_time=2024-05-03T12:10:04Z",
    )
    write_clip(day / "x/y/undated.mov", 3, "-timecode", "14:10:04:00")
    elsewhere = pick_up(np.ones((1, 3 * RATE)), [-99], noise=-40) * np.linspace(0, 1, 3 * RATE)
    write_clip(day / "b/street.mov", elsewhere, "-timecode", "14:10:04:00", *DATED)
    catalog = labelled(day)
    assert not any(turns_in(catalog, f"{name}.mov") for name in ("tomorrow", "undated", "street"))
    write_wave(day / "sound/other.wav", readers["533"][1], START + 1, "2024-05-02")
    write_clip(day / "b/either.mov", 4, "-timecode", "14:10:02:00", *DATED)
    assert not turns_in(labelled(day), "either.mov")


@pytest.mark.parametrize("lengths", [(9, 9, 9), (14, 5, 5)])
def test_one_jingle_does_not_join_two_programmes(readers, tmp_path, lengths):
    parts = zip(("1688", "533", "2414"), lengths, strict=True)
    jingle, one, two = (np.concatenate(readers[r])[: length * RATE] for r, length in parts)
    for name, sound in {"jingle": [jingle], "one": [jingle, one], "two": [jingle, two]}.items():
        write_wave(tmp_path / f"a/{name}.wav", np.concatenate(sound))
    catalog = labelled(tmp_path / "a")
    guests = {turns_in(catalog, f"{name}.wav")[-1].person for name in ("one", "two")}
    assert len(guests) == 2 and len(catalog.people()) == 3
