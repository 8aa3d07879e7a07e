"""A `table` or a `csv` goes out, is edited, and comes back."""

import csv
import io

import pytest
import xlsxwriter

from castlist import CastlistError
from castlist.media.workbooks import read_workbook
from castlist.names.manifest import read_manifest
from castlist.people.tables.entries import check_new

KARZAI, BLAIR = "Hamid Karzai", "Tony Blair"


def exported(catalog, format="table", **filters):
    catalog.export(format, text := io.StringIO(newline=""), **filters)
    return list(csv.DictReader(io.StringIO(text.getvalue(), newline="")))


def saved(rows, path, encoding="utf-8", delimiter=","):
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, line)
    else:
        with path.open("w", newline="", encoding=encoding, errors="replace") as file:
            csv.writer(file, delimiter=delimiter).writerows(lines)
    return path


def confirmed(catalog):
    return {row.id: row.name for row in catalog.rows() if row.status == "confirmed"}


def line_of(rows, file):
    return next(row for row in rows if row["file"].endswith(file))


def retype(album, rows, file, entry, column="people"):
    """In the place of the file's largest face."""
    faces = sorted(album.rows(file), key=lambda row: row.box[0] + row.box[2] / 2)
    entries = line_of(rows, file)[column].split("; ")
    entries[faces.index(album.row(file))] = entry
    line_of(rows, file)[column] = "; ".join(entries)


def test_columns_keep_their_order_where_cells_are_empty(album):
    manifest = album.folder / "list.csv"
    manifest.write_text(
        "file,box,shelf,notes,names\na0.jpg,,,torn,\na1.jpg,,3,,\na2.jpg,1,2,faded,"
    )
    album.catalog.label(album.folder, manifest=manifest, jobs=1)
    assert list(exported(album.catalog)[0])[:4] == ["file", "box", "shelf", "notes"]


def test_the_manifests_own_columns_paths_and_headings_come_back(couple, tmp_path):
    (photo,) = (each.file for each in couple.catalog.files())
    heading = "Okafor, Ada (1901-1980) [GND 118540238]"
    manifest = tmp_path / "list.csv"
    manifest.write_text(
        "Datei,Inv.-Nr.,Personen,Beschreibung,Status,Datum\n"
        f'{photo.name},=007,"{heading}",Im Hof,alt,Mai 1931'
    )
    couple.catalog.label(photo.parent, manifest=manifest, jobs=1)
    left, right = couple.catalog.rows()
    couple.catalog.name_rows(right.id, "Ada Okafor")
    couple.catalog.export("table", out := tmp_path / "out.xlsx", person="Ada Okafor")
    ((_, [(_, header), (_, cells)]),) = read_workbook(out, 1 << 20)
    assert list(zip(header, cells, strict=True))[1:-1] == [
        ("Datei", photo.name),
        ("Inv.-Nr.", "=007"),
        ("Beschreibung", "Im Hof"),
        ("Status (manifest)", "alt"),
        ("Datum", "Mai 1931"),
        ("taken", "1931-05"),
        ("people", f"unknown; {heading}"),
        ("ids", "; ".join(couple.catalog.row(row.id).person for row in (left, right))),
        ("outside_ids", "none; gnd:118540238"),
        ("status", "unnamed; confirmed"),
        ("confidence", "none; 1"),
        ("caption_line", "From left: unidentified, Ada Okafor"),
    ]
    assert exported(couple.catalog)[0]["Inv.-Nr."] == "'=007"
    with pytest.raises(CastlistError, match="castlist's own export"):
        read_manifest(out)


