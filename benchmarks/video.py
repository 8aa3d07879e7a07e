"""How long `castlist label` takes on a video, beside what ffmpeg takes only to decode it.

    python benchmarks/video.py ../shared/data/broadcast/split-screen-interview.mp4 --minutes 10

The clip is looped to that length by stream copy. Run it with --minutes 1 and 60 to see that a
worker's memory does not grow. Prints one JSON object.
"""

import argparse
import json
import tempfile
from pathlib import Path

from timing import CASTLIST, timed

FFMPEG = "ffmpeg", "-nostdin", "-v", "error"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clip", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        video, catalog = Path(folder, "0001.mp4"), Path(folder, "castlist.db")
        looped = "-stream_loop", -1, "-i", options.clip, "-t", 60 * options.minutes
        timed(*FFMPEG, *looped, "-c", "copy", video)
        results = {
            "ffmpeg": timed(*FFMPEG, "-threads", 1, "-i", video, "-f", "null", "-")[1],
            "castlist": timed(*CASTLIST, "label", video, "--catalog", catalog)[1],
        }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
