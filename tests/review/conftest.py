"""The page in a real Chromium, served by the real command. One of each serves every test."""

import shutil
import subprocess

import pytest
from albums import READERS
from browsing import find_chromium, reviewing
from playwright.sync_api import expect, sync_playwright
from tabs import Site, Tab

from castlist import Catalog

expect.set_options(timeout=30_000)


def make_clips(data, ffmpeg, folder):
    """A man who talks, in a format that browsers play and in another, and two people in turn.

    The first of the two also reads in the album.
    """
    folder.mkdir()
    call = [ffmpeg, "-v", "error", "-threads", "1"]
    talk = ["-t", "4", "-i", data / "broadcast/split-screen-interview.mp4"]
    for name in ("talk.mp4", "tape.avi"):
        talk += ["-vf", "crop=480:360:680:0,scale=320:240", "-r", "15", folder / name]
    subprocess.run([*call, *talk], check=True)
    (folder / "talk.txt").write_text("<img src=x> an interview")

    readers = [sorted((data / "readers").glob(f"{each}-*")) for each in (READERS[0], "3080")]
    parts = [clips[-turn] for turn in (1, 2, 3) for clips in readers]
    inputs = [word for part in parts for word in ("-t", "4", "-i", part)]
    joined = ["-filter_complex", f"concat=n={len(parts)}:v=0:a=1", "-ar", "16000"]
    subprocess.run([*call, *inputs, *joined, folder / "two.flac"], check=True)

    short = ["-f", "lavfi", "-i", "testsrc=d=2:s=160x120:r=5", "-f", "lavfi", "-i", "sine=d=14"]
    subprocess.run([*call, *short, folder / "short.avi", folder / "short.mp4"], check=True)


@pytest.fixture(scope="package")
def served(scanned_album, data, model_folder, program, tmp_path_factory):
    home = tmp_path_factory.mktemp("site")
    make_clips(data, program("ffmpeg"), home / "clips")
    path = shutil.copy(scanned_album[1] / "catalog/castlist.db", home)
    catalog = Catalog(path, model_folder)
    catalog.label(home / "clips", jobs=1)
    kept = shutil.copytree(home, tmp_path_factory.mktemp("kept") / "site")
    with sync_playwright() as playwright:
        chromium = find_chromium(playwright) or pytest.skip("needs Chromium")
        with (
            reviewing(path) as address,
            playwright.chromium.launch(executable_path=chromium) as browser,
        ):
            site = Site(catalog, home / "clips", address, browser.new_context())
            yield site, kept, Tab(site)


@pytest.fixture
def site(served, album):
    """The album and the clips, as first scanned."""
    site, kept, _ = served
    shutil.copytree(kept / "clips", site.clips, dirs_exist_ok=True)
    shutil.copy(kept / "castlist.db", site.clips / "new.db").replace(site.catalog.path)
    site.catalog.index.clear()
    return site


@pytest.fixture
def tab(served, site):
    """At the wall, freshly loaded. It must log no error, and ask no other server."""
    with served[2].watched() as tab:
        yield tab


@pytest.fixture
def other_tab(site):
    with Tab(site).watched() as tab:
        yield tab
    tab.page.close()
