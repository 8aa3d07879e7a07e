"""Measure how names reach faces and voices in recordings, from the media to the exported rows.

    python benchmarks/link_people.py ../shared WORK [MEASURE...]

WORK keeps the media that a measure makes, and its catalog. A second run links again without
scanning. Needs ffmpeg.
"""

import argparse
import json
import shutil
import subprocess
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np
from conversations import conversation, join, read_readers

from castlist import Catalog
from castlist.core.proposals import KINDS
from castlist.core.span import Span
from castlist.people.relink import relink_all

NAMES = """Ada Okafor, Henrik Lund, Priya Raman, Carlos Mendes, Grace Park, Kwame Mensah,
Sofia Rossi, Dmitri Volkov, Leila Haddad, Omar Farouk""".replace("\n", " ").split(", ")


def ffmpeg(*arguments):
    if not Path(arguments[-1]).exists():
        subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def label(work, paths=None, start=None, **options):
    """The rows of a catalog of `paths`, on top of a copy of the catalog `start`."""
    catalog = Catalog(work.with_suffix(".db"))
    if start and not catalog.path.exists():
        shutil.copyfile(start, catalog.path)
    catalog.label(paths or work, jobs=1, **options)
    relink_all(catalog.database)
    return list(catalog.rows())


def still(clip, picture, name):
    ffmpeg("-ss", 1, "-i", clip, "-frames:v", 1, "-q:v", 2, picture)
    picture.with_suffix(".txt").write_text(f"{name} gives a talk.")


def rightly_named(rows, turns, names):
    """The shares of the speech found that have the right name, and a wrong one."""
    time = Counter()
    for row in rows:
        for span, reader in turns:
            time[row.name and row.name == names[reader]] += span.overlap(row.span)
    return [round(100 * time[outcome] / time.total(), 1) for outcome in (True, False)]


def readers(shared, work):
    rows = label(work, shared / "data/readers")
    pairs = {(row.person, row.file.name.split("-")[0]) for row in rows}
    return {
        "people": len({person for person, _ in pairs}),
        "pairs of person and reader": len(pairs),
    }


def subtitles(shared, work):
    """Each conversation alone, in cues of up to 3 s. Every fifth of each speaker's has a name."""
    recorded, figures = read_readers(shared / "data/readers"), {}
    names = dict(zip(recorded, NAMES, strict=True))
    for speakers in 2, 4, 7, 10:
        made, folder = conversation(recorded, speakers, seed=speakers), work / str(speakers)
        cues = [
            (Span(start, min(start + 3, turn.end)), reader)
            for turn, reader in made.turns
            for start in np.arange(turn.start, turn.end - 0.5, 3)
        ]
        lines, said = ["WEBVTT"], Counter()
        for cue, reader in cues:
            tag = f"<v {names[reader]}>" if said[reader] % 5 == 0 else ""
            said[reader] += 1
            times = " --> ".join(f"{int(t // 60):02}:{t % 60:06.3f}" for t in cue)
            lines.append(f"{times}\n{tag}and so it went on")
        if not folder.exists():
            folder.mkdir()
            made.save(folder / "talk.wav")
        (folder / "talk.vtt").write_text("\n\n".join(lines))
        right, wrong = rightly_named(label(folder), made.turns, names)
        figures[speakers] = {"right": right, "wrong": wrong}
    return figures


def interviews(shared, work):
    recorded, rng = read_readers(shared / "data/readers"), np.random.default_rng(0)
    host, *guests = list(recorded)[:6]
    names, turns = dict(zip([*guests, host], [*NAMES[:5], "no name"], strict=True)), {}
    for number, guest in enumerate(guests):
        questions = [(host, said) for said in recorded[host][2 * number : 2 * number + 2]]
        answers = [(guest, said) for said in recorded[guest][:2]]
        made = join([part for pair in zip(questions, answers, strict=True) for part in pair], rng)
        path = work / f"Interview with {names[guest]}.wav"
        turns[path.name] = made.turns
        if not path.exists():
            made.save(path)
    rows, figures = label(work), {}
    for file, said in turns.items():
        own = [row for row in rows if row.file.name == file]
        guest, asking = ([t for t in said if (t[1] == host) == which] for which in (False, True))
        figures[file] = {
            "guest named": rightly_named(own, guest, names)[0],
            "interviewer named": rightly_named(own, asking, names)[1],
        }
    return figures


def talkers(shared):
    clips = sorted((shared / "data/talking/avspeech").iterdir())
    return [list(own) for _, own in groupby(clips, key=lambda clip: clip.name[:11])]


def lay_out_chain(clips, work, number):
    """A captioned still from one clip, a second clip, and the sound alone of a third."""
    still(clips[0], work / f"{number}a.jpg", NAMES[number])
    ffmpeg("-i", clips[1], "-c", "copy", work / f"{number}b.mp4")
    ffmpeg("-i", clips[2], "-vn", work / f"{number}c.wav")


def chains(shared, work):
    for number, clips in enumerate(talkers(shared)):
        lay_out_chain(clips, work, number)
    heard = {row.file.stem: row for row in label(work) if row.file.suffix == ".wav"}
    return {
        NAMES[int(stem[0])]: [row.name, row.confidence, [each.source for each in row.evidence]]
        for stem, row in sorted(heard.items())
    }


def voice_over(shared, work):
    """One reader laid over a clip of each of five people."""
    utterances = sorted((shared / "data/readers").iterdir(), key=lambda path: path.name)[:10]
    utterances.sort(key=lambda path: -path.stat().st_size)
    for number, clips in enumerate(talkers(shared)):
        inputs = "-i", clips[0], "-i", utterances[number], "-map", "0:v", "-map", "1:a"
        ffmpeg(*inputs, "-c:v", "copy", "-shortest", work / f"{number}.mp4")
    return joined(label(work))


def joined(rows):
    seen, heard = ({row.person for row in rows if row.kind == kind} for kind in ("face", "voice"))
    names = {kind: sorted({r.name for r in rows if r.name and r.kind == kind}) for kind in KINDS}
    return {"faces": len(seen), "voices": len(heard), "joined": len(seen & heard), "names": names}


def dubbed(shared, work):
    clip = shared / "data/broadcast/dubbed-interview.mp4"
    still(clip, work / "still.jpg", NAMES[0])
    rows = [row for row in label(work, [clip, work]) if row.span]
    return joined(rows)


def panel(shared, work):
    rows = label(work, shared / "data/broadcast/panel-with-name-caption.mp4")
    named = [[row.name, row.confidence, row.box, row.speaking] for row in rows if row.name]
    return joined(rows) | {"named": named}


def main(description, measures):
    """Run the measures that the command line names, or all, each in a folder of its own."""
    by_name = {measure.__name__: measure for measure in measures}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(by_name))
    arguments = parser.parse_args()
    for name in arguments.measures or by_name:
        work = arguments.work.resolve() / name
        work.mkdir(parents=True, exist_ok=True)
        print(name, json.dumps(by_name[name](arguments.shared.resolve(), work)), flush=True)


if __name__ == "__main__":
    main(__doc__, [readers, subtitles, interviews, chains, voice_over, dubbed, panel])
