"""How often does `label` name a voice rightly from the sound alone?

    python benchmarks/listening.py talks CASES.jsonl FOLDER
    python benchmarks/listening.py spelling FOLDER

`talks` has synthetic voices speak each case of the kind `talk`, as benchmarks/texts.py writes them.
Each gets a catalog of its own, since the same three voices speak them all. `spelling` has them
introduce themselves by the names in benchmarks/text-cases.txt, and counts how often a name is heard
rightly, by the recogniser's probability. Sound and scans are kept in FOLDER.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import texts
from conversations import noise
from rapidfuzz.distance import Levenshtein
from spoken import talk

from castlist import Catalog
from castlist.core.span import Span
from castlist.media.audio import RATE
from castlist.models.folder import Models
from castlist.names.mentions import find_mentions
from castlist.names.spelling import fold, name_words
from castlist.scan.listening import MANNER
from castlist.words.lines import lines_of
from castlist.words.recognise import Stretch, recognise

OPENINGS = {
    "en": ("My name is {}.", "Hello, I'm {}, and I was born here.", "Good evening, this is {}."),
    "de": ("Mein Name ist {}.",),
    "es": ("Me llamo {}.",),
    "fr": ("Je m'appelle {}.",),
}


@cache
def phonemes(name, language):
    call = ["espeak-ng", "-q", "--ipa", "-v", language, " ".join(name_words(name))]
    spoken = subprocess.run(call, capture_output=True, text=True, check=True).stdout
    return re.sub(r"\(\w+\)|[\sˈˌː\u200d-]", "", spoken)


def sounds_alike(got, truth, language):
    """The whole name or its last word, with at most a quarter of eSpeak NG's phonemes changed."""
    return any(
        Levenshtein.normalized_distance(phonemes(got, language), phonemes(each, language)) <= 0.25
        for each in (truth, truth.split()[-1])
    )


def label(case, folder, robotic):
    """Each speaker's longest turn."""
    sound, scanned, turns = (folder / name for name in ("0001.wav", "scanned.db", "turns.json"))
    if not turns.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (made := talk(case["turns"], case["lang"], robotic)).save(sound)
        turns.write_text(json.dumps(made.turns))
    if not scanned.exists():
        Catalog(scanned).label(sound, listen=False, path_names=False, jobs=1)
    catalog = Catalog(shutil.copyfile(scanned, folder / "castlist.db"))
    catalog.label(sound, listen=True, jobs=1)
    rows, spoken = list(catalog.rows()), json.loads(turns.read_text())
    for speaker in range(len(case["people"])):
        own = [Span(*span) for span, who in spoken if who == speaker]
        yield max(rows, key=lambda row: sum(map(row.span.overlap, own)), default=None)


def talks(cases, folder, robotic):
    counts = defaultdict(Counter)
    for number, case in enumerate(case for case in cases if case["kind"] == "talk"):
        own = folder / f"{number:02}{'-robotic' * (robotic and case['lang'] != 'en')}"
        for truth, row in zip(case["people"], label(case, own, robotic), strict=True):
            got = row and row.name
            right = bool(got and truth and sounds_alike(got, truth, case["lang"]))
            exact = right and f" {fold(truth)}".endswith(f" {' '.join(name_words(got))}")
            for part in ("all", "english" if case["lang"] == "en" else "other languages"):
                counts[part].update(nameable=bool(truth), named=bool(got), right=right, exact=exact)
            if (got or truth) and not exact:
                print(number, truth, "is", got, got and row.confidence, right, file=sys.stderr)
    return {
        part: {
            "precision": round(100 * n["right"] / max(n["named"], 1), 1),
            "coverage": round(100 * n["right"] / n["nameable"], 1),
        }
        | {key: int(count) for key, count in n.items()}
        for part, n in counts.items()
    }


def introductions(folder, robotic):
    """Each name's language and truth, and its mention if it has one. Half are heard in noise."""
    models, rng = Models(), np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    for language, openings in OPENINGS.items():
        own = (case["people"] for case in texts.cases() if case["lang"] == language)
        names = sorted({name for people in own for name in people if name and " " in name})
        for first in range(0, len(names), 6):
            some, path = names[first : first + 6], folder / f"{language}-{first}.wav"
            lines = [(n % 2, openings[n % len(openings)].format(x)) for n, x in enumerate(some)]
            made = talk(lines, language, robotic)
            made.samples += first % 12 / 24 * made.samples.std() * noise(rng, len(made.samples))
            whole = Stretch(made.save(path), [Span(0, len(made.samples) / RATE)])
            (heard,) = recognise(models, [whole], MANNER)
            found = [m for ms in find_mentions(models, list(lines_of(heard.words, ()))) for m in ms]
            for name, (span, _) in zip(some, made.turns, strict=True):
                near = (m for m in found if m.role == "speaker" and span.overlap(m.span) > 0.5)
                yield language, name, next(near, None)


def spelling(folder, robotic):
    counts = defaultdict(Counter)
    for language, truth, mention in introductions(folder, robotic):
        if mention:
            right = sounds_alike(mention.name, truth, language)
            print(language, truth, "is", *mention.heard[:2], right, file=sys.stderr)
            least = max(p for p in (0, 0.02, 0.1, 0.3) if p <= mention.heard.probability)
            counts[f"{'English' if language == 'en' else 'other'}, from {least}"].update(
                heard=1, right=int(right), exact=int(fold(mention.name) == fold(truth))
            )
    return dict(sorted(counts.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("talks", "spelling"):
        command = commands.add_parser(name)
        if name == "talks":
            command.add_argument("cases", type=Path)
        command.add_argument("folder", type=Path)
        command.add_argument("--robotic", action="store_true", help="eSpeak NG in place of Pico")
    options = parser.parse_args()
    if options.command == "talks":
        lines = options.cases.read_text(encoding="utf-8").splitlines()
        print(json.dumps(talks(map(json.loads, lines), options.folder.resolve(), options.robotic)))
    else:
        print(json.dumps(spelling(options.folder, options.robotic)))


if __name__ == "__main__":
    main()
