"""A pair list of a whole corpus, with the split that the PINs benchmarks prescribe."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from castlist.core.saving import replacing
from castlist.evaluate.trial_lists import read_splits, read_trial_list
from castlist.joint.corpora import Corpus, person_and_video


def write_pair_list(
    path: Path, corpus: Corpus, splits: Path | None = None, held_out: Sequence[Path] = ()
) -> int:
    """Count the pairs written. A video that is tested on is kept out of the split `train`.

    Those are the videos of the `held_out` lists, and of the people in other splits: one video may
    show several people. Training people's recordings from them are `seen-heard`.
    """
    parts = read_splits(splits) if splits else {}
    lists = map(read_trial_list, held_out)
    tried = {person_and_video(file)[1] for trials in lists for file in trials.voices + trials.faces}
    rows = corpus.pairs()
    for row in rows:
        names = corpus.spellings(row["identity"])
        unlisted = "train" if held_out and not splits else ""
        row["split"] = next((parts[name] for name in names if name in parts), unlisted)
    tried |= {row["video"] for row in rows if row["split"] not in ("train", "")}
    for row in rows:
        if row["split"] == "train" and row["video"] in tried:
            row["split"] = "seen-heard"
    text = io.StringIO()
    filled = [name for name in rows[0] if any(row[name] for row in rows)]
    writer = csv.DictWriter(text, filled, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    with replacing(path) as file:
        file.write(text.getvalue().encode(errors="surrogateescape"))
    return len(rows)
