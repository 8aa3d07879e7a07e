import pytest

from castlist.core.errors import CastlistError
from castlist.core.text import Text
from castlist.names.manifest import read_manifest
from castlist.names.mentions import find_mentions, needs_tagger
from castlist.names.spelling import MAX_NAMES


def read(tmp_path, content):
    (tmp_path / "manifest.csv").write_text(content, encoding="utf-8")
    found = read_manifest(tmp_path / "manifest.csv").texts
    return {file: [t for t in texts if t.source != "columns"] for file, texts in found.items()}


def test_rows_give_names_and_captions(tmp_path):
    found = read(tmp_path, "File Name,Names,Caption\nx\\a.jpg,Ada; Ben,\nb.jpg,n/a,Cy waves\nc.jpg")
    assert found == {
        "x\\a.jpg": [Text("names", "Ada; Ben")],
        "b.jpg": [Text("caption", "Cy waves")],
        "c.jpg": [],
    }


def test_names_need_no_quotes_in_a_table_with_semicolons(tmp_path):
    found = read(tmp_path, "file;names\na.jpg;Ada; Ben;\n")
    assert found == {"a.jpg": [Text("names", "Ada;Ben")]}


def pupils(count):
    return [f"Pupil{number:x} Okafor" for number in range(count)]


def test_what_is_kept_of_a_list_grows_with_its_length_alone(tmp_path):
    (texts,) = read(tmp_path, f"file,names\na.jpg,{'; '.join(pupils(MAX_NAMES))}").values()
    (mentions,) = find_mentions(None, texts)
    assert [each.order for each in mentions] == list(range(MAX_NAMES))
    assert all(each.name in each.detail and len(each.detail) < 200 for each in mentions)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["; ".join(pupils(MAX_NAMES + 1))], "line 2 gives a.jpg more than the limit of 2,000"),
        (pupils(MAX_NAMES + 1), "line 2002 gives a.jpg more than the limit of 2,000"),
        (["; ".join(pupils(20_000))], "line 2 has a cell longer than the limit of 131,072"),
    ],
    ids=["in a cell", "in a row each", "in a huge cell"],
)
def test_too_many_names_are_refused(tmp_path, rows, cause):
    with pytest.raises(CastlistError, match=cause):
        read(tmp_path, "file,names\n" + "".join(f"a.jpg,{row}\n" for row in rows))


@pytest.mark.parametrize(
    ("cell", "people"),
    [
        ("Ada Okafor; BEN LI;", [("Ada Okafor", 0), ("Ben Li", 1)]),
        ("Okafor, Ada; unknown; Ben Li, Jr.", [("Ada Okafor", 0), ("Ben Li Jr.", 2)]),
        ("Ada Okafor, Ben Li", [("Ada Okafor", 0), ("Ben Li", 1)]),
        (
            "Ada Okafor, Ben Li, and Cy & Di",
            [("Ada Okafor", 0), ("Ben Li", 1), ("Cy", 2), ("Di", 3)],
        ),
        ("Unidentified woman; ?; an unknown boy; P07", [("P07", 3)]),
        ("Mr. and Mrs. John Smith", [("Mr. John Smith", 0), ("Mrs. John Smith", 1)]),
        ("Smith, John, 1901-1980", [("John Smith", 0)]),
        ("van der Berg, Anna Maria；王伟", [("Anna Maria van der Berg", 0), ("王伟", 1)]),
    ],
)
def test_listed_names_keep_their_order_and_need_no_model(cell, people):
    texts = [Text("names", cell)]
    assert not needs_tagger(texts)
    assert [(m.name, m.order) for m in find_mentions(None, texts)[0]] == people


@pytest.mark.parametrize(
    ("other", "cell", "people"),
    [
        ("Noah", "Emma, Liam", ["Emma", "Liam"]),
        ("Ada Okafor, Ben Li", "Emma,Liam", ["Emma", "Liam"]),
        ("Ada Okafor, photographer", "Emma, Liam", ["Emma", "Liam"]),
        ("Okafor, Ada", "Martin, Paul", ["Paul Martin"]),
        ("Noah; Simon, Anna", "Martin, Paul", ["Paul Martin"]),
        ("unknown", "Martin, Paul", ["Paul Martin"]),
        ("Noah", "Okafor, Ada", ["Ada Okafor"]),
    ],
)
def test_the_other_rows_say_what_a_comma_between_given_names_means(tmp_path, other, cell, people):
    (text,) = read(tmp_path, f'file,names\na.jpg,"{other}"\nb.jpg,"{cell}"\n')["b.jpg"]
    assert [each.name for each in find_mentions(None, [text])[0]] == people


def test_tables_that_programs_write(tmp_path):
    for header in ("SourceFile,FileName,Description", "Path,Name,Caption"):
        found = read(tmp_path, f"{header}\nx/a.jpg,a.jpg,Cy waves")
        assert [t for t in found["x/a.jpg"] if t.source != "columns"] == [
            Text("caption", "Cy waves")
        ]
