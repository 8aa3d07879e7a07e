"""Taking back the last decision."""

from castlist.core.errors import CastlistError
from castlist.people.decide import Outcome, outcome_of
from castlist.people.index import Index
from castlist.people.relink import relink_around
from castlist.people.write import restore
from castlist.store import anchors, decisions, files, observations, proposals, settings
from castlist.store.database import Database
from castlist.store.proposals import Proposal


def undo(database: Database, index: Index) -> Outcome:
    """Put back the proposals that it replaced or, if a scan has changed them since, link again."""
    with database.write() as db:
        if (last := decisions.last_undoable(db)) is None:
            raise CastlistError("there is no decision to undo")
        number, action = last
        claims, kept = decisions.claims_of(db, number), decisions.replaced_by(db, number)
        decisions.drop_decision(db, number)
        places = anchors.row_places(db, {claim.media for claim in claims})
        claimed = [(c.verb, row) for c in claims for row in places[c.media].meant_by(c.anchor)]
        files.touch(db, places, linked=True)
        if added := [row for verb, row in claimed if verb == "added"]:
            observations.drop_rows(db, added)
        replaced = []
        if kept is not None:
            replaced = restore(db, [Proposal(*each) for each in kept])
        elif settings.get(db, "fit") is not None:
            replaced = relink_around(db, index, proposals.rows_in(db, places))
        return outcome_of(db, action, (row for verb, row in claimed if verb != "stays"), replaced)
