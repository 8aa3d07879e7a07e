"""What a folder's name does to the face that runs through it."""

import shutil

from albums import portraits

from castlist import Catalog


def library(data, models, home, folder):
    (home / "media" / folder).mkdir(parents=True)
    for number, photo in enumerate(portraits(data, "Tony Blair", 3)):
        shutil.copyfile(photo, home / "media" / folder / f"IMG_{number}.jpg")
    catalog = Catalog(home / "castlist.db", models)

    def label(**options):
        catalog.label(home / "media", jobs=1, **options)
        return {row.name for row in catalog.rows()} - {None}

    return label


def test_paths_can_be_turned_off_and_that_is_kept(data, model_folder, tmp_path):
    label = library(data, model_folder, tmp_path, "Oliver Nakamura")
    assert label() == {"Oliver Nakamura"}
    assert label(path_names=False) == set()
    assert label() == set()
    assert label(path_names=True) == {"Oliver Nakamura"}


def test_a_place_names_nobody(data, model_folder, tmp_path):
    assert library(data, model_folder, tmp_path, "Taj Mahal/Ayia Napa")() == set()
