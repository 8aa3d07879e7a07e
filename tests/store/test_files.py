import shutil

from castlist.store import files


def test_outlines_say_what_whole_media_do(album):
    shutil.copy(album.folder / "a0.jpg", album.folder / "a copy.jpg")
    album.label()
    with album.catalog.database.read() as db:
        every = files.media_with_files(db)
        whole = sorted(files.get_media(db, every).values(), key=lambda each: each.content)
        assert files.outlines(db, every) == [
            (m.id, m.paths[0].name, m.shape.width, m.shape.height, m.taken) for m in whole
        ]
    assert "a copy.jpg" in [each.paths[0].name for each in whole]
