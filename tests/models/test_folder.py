import hashlib
import os
import pickle
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from portraits import hopper

from castlist.faces.align import EmbedderInput
from castlist.faces.detect import detect
from castlist.faces.embed import embed
from castlist.models import cache, folder, runtime
from castlist.models.folder import Models
from castlist.models.spec import DEFAULTS, ROLES, ModelError, read_specs

SOME_SUM = "ab" * 32


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    monkeypatch.setenv("CASTLIST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(folder, "_sessions", {})


def listed(tmp_path, text):
    (tmp_path / "models.toml").write_text(text, encoding="utf-8")
    return Models(tmp_path)


def with_file(tmp_path, contents, more=""):
    (tmp_path / "a.onnx").write_bytes(contents)
    checksum = hashlib.sha256(contents).hexdigest()
    return listed(tmp_path, f'[face_embedder]\nfile = "a.onnx"\nsha256 = "{checksum}"\n{more}')


def test_a_role_left_out_takes_the_default(tmp_path, monkeypatch):
    with_file(tmp_path, b"graph")
    monkeypatch.setenv("CASTLIST_MODELS", str(tmp_path))
    models = pickle.loads(pickle.dumps(Models()))
    assert models.fetch("face_embedder") == tmp_path / "a.onnx"
    assert models.spec("voice_embedder") == read_specs(DEFAULTS)["voice_embedder"]


def test_the_defaults_are_pinned_and_set_up_like_the_test_models(models, monkeypatch):
    monkeypatch.delenv("CASTLIST_MODELS")
    defaults = Models()
    for role in ROLES:
        spec = defaults.spec(role)
        assert (spec.revision or spec.package) and spec.sha256 and spec.bytes
        for key in ("free_size", "fix_weights", "int8", "preprocessing", "calibration"):
            assert getattr(spec, key) == getattr(models.spec(role), key)
    assert defaults.calibration("face_embedder").threshold == 0.363
    for role in ("face_detector", "speech_detector", "name_tagger"):
        assert defaults.fingerprint(role) == models.fingerprint(role)


def test_the_fingerprint_follows_weights_and_preprocessing_alone(tmp_path):
    def fingerprint(contents=b"graph", more=""):
        return with_file(tmp_path, contents, more).fingerprint("face_embedder")

    same = 'licence = "MIT"\nfix_weights = true\ncalibration.threshold = 0.5'
    assert fingerprint() == fingerprint(more=same)
    assert fingerprint(b"other") != fingerprint() != fingerprint(more="preprocessing.size = 9")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[face_detector", "cannot be read as TOML"),
        ("format = 2", "format 2"),
        ("[face_detecter]", "`face_detecter` is not a role"),
        ('face_detector = "a.onnx"', "Expected `object`"),
        ("[face_detector]", "missing required field `file`"),
        ('[face_detector]\nfile = "a"', "needs its `sha256`"),
        ('[face_detector]\nfile = "a"\nsha256 = "12"', "`sha256`"),
        ('[face_detector]\nfile = "a"\nrepository = "a/b"', "`revision`"),
        ('[face_detector]\nfile = "a"\nfiel = 1', "unknown field `fiel`"),
        ("a = " + "[" * 5000, "cannot be read as TOML"),
        ("#" * (2 << 20), "larger than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_listing_is_named_with_its_fault(tmp_path, text, message):
    with pytest.raises(ModelError, match=r"models\.toml") as caught:
        listed(tmp_path, text).spec("face_detector")
    assert message in str(caught.value)


def test_a_listing_as_windows_saves_it(tmp_path):
    text = f'\ufeff[face_detector]\r\nfile = "a"\r\nsha256 = "{SOME_SUM.upper()}"\r\n'
    assert listed(tmp_path, text).spec("face_detector").pin("graph") == SOME_SUM


def test_bad_preprocessing_and_calibration(tmp_path):
    models = with_file(tmp_path, b"", 'preprocessing.size = "112"\ncalibration.treshold = 1')
    with pytest.raises(ModelError, match=r"face_embedder.preprocessing\].*`size`"):
        models.preprocessing("face_embedder", EmbedderInput)
    with pytest.raises(ModelError, match="unknown key `treshold`"):
        models.calibration("face_embedder")


def test_a_wrong_folder_is_an_error_and_not_the_defaults(tmp_path):
    with pytest.raises(ModelError, match="is not a folder"):
        Models(tmp_path / "typo").spec("face_detector")
    with pytest.raises(ModelError, match=r"has no models\.toml"):
        Models(tmp_path).spec("face_detector")


def test_a_file_is_checked_once_and_again_when_it_changes(tmp_path, monkeypatch):
    models, path = with_file(tmp_path, b"graph"), tmp_path / "a.onnx"
    models.fetch("face_embedder")
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert Models(tmp_path).fetch("face_embedder") == path
    path.write_bytes(b"damaged")
    with pytest.raises(ModelError, match=r"a\.onnx does not have the checksum"):
        models.fetch("face_embedder")
    path.unlink()
    with pytest.raises(ModelError, match=r"a\.onnx.*No such file"):
        models.fetch("face_embedder")


@pytest.mark.parametrize("more", ["", "fix_weights = true"])
def test_a_file_that_is_no_graph(tmp_path, more):
    with pytest.raises(ModelError, match=r"a\.onnx cannot be"):
        with_file(tmp_path, b"<html>", more).session("face_embedder")


def test_of_many_workers_one_derives_a_graph():
    calls = []

    def write(target):
        calls.append(target.write_bytes(b"half"))
        time.sleep(0.05)
        target.write_bytes(b"whole")

    with ThreadPoolExecutor(4) as pool:
        read = list(pool.map(lambda _: cache.derived("key", write).read_bytes(), range(4)))
    assert read == [b"whole"] * 4 and len(calls) == 1


def test_a_damaged_or_unwritable_cache_costs_only_time(models, tmp_path, monkeypatch):
    pixels = np.asarray(hopper().reduce(4))
    assert len(detect(models, pixels)) == 1
    (graph,) = (tmp_path / "cache").glob("*.onnx")
    graph.write_bytes(b"damaged")
    folder._sessions.clear()
    assert len(detect(models, pixels)) == 1
    monkeypatch.setenv("CASTLIST_CACHE", str(graph / "below a file"))
    folder._sessions.clear()
    assert len(detect(models, pixels)) == 1


def test_cuda_that_is_missing_or_broken_is_never_a_silent_slow_run(
    model_folder, monkeypatch, caplog
):
    import onnxruntime

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [runtime.CPU])
    with pytest.raises(ModelError, match="onnxruntime-gpu"):
        Models(model_folder, "cuda").check_device()

    # Listed but unable to start, as when the driver is absent: the session gets the CPU instead.
    real = onnxruntime.InferenceSession
    monkeypatch.setattr(
        onnxruntime, "InferenceSession", lambda *given, **_: real(*given, [runtime.CPU])
    )
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [runtime.CUDA, runtime.CPU])
    with pytest.raises(ModelError, match="CUDA did not start"):
        Models(model_folder, "cuda").session("face_detector")
    Models(model_folder, "auto").session("face_detector")
    assert "runs on the CPU" in caplog.text


def test_pips_cuda_libraries_are_loaded_first_and_not_reported_on_stdout(
    model_folder, monkeypatch, capsys
):
    import onnxruntime

    calls = []
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [runtime.CUDA])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print(calls.append("preload")))
    monkeypatch.setattr(runtime, "Session", lambda graph, name, provider, _: calls.append(provider))
    runtime._load_cuda_libraries.cache_clear()
    Models(model_folder, "cpu").session("speech_detector")
    for role in ("speech_detector", "voice_embedder"):
        Models(model_folder, "cuda").session(role)
    assert calls == [runtime.CPU, "preload", runtime.CUDA, runtime.CUDA]
    assert capsys.readouterr().out == ""


