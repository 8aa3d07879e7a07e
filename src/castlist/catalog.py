"""The public face of a catalog: everything that the commands and the review page can do."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeAlias

from castlist.core.paths import absolute, expanded
from castlist.core.progress import Progress, silent
from castlist.core.proposals import MIN_CONFIDENCE, Person, Row
from castlist.people import show
from castlist.store import queries, questions
from castlist.store.database import Database

# Each method imports what it needs, so that listing people does not wait for the linker.
if TYPE_CHECKING:
    from castlist.evaluate.characters import Character
    from castlist.export.formats import Exported, Format, SidecarName
    from castlist.joint.model import JointModel
    from castlist.models.folder import Models
    from castlist.people.decide import Decision, Outcome
    from castlist.people.forget import Erased
    from castlist.people.index import Index
    from castlist.people.queue import Question
    from castlist.people.remove import Removal
    from castlist.scan.run import Summary
    from castlist.search.find import Answer, Hit
    from castlist.search.lookalikes import Lookalike

Place: TypeAlias = str | os.PathLike[str]


def _paths(places: Place | Iterable[Place]) -> list[Path]:
    several = [places] if isinstance(places, str | os.PathLike) else places
    return [absolute(Path(place)) for place in several]


def _texts(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


class Catalog:
    """One catalog file. It holds nothing open between calls, and any thread may use it.

    `models` is a folder with `models.toml`: by default `CASTLIST_MODELS`, else the hub's cache.
    Wherever a method takes a person, a name or an id will do.
    """

    def __init__(self, path: Place = "castlist.db", models: Place | None = None) -> None:
        self.database = Database(expanded(path))
        self._model_folder = None if models is None else Path(models)

    @property
    def path(self) -> Path:
        return self.database.path

    @cached_property
    def index(self) -> "Index":
        from castlist.people.index import Index

        return Index()

    def _models(self, device: str = "auto", rescan: bool = False) -> "Models":
        from castlist.models.folder import Models
        from castlist.scan.catalog_models import for_catalog

        models = Models(self._model_folder, device)
        return models if rescan else for_catalog(models, self.database)

    def label(
        self,
        paths: Place | Iterable[Place],
        *,
        manifest: Place | None = None,
        cast: Place | None = None,
        exclude: str | Iterable[str] = (),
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
        from castlist.people.relink import relink
        from castlist.scan.run import Request, scan, summarise, survey

        manifest, cast = (None if each is None else Path(each) for each in (manifest, cast))
        request = Request(
            _paths(paths), manifest, cast, _texts(exclude), speakers, jobs, scheduler, rescan
        )
        found = survey(request)
        self.database.create()
        with self.database.alone():
            scanned = scan(self.database, self._models(device, rescan), request, found, progress)
            relink(self.database, self.index, progress)
        return summarise(self.database, found, scanned)

    def people(
        self, *, min_confidence: float = MIN_CONFIDENCE, limit: int | None = None, offset: int = 0
    ) -> list[Person]:
        """Everyone who is not ignored, those in most files first."""
        with self.database.read() as db:
            return queries.people(db, min_confidence, limit, offset)

    def person(self, person: str, *, min_confidence: float = MIN_CONFIDENCE) -> Person:
        with self.database.read() as db:
            return show.person(db, person, min_confidence)

    def namesakes(self, person: str, *, min_confidence: float = MIN_CONFIDENCE) -> list[Person]:
        """Everyone with this name, or the one person with this id."""
        with self.database.read() as db:
            return show.namesakes(db, person, min_confidence)

    def rows(
        self,
        paths: Place | Iterable[Place] = (),
        *,
        person: str | None = None,
        min_confidence: float = MIN_CONFIDENCE,
    ) -> Iterator[Row]:
        """Each face, track and turn, in order of file and time."""
        found = show.listings(self.database, _paths(paths), person, min_confidence)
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

        recipe = read_recipe(method, None if config is None else Path(config), _texts(settings))
        return train_on_catalog(self.database, recipe, Run(None, device, progress))

    def export(
        self,
        format: "Format",
        output: Place | TextIO | None = None,
        *,
        paths: Place | Iterable[Place] = (),
        person: str | None = None,
        suggested: bool = False,
        min_confidence: float = MIN_CONFIDENCE,
        sidecar_name: "SidecarName" = "auto",
    ) -> "Exported":
        """Write to a file, a stream (by default stdout) or, for a file per source, a folder.

        A source that cannot be exported raises nothing: it is logged, and listed in the result.
        """
        from castlist.export.run import Export

        export = Export(
            self.database, format, _paths(paths), person, suggested, min_confidence, sidecar_name
        )
        return export.to(_paths(output)[0] if isinstance(output, str | os.PathLike) else output)

    def evaluate_characters(self, truth: Place, *, joint: Place | None = None) -> "list[Character]":
        """How well each portrait retrieves the clips that `truth` says its person speaks in."""
        from castlist.evaluate.characters import evaluate_characters

        return evaluate_characters(
            self.database, Path(truth), None if joint is None else Path(joint)
        )

    def _deciding(self, action: str) -> "AbstractContextManager[Decision]":
        from castlist.people.decide import deciding

        return deciding(self.database, self.index, action)

    def name(self, person: str, name: str) -> "Outcome":
        """Confirm the person's most typical face or turn under this name, and so suggest the rest.

        Given the id of a row, it names that row.
        """
        with self._deciding("name") as decision:
            decision.name_person(person, name)
        return decision.outcome

    def name_rows(self, ids: str | Iterable[str], name: str) -> "Outcome":
        """Confirm this name for these faces or turns, whoever they were taken for."""
        with self._deciding("name") as decision:
            decision.name_rows(_texts(ids), name)
        return decision.outcome

    def confirm(
        self,
        ids: str | Iterable[str] | None = None,
        *,
        person: str | None = None,
        min_confidence: float = MIN_CONFIDENCE,
    ) -> "Outcome":
        """Confirm suggested names: of these rows, of this person's, or else of all that qualify."""
        with self._deciding("confirm") as decision:
            decision.confirm(None if ids is None else _texts(ids), person, min_confidence)
        return decision.outcome

    def reject(self, ids: str | Iterable[str], *, not_a_face: bool = False) -> "Outcome":
        """Say that these rows are not the person they are with, or no face or voice at all."""
        with self._deciding("reject") as decision:
            decision.reject(_texts(ids), not_a_face)
        return decision.outcome

    def merge(self, person: str, other: str) -> "Outcome":
        """Make two people one. The first's name is kept, unless only the second's is confirmed."""
        with self._deciding("merge") as decision:
            decision.merge(person, other)
        return decision.outcome

    def split(self, ids: str | Iterable[str]) -> "Outcome":
        """Make these rows one person of their own."""
        with self._deciding("split") as decision:
            decision.split(_texts(ids))
        return decision.outcome

    def ignore(self, person: str) -> "Outcome":
        """Leave a stranger unnamed and unlisted, until you name them."""
        with self._deciding("ignore") as decision:
            decision.ignore(person)
        return decision.outcome

    def add_face(
        self, file: Place, box: tuple[float, float, float, float], name: str | None = None
    ) -> "Outcome":
        """Add a face that was missed. `box` is `[x, y, w, h]` in pixels of the upright photo."""
        from castlist.scan.drawn import look_where_drawn

        media, face = look_where_drawn(self.database, self._models(), _paths(file)[0], box)
        with self._deciding("add") as decision:
            decision.add_face(media, face, name)
        return decision.outcome

    def questions(self, count: int = 1, *, named: bool = False) -> "list[Question]":
        """What to ask a reviewer next, the question whose answer settles most first.

        With `named`, only about people who have a name to confirm.
        """
        from castlist.people.queue import next_questions

        with self.database.read() as db:
            return next_questions(db, count, named)

    def answer(self, names: Mapping[str, str], wrong: str | Iterable[str] = ()) -> "Outcome":
        """Confirm a name for each of some rows' ids, and reject others, as one decision."""
        with self._deciding("answer") as decision:
            decision.answer(names, _texts(wrong))
        return decision.outcome

    def skip(self, ids: str | Iterable[str]) -> "Outcome":
        """Leave these rows as they are, and ask no more about them until `unskip`."""
        from castlist.people.queue import skip

        return skip(self.database, _texts(ids))

    def unskip(self) -> None:
        with self.database.write() as db:
            questions.drop_skips(db)

    def undo(self) -> "Outcome":
        """Take back the last decision."""
        from castlist.people.undo import undo

        return undo(self.database, self.index)

    def remove(
        self, paths: Place | Iterable[Place] = (), *, missing: bool = False, dry_run: bool = False
    ) -> "Removal":
        """Take files out of the catalog for good or, with `missing`, those of them that are gone.

        With `dry_run`, only say what that would take.
        """
        from castlist.people.remove import remove

        self.index.clear()
        return remove(self.database, _paths(paths), missing, dry_run)

    def forget(self, person: str) -> "Erased":
        """Erase the person with this id, or everyone with this name. This cannot be undone."""
        from castlist.people.forget import forget

        self.index.clear()
        return forget(self.database, person)
