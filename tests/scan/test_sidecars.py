from pathlib import Path

import pytest

from castlist.media.kinds import kind_by_name
from castlist.scan.sidecars import Sidecars, reunite

LONG = "Screenshot_2019-03-02-11-22-33-444_com.example.gallery.jpg"


@pytest.mark.parametrize(
    ("file", "own", "others"),
    [
        ("a.jpg", ["a.jpg.xmp", "a.xmp", "a.txt"], ["ab.xmp", "a.png", "a.png.xmp", "._a.jpg.xmp"]),
        ("Zoë.JPG", ["Zoe\u0308.jpg.XMP"], []),
        ("a.jpg", ["a.jpg.json"], ["a.jpg(1).json", "a(1).jpg"]),
        ("a(1).jpg", ["a.jpg(1).json"], ["a.jpg.json", "a.jpg"]),
        ("a(1).jpg", ["a.jpg.supplemental-metadata(1).json"], ["a.jpg.supplemental-metadata.json"]),
        ("a(1).jpg", ["a(1).jpg.json"], ["a.jpg.json"]),
        ("a.jpg", ["a.jpg.supplemental-met.json"], []),
        ("a.jpg", ["a.jpg..json"], []),
        ("a.png", [], ["a.jpg.json", "a.mov.json"]),
        (LONG, [f"{LONG[:46]}.json"], []),
        ("a-edited.jpg", ["a.jpg.json"], ["a.jpg"]),
        ("a.MOV", ["a.HEIC.json"], ["a.HEIC"]),
        (
            "t.mp4",
            ["t.mp4.srt", "t.en-US.forced.vtt", "t.info.json", "t.json"],
            ["t.2.srt", "t.castlist.vtt"],
        ),
        ("t.mp4", [], ["t.wav", "t.wav.srt", "t.old.mp4", "t.old.srt"]),
    ],
)
def test_a_file_gets_its_own_sidecars_only(file, own, others):
    folder = Path("/album")
    found = Sidecars(folder, [file, *own, *others]).of(folder / file)
    assert sorted(path.name for path in found if not kind_by_name(path)) == sorted(own)


def test_takeout_json_finds_its_photo_in_another_archive_or_is_reported():
    first, second = Path("/t1/Google Photos/Trip"), Path("/t2/Google Photos/Trip")
    folders = [
        Sidecars(first, ["a.jpg.json", "b.jpg.json", "c.jpg", "c.jpg.json", "metadata.json"]),
        Sidecars(second, ["a.jpg"]),
        Sidecars(Path("/t2/Google Photos/Other"), ["b.jpg"]),
    ]
    assert reunite(folders) == [first / "b.jpg.json"]
    assert folders[1].of(second / "a.jpg") == [first / "a.jpg.json"]
