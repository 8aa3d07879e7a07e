"""How well speaker turns match the truth, by pyannote.metrics. Prints one JSON object.

    python benchmarks/speakers.py --meetings MEETINGS --readers READERS

MEETINGS holds recordings and `truth.rttm`. READERS holds utterances whose names start with their
reader, from which clean conversations and noisy meetings are spliced. Each file is diarised alone.
"""

import argparse
import json
from pathlib import Path

import conversations
from conversations import Conversation
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from castlist.core.span import Span
from castlist.media.audio import RATE, read_clip
from castlist.models.folder import Models
from castlist.voices.diarise.turns import diarise
from castlist.voices.speech import find_speech


def read_meetings(folder):
    rows = [line.split() for line in (folder / "truth.rttm").read_text().splitlines()]
    for path in sorted(folder.glob("*.flac")):
        own = [(float(row[3]), float(row[4]), row[7]) for row in rows if row[1] == path.stem]
        turns = [(Span(start, start + length), speaker) for start, length, speaker in own]
        yield Conversation(read_clip(path), turns)


def annotation(turns):
    annotated = Annotation()
    for number, (span, speaker) in enumerate(turns):
        annotated[Segment(*span), number] = str(speaker)
    return annotated


def measure(models, recordings):
    """Percentages over all the recordings. pyannote's collar is both sides together."""
    strict, lenient = DiarizationErrorRate(), DiarizationErrorRate(collar=0.5, skip_overlap=True)
    counted = []
    for recording in recordings:
        speech = find_speech(models, recording.samples)
        turns = diarise(speech, models.calibration("voice_embedder"))
        found = annotation((turn.span, turn.speaker) for turn in turns)
        whole = Timeline([Segment(0, len(recording.samples) / RATE)])
        for metric in (strict, lenient):
            metric(annotation(recording.turns), found, uem=whole)
        counted.append(len(found.labels()) == len(recording.speakers))
    shares = {
        "der": abs(strict),
        **{
            part: strict[part] / strict["total"]
            for part in ("missed detection", "false alarm", "confusion")
        },
        "der_with_collar_without_overlap": abs(lenient),
        "right_count": sum(counted) / len(counted),
    }
    return {"files": len(counted)} | {k: round(100 * float(v), 1) for k, v in shares.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meetings", type=Path)
    parser.add_argument("--readers", type=Path)
    parser.add_argument("--count", type=int, default=27, help="recordings of each spliced kind")
    parser.add_argument("--seed", type=int, default=5000, help="of the first spliced recording")
    options = parser.parse_args()
    sets = {}
    if options.meetings:
        sets["meetings"] = read_meetings(options.meetings)
    if options.readers:
        readers = conversations.read_readers(options.readers)
        numbered = list(enumerate(range(options.seed, options.seed + options.count)))
        backgrounds = conversations.noise, conversations.music
        sets["conversations"] = (
            conversations.conversation(readers, 2 + n % 9, seed, turns_each=1 + n // 9 % 3)
            for n, seed in numbered
        )
        sets["spliced_meetings"] = (
            conversations.meeting(readers, 2 + n % 3, seed, background=backgrounds[n % 2])
            for n, seed in numbered
        )
    models = Models()
    print(json.dumps({name: measure(models, made) for name, made in sets.items()}, indent=2))


if __name__ == "__main__":
    main()
