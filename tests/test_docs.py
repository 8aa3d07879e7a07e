"""The guides' examples run, and the docs name every command and lead nowhere."""

import inspect
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from castlist import Catalog
from castlist.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
REFERENCE = PAGES[ROOT / "docs/reference.md"]


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_option_and_method_is_documented():
    everything = "".join(PAGES.values())
    for name, command in commands(typer.main.get_command(app)):
        assert f"`{name}" in REFERENCE
        options = [option for each in command.params for option in each.opts if option[0] == "-"]
        assert [option for option in options if option not in everything] == []
    methods = [name for name, _ in inspect.getmembers(Catalog, inspect.isfunction)]
    assert [name for name in methods if name[0] != "_" and f"`{name}`" not in REFERENCE] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def run_examples(guide):
    """Returns all that the commands printed."""
    printed = ""
    for language, code in re.findall(
        r"```(\w+)\n(.*?)```", PAGES[ROOT / "docs" / guide], re.DOTALL
    ):
        if language == "python":
            exec(code, {})
            continue
        for line in code.splitlines():
            result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
            assert result.exit_code == 0, (line, result.output)
            printed += result.stdout
    return printed


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_photo_guide(album, home):
    shutil.copytree(album.folder, home / "photos", ignore=shutil.ignore_patterns("*.opus", "c*"))
    rows = [
        f"photos/{file}{i}.jpg,{name}"
        for file, name in [("a", "Ada Okafor"), ("b", "Ben Li")]
        for i in range(3)
    ]
    (home / "captions.csv").write_text("\n".join(["file,names", *rows]))
    assert "Benjamin Li" in run_examples("guide-photos.md")
    assert "Ada Okafor" in (home / "photos/a4.jpg.xmp").read_text()
    assert "Ben Li" in (home / "faces.csv").read_text()


def test_the_interview_guide(album, home):
    for source, target in {
        "r0": "cast/Cy Moreno",
        "r1": "interviews/tape-1",
        "s0": "interviews/tape-2",
    }.items():
        (home / target).parent.mkdir(exist_ok=True)
        shutil.copyfile(album.folder / f"{source}.opus", home / f"{target}.opus")
    assert "Cy Moreno?" in run_examples("guide-interviews.md")
    assert "Dee_Varga" in (home / "turns.rttm").read_text()


def test_the_research_guide(data, home):
    for name in ("items.jsonl", "truth.jsonl"):
        (home / name).write_text("".join((data / "news" / name).read_text().splitlines(True)[:200]))
    items = map(json.loads, (home / "items.jsonl").read_text().splitlines())
    np.save("faces.npy", np.load(data / "news/faces.npy")[: sum(len(i["faces"]) for i in items)])
    features = {
        key: value[::12] for key, value in np.load(data / "mavceleb/v1.npz").items() if value.ndim
    }
    people = np.unique(features["identity"], return_inverse=True)[1]
    np.savez("features.npz", **features, split=np.where(people % 5, "train", "test"))
    assert "AUC" in run_examples("guide-research.md")
