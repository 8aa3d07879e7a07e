"""Following files that have moved, changed or gone since the last scan."""

from collections.abc import Collection, Mapping, Set
from pathlib import Path

from castlist.scan.walk import is_there
from castlist.store import files, observations, proposals, texts
from castlist.store.database import Connection
from castlist.store.files import File


def follow_moves(
    db: Connection, before: Mapping[Path, File], seen: Collection[Path], roots: Set[Path]
) -> int:
    """Mark the files that are gone, and drop those that only moved. Returns how many are missing.

    Content has moved when it has left one path and come to another later. What a manifest or the
    cast said of it goes along, even where other content now has its old name, as after renumbering.
    """
    left_behind = texts.given_to_old_content(db)
    known = (*(file.id for file in before.values()), *(file for file, _ in left_behind))
    now = files.files_near(db, roots, known)
    present = sorted((file for file in now if file.path in seen), key=lambda file: file.id)
    newest = {file.media: file for file in present}
    held = {(path, file.media) for path, file in before.items()}
    arrived = {f.media: f for f in present if (f.path, f.media) not in held}
    heirs = {key: arrived.get(key[1]) for key in left_behind}
    moved, missing = [], []
    for file in (file for file in now if file.path not in seen):
        # A scan that was stopped may have stored the new path already.
        later = (twin := newest.get(file.media)) is not None and twin.id > file.id
        heir = arrived.get(file.media, twin if later else None)
        looked_for = heir or not roots.isdisjoint((file.path, *file.path.parents))
        if looked_for and not is_there(file.path):
            if heir:
                heirs[file.id, file.media] = heir
                moved.append(file)
            else:
                missing.append(file.id)
    by_id = {file.id: file for file in now}
    # Content that is nowhere else was edited in place, and the path keeps what was said of it.
    texts.move_given(db, {key: heir or by_id[key[0]] for key, heir in heirs.items()})
    files.drop_files(db, (file.id for file in moved))
    if heirs:
        files.touch(db, {n for file, media in heirs for n in (media, by_id[file].media)})
    files.set_missing(db, missing, True)
    files.set_missing(db, (file.id for file in present if file.missing), False)
    if pathless := files.pathless(db):
        observations.drop_rows(db, proposals.rows_in(db, pathless))
        files.drop_media(db, pathless)
    return len(missing)
