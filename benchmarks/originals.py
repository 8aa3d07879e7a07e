"""Run every command on files of DATA, and hash all of DATA before and after each.

    python benchmarks/originals.py DATA

Prints a line for each command, and exits with 1 if any file changed, came or went.
"""

import os
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

import typer
import xxhash
from browsing import reviewing
from PIL import Image
from timing import CASTLIST, timed

from castlist import Catalog
from castlist.cli.app import app
from castlist.export.formats import WRITERS


def state(data):
    """Each file's and folder's time, and each file's hash."""
    return {
        path: (
            path.stat().st_mtime_ns,
            path.is_file() and xxhash.xxh3_128(path.read_bytes()).digest(),
        )
        for path in data.rglob("*")
    }


def catalog_commands(data):
    photos, clips = data / "news/photos", sorted((data / "drama/clips").iterdir())[:12]
    media = [data / "tagged-photos", photos, data / "broadcast", data / "meetings", *clips]
    yield "label", *media, "--manifest", photos / "captions.csv", "--cast", data / "drama/cast"
    yield ("people",)
    yield "find", clips[0]
    yield ("review",)
    truth = (data / "drama/truth.csv").read_text().splitlines(keepends=True)
    Path("truth.csv").write_text("".join(truth[: 1 + len(clips)]))
    yield "evaluate", "characters", "truth.csv"
    one, two, *_ = (person.id for person in Catalog("castlist.db").people())
    rows = [row.id for row in Catalog("castlist.db").rows(person=one)]
    yield "name", one, "Ada Okafor"
    yield "confirm", "--person", two
    yield "reject", rows[1]
    yield "split", rows[2]
    yield "merge", one, two
    yield ("undo",)
    yield "add-face", data / "tagged-photos/cech.jpg", 0, 0, 20, 20
    yield "person", one, "--born", "1950"
    turn = max(Catalog("castlist.db").rows(clips[0]), key=lambda row: row.end - row.start)
    yield "cut", turn.id, (turn.start + turn.end) / 2
    yield "transcribe", clips[0]
    yield "transcript", clips[0]
    yield "correct", clips[0], Catalog("castlist.db").transcript(clips[0])[0].id, "--words", "Yes."
    yield ("files",)
    yield ("history",)
    yield "export", "--format", "table", "--output", "table.csv"
    yield "import", "table.csv"
    Image.open(data / "tagged-photos/cech.jpg").save("print.pdf")
    yield "extract", "print.pdf", "--output", "extracted"
    for form in WRITERS:
        yield "export", "--format", form, "--suggested", "--output", f"exported-{form}"
    yield "ignore", two
    yield "unignore", two
    yield "forget", one, "--yes"
    yield "remove", data / "tagged-photos", "--yes"


def research_commands(data):
    news, pairs, features = data / "news", data / "pairs/train", data / "mavceleb/v1.npz"
    yield ("models",)
    yield "align", news / "items.jsonl", "--embeddings", news / "faces.npy", "--output", "a.jsonl"
    yield "evaluate", "links", "a.jsonl", news / "truth.jsonl"
    for link, file in ("voices/Ada/a_0000001.wav", "0000.opus"), ("faces/Ada/a/1.jpg", "0000.jpg"):
        Path(link).parent.mkdir(parents=True)
        Path(link).symlink_to(pairs / file)
    yield "list-pairs", "--voices", "voices", "--faces", "faces", "--output", "pairs.csv"
    yield "embed", "pairs.csv", "--output", "pairs.npz"
    yield (
        "train",
        features,
        "--where",
        "identity=id0001",
        "--where",
        "identity=id0002",
        "--output",
        "m",
    )
    held_out = "--where", "identity=id0003", "--where", "identity=id0004"
    yield "evaluate", "pairs", features, *held_out, "--joint", "m"


def main(data):
    before, ran, changed = state(data), set(), False
    for commands in catalog_commands, research_commands:
        for name, *arguments in commands(data):
            if name == "review":
                with reviewing("castlist.db") as address:
                    urlopen(address).read()
            else:
                timed(*CASTLIST, name, *arguments)
            after = state(data)
            different = {path for path, _ in before.items() ^ after.items()}
            print(name, f"changed {sorted(different)}" if different else "changed nothing")
            before, changed = after, changed or bool(different)
            ran.add(name)
    if left := set(typer.main.get_command(app).commands) - ran:
        sys.exit(f"not run: {', '.join(left)}")
    print(f"{len(before):,} files and folders")
    sys.exit(changed)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)
        main(folder)
