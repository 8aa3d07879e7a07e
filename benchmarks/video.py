"""How long `castlist label` takes on a video, beside what ffmpeg takes only to decode it.

    python benchmarks/video.py ../shared/data/broadcast/split-screen-interview.mp4 --minutes 10

The clip is looped to that length by stream copy. Run it with --minutes 1 and 60 to see that a
worker's memory does not grow.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the largest process, be it the command or one of its workers."""

    def __str__(self) -> str:
        return f"{self.wall:7.1f} s  {self.cpu:7.1f} s of CPU  {self.megabytes:6.0f} MB"


def cost(*command: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command[0]} failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, kilobytes / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--jobs", type=int, help="default: a worker for each core")
    arguments = parser.parse_args()
    jobs = ["--jobs", arguments.jobs] if arguments.jobs else []
    ffmpeg = "ffmpeg", "-nostdin", "-v", "error"
    with tempfile.TemporaryDirectory() as folder:
        video, catalog = Path(folder, "video", "0001.mp4"), Path(folder, "castlist.db")
        video.parent.mkdir()
        looped = "-stream_loop", -1, "-i", arguments.clip, "-t", 60 * arguments.minutes
        cost(*ffmpeg, *looped, "-c", "copy", video)
        decoding = cost(*ffmpeg, "-threads", 1, "-i", video, "-f", "null", "-")
        label = cost(sys.executable, "-m", "castlist", "label", video, "--catalog", catalog, *jobs)
    print(f"ffmpeg, one thread {decoding}")
    print(f"castlist label     {label}")
    print(
        f"ratio              {label.wall / decoding.wall:7.2f}    {label.cpu / decoding.cpu:7.2f}"
    )


if __name__ == "__main__":
    main()
