"""Time listening and `castlist transcribe`, beside faster-whisper on the same weights and cores.

    python benchmarks/transcribe.py CONVERSATIONS --minutes 60 --peer OTHER/bin/python

The recording is those of CONVERSATIONS that have a `truth/NAME.tsv`, end to end, as often as it
takes. Each program is timed as a whole command, and gives word times. Prints one JSON object.
"""

import argparse
import csv
import json
import re
import shutil
import tempfile
import wave
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from timing import CASTLIST, timed

from castlist import Catalog
from castlist.core.cores import cores
from castlist.media.audio import RATE, read_audio
from castlist.models import whisper
from castlist.models.folder import Models

PEER = """
import sys, wave
import numpy as np
from faster_whisper import BatchedInferencePipeline, WhisperModel
folder, sound, threads, way = sys.argv[1:]
sound = np.frombuffer(wave.open(sound).readframes(1 << 30), "<i2").astype("f") / 32768
model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=int(threads))
model = BatchedInferencePipeline(model) if way == "batched" else model
for segment in model.transcribe(sound, vad_filter=True, word_timestamps=True)[0]:
    print(segment.text)
"""


def words_of(text):
    return re.findall(r"[a-z0-9']+", re.sub(r"\[.*?\]|<.*?>", "", text.lower()))


def splice(folder, minutes, path):
    """Returns the words that are said."""
    sounds, said = [], []
    for truth in sorted(folder.glob("truth/*.tsv")):
        sounds.append(read_audio(next(folder.glob(f"{truth.stem}.*"))).samples)
        with truth.open(encoding="utf-8") as table:
            said += [
                w for row in csv.DictReader(table, delimiter="\t") for w in words_of(row["text"])
            ]
    times = max(round(60 * minutes * RATE / sum(map(len, sounds))), 1)
    # A command's peak memory starts from that of this process, which so must not hold an hour.
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for samples in sounds * times:
            file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return said * times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--peer", metavar="PYTHON", help="a Python that has faster-whisper")
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--label-only", action="store_true")
    options, models, results = parser.parse_args(), Models(), {}
    weights = whisper.converted(models)
    with tempfile.TemporaryDirectory() as folder:
        said = splice(options.conversations, options.minutes, sound := Path(folder, "0001.wav"))

        def errors(text):
            return {
                "word_errors": round(
                    100 * Levenshtein.distance(said, words_of(text)) / len(said), 1
                )
            }

        for way in ("--no-listen", "--listen"):
            shared = "--catalog", (catalog := Path(folder, f"{way}.db")), "--jobs", options.jobs
            results[f"label {way}"] = timed(*CASTLIST, "label", sound, way, *shared)[1]
        if not options.label_only:
            results["transcribe"] = timed(*CASTLIST, "transcribe", *shared)[1]
            results["transcribe"] |= errors(
                " ".join(x.text for x in Catalog(catalog).transcript(sound))
            )
        if options.peer:
            copy = shutil.copytree(weights, Path(folder, "weights"))
            shutil.copy(models.fetch(whisper.ROLE, "tokenizer"), copy / "tokenizer.json")
            for way in ("sequential", "batched"):
                text, cost = timed(options.peer, "-c", PEER, copy, sound, options.jobs, way)
                results[f"faster-whisper, {way}"] = cost | errors(text)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
