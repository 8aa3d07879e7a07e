import shutil
import subprocess

import av
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageFile, ImageOps
from portraits import collins, hopper, save_dng, save_turned

from castlist.core.errors import UnreadableError
from castlist.media import payload
from castlist.media.identity import identify

pillow_heif.register_heif_opener()
SUFFIXES = ["jpg", "png", "tif", "webp", "heic", "avif", "gif", "jp2", "dng"]


def save(path, image):
    if path.suffix == ".dng":
        return save_dng(path, image, image.resize((1000, 1000)))
    image.save(path)
    return path


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    return [save(folder / f"a.{suffix}", hopper().reduce(8)) for suffix in SUFFIXES]


def recaption(paths, folder):
    if not shutil.which("exiftool"):
        pytest.skip("needs exiftool")
    copies = [folder / path.name for path in paths]
    for path, copy in zip(paths, copies, strict=True):
        copy.write_bytes(path.read_bytes())
    tags = ["-XMP-dc:Description=Ada Okafor, left", "-EXIF:Artist=B", "-IPTC:Keywords=Ada"]
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *tags, *copies], check=True)
    assert all(a.read_bytes() != b.read_bytes() for a, b in zip(paths, copies, strict=True))
    return copies


def test_a_caption_edit_keeps_the_identity(photos, tmp_path):
    for path, copy in zip(photos, recaption(photos, tmp_path), strict=True):
        assert identify(copy, "photo") == identify(path, "photo"), path.name


def test_so_it_does_in_real_files(data, tmp_path):
    photos = sorted((data / "tagged-photos").glob("*.*"))
    identities = [identify(path, "photo") for path in photos]
    assert len(set(identities)) == len(photos)
    assert [identify(copy, "photo") for copy in recaption(photos, tmp_path)] == identities


def test_another_picture_has_another_identity(photos, tmp_path):
    for path in photos:
        other = save(tmp_path / path.name, ImageOps.mirror(hopper().reduce(8)))
        assert identify(other, "photo") != identify(path, "photo"), path.name


def test_common_formats_are_not_decoded(photos, monkeypatch):
    identities = [identify(path, "photo") for path in photos[:6]]
    monkeypatch.delattr(ImageFile.ImageFile, "load")
    monkeypatch.delattr(Image.Image, "tobytes")
    assert [identify(path, "photo") for path in photos[:6]] == identities


def test_a_heic_turned_by_its_container_is_another_picture(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    collins().reduce(8).save(tmp_path / "a.heic")
    collins().reduce(8).save(tmp_path / "b.heic", exif=exif.tobytes())
    assert identify(tmp_path / "a.heic", "photo") != identify(tmp_path / "b.heic", "photo")


def test_what_follows_a_jpeg_does_not_count_wherever_a_block_ends(tmp_path, monkeypatch):
    path = save_turned(hopper().reduce(16), tmp_path / "a.jpg", 1, progressive=True)
    identity = identify(path, "photo")
    path.write_bytes(path.read_bytes() + b"a motion photo's clip \xff\xd9")
    for block in range(1, 12):
        monkeypatch.setattr(payload, "BLOCK", block)
        assert identify(path, "photo") == identity


def test_damaged_files_are_told_apart_and_a_missing_one_is_reported(tmp_path):
    for kind in ("photo", "audio"):
        (tmp_path / "a").write_bytes(b"\xff\xd8 one")
        (tmp_path / "b").write_bytes(b"\xff\xd8 two")
        assert identify(tmp_path / "a", kind) != identify(tmp_path / "b", kind)
        with pytest.raises(UnreadableError, match="No such file"):
            identify(tmp_path / "c", kind)


def record(path, codec, title="", pitch=0.1, picture=False, delay=0):
    with av.open(path, "w") as container:
        container.metadata["title"] = title
        sound = container.add_stream(codec, 16000, layout="mono")
        video = picture and container.add_stream("mpeg4", 10, width=32, height=32)
        samples = (np.sin(np.arange(8000) * pitch) * 9000).astype(np.int16)[None]
        frame = av.AudioFrame.from_ndarray(samples, "s16", "mono")
        frame.sample_rate, frame.pts = 16000, delay
        container.mux([*sound.encode(frame), *sound.encode()])
        for number in range(5 if video else 0):
            shade = np.full((32, 32, 3), number * 40, np.uint8)
            container.mux(video.encode(av.VideoFrame.from_ndarray(shade)))
        if video:
            container.mux(video.encode())
    return path


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("wav", "pcm_s16le"), ("flac", "flac"), ("mp3", "mp3"), ("mp4", "aac"), ("mkv", "flac")],
)
def test_a_recordings_tags_do_not_count_but_its_sound_does(tmp_path, suffix, codec):
    def identity(**options):
        path = record(tmp_path / f"a.{suffix}", codec, picture=suffix in ("mp4", "mkv"), **options)
        return identify(path, "video")

    assert identity() == identity(title="Interview with Ada Okafor") != identity(pitch=0.2)


def test_shifting_the_sound_or_turning_the_picture_counts(tmp_path):
    plain = record(tmp_path / "a.mp4", "aac", picture=True)
    late = record(tmp_path / "b.mp4", "aac", picture=True, delay=8000)
    (tmp_path / "copies").mkdir()
    (turned,) = recaption([plain], tmp_path / "copies")
    assert identify(turned, "video") == identify(plain, "video") != identify(late, "video")
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-Rotation=90", turned], check=True)
    assert identify(turned, "video") != identify(plain, "video")


def test_a_video_keeps_the_identity_that_catalogs_hold(data):
    clip = data / "talking/grid/brbk7n.mpg"
    assert identify(clip, "video") == "11f51abd20c6a512a23d232d7624751e"
