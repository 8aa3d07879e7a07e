"""The public face of a catalog: everything that the commands and the review page can do."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, Unpack

from castlist.core.paths import absolute, expanded
from castlist.core.progress import Progress, silent
from castlist.core.proposals import MIN_CONFIDENCE, Person, Row
from castlist.core.selection import Filters, Place, Selection, paths_of
from castlist.deciding import Deciding, several
from castlist.people import lookup, show
from castlist.people.seen import Screen
from castlist.store.database import Database

# Each method imports what it needs, so that listing people does not wait for the linker.
if TYPE_CHECKING:
    from castlist.core.transcript import Line
    from castlist.evaluate.characters import Character
    from castlist.export.extract import Extracted
    from castlist.export.formats import Exported, SidecarName, Within
    from castlist.joint.model import JointModel
    from castlist.people.outcome import Outcome
    from castlist.people.remove import Removal
    from castlist.scan.run import Summary
    from castlist.scan.transcribing import Transcribed
    from castlist.search.files import Entry
    from castlist.search.find import Answer, Hit
    from castlist.search.lookalikes import Lookalike
    from castlist.store.chosen import Order, Sizes


def _paths(places: Place | Iterable[Place]) -> list[Path]:
    return list(paths_of(places))


class Catalog(Deciding):
    """One catalog file. It holds nothing open between calls, and any thread may use it.

    `models` is a folder with `models.toml`: by default `CASTLIST_MODELS`, else the hub's cache.
    Wherever a method takes a person, a name or an id will do. `filters` are `person` (any of
    them), `with_` (all of them), `since`, `until` and `said`.
    """

    def __init__(self, path: Place = "castlist.db", models: Place | None = None) -> None:
        self.database = Database(expanded(path))
        self._model_folder = None if models is None else Path(models)

    @property
    def path(self) -> Path:
        return self.database.path

    def label(
        self,
        paths: Place | Iterable[Place],
        *,
        manifest: Place | None = None,
        columns: Mapping[str, str] | None = None,
        encoding: str | None = None,
        cast: Place | None = None,
        exclude: str | Iterable[str] = (),
        path_names: bool | None = None,
        listen: bool | None = None,
        speakers: int | None = None,
        jobs: int | None = None,
        device: str = "auto",
        scheduler: str | None = None,
        rescan: bool = False,
        progress: Progress = silent,
    ) -> "Summary":
        """Scan what is new or changed under the paths, and work out who is who.

        A file that cannot be read raises nothing: it is logged, and listed in the summary.
        """
        from castlist.scan.run import Request, scan, summarise, survey, workers

        manifest, cast = (None if each is None else Path(each) for each in (manifest, cast))
        request = Request(
            _paths(paths), manifest, cast, several(exclude), speakers, jobs, scheduler, rescan
        )
        request = replace(request, columns=columns or {}, encoding=encoding, path_names=path_names)
        request = replace(request, listen=listen)
        with workers(request, needed=not self.path.exists()) as pool:
            from castlist.people.relink import relink

            found = survey(request)
            self.database.create()
            with self.database.alone():
                models = self._models(device, rescan)
                link = partial(relink, self.database, self.index, progress)
                scanned = scan(self.database, models, pool, request, found, progress, link)
        return summarise(self.database, found, scanned)

    def transcribe(
        self,
        paths: Place | Iterable[Place] = (),
        *,
        language: str | None = None,
        jobs: int | None = None,
        device: str = "auto",
        progress: Progress = silent,
        **filters: Unpack[Filters],
    ) -> "Transcribed":
        """Recognise all the speech of the selected files, going on where an earlier call stopped.

        A file that cannot be read raises nothing: it is logged, and listed in the result.
        """
        from castlist.people.relink import relink
        from castlist.scan.transcribing import transcribe

        with self.database.alone():
            with self.database.read() as db:
                show.tell_undated(chosen := show.choose(db, Selection.of(paths, **filters)))
                media = chosen.media()
            done = transcribe(self.database, self._models(device), media, language, jobs, progress)
            relink(self.database, self.index, progress)
        return done

    def extract(
        self, paths: Place | Iterable[Place], output: Place, *, progress: Progress = silent
    ) -> "Extracted":
        """Save the pictures on pages as photos with captions. The catalog is not touched."""
        from castlist.export.extract import extract

        models = self._models(rescan=True)
        return extract(models, _paths(paths), absolute(Path(output)), progress)

    def people(
        self,
        paths: Place | Iterable[Place] = (),
        *,
        min_confidence: float = MIN_CONFIDENCE,
        limit: int | None = None,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> list[Person]:
        """Everyone who is not ignored, those in most files first, summed over the selection."""
        with self.database.read() as db:
            return show.cast(db, Selection.of(paths, **filters), min_confidence, limit, offset)

    def files(
        self,
        paths: Place | Iterable[Place] = (),
        *,
        min_confidence: float = MIN_CONFIDENCE,
        order: "Order" = "path",
        limit: int | None = None,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> "list[Entry]":
        """The selected files, with their dates and everyone in them."""
        from castlist.search.files import selected

        selection = Selection.of(paths, **filters)
        with self.database.read() as db:
            return selected(db, selection, min_confidence, order, limit, offset)

    def count(
        self,
        paths: Place | Iterable[Place] = (),
        *,
        min_confidence: float = MIN_CONFIDENCE,
        **filters: Unpack[Filters],
    ) -> "Sizes":
        """How many `files` are selected, and how many were left out as `undated`."""
        with self.database.read() as db:
            return show.choose(db, Selection.of(paths, **filters), min_confidence).sizes()

    def person(self, person: str, *, min_confidence: float = MIN_CONFIDENCE) -> Person:
        with self.database.read() as db:
            return show.person(db, person, min_confidence)

    def namesakes(self, person: str, *, min_confidence: float = MIN_CONFIDENCE) -> list[Person]:
        """Everyone with this name, or the one person with this id."""
        with self.database.read() as db:
            return show.namesakes(db, person, min_confidence)

    def called(self, name: str) -> list[Person]:
        """Everyone whom giving this name may mean: it is their name or other name, in any case."""
        with self.database.read() as db:
            return list(lookup.holders_of(db, name).values())

    def rows(
        self,
        paths: Place | Iterable[Place] = (),
        *,
        min_confidence: float = MIN_CONFIDENCE,
        **filters: Unpack[Filters],
    ) -> Iterator[Row]:
        """Each face, track and turn, in order of file and time."""
        selection = Selection.of(paths, **filters)
        found = show.listings(self.database, selection, min_confidence, doubtful=True)
        return (row for listing in found for row in listing.rows)

    def row(self, id: str, *, min_confidence: float = MIN_CONFIDENCE) -> Row:
        with self.database.read() as db:
            return show.row(db, id, min_confidence)

    def find(self, query: Place, *, within: str = "both", top: int = 20) -> "list[Hit]":
        """Search `faces`, `voices` or `both` by a name, or by the main person of a media file."""
        return self.search(query, within=within, top=top)[0].hits

    def search(self, query: Place, *, within: str = "both", top: int = 20) -> "list[Answer]":
        """As `find`, with an answer for each face of a photo, and whether hits were left out."""
        from castlist.search.find import search

        wanted = query if isinstance(query, str) else Path(query)
        return search(self.database, self.index, self._models(), wanted, within, top)

    def lookalikes(self, person: str, *, top: int = 8) -> "list[Lookalike]":
        """Likely duplicates and, with a joint model, candidates for a missing face or voice."""
        from castlist.search.lookalikes import lookalikes

        with self.database.read() as db:
            return lookalikes(db, self.index, person, top)

    def train(
        self,
        method: str | None = None,
        *,
        config: Place | None = None,
        settings: Iterable[str] = (),
        device: str = "auto",
        progress: Progress = silent,
    ) -> "JointModel":
        """Learn a joint model from the faces seen speaking, and keep it for `find`."""
        from castlist.learn.recipe import Run
        from castlist.training.recipe_files import read_recipe
        from castlist.training.speaking import train_on_catalog

        recipe = read_recipe(method, None if config is None else Path(config), several(settings))
        return train_on_catalog(self.database, recipe, Run(None, device, progress))

    def export(
        self,
        format: str,
        output: Place | TextIO | None = None,
        *,
        paths: Place | Iterable[Place] = (),
        suggested: bool = False,
        min_confidence: float = MIN_CONFIDENCE,
        sidecar_name: "SidecarName" = "auto",
        copy: bool = False,
        within: "Within | None" = None,
        progress: Progress = silent,
        **filters: Unpack[Filters],
    ) -> "Exported":
        """Write to a file, a stream (by default stdout) or, for many files, a folder.

        A source that cannot be exported raises nothing: it is logged, and listed in the result.
        """
        from castlist.export.job import Job
        from castlist.export.run import export

        selection = Selection.of(paths, **filters)
        job = Job(self.database, format, selection, suggested, min_confidence, sidecar_name)
        job = replace(job, copy=copy, within=within, progress=progress)
        return export(job, _paths(output)[0] if isinstance(output, str | os.PathLike) else output)

    def evaluate_characters(
        self, truth: Place, *, joint: Place | None = None, progress: Progress = silent
    ) -> "list[Character]":
        """How well each portrait retrieves the clips that `truth` says its person speaks in."""
        from castlist.evaluate.characters import evaluate_characters

        return evaluate_characters(
            self.database, Path(truth), None if joint is None else Path(joint), progress
        )

    def add_face(
        self,
        file: Place,
        box: tuple[float, float, float, float],
        name: str | None = None,
        *,
        same_as: str | None = None,
        new: bool = False,
    ) -> "Outcome":
        """Add a face that was missed. `box` is `[x, y, w, h]` in pixels of the upright photo."""
        from castlist.people.grouping import add_face
        from castlist.people.naming import Given
        from castlist.scan.drawn import look_where_drawn

        media, face = look_where_drawn(self.database, self._models(), _paths(file)[0], box)
        with self._deciding("add") as decision:
            add_face(decision, media, face, None if name is None else Given(name, same_as, new))
        return decision.outcome

    def cut(self, id: str, seconds: float, *, seen: Screen = ()) -> "Outcome":
        """Part a turn or a track at a time in its file. The outcome's rows are the two parts."""
        from castlist.people.mend import cut
        from castlist.scan.parts import look_again

        look = partial(look_again, self._models())
        with self._deciding("cut", seen) as decision:
            cut(decision, id, seconds, look)
        return decision.outcome

    def move_ends(
        self, id: str, start: float | None = None, end: float | None = None, *, seen: Screen = ()
    ) -> "Outcome":
        """Move the ends of a turn or a track. The outcome's first row is its new id."""
        from castlist.people.mend import move_ends
        from castlist.scan.parts import look_again

        look = partial(look_again, self._models())
        with self._deciding("move", seen) as decision:
            move_ends(decision, id, start, end, look)
        return decision.outcome

    def set_speakers(self, file: Place, count: int | None) -> "Outcome":
        """Say how many people speak in a file or, with None, leave that to be worked out."""
        from castlist.people.mend import set_speakers
        from castlist.scan.parts import recut

        with self._deciding("speakers") as decision:
            set_speakers(decision, _paths(file)[0], count, recut)
        return decision.outcome

    def transcript(self, file: Place) -> "list[Line]":
        """A recording's lines in order of time, each of one speaker."""
        from castlist.people.transcript.lines import lines_of, recording_at

        with self.database.read() as db:
            return lines_of(db, recording_at(db, absolute(Path(file))), MIN_CONFIDENCE)

    def correct(
        self,
        file: Place,
        line: str,
        *,
        words: str | None = None,
        speaker: str | None = None,
        part: str | range | None = None,
    ) -> "Outcome":
        """Give the line with this id other words, or another speaker: a person, or any name.

        `part` limits that to some of its words, as they are written or by their numbers.
        """
        from castlist.people.transcript.correct import correct

        with self._deciding("correct") as decision:
            correct(decision, absolute(Path(file)), line, words, speaker, part, self._names_in)
        return decision.outcome

    def remove(
        self, paths: Place | Iterable[Place] = (), *, missing: bool = False, dry_run: bool = False
    ) -> "Removal":
        """Take files out of the catalog for good or, with `missing`, those of them that are gone.

        With `dry_run`, only say what that would take.
        """
        from castlist.people.remove import remove
        from castlist.scan.parts import recut

        self.index.clear()
        return remove(self.database, _paths(paths), missing, dry_run, recut)
