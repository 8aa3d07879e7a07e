"""How often a caption's position cues go to the right name.

    python benchmarks/positions.py CAPTIONS_FOLDER [--half development|held-out] [--errors]

The labels, in position-labels.csv, are model-labelled. A place is right when the name, its side
and its rank all are. A caption is right when all its places are and no other is reported.
"""

import argparse
from pathlib import Path

from castlist.core.text import Text
from castlist.media.tables import read_table
from castlist.models.folder import Models
from castlist.names.aliases import name_key
from castlist.names.mentions import find_mentions

LABELS = Path(__file__).with_name("position-labels.csv")


def letters(name):
    """Tokenised captions have spaces inside names."""
    return name_key(name).replace(" ", "")


def labelled(folder, half):
    """Each caption of the half, with its set of (name, place)."""
    for _, cells in read_table(LABELS, ("file", "line", "half", "places")).rows:
        if cells["half"] == half:
            lines = (folder / cells["file"]).read_text(encoding="utf-8").splitlines()
            caption, places = lines[int(cells["line"]) - 1], set()
            for label in cells["places"].split():
                span, place = label.split(":")
                start, end = map(int, span.split("-"))
                places.add((letters(caption[start:end]), place))
            yield caption, places


def reported(mentions):
    sided = ((m.name, m.place) for m in mentions if m.place and m.place.side)
    return {
        (letters(name), "C" if p.side == "centre" else f"{p.side[0].upper()}{p.rank + 1}")
        for name, p in sided
    }


def score(models, folder, half, errors=False):
    captions, truth = zip(*labelled(folder, half), strict=True)
    found = [reported(m) for m in find_mentions(models, [Text("caption", c) for c in captions])]
    for caption, expected, got in zip(captions, truth, found, strict=True):
        if errors and expected != got:
            print(f"{caption}\n  missed {expected - got}\n  wrong {got - expected}")
    right = sum(len(a & b) for a, b in zip(truth, found, strict=True))
    return {
        "captions right": (sum(a == b for a, b in zip(truth, found, strict=True)), len(truth)),
        "places found": (right, sum(map(len, truth))),
        "reported places right": (right, sum(map(len, found))),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=["development", "held-out"], default="development")
    parser.add_argument("--errors", action="store_true")
    given = parser.parse_args()
    for what, (count, total) in score(Models(), given.folder, given.half, given.errors).items():
        print(f"{what}: {count} of {total} ({count / total:.1%})")
