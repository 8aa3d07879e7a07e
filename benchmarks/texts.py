"""Write the cases of text-cases.txt as JSON lines, for a scorer that builds a file for each.

python benchmarks/texts.py [--half development|held-out|fresh] > cases.jsonl
"""

import argparse
import json
from pathlib import Path

HALVES = ("development", "held-out", "fresh")


def cases():
    lines = Path(__file__).with_name("text-cases.txt").read_text(encoding="utf-8").splitlines()
    for line in lines:
        if line.startswith(("#", "[")):
            half = line.strip("[]")
            continue
        language, kind, people, text = line.split(" | ", 3)
        names = [None if name == "-" else name for name in people.split("; ")]
        case = {"kind": kind, "lang": language, "people": names, "half": half}
        if kind == "talk":
            yield case | {"turns": [[int(turn[0]), turn[3:]] for turn in text.split(" // ")]}
        else:
            yield case | {"text": text}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES)
    half = parser.parse_args().half
    for case in cases():
        if half in (None, case["half"]):
            print(json.dumps(case))
