import os

import pytest

from castlist.core.errors import UsageError
from castlist.scan.walk import Walk


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def found(root, *exclude):
    return [str(entry.path.relative_to(root)) for entry in Walk(exclude).entries([root])]


def test_litter_and_other_files_are_passed_over(tmp_path):
    touch(tmp_path, "A b.JPG", "._A b.JPG", "@eaDir/t.jpg", ".thumbs/t.jpg", "notes.pdf", "d/é.Wav")
    os.mkfifo(tmp_path / "pipe.wav")
    assert found(tmp_path) == ["A b.JPG", "d/é.Wav"]


def test_links_are_followed_once(tmp_path):
    touch(tmp_path, "root/z/a.jpg", "elsewhere/b.jpg")
    root = tmp_path / "root"
    (root / "z/loop").symlink_to(root)
    (root / "alias").symlink_to(root / "z")
    (root / "out").symlink_to(tmp_path / "elsewhere")
    (root / "self").symlink_to(root / "self")
    assert found(root) == ["out/b.jpg", "z/a.jpg"]


@pytest.mark.parametrize("glob", ["raw", "RAW/", "raw/*", "*/raw/*", "./raw", "**/raw/**", "b.*"])
def test_exclude(tmp_path, glob):
    touch(tmp_path, "draw/a.jpg", "raw/b.jpg")
    assert found(tmp_path, glob) == ["draw/a.jpg"]


def test_a_broken_link_and_a_takeout_json_without_its_photo_are_reported(tmp_path):
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    (tmp_path / "lost.jpg.supplemental-metadata.json").write_text('{"title": "lost.jpg"}')
    walk = Walk()
    assert walk.entries([tmp_path]) == []
    assert {p.file.name[:4] for p in walk.problems} == {"gone", "lost"}


def test_a_path_that_does_not_exist(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        Walk().entries([tmp_path / "typo"])
