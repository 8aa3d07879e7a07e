"""How many speakers are named from their words and turn changes alone, on Earnings-21.

    python benchmarks/earnings.py earnings21.jsonl.gz [--half development|held-out] [--errors]

Each sentence is a cue, timed at 2.7 words a second, and each speaker a voice unlike any other.
Every other call is held out. A name is right if it has the label's last word, spelt nearly alike,
and no other given name; the given name alone is counted apart. Speakers whom the labels do not
name are left out, unless castlist gives them another speaker's name, which is wrong.
"""

import argparse
import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from rapidfuzz.fuzz import ratio

from castlist.core.span import Span
from castlist.core.text import Text
from castlist.models.folder import Models
from castlist.names.aliases import likeness
from castlist.names.mentions import find_mentions
from castlist.names.spelling import name_words
from castlist.names.spoken import in_context

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from scenes import Scene

SENTENCE = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\b[DM][rs]\.)(?<!Mrs\.) +")
WORDS_A_SECOND = 2.7


def timed(call):
    """The cues, and each speaker's turns."""
    cues, turns, now = [], defaultdict(list), 0.0
    for turn in call["turns"]:
        start = now
        for sentence in SENTENCE.split(turn["text"]):
            span = Span(now, now := now + 0.2 + len(sentence.split()) / WORDS_A_SECOND)
            cues.append(Text("subtitle", sentence, span))
        turns[turn["speaker"]].append((start, now))
        now += 0.5
    return in_context(cues), turns


def verdict(name, label, labels):
    if re.fullmatch(r"(?i)Speaker \d+|Operator|Meeting Host|Unknown.*", label):
        taken = name and any(likeness(name, other) for other in labels)
        return "wrong" if taken else None
    if not name:
        return "unnamed"
    ours, theirs = name_words(name), name_words(label)
    same_given = ours[0][:3] == theirs[0][:3] or ratio(ours[0], theirs[0]) >= 75
    if any(ratio(word, theirs[-1]) >= 75 for word in ours) and (same_given or len(ours) == 1):
        return "right"
    if same_given and (len(theirs) == 1 or theirs[-1] == ours[-1][0]):
        return "right"
    return "given name only" if len(ours) == 1 and same_given else "wrong"


def score(calls, models, errors):
    counts = Counter()
    for call in calls:
        cues, turns = timed(call)
        scene = Scene().file(m for found in find_mentions(models, cues) for m in found)
        voices = {speaker: scene.voice(speaker, *own) for speaker, own in turns.items()}
        links = scene.link()
        labels = {turn["speaker"]: turn["name"] or "Unknown" for turn in call["turns"]}
        for speaker, voice in voices.items():
            name, sure = links.names[voice], links.confidence[voice]
            if outcome := verdict(name, labels[speaker], labels.values()):
                counts.update({outcome: 1, "wrong at 0.9": outcome == "wrong" and sure >= 0.9})
                if errors and outcome != "right":
                    print(call["call"], f"{labels[speaker]} is {name} ({sure:.2f})")
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=Path)
    parser.add_argument("--half", choices=["development", "held-out"], default="development")
    parser.add_argument("--errors", action="store_true")
    given = parser.parse_args()
    with gzip.open(given.calls) as lines:
        calls = [json.loads(line) for line in lines][given.half == "held-out" :: 2]
    n = score(calls, Models(), given.errors)
    named = n["right"] + n["given name only"] + n["wrong"]
    print({outcome: int(count) for outcome, count in n.items()})
    print(f"precision {1 - n['wrong'] / named:.1%}")
    print(f"coverage {n['right'] / (named + n['unnamed']):.1%}")
