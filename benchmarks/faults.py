"""What survives being killed, and being given damaged files.

    python benchmarks/faults.py DATA kills [--count 200]
    python benchmarks/faults.py DATA damage [--count 1000]

Prints one JSON object, and exits with 1 if anything was lost.
"""

import argparse
import json
import logging
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from timing import CASTLIST

from castlist import Catalog

MEMORY_CAP = 3 * 2**30


def sources(data):
    """Small real files of as many formats as there are."""
    patterns = ("tagged-photos/*.*", "news/photos/2002/09/01/big/*", "readers/*-0002.opus")
    patterns += ("talking/lrs3/*", "talking/grid/b*", "drama/clips/*_00*", "meetings/trn02.flac")
    found = (sorted(data.glob(p), key=lambda path: path.stat().st_size)[:10] for p in patterns)
    return [path for paths in found for path in paths]


def killed(work, after):
    """Run `work` in a process group of its own, and kill it so long after its first line.

    Returns whether it was still at work, and the other lines that it wrote.
    """
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.setpgid(0, 0)
        # Its orphaned workers would complain at length.
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        try:
            work(lambda line: os.write(writing, f"{line}\n".encode()))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading, encoding="utf-8") as lines:  # noqa: PTH123
        lines.readline()
        time.sleep(after)
        os.kill(child, signal.SIGKILL)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) > 0:
            sys.exit("a scan or a decision failed by itself, after an earlier kill")
        return status < 0, list(filter(None, lines.read().splitlines()))


def kills(data, count, home):
    """Every other try hits a scan of new photos, and the rest a run of decisions."""
    chance, folder = random.Random(0), home / "photos"
    waiting = sorted((data / "news/photos").rglob("*.jpg"))
    folder.mkdir()

    def add_photos(number):
        for _ in range(min(number, len(waiting))):
            shutil.copyfile(waiting.pop(), folder / f"{len(waiting)}.jpg")

    def label():
        subprocess.run([*CASTLIST, "label", folder], cwd=home, check=True, capture_output=True)

    add_photos(30)
    label()
    catalog, acknowledged = Catalog(home / "castlist.db"), {}
    catalog.name_rows(next(catalog.rows()).id, "Warm Start")
    report = dict.fromkeys(["in_scans", "in_decisions", "in_a_transaction", "damaged", "lost"], 0)

    def scan(say):
        """Until its first photo is stored, a scan only starts its workers."""
        catalog.label(folder, progress=lambda what, done, total: done and say(""))

    def decide(say):
        say("")
        unsettled = [row.id for row in catalog.rows() if row.status != "confirmed"]
        for row in chance.sample(unsettled, len(unsettled)):
            catalog.name_rows(row, name := f"Person {row}")
            say(f"{row}\t{name}")

    journal = Path(f"{catalog.path}-journal")
    for during, work in islice(cycle([("in_scans", scan), ("in_decisions", decide)]), 5 * count):
        if report["in_scans"] + report["in_decisions"] == count:
            break
        add_photos(6 * (work is scan))
        began = time.time()
        at_work, lines = killed(work, chance.uniform(0, 0.3))
        report[during] += at_work
        report["in_a_transaction"] += journal.exists() and journal.stat().st_mtime >= began
        acknowledged.update(line.split("\t") for line in lines)
        with closing(sqlite3.connect(catalog.path)) as db:
            report["damaged"] += db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
        confirmed = {row.id: row.name for row in catalog.rows() if row.status == "confirmed"}
        report["lost"] += len(acknowledged.items() - confirmed.items())
    with closing(sqlite3.connect(catalog.path)) as db:
        (report["photos_stored"],) = db.execute("SELECT count(*) FROM files").fetchone()
    label()
    report |= {"photos": len(list(folder.iterdir())), "acknowledged": len(acknowledged)}
    too_few = report["in_scans"] + report["in_decisions"] < count
    return report, report["damaged"] or report["lost"] or too_few


def damage(data, count, home):
    """Half of the copies are cut short, and half have up to 30 bits flipped, mostly early on."""
    chance, folder, good = random.Random(0), home / "media", sources(data)
    folder.mkdir()
    for number, source in enumerate(good):
        shutil.copyfile(source, folder / f"good-{number}{source.suffix}")
    for number in range(count):
        source = chance.choice(good)
        content = bytearray(source.read_bytes())
        if number % 2:
            del content[int(len(content) * chance.random() ** 2) :]
        else:
            for _ in range(chance.randint(1, 30)):
                content[int(len(content) * chance.random() ** 4)] ^= 1 << chance.randrange(8)
        (folder / f"{number}{source.suffix}").write_bytes(content)
    done = subprocess.run(
        [*CASTLIST, "label", folder],
        cwd=home,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
    )
    with closing(sqlite3.connect(home / "castlist.db")) as db:
        (stored,) = db.execute(
            "SELECT count(*) FROM files WHERE instr(path, CAST('/good-' AS BLOB))"
        ).fetchone()
    # A damaged copy's sound may rightly be matched with its original's.
    lines = [line for line in done.stderr.splitlines() if "the same event" not in line]
    faults = ("Traceback", "took over", "crashed", "could not be processed", "/good-")
    unexpected = [line for line in lines if any(fault in line for fault in faults)]
    report = {"damaged": count, "reported": len(lines), "good": len(good), "good_stored": stored}
    return report | {"unexpected": unexpected}, unexpected or stored != len(good)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("trial", choices=["kills", "damage"])
    parser.add_argument("--count", type=int)
    options = parser.parse_args()
    logging.disable()
    trial, count = (kills, 200) if options.trial == "kills" else (damage, 1000)
    with tempfile.TemporaryDirectory() as home:
        report, failed = trial(options.data, options.count or count, Path(home).resolve())
    print(json.dumps(report, indent=2))
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
