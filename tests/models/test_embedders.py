"""Two face embedders that share no crop, metric or range of scores, through the whole product."""

import csv
import shutil

from albums import PEOPLE, portraits
from embedders import dlib_fixture  # noqa: F401

from castlist import Catalog
from castlist.models.folder import Models


def test_both_embedders_name_the_same_people(data, model_folder, dlib_folder, tmp_path):
    folders = model_folder, dlib_folder
    assert len({Models(folder).fingerprint("face_embedder") for folder in folders}) == 2
    (photos := tmp_path / "photos").mkdir()
    expected, captions = {}, [("file", "names")]
    for person, count in PEOPLE.items():
        for number, photo in enumerate(portraits(data, person, count)):
            shutil.copyfile(photo, photos / (file := f"{len(expected)}.jpg"))
            expected[file] = {person}
            if number:  # each one's first photo has only the face to go by
                captions.append((file, person))
    for stranger in ("Colin Powell", "Gerhard Schroeder"):
        shutil.copyfile(portraits(data, stranger, 1)[0], photos / (file := f"{len(expected)}.jpg"))
        expected[file] = set()
    with (manifest := photos / "names.csv").open("w", newline="") as table:
        csv.writer(table).writerows(captions)

    for number, folder in enumerate(folders):
        catalog = Catalog(tmp_path / f"{number}.db", folder)
        catalog.label(photos, manifest=manifest, jobs=1)
        found = {file: {row.name for row in catalog.rows(photos / file)} for file in expected}
        assert all(found.values())
        assert {file: names - {None} for file, names in found.items()} == expected, folder
