"""Time a Dask scheduler with a worker process a core beside the local pool, and compare catalogs.

    python benchmarks/cluster.py NEWS/photos [--count 600]

A third run loses a worker midway. Prints one JSON object.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

from distributed import Client
from photos import copy_news
from timing import CASTLIST, THREAD_LIMITS, timed

from castlist import Catalog
from castlist.core.cores import cores


def start(stack, *arguments):
    process = subprocess.Popen(
        [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"],
        stderr=subprocess.DEVNULL,
        env=os.environ | dict.fromkeys(THREAD_LIMITS, "1"),
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("--count", type=int, help="use the first N; default: all")
    options = parser.parse_args()
    results, address = {}, f"tcp://127.0.0.1:{(port := free_port())}"
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        paths = copy_news(options.photos / "captions.csv", options.count, home / "photos")

        def label(name, *more):
            given = home / "photos", "--manifest", home / "photos/captions.csv"
            results[name] = timed(*CASTLIST, "label", *given, "--catalog", home / name, *more)[1]
            return [row.record() for row in Catalog(home / name).rows(min_confidence=0)]

        local = label("local")
        start(stack, "scheduler", "--port", str(port), "--dashboard-address", "127.0.0.1:0")
        worker = (
            "worker",
            address,
            "--nthreads",
            "1",
            "--no-nanny",
            "--dashboard-address",
            "127.0.0.1:0",
        )
        workers = [start(stack, *worker) for _ in range(cores())]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(len(workers), timeout=60)
        same = label("cluster", "--scheduler", address) == local
        threading.Timer(results["cluster"]["seconds"] / 2, workers[0].kill).start()
        survived = label("one killed", "--scheduler", address) == local
    share = round(100 * results["local"]["seconds"] / results["cluster"]["seconds"])
    checks = {"photos": len(paths), "share": share, "same": same, "same_after_kill": survived}
    print(json.dumps(results | checks, indent=2))


if __name__ == "__main__":
    main()
