"""How long each kind of decision takes on a large catalog.

    python benchmarks/decisions.py NEWS.db LARGE.db --faces 100000

NEWS.db is the news photos labelled with their manifest. It is multiplied as in synthetic.py, and
the person in most photos gets 3,000 more, as does somebody unnamed. LARGE.db is kept for the next
run: a copy is decided on.
"""

import argparse
import random
import shutil
import statistics
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from synthetic import enlarge

from castlist import Catalog
from castlist.core.box import Box
from castlist.core.observations import Face
from castlist.people.relink import relink_all
from castlist.store import files, observations, proposals, queries, texts

MORE, ROUNDS = 3000, 12


def add_photos(catalog, person):
    """Each is one of theirs with any caption. Its face is a blend of two of theirs, with noise."""
    chance = np.random.default_rng(0)
    with catalog.database.write() as db:
        rows = proposals.rows_of(db, [queries.person_number(person.id)])
        media = files.get_media(db, proposals.media_of(db, rows))
        faces = observations.faces_of(db, media)
        own = np.flatnonzero(np.isin(faces.rows, list(rows)))
        for number, (i, j) in enumerate(chance.choice(own, (MORE, 2))):
            noise = chance.permutation(chance.choice(faces.vectors))
            vector = 0.7 * faces.vectors[i] + 0.3 * faces.vectors[j] + 0.4 * noise
            seen = faces.scores[i], faces.landmarks[i], faces.sharpness[i], vector[None], b""
            source, content = media[faces.media[i]], files.Content(f"{person.id}-{number}", 1)
            new = files.put_media(db, content, source.shape)
            observations.add_faces(db, new, content, [Face(Box(*faces.boxes[i]), *seen)])
            file = files.put_file(
                db, Path(f"/more/{content.identity}.jpg"), Path("/more"), new, "", "", None
            )
            if person.name:
                texts.put_texts(db, new, file, texts.readings_of(db, source.id))


def decisions(catalog, chance):
    """Yields what each decision is, and its call. Each is made before the next is chosen."""
    people = catalog.people(limit=3000)
    large, nameless = sorted((people.pop(0), people.pop(0)), key=lambda each: not each.name)
    named = iter(chance.sample([each for each in people if each.name], 10 * ROUNDS))
    unnamed = iter([each for each in people if not each.name])
    theirs = iter(chance.sample([row.id for row in catalog.rows(person=large.id) if row.name], 99))

    def face():
        return next(catalog.rows(person=next(named).id)).id

    def answer():
        (question,) = catalog.questions(named=True)
        catalog.answer({row.id: question.person.name for row in question.rows})

    print(f"{large.name} has {large.faces:,} faces, and somebody unnamed {nameless.faces:,}")
    for n in range(ROUNDS):
        yield "answer the next question", answer
        yield "confirm a face", partial(catalog.confirm, face(), min_confidence=0)
        yield "reject a face", partial(catalog.reject, face())
        yield "name a face", partial(catalog.name_rows, face(), f"Ada Okafor{'a' * n}")
        yield "split", partial(catalog.split, face())
        yield "name a person", partial(catalog.name, next(unnamed).id, f"Bo Chen{'a' * n}")
        yield "rename a person", partial(catalog.name, next(named).id, f"Cy Diaz{'a' * n}")
        yield "merge", partial(catalog.merge, next(named).id, next(named).id)
        yield "ignore", partial(catalog.ignore, next(named).id)
        yield "undo an earlier one", partial(catalog.undo, catalog.history(limit=3)[2].number)
        yield "large: confirm a face", partial(catalog.confirm, next(theirs), min_confidence=0)
        yield "large: reject a face", partial(catalog.reject, next(theirs))
        yield "large: rename", partial(catalog.name, large.id, f"Di Evans{'a' * n}")
        if n % 2:
            yield "large: undo the renaming", catalog.undo
        yield "large: merge somebody in", partial(catalog.merge, large.id, next(named).id)
        yield "large: describe", partial(catalog.describe, large.id, aliases=f"Fay Gold{'a' * n}")
        yield "large: ignore", partial(catalog.ignore, large.id)
        yield "large: undo that", catalog.undo
        if n % 4 == 0:
            yield "large unnamed: name", partial(catalog.name, nameless.id, f"Gil Hart{'a' * n}")
            yield "large unnamed: undo that", catalog.undo
    yield "large: confirm the sure", partial(catalog.confirm, person=large.id, min_confidence=0.9)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("news", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--faces", type=int, default=100_000)
    options = parser.parse_args()
    copy = options.large.with_suffix(".copy.db")
    if not options.large.exists():
        catalog = enlarge(options.news, copy, options.faces - 2 * MORE, thumbnails=False)
        people = catalog.people(limit=3000)
        add_photos(catalog, people[0])
        add_photos(catalog, next(each for each in people if not each.name))
        relink_all(catalog.database)
        copy.rename(options.large)
    catalog, times = Catalog(shutil.copyfile(options.large, copy)), defaultdict(list)
    # The first decision of a process builds the search index.
    catalog.confirm(next(catalog.rows(person=catalog.people(limit=9)[8].id)).id, min_confidence=0)
    for what, call in decisions(catalog, random.Random(0)):
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        times[what].append((time.perf_counter() - wall, time.process_time() - cpu))
    times["all"] = [each for own in times.values() for each in own]
    print(f"{'milliseconds':28} median  worst   CPU median  worst")
    for what, own in times.items():
        figures = (
            f(column) * 1000 for column in zip(*own, strict=True) for f in (statistics.median, max)
        )
        print("{:28} {:6.0f} {:6.0f} {:12.0f} {:6.0f}".format(what, *figures))
    copy.unlink()


if __name__ == "__main__":
    main()
