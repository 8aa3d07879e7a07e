"""Measure who is named in a TV drama, from one portrait of each character.

    python benchmarks/link_drama.py ../shared WORK [MEASURE...]

WORK keeps the catalogs. A second run links again without scanning. Needs ffmpeg.
"""

import csv
import json
import runpy
from functools import cache

from link_people import ffmpeg, label, main

from castlist import Catalog
from castlist.people.load import load

CASTS = 5


@cache
def scorer(shared):
    return runpy.run_path(str(shared / "tools/score.py"))["drama"]


def truth_of(shared):
    with (shared / "data/drama/truth.csv").open(newline="") as table:
        return list(csv.DictReader(table))


def scanned(shared, work):
    """The catalog of the clips with no cast, which every measure starts from."""
    scan = work.parent / "clips"
    if not scan.with_suffix(".db").exists():
        label(scan, shared / "data/drama/clips")
    return scan.with_suffix(".db")


def scored(shared, work, records, truth):
    """The data's own scores, and how many voices have a sure name that is not heard in the clip."""
    (work / "rows.jsonl").write_text("\n".join(map(json.dumps, records)))
    with (work / "truth.csv").open("w", newline="") as table:
        writer = csv.DictWriter(table, truth[0])
        writer.writeheader()
        writer.writerows(truth)
    heard = {clip["file"]: clip["speakers"].split("|") for clip in truth}
    wrong = [
        row["confidence"]
        for row in records
        if row["kind"] == "voice" and row["name"]
        if row["name"] not in heard.get(row["file"].rpartition("/")[2], [row["name"]])
    ]
    return scorer(shared)(work / "rows.jsonl", work / "truth.csv") | {
        "wrong turns": len(wrong),
        "wrong above 0.9": sum(confidence > 0.9 for confidence in wrong),
    }


def with_cast(shared, work, cast):
    return label(work, shared / "data/drama/clips", scanned(shared, work), cast=cast)


def own_cast(shared, work):
    rows = with_cast(shared, work, shared / "data/drama/cast")
    return scored(shared, work, [row.record() for row in rows], truth_of(shared))


def take_cast(shared, catalog, folder, number):
    """For each character, the middle frame of a track that speaks in a clip where only they do.

    Each cast takes the next of those tracks, by their ids. Yields the clips that it used.
    """
    with catalog.database.read() as db:
        loaded, ids = load(db), dict(db.execute("SELECT n, id FROM rows"))
    tracks = {ids[loaded.rows[n][0]]: track for n, track in loaded.collection.faces.tracks.items()}
    speaker = {clip["file"]: clip["speakers"] for clip in truth_of(shared)}
    rows = sorted((row for row in catalog.rows() if row.speaking), key=lambda row: row.id)
    folder.mkdir(exist_ok=True)
    for portrait in sorted((shared / "data/drama/cast").iterdir()):
        own = [row for row in rows if speaker.get(row.file.name) == portrait.stem == row.name]
        row = own[number % len(own)]
        track = tracks[row.id]
        time, (x, y, w, h) = (each[len(each) // 2] for each in (track.times, track.boxes))
        crop = f"crop=iw*{min(2 * w, 1)}:ih*{min(2 * h, 1)}:iw*{x - w / 2}:ih*{y - h / 2}"
        frame = "-ss", time, "-i", row.file, "-frames:v", 1
        ffmpeg(*frame, "-vf", crop, "-q:v", 2, folder / portrait.name)
        yield row.file.name


def other_casts(shared, work):
    with_cast(shared, work, shared / "data/drama/cast")
    catalog, figures = Catalog(work.with_suffix(".db")), []
    for number in range(CASTS):
        cast, sources = work / f"cast{number}", work / f"sources{number}.json"
        if not sources.exists():
            sources.write_text(json.dumps(list(take_cast(shared, catalog, cast, number))))
        truth = [
            clip | {"portrait_source": "yes" * (clip["file"] in json.loads(sources.read_text()))}
            for clip in truth_of(shared)
        ]
        named = label(cast, shared / "data/drama/clips", scanned(shared, work), cast=cast)
        figures.append(scored(shared, work, [row.record() for row in named], truth))
    return {key: [each[key] for each in figures] for key in figures[0]}


def no_picture(shared, work):
    """Every third clip is sound alone, and only those are scored."""
    clips, cast = sorted((shared / "data/drama/clips").iterdir()), shared / "data/drama/cast"
    for clip in clips[2::3]:
        ffmpeg("-i", clip, "-vn", "-c", "copy", work / clip.name)
    rows = label(work, [work, *sorted({*clips} - {*clips[2::3]})], cast=cast)
    truth = [clip for clip in truth_of(shared) if (work / clip["file"]).exists()]
    return scored(shared, work, [row.record() for row in rows], truth)


def mixed_catalog(shared, work):
    """The rows of the drama and the captioned news photos together."""
    photos, cast = shared / "data/news/photos", shared / "data/drama/cast"
    return label(work, photos, scanned(shared, work), manifest=photos / "captions.csv", cast=cast)


def with_strangers(shared, work):
    rows, drama = mixed_catalog(shared, work), shared / "data/drama"
    characters = {portrait.stem for portrait in (drama / "cast").iterdir()}
    taken = [row for row in rows if row.name in characters and drama not in row.file.parents]
    figures = scored(shared, work, [row.record() for row in rows], truth_of(shared))
    return figures | {"strangers named": len(taken)}


if __name__ == "__main__":
    main(__doc__, [own_cast, other_casts, no_picture, with_strangers])
