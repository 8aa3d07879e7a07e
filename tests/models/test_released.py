"""Model folders, catalogs and joint models that a release made go on working."""

import os
import pickle
import re
import shutil

import msgspec
import pytest
from embedders import dlib_fixture  # noqa: F401

from castlist.core.calibration import Calibration
from castlist.models.folder import Models
from castlist.models.runtime import CPU, rewrites
from castlist.models.spec import DEFAULTS, read_specs
from castlist.store import settings

# The fingerprints that catalogs of formats 1 and 2 hold, if they were made with the defaults.
SFACE, LARGE_MARGIN = "eab1914a36e9093f", "be710c37256b4521"
EARLIER_FILE = "Wespeaker/wespeaker-voxceleb-campplus-LM/voxceleb_CAM++_LM.onnx"
TODAYS = read_specs(DEFAULTS)["voice_embedder"]


@pytest.fixture
def default_voice(model_folder, tmp_path):
    """The test models, but for the voice embedder, which is left to the defaults."""
    (folder := tmp_path / "models").mkdir()
    for file in model_folder.glob("*.*"):
        if file.name != "models.toml":
            (folder / file.name).symlink_to(file)
    listing = (model_folder / "models.toml").read_text()
    (folder / "models.toml").write_text(re.sub(r"\[voice_embedder.*\n(.+\n)*", "", listing))
    return folder


def test_the_released_embedders_keep_their_fingerprints(monkeypatch):
    monkeypatch.delenv("CASTLIST_MODELS", raising=False)
    released = Models().matching([SFACE, LARGE_MARGIN])
    assert released.fingerprint("face_embedder") == SFACE == Models().fingerprint("face_embedder")
    assert released.fingerprint("voice_embedder") == LARGE_MARGIN
    assert released.spec("speech_detector").repository == "onnx-community/silero-vad"
    assert Models().matching([SFACE]).fingerprint("voice_embedder") != LARGE_MARGIN


def test_a_folders_own_embedder_is_not_replaced(models):
    theirs = models.matching([LARGE_MARGIN])
    assert theirs.fingerprint("voice_embedder") == models.fingerprint("voice_embedder")


def test_an_offline_folder_needs_no_new_file_and_workers_choose_alike(tmp_path):
    (tmp_path / EARLIER_FILE).parent.mkdir(parents=True)
    (tmp_path / EARLIER_FILE).touch()
    assert Models(tmp_path).describe("voice_embedder").path == tmp_path / EARLIER_FILE
    sent = pickle.dumps(Models(tmp_path))
    (todays := tmp_path / str(TODAYS.repository) / TODAYS.file).parent.mkdir(parents=True)
    todays.touch()
    assert Models(tmp_path).describe("voice_embedder").path == todays
    assert pickle.loads(sent).fingerprint("voice_embedder") == LARGE_MARGIN


def test_a_catalog_asks_for_its_own_voice_embedder_until_a_rescan(
    album, default_voice, data, command, tmp_path
):
    with album.catalog.database.write() as db:
        settings.put(db, "voice_embedder", settings.embedder_record(LARGE_MARGIN, Calibration()))
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    label = "label", album.folder, "--catalog", album.catalog.path, "--models", default_voice
    assert "(0 decoded)" in command(*label, env=offline).stdout
    shutil.copy(next((data / "readers").glob("2033-*")), album.folder)
    assert "voxceleb_CAM++_LM.onnx" in command(*label, env=offline, status=1).stderr
    assert TODAYS.file in command(*label, "--rescan", env=offline, status=1).stderr


def test_a_listing_that_asks_for_retired_rewrites_gives_the_same_model(dlib_folder, tmp_path):
    listing = (dlib_folder / "models.toml").read_text()
    retired = '[face_embedder]\nwinograd = true\nint8 = "pictures"\n'
    (tmp_path / "models.toml").write_text(listing.replace("[face_embedder]\n", retired))
    asked, plain = (Models(folder).spec("face_embedder") for folder in (tmp_path, dlib_folder))
    assert asked == msgspec.structs.replace(plain, int8="pictures")
    assert rewrites(asked, CPU) == rewrites(plain, CPU)


def test_the_earlier_tagger_serves_a_folder_that_has_no_other_but_no_catalog_asks_for_it(tmp_path):
    (bert := tmp_path / "dslim/bert-base-NER/onnx/model.onnx").parent.mkdir(parents=True)
    bert.touch()
    assert Models(tmp_path).spec("name_tagger").repository == "dslim/bert-base-NER"
    todays = read_specs(DEFAULTS)["name_tagger"]
    (weights := tmp_path / str(todays.repository) / todays.file).parent.mkdir(parents=True)
    weights.touch()
    assert Models(tmp_path).matching([LARGE_MARGIN]).spec("name_tagger") == todays
