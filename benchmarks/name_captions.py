"""Draw name captions on clips of one speaker, and count those that `castlist label` names.

    python benchmarks/name_captions.py ../shared/data/talking

Each person gets one style. Four get a decoy, such as a headline, whose name they must not take.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import chain, cycle
from pathlib import Path
from typing import NamedTuple

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from castlist.media.examine import probe
from castlist.names.aliases import name_key

NAMES = """Ada Okafor; Tomasz Wiśniewski; Mei Ling Tan; Carlos Mendes; Priya Raman; John O'Brien;
Fatima al-Sayed; Henrik Lund; Grace Park; Kwame Mensah; Sofia Rossi; Will Baker; Yuki Tanaka;
Anna van der Berg; José Álvarez; Hope Winters; Dmitri Volkov; Leila Haddad; Sam Green; Nia Dlamini;
Pierre Dubois; Arjun Nair; Chloe McDonald; Omar Farouk; Ingrid Olsen; Luis Ortega; Ruth Stone"""
SIZE = 640, 360


class Style(NamedTuple):
    text: str
    font: str = "DejaVuSans"
    height: float = 0.055
    place: tuple[float, float] = (0.06, 0.78)
    ink: str = "white"
    bar: str | None = None
    outline: int = 0
    shown: str = "gte(t,0)"
    across: str = "0"


CAPTIONS = {
    "bar and title": Style("{name}\nMarine biologist", "DejaVuSans-Bold", bar="#12306b"),
    "capitals on white": Style("{NAME}", "DejaVuSans-Bold", ink="black", bar="white"),
    "outlined": Style("{name}", outline=1, place=(0.3, 0.86)),
    "for one second": Style("{name}", bar="#a01818", shown="between(t,0.7,1.7)"),
    "title after a bar": Style("{name} | Head of Research", height=0.045, bar="#000000a0"),
    "serif with a comma": Style("Dr. {name}, historian", "DejaVuSerif", ink="#ffe060", outline=1),
    "small corner label": Style("{name}", height=0.033, place=(0.01, 0.94), bar="#00000090"),
    "bare": Style("{NAME}\nTeacher, Leeds", "DejaVuSerif-Bold", 0.05, (0.04, 0.8)),
    "sliding in": Style("{name}", "DejaVuSans-Oblique", bar="#106050", across="min(0,W*(2*t-1))"),
}
DECOYS = {
    "headline": Style("POLICE QUESTION {NAME} OVER FIRE", height=0.045, bar="#a01818"),
    "ticker": Style("{name}", bar="black", across="W*(0.7-t/4)"),
    "credit": Style("Directed by\n{name}", outline=1),
    "subtitle": Style("I never met {name}.", outline=1, place=(0.2, 0.88)),
}


def overlay(style: Style, name: str) -> Image.Image:
    image = Image.new("RGBA", SIZE)
    draw = ImageDraw.Draw(image)
    font = Path(get_data_path(), "fonts/ttf", f"{style.font}.ttf")
    text = style.text.format(name=name, NAME=name.upper())
    place = style.place[0] * SIZE[0], style.place[1] * SIZE[1]
    options = {"font": ImageFont.truetype(font, style.height * SIZE[1])}
    if style.bar:
        left, top, right, bottom = draw.textbbox(place, text, **options)
        draw.rectangle((left - 8, top - 5, right + 8, bottom + 5), style.bar)
    draw.text(place, text, style.ink, stroke_width=style.outline, stroke_fill="black", **options)
    return image


def burn(clip: Path, style: Style, name: str, target: Path) -> None:
    picture = target.parent.with_suffix(".png")
    overlay(style, name).save(picture)
    width, height = SIZE
    graph = (
        f"[0]scale=-2:{height},setsar=1,pad={width}:{height}:-1:-1:#506070[v];"
        f"[v][1]overlay=x='{style.across}':enable='{style.shown}'"
    )
    inputs = "-i", clip, "-i", picture, "-filter_complex", graph
    output = "-map_metadata", "-1", "-preset", "veryfast", "-crf", "26", target
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *inputs, *output], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talking", type=Path)
    clips = sorted(parser.parse_args().talking.glob("*/*"))
    # One clip of each person. Two of GRID's show the same man.
    people = {c.stem[:11]: c for c in clips if probe(c).duration >= 2 and "id2" not in c.stem}
    styles = chain(DECOYS.items(), cycle(CAPTIONS.items()))
    trials = list(zip(people.values(), styles, map(str.strip, NAMES.split(";")), strict=False))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "clips")
        folder.mkdir()
        for index, (clip, (_, style), name) in enumerate(trials):
            burn(clip, style, name, folder / f"{index}.mp4")
        castlist, catalog = [sys.executable, "-m", "castlist"], folder.with_suffix(".db")
        subprocess.run([*castlist, "label", folder, "--catalog", catalog], check=True)
        export = [*castlist, "export", "--format", "jsonl", "--catalog", catalog]
        rows = list(map(json.loads, subprocess.check_output(export).splitlines()))
    right = {True: [], False: []}
    for index, (_, (kind, _), name) in enumerate(trials):
        faces = [
            row for row in rows if row["kind"] == "face" and Path(row["file"]).stem == str(index)
        ]
        given = {name_key(row["name"]) for row in faces if row["name"]}
        right[kind in CAPTIONS].append(
            given == {name_key(name)} if kind in CAPTIONS else name_key(name) not in given
        )
        print(f"{kind:20} {name:20} {'ok' if right[kind in CAPTIONS][-1] else given or 'unnamed'}")
    print(f"named: {sum(right[True])} of {len(right[True])}")
    print(f"decoys passed over: {sum(right[False])} of {len(right[False])}")


if __name__ == "__main__":
    main()
