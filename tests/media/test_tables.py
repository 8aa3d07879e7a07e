import unicodedata

import pytest

from castlist.core.errors import CastlistError
from castlist.media import tables
from castlist.media.tables import FileFinder, read_table

ROWS = [{"file": "a.jpg", "caption": "Zoë, left; Ben"}, {"file": "b.jpg", "caption": "Cy"}]


def read(tmp_path, content, required=("file", "caption")):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, required)


@pytest.mark.parametrize(
    "content",
    [
        'file,caption\na.jpg,"Zoë, left; Ben"\nb.jpg,Cy',
        '\ufeffFile ,CAPTION\r\na.jpg, "Zoë, left; Ben"\r\n\r\n  \r\nb.jpg,Cy\r\n,\r\n',
        'sep=;\rfile;caption;\ra.jpg;"Zoë, left; Ben";\rb.jpg;Cy;\r',
        "Our photos, 2019\n\ncaption\tfile\nZoe\u0308, left; Ben\ta.jpg\nCy\tb.jpg\n",
        '# An "export\nfile|caption\na.jpg|Zoë, left; Ben\nfile|caption\nb.jpg|Cy\n',
        '```csv\nfile,caption\na.jpg,"Zoë, left; Ben"\nb.jpg,Cy\n```\n',
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, content):
    assert [row.cells for row in read(tmp_path, content).rows] == ROWS


def test_a_row_knows_the_line_it_starts_on(tmp_path):
    table = read(tmp_path, 'Title\nfile,caption\n\na,"one\ntwo"\nb\n')
    assert [(line, cells["caption"]) for line, cells in table.rows] == [(4, "one\ntwo"), (6, "")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a.jpg,Ada\n", "no header row with the columns `file` and `caption`"),
        ("Title\nfile,text\n", "header on line 2 has no column `caption`"),
        ("file,caption,File\n", "line 1 has the column `file` twice"),
        ("file,caption\na,Ada, left\n", "line 2 has 3 cells where the header has 2"),
        ('file,caption\na,b\nc,"Ada\nd,Ben\n', "line 3 opens a quote that is never closed"),
        ('file,caption\nc,"Ada\nd,"Ben"\ne,Cy\n', "line 2 opens a quote"),
        ("file,caption\na,b\nc,Zoë\n".encode("cp1252"), "line 3 is not UTF-8"),
        ("file,caption\na,b\n".encode("utf-16"), "line 1 is not UTF-8: save the file as UTF-8"),
        ("file,caption\na,b\n".encode("utf-16-le"), "line 1 is not UTF-8: save the file as UTF-8"),
    ],
)
def test_an_error_names_the_table_the_line_and_the_cause(tmp_path, content, cause):
    with pytest.raises(CastlistError, match=f"table.csv: .*{cause}"):
        read(tmp_path, content)


def test_a_table_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "table.csv").open("wb") as file:
        file.truncate(tables.MAX_TABLE_BYTES + 1)
    with pytest.raises(CastlistError, match="larger than the limit"):
        read_table(tmp_path / "table.csv", ("file",))


@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
@pytest.mark.parametrize(
    "cell", ["Été/a b.JPG", "E\u0301te\u0301\\a b.JPG", "'./été/A B.jpg'", "x/../Été/a b.JPG"]
)
def test_a_file_is_found_however_its_cell_spells_it(tmp_path, on_disk, cell):
    photo = tmp_path / unicodedata.normalize(on_disk, "Été") / "a b.JPG"
    photo.parent.mkdir()
    photo.touch()
    finder = FileFinder(tmp_path / "table.csv")
    assert finder.find(cell) == finder.find(str(photo)) == photo
    assert finder.find("gone\\b.jpg") == tmp_path / "gone/b.jpg"
