"""The docs' examples run or at least parse, every command is named, and no link is broken."""

import inspect
import json
import re
import shlex
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path
from string import Template

import numpy as np
import pytest
import typer
from scenes import Scene, listed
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


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def blocks(page):
    """The language and the code of each block on a page."""
    (text,) = (text for path, text in PAGES.items() if path.name == page)
    return re.findall(r"^ *```(\w*)\n(.*?)```", text, re.DOTALL | re.MULTILINE)


def calls(language, code):
    """Each line's words, as a shell would pass them."""
    variables = {}
    lines = re.sub(r"\\\n|\n +(?=\[)", " ", code).splitlines()
    for line in lines if language in ("", "sh", "console") else ():
        words = shlex.split(Template(line).safe_substitute(variables), comments=True)
        if len(words) == 1 and "=" in words[0]:
            variables.update([words[0].split("=", 1)])
        elif words:
            yield [str(Path(word).expanduser()) if word[0] == "~" else word for word in words]


def is_synopsis(words):
    return any(word.startswith("[") for word in words)


def parse(words):
    """Check a call without running it. Of a synopsis, check the options and their choices."""
    line = " ".join(words[1:])
    every = commands(typer.main.get_command(app))
    ((name, command),) = (each for each in every if f"{line} ".startswith(f"{each[0]} "))
    if not is_synopsis(words):
        command.make_context(name, words[1 + len(name.split()) :])
        return
    shown = CliRunner().invoke(app, [*name.split(), "--help"]).stdout
    for term in re.findall(r"--[\w-]+|\w+(?:\|\w+)+", line):
        assert term in re.findall(r"[\w|-]+", shown)


CALLS = [
    words
    for page in PAGES
    for block in blocks(page.name)
    for words in calls(*block)
    if words[0] == "castlist"
]


@pytest.mark.parametrize("words", CALLS, ids=lambda words: words[1])
def test_every_call_parses(words, home):
    for option, value in pairwise(words):
        if option in ("--voices", "--faces"):  # a corpus's folders, which must exist
            (home / value).mkdir(parents=True)
    parse(words)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("castlist lable photos", "unpack"),
        ("castlist label photos --speaker 2", "No such option"),
        ("castlist export --format docx", "docx"),
        ("castlist review [--host H]", "--host"),
    ],
)
def test_a_wrong_call_does_not(line, cause):
    with pytest.raises(Exception, match=cause):
        parse(line.split())


def run_examples(page, first=None, **given):
    """Run a page's blocks, or the `first` few, and return all that the commands printed.

    `given` holds the names that its Python takes for granted. `review` would never return.
    """
    printed = ""
    for language, code in blocks(page)[:first]:
        if language == "python":
            exec(code, given)
        for words in calls(language, code):
            if words[0] == "exiftool":
                subprocess.run(words, check=True)
            elif words[0] == "castlist" and words[1] != "review" and not is_synopsis(words):
                result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
                assert result.exit_code == 0, (words, result.output)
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
    assert (home / "albums/Ada Okafor/a4.jpg").read_bytes() == (
        album.folder / "a4.jpg"
    ).read_bytes()
    assert "a4.jpg" in (home / "Ada Okafor.html").read_text()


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
    assert re.search(r"Cy Moreno\?: \w+ \w+", (home / "transcripts/tape-1.txt").read_text())
    assert "Cy Moreno? · tape-1.opus" in (home / "cy.xml").read_text()
    assert "Cy Moreno? · tape-1.opus".encode() in (home / "cy.mp4").read_bytes()
    assert "Dee Varga" in (home / "Interviews.html").read_text()


@pytest.fixture
def news(data, home):
    for name in ("items.jsonl", "truth.jsonl"):
        (home / name).write_text("".join((data / "news" / name).read_text().splitlines(True)[:200]))
    items = map(json.loads, (home / "items.jsonl").read_text().splitlines())
    np.save("faces.npy", np.load(data / "news/faces.npy")[: sum(len(i["faces"]) for i in items)])


@pytest.fixture
def pairs(data, model_folder, home):
    for name, some in (("train", slice(12)), ("test", slice(0, 12, 2))):
        header, *rows = (data / f"pairs/{name}.csv").read_text().splitlines(True)
        (home / f"{name}.csv").write_text("".join([header, *rows[some]]))
        (home / name).symlink_to(data / "pairs" / name)


def test_the_research_guide(news, pairs, home):
    assert "AUC" in run_examples("guide-research.md")
    assert "AUC" in (home / "report.html").read_text()


@pytest.fixture
def catalog(album, home):
    """The album's, where a command looks for it, so that nothing is decoded again."""
    return Catalog(shutil.copy(album.catalog.path, home))


def test_the_readme(album, catalog, home, monkeypatch):
    monkeypatch.setenv("HOME", str(home))
    catalog.name("Hamid Karzai", "Ada Okafor")
    album.folder.rename(home / "Pictures")
    assert "a4.jpg" in run_examples("README.md")
    assert any("Ada Okafor" in path.read_text() for path in home.glob("Pictures/a*.xmp"))


def test_the_exports_page(album, catalog, home, program):
    program("exiftool")
    catalog.name("Hamid Karzai", "Grace Hopper")
    run_examples("exports.md", catalog=catalog)
    assert "Grace Hopper" in (home / "people.csv").read_text()
    (sidecar,) = home.glob("photos/**/*.xmp")
    assert b"Grace Hopper" in (album.folder / sidecar.stem).read_bytes()


def test_the_handing_over_page(album, catalog, home):
    catalog.name_rows(album.row("r0.opus").id, "Grace Hopper")
    run_examples("handing-over.md")
    assert (home / "albums/Grace Hopper/r0.opus").is_file()
    assert "Grace Hopper" in (home / "grace.xml").read_text()


def test_the_review_page(catalog):
    run_examples("review.md", catalog=catalog)
    assert catalog.person("Grace Hopper").status == "confirmed"


def test_the_speakers_page(album, catalog, home):
    (home / "interviews").mkdir()
    (album.folder / "r1.opus").rename(home / "interviews/tape.opus")
    assert "SPEAKER tape" in run_examples("speakers.md")


def test_the_face_name_page(news, home, capsys):
    run_examples("face-name.md")
    assert (home / "precision.png").exists()
    assert float(capsys.readouterr().out) > 0.5


def test_the_linker_page():
    scene = Scene()
    for _ in range(3):
        scene.photo(["ada"], listed("Ada Okafor"))
    _, code = blocks("linker.md")[0]
    exec(code, found := dict.fromkeys(["collection", "some_files"], scene.collection()))
    assert list(found["links"].names) == ["Ada Okafor"] * 3


def test_the_face_voice_page(pairs, home):
    assert "AUC" in run_examples("face-voice.md", first=1)
    exec(blocks("face-voice.md")[1][1], found := {"features": np.load("train.npz")})
    assert found["scores"].shape == (len(found["features"]["face"]),) * 2
    assert (home / "report.html").exists()
