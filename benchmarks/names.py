"""Finding the people in captions: castlist against the `transformers` pipeline on the same model.

    python benchmarks/names.py CAPTIONS.txt [--every N] [--start N] [--cache FILE] [--differences]

Both run on one thread, are timed by CPU time after loading, and read one caption a line. The
pipeline reads each line as it is, in float32; batching does not speed it up on a CPU. `--cache`
keeps its answers and times, so leave it out when comparing speeds on another machine.

The people are the same when the tagged words are. Credits are left out of that comparison, since
castlist cuts them before tagging; so are initials and punctuation, which its names tidy.
"""

import argparse
import json
import re
import time
from pathlib import Path

from castlist.core.text import Text
from castlist.models.folder import Models
from castlist.models.spec import DEFAULTS, read_specs
from castlist.names.mentions import find_mentions
from castlist.names.prose import prepare
from castlist.names.spelling import fold
from castlist.names.tagger import find_people


def run_pipeline(captions, cache):
    """Each caption's people and seconds."""
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    if missing := [caption for caption in captions if caption not in known]:
        import torch
        from transformers import pipeline

        torch.set_num_threads(1)
        spec = read_specs(DEFAULTS)["name_tagger"]
        tag = pipeline("ner", spec.repository, revision=spec.revision, aggregation_strategy="first")
        tag("Ada Okafor warms up.")
        for caption in missing:
            start = time.process_time()
            people = [
                caption[e["start"] : e["end"]] for e in tag(caption) if e["entity_group"] == "PER"
            ]
            known[caption] = people, time.process_time() - start
        if cache:
            cache.write_text(json.dumps(known))
    return [known[caption] for caption in captions]


def words(names):
    return {fold(word) for name in names for word in re.findall(r"\w{2,}", name)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captions", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--differences", action="store_true")
    given = parser.parse_args()
    captions = given.captions.read_text(encoding="utf-8").splitlines()[given.start :: given.every]
    theirs = run_pipeline(captions, given.cache)

    models = Models()
    find_mentions(models, [Text("caption", "Ada Okafor warms up.")])
    start = time.process_time()
    prepared = [prepare(caption) for caption in captions]
    found = find_people(models, prepared)
    seconds = time.process_time() - start

    same = 0
    for text, people, (reference, _) in zip(prepared, found, theirs, strict=True):
        ours = words(text[person.start : person.end] for person in people)
        expected = words(reference) & words([text])
        same += ours == expected
        if given.differences and ours != expected:
            print(f"{text}\n  only pipeline {expected - ours}\n  only castlist {ours - expected}")
    count, peer = len(captions), sum(seconds for _, seconds in theirs)
    print(
        f"pipeline {peer / count * 1000:.0f} ms a caption, castlist {seconds / count * 1000:.0f} ms"
    )
    print(f"{peer / seconds:.2f}x, with the same people in {same} of {count} ({same / count:.1%})")


if __name__ == "__main__":
    main()
