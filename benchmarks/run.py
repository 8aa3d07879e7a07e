"""Run castlist and its peers in turn, and write the table and the plot of docs/benchmarks.md.

    python benchmarks/run.py DATA WORK [--senko PYTHON] [--face-recognition PYTHON]

`--only PART...` refreshes some rows and keeps the others. Each part's result is kept in WORK.
A peer that is not given is left out. Run nothing else meanwhile.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from timing import timed

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs/benchmarks.md"
TABLE = re.compile(r"(?<=\|--:\|---\|--:\|--:\|\n)((?:\|.*\n)+)")
PHOTO_PEERS = {"loop": "plain loop", "opencv": "OpenCV", "face_recognition": "face_recognition"}


class Line(NamedTuple):
    work: str
    through: str
    ours: dict
    peer: str = ""
    theirs: dict | None = None

    @property
    def ratio(self):
        return self.theirs["seconds"] / self.ours["seconds"]


def parts(options):
    """Each part's script and arguments."""
    data, work = options.data, options.work
    photos, clip = data / "news/photos", data / "broadcast/split-screen-interview.mp4"
    senko = ["--senko", options.senko] if options.senko else []
    dlib = ["--face-recognition", options.face_recognition] if options.face_recognition else []
    return {
        "photos": ["photos.py", photos / "captions.csv", "--large", 100, *dlib],
        "few-photos": ["photos.py", photos / "captions.csv", "--news", 20, "--large", 0, *dlib],
        "speech": ["speech.py", data / "readers", "--minutes", 60, *senko],
        "short-speech": ["speech.py", data / "readers", "--minutes", 1, *senko],
        "video": ["video.py", clip, "--minutes", 10],
        "short-video": ["video.py", clip, "--minutes", 1],
        "small": ["small.py", photos],
        "cluster": ["cluster.py", photos],
        "large": ["catalog.py", photos, work / "large.db", "--faces", 100_000],
        "page": ["review.py", work / "large.db"],
        "commands": ["commands.py", work / "large.db"],
        "huge": ["catalog.py", photos, work / "huge.db", "--faces", 1_000_000],
    }


def lines(part, result):
    if part.endswith("photos"):
        for kind, each in result.items():
            what = "news photos" if kind == "news" else "JPEGs of 12 to 24 megapixels"
            for key, peer in PHOTO_PEERS.items():
                if key in each:
                    work = f"label {each['photos']:,} {what}"
                    yield Line(work, "command", each["castlist"], peer, each[key])
    elif part.endswith("speech"):
        work = f"label {result['minutes']:g} min of speech"
        yield Line(work, "command", result["castlist"], "senko", result.get("senko"))
    elif part.endswith("video"):
        work = f"label {10 if part == 'video' else 1} min of video"
        yield Line(work, "command", result["castlist"], "ffmpeg, only decoding", result["ffmpeg"])
    elif part == "cluster":
        work = f"label {result['photos']:,} photos on Dask"
        yield Line(work, "command", result["cluster"], "the local pool", result["local"])
    elif part == "small":
        yield Line("`--help`", "command", result["help"])
        yield Line("label 1,200 photos again, unchanged", "command", result["unchanged"])
        yield Line("label 1,200 photos again, moved", "command", result["moved"])
        yield Line("1,200 photos: list people", "command", result["people"])
        yield Line("1,200 photos: find by name", "command", result["find"])
    elif part == "page":
        for what in ("first view", "a decision", "a whole sheet", "the Files view"):
            yield Line(f"100,000 faces: {what}", "page", {"seconds": result[what]["median"] / 1000})
    elif part == "commands":
        for what, cost in result.items():
            yield Line(f"100,000 faces: {what}", "command", cost)
    else:
        size = f"{result['faces']:,} faces"
        yield Line(f"{size}: link everything", "Python", result["link"])
        yield Line(f"{size}: label 100 more photos", "command", result["add"])
        yield Line(
            f"{size}: `people`'s first line", "command", {"seconds": result["people starts"]}
        )
        for what, milliseconds in result["milliseconds"].items():
            yield Line(f"{size}: {what}", "Python", {"seconds": milliseconds / 1000})


def duration(cost):
    seconds = cost["seconds"]
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def cells(line):
    peak = f"{line.ours['megabytes']:,}" if "megabytes" in line.ours else ""
    peer = [line.peer, duration(line.theirs), f"{line.ratio:.2f}×"] if line.theirs else [""] * 3
    return [line.work, line.through, duration(line.ours), peak, *peer]


def refreshed(body, found):
    """The table's rows, with those of each piece of work that was measured replaced."""
    old, new = defaultdict(list), defaultdict(list)
    for text in body.splitlines():
        row = [cell.strip() for cell in text.split("|")[1:-1]]
        old[row[0], row[1]].append(row)
    for line in found:
        new[line.work, line.through].append(cells(line))
    return [row for rows in (old | new).values() for row in rows]


def plot(rows, path):
    compared = {
        f"{work.removeprefix('label ')}, beside {peer}": float(ratio.removesuffix("×"))
        for work, *_, peer, _, ratio in reversed(rows)
        if ratio
    }
    figure = Figure(figsize=(9, 0.8 + 0.36 * len(compared)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(compared), list(compared.values()), color="#14655c")
    axes.bar_label(bars, fmt="%.2f×", padding=3)
    axes.axvline(1, color="#555555", linewidth=1)
    axes.set_xlabel("the peer's time over castlist's")
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--senko", metavar="PYTHON", help="a Python that has it")
    parser.add_argument("--face-recognition", metavar="PYTHON", help="a Python that has it")
    parser.add_argument("--only", nargs="*", metavar="PART")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    found, known = [], parts(options)
    if unknown := set(options.only or ()) - set(known):
        parser.error(f"{', '.join(unknown)}: the parts are {', '.join(known)}")
    for part, (script, *arguments) in known.items():
        kept = options.work / f"{part}.json"
        if options.only is None or part in options.only:
            print(f"running {part}", file=sys.stderr)
            kept.write_text(timed(sys.executable, HERE / script, *arguments)[0])
        if kept.exists():
            found += lines(part, json.loads(kept.read_text()))
    before, body, after = TABLE.split(PAGE.read_text(encoding="utf-8"))
    rows = refreshed(body, found)
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    PAGE.write_text(before + body + after, encoding="utf-8")
    plot(rows, PAGE.with_suffix(".png"))


if __name__ == "__main__":
    main()