@pytest.mark.parametrize(
    ("name", "how"),
    [("a.xlsx", {}), ("a.csv", {"delimiter": ";"}), ("a.txt", {"encoding": "utf-16"})],
)
def test_only_the_edited_names_are_decided_and_one_undo_takes_all_back(album, tmp_path, name, how):
    rows, before, catalog = exported(album.catalog), album.state(), album.catalog
    assert catalog.import_table(saved(rows, tmp_path / "same.csv")).outcome is None
    retype(album, rows, "a0.jpg", "Okafor, Zoë")
    retype(album, rows, "a1.jpg", "ZOË OKAFOR ")
    retype(album, rows, "a2.jpg", "blair, tony")
    retype(album, rows, "a3.jpg", "hamid\xa0Karzai\u200b")
    retype(album, rows, "b0.jpg", "unknown")
    retype(album, rows, "c0.jpg", "Confirmed", "status")
    line_of(rows, "r0.opus")["people"] = "李明"
    table, encoding = saved(rows[::-1], tmp_path / name, **how), how.get("encoding")
    assert len(catalog.import_table(table, encoding=encoding, dry_run=True).changes) == 6
    assert album.state() == before
    done = catalog.import_table(table, encoding=encoding)
    assert (len(done.changes), done.skipped, len(catalog.history())) == (6, (), 1)
    names = {"a0": "Zoë Okafor", "a1": "Zoë Okafor", "a2": BLAIR, "c0": "Pete Sampras"}
    faces = {album.row(f"{file}.jpg").id: name for file, name in names.items()}
    assert {k: v for k, v in confirmed(catalog).items() if v != "李明"} == faces
    assert {row.name for row in album.turns("r0.opus")} == {"李明"}
    assert [album.row(f"{each}.jpg").name for each in ("a3", "b0", "b1")] == [KARZAI, None, BLAIR]
    assert len(catalog.namesakes("Zoë Okafor")) == 1
    again = catalog.import_table(table, encoding=encoding)
    assert (again.changes, again.skipped) == ((), ())
    catalog.undo()
    assert album.state() == before


@pytest.mark.parametrize("elsewhere", [False, True])
def test_two_names_change_places(couple, tmp_path, elsewhere):
    catalog, (left, right) = couple.catalog, couple.catalog.rows()
    catalog.name_rows(left.id, "Ada Okafor")
    catalog.name_rows(right.id, "Ben Li")
    (row,) = exported(catalog)
    names = ["Ben Li", "Cy Moreno" if elsewhere else "Ada Okafor"]
    catalog.import_table(saved([row | {"people": "; ".join(names)}], tmp_path / "a.csv"))
    assert confirmed(catalog) == dict(zip([left.id, right.id], names, strict=True))
    assert len({row.person for row in catalog.rows()}) == 2


@pytest.mark.parametrize(
    ("people", "cause"),
    [
        ("Ben Li", "needs 2 entries"),
        ("Ben Li; Cy Moreno; Dee Varga", "needs 2 entries"),
        ("Zoë Okafor; Ben Li?", "guess"),
        ("Zoë Okafor; Ben Li and Cy Moreno", "several names"),
        ("Zoë Okafor; Zoë Okafor", "twice"),
        ("ZoÃ« Okafor; unknown", "another encoding"),
        ("? ?; unknown", "lost letters"),
        ("Zo? Okafor; unknown", "lost letters"),
        ("Zoe Okafor; unknown", "spelling"),
        ("Zoë Okafor; <b>Ben Li</b>", "not read as the name"),
        ("Zoë Okafor; =B2", "not read as the name"),
        ("#NAME?; unknown", "guess"),
        ("Zoë Okafor; Person 3", "not read as the name"),
        ("Okafor, Zoë (wrong); unknown", "a note"),
        ("Zoë; unknown", "only a part"),
        ('Zoë Okafor; "', "ditto"),
        *((f"{note}; unknown", "a note") for note in ("OK", "Not Zoë", "Zoë Okafor - Correct")),
        ("Zoë Okafor; son of Ben Li", "not read as the name"),
        ("Zoë Okafor; Ben Li's son", "a note"),
    ],
)
def test_what_is_unclear_is_told_and_decides_nothing(couple, tmp_path, people, cause):
    couple.catalog.name_rows(next(couple.catalog.rows()).id, "Zoë Okafor")
    (row,) = exported(couple.catalog)
    done = couple.catalog.import_table(saved([row | {"people": people}], tmp_path / "a.csv"))
    ((where, _, trouble, told),) = done.skipped
    assert (done.outcome, where, trouble) == (None, "row 2", "unclear")
    assert cause in told