def test_a_graph_that_is_fed_wrongly_is_blamed(model_folder, tmp_path):
    text = (model_folder / "models.toml").read_text().replace("size = 112", "size = 96")
    (tmp_path / "sface.onnx").symlink_to(model_folder / "sface.onnx")
    with pytest.raises(ModelError, match=r"does not run as models\.toml says"):
        embed(listed(tmp_path, text), [np.zeros((96, 96, 3), np.uint8)])


def test_a_default_saved_by_hand_needs_no_listing_and_no_hub(model_folder, tmp_path):
    spec = read_specs(DEFAULTS)["face_detector"]
    (tmp_path / spec.repository).mkdir(parents=True)
    shutil.copy(model_folder / "yunet.onnx", tmp_path / spec.repository / spec.file)
    assert len(detect(Models(tmp_path), np.asarray(hopper().reduce(4)))) == 1


def test_telemetry_is_off_before_either_library_loads():
    check = (
        "import os, sys, castlist.models.folder;"
        "assert not {'onnxruntime', 'huggingface_hub', 'numpy'} & set(sys.modules);"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1';"
        "from huggingface_hub import constants; assert constants.HF_HUB_DISABLE_TELEMETRY"
    )
    environment = {key: value for key, value in os.environ.items() if "TELEMETRY" not in key}
    subprocess.run([sys.executable, "-c", check], check=True, env=environment)
