import shutil

import av
import numpy as np
import pytest
from footage import write_video
from matplotlib.font_manager import findfont

from castlist import Catalog
from castlist.core.errors import UsageError
from castlist.core.proposals import Row
from castlist.core.span import Span
from castlist.export import lettering, reel
from castlist.export.cuts import HANDLE, Cut
from castlist.export.job import Job
from castlist.export.shown import Shown
from castlist.media.audio import RATE, read_audio
from castlist.media.examine import probe
from castlist.store.files import File

FLASH = 1.2
FORMS = {
    "film.mp4": (np.arange(48) * 1001 / 24000, (96, 64), {}),
    "upright.mov": (np.arange(120) / 60, (96, 64), {"rotation": 90}),
    "late.mkv": (np.arange(50) / 25, (48, 64), {"aspect": 2, "start": 7.0}),
    "uneven.mkv": (np.array([0, 0.1, 0.15, 0.7, 1.2, 1.23, 1.4, 1.9]), (64, 64), {}),
}


def flashing(path, times, size, settings):
    """The picture goes white, and a hiss begins, at the same moment."""
    frames = [np.full((*size[::-1], 3), 255 * (t >= FLASH - 0.01), np.uint8) for t in times]
    moments = np.arange(2 * RATE) / RATE
    hiss = np.random.default_rng(0).normal(size=len(moments)) * np.where(
        moments < FLASH, 0.002, 0.2
    )
    return write_video(path, frames, hiss, times, **settings)


def test_any_sources_are_in_step_to_the_end(tmp_path, monkeypatch):
    paths = [flashing(tmp_path / name, *form) for name, form in FORMS.items()]
    paths.insert(1, write_video(tmp_path / "silent.mp4", [np.zeros((64, 64, 3), np.uint8)] * 50))
    cuts = []
    for number, path in enumerate(paths):
        file = File(number, path, tmp_path, number, None, "", "", False, True, None)
        turn = Row("r", path, "voice", 1, 1.4, None, "p1", "李 Ada", 0.9, "suggested", None, ())
        source = Shown(file, path.name, probe(path), None, (turn,))
        cuts.append(Cut(source, Span(0.97, 1.417), (turn,)))
    monkeypatch.setattr(reel, "cuts_of", lambda _: cuts * 2)
    monkeypatch.setattr(Shown, "trouble", lambda _: None)
    job, output = Job(None, "reel", None, False, 0.5, "auto"), tmp_path / "reel.mp4"
    with output.open("wb") as file:
        reel.write(job, file, output)

    with av.open(output) as made:
        frames = [(f.time, f.to_ndarray(format="gray")[::8, ::8]) for f in made.decode(video=0)]
        frame, chapters = 1 / float(made.streams.video[0].average_rate), made.chapters()
        lengths = [float(each.duration * each.time_base) for each in made.streams[:2]]
    assert job.problems == []
    assert lengths[0] == pytest.approx(lengths[1], abs=0.002)
    assert lengths[0] == pytest.approx(10 * 0.447, abs=10 * frame)
    assert chapters[0]["metadata"]["title"] == "李 Ada? · film.mp4 · 0:00"
    white = np.array([grey[len(grey) // 2, grey.shape[1] // 2] > 128 for _, grey in frames])
    flashes = [frames[at + 1][0] for at in np.flatnonzero(white[1:] & ~white[:-1])]
    loud = np.flatnonzero(abs(read_audio(output).samples) > 0.2) / RATE
    hisses = loud[np.diff(loud, prepend=-1) > 0.1]
    assert len(flashes) == 8
    assert flashes == pytest.approx(hisses, abs=frame)
    assert 0.6 < (frames[0][1] > 8).any(axis=1).argmax() / len(frames[0][1]) < 1  # the caption


@pytest.mark.parametrize(
    ("installed", "shown"), [(findfont("DejaVu Sans"), "Li Ζωή Łoś"), ("none.ttf", "Li Zoi Los")]
)
def test_a_long_name_keeps_its_doubt_and_any_script_is_legible(monkeypatch, installed, shown):
    monkeypatch.setattr(lettering, "_SYSTEM_FONTS", [str(installed)])
    text, font = lettering.legible("李 Ζωή Łoś " + "Wolfeschlegel" * 99 + "?", 12)
    short = lettering.shortened(text, font, 200)
    assert short.startswith(shown)
    assert short.endswith("?")
    assert font.getlength(short) <= 200


@pytest.mark.parametrize("suffix", [".m4a", ".mp3", ".wav", ".flac"])
def test_a_reel_of_sound_is_as_long_as_the_turns(album, suffix, tmp_path):
    turns, output = album.rows("r0.opus"), tmp_path / f"reel{suffix}"
    for _ in range(2):
        album.catalog.export("reel", output, paths=album.folder / "r0.opus")
    extra = probe(output).duration - sum(turn.span.duration for turn in turns)
    assert 0 <= extra <= len(turns) * (2 * HANDLE + 0.1)


def test_a_recording_is_never_replaced_and_a_lost_one_is_reported(album, tmp_path):
    with pytest.raises(UsageError, match="never replaces"):
        album.catalog.export("reel", shutil.copy(album.folder / "r0.opus", tmp_path / "a.m4a"))
    with pytest.raises(UsageError, match="ends in one of"):
        album.catalog.export("reel", tmp_path / "a.gif")
    (album.folder / "r0.opus").unlink()
    made = album.catalog.export("reel", tmp_path / "b.wav", person=album.row("r1.opus").person)
    assert [path.name for path, _ in made.problems] == ["r0.opus"]


def test_a_labelled_reel_is_its_person_by_the_voice_and_not_by_its_own_words(
    album, model_folder, tmp_path
):
    album.catalog.name_rows([turn.id for turn in album.rows("r0.opus")], "Ada Okafor")
    output = album.folder / "Interview with Ada Okafor.m4a"
    album.catalog.export("reel", output, person="Ada Okafor")
    album.label()
    assert {row.name for row in album.catalog.rows(output)} == {"Ada Okafor"}
    length = probe(output).duration
    album.catalog.export("reel", output, person="Ada Okafor")
    assert probe(output).duration == length
    alone = Catalog(tmp_path / "alone.db", model_folder)
    alone.label(output, jobs=1)
    assert {row.name for row in alone.rows(min_confidence=0)} == {None}