@pytest.mark.parametrize(
    "name", ["Kim Ok", "Mum", "van Gogh", "Ana dos Santos", "Kim Jong-un", "Zoë Okafor Jr.", "李明"]
)
def test_an_unusual_name_is_no_note(name):
    assert check_new(name, "Zoë Okafor") is None


def test_an_old_table_takes_no_newer_decision_back(album, tmp_path, command):
    album.catalog.name_rows(album.row("a0.jpg").id, KARZAI)
    table, rows = exported(album.catalog), exported(album.catalog, "csv")
    album.catalog.name(KARZAI, "Ada Okafor")
    album.catalog.name(BLAIR, "Ben Li")
    retype(album, table, "a1.jpg", "Cy Moreno")
    before = album.state()
    done = album.catalog.import_table(saved(rows, tmp_path / "rows.csv"))
    assert [each.trouble for each in done.skipped] == ["stale"] * 9
    path = saved(table, tmp_path / "table.csv")
    told = command("import", path, "--catalog", album.catalog.path, status=1).stderr
    assert "row 3 (a1.jpg) is stale" in told and len(told.splitlines()) == 1
    assert album.state() == before


def test_rows_are_corrected_in_a_csv(album, tmp_path):
    rows = {row["id"]: row for row in exported(album.catalog, "csv")}
    a, b, c, voice = (album.row(name).id for name in ("a0.jpg", "b0.jpg", "c0.jpg", "r0.opus"))
    rows[a]["name"], rows[b]["name"], rows[voice]["name"] = "Ada Okafor", "", "Cy Moreno"
    rows[c]["status"] = "confirmed"
    done = album.catalog.import_table(saved([*rows.values()], tmp_path / "a.xlsx"))
    assert (done.skipped, album.catalog.row(b).name) == ((), None)
    assert confirmed(album.catalog) == {a: "Ada Okafor", c: "Pete Sampras", voice: "Cy Moreno"}


def test_a_column_that_was_sorted_alone_or_emptied_is_refused(album, tmp_path):
    rows = exported(album.catalog)
    cells = sorted(row["people"] for row in rows)[::-1]
    shuffled = [row | {"people": cell} for row, cell in zip(rows, cells, strict=True)]
    with pytest.raises(CastlistError, match="sorted or shifted"):
        album.catalog.import_table(saved(shuffled, tmp_path / "a.csv"))
    with pytest.raises(CastlistError, match="every name was deleted"):
        album.catalog.import_table(saved([r | {"people": ""} for r in rows], tmp_path / "a.csv"))


def test_a_table_does_not_replace_one_with_edits(album, tmp_path):
    path = tmp_path / "a.xlsx"
    for _ in range(2):
        album.catalog.export("table", path)
    retype(album, rows := exported(album.catalog), "a0.jpg", "Ada Okafor")
    kept = saved(rows, path).read_bytes()
    with pytest.raises(CastlistError, match="has been edited"):
        album.catalog.export("table", path)
    assert path.read_bytes() == kept


def test_a_title_and_a_description_come_back_in_their_own_columns(couple, tmp_path):
    (photo,) = (each.file for each in couple.catalog.files())
    cells = {"file": photo.name, "title": "Ben Li (right) and Ada Okafor", "description": "Torn"}
    cells["names"] = "Ben Li; Ada Okafor"
    couple.catalog.label(photo.parent, manifest=saved([cells], tmp_path / "list.csv"), jobs=1)
    assert [row.name for row in couple.catalog.rows()] == ["Ada Okafor", "Ben Li"]
    (row,) = exported(couple.catalog)
    assert (row["title"], row["description"]) == (cells["title"], "Torn")
    assert "caption" not in row
