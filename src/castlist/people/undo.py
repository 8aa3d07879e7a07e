"""Taking back a decision."""

from collections.abc import Sequence

from castlist.core.errors import CastlistError, StaleError
from castlist.names.aliases import name_key
from castlist.people.index import Index
from castlist.people.mend import Recut, reshaping, unmend
from castlist.people.outcome import Outcome, outcome_of
from castlist.people.relink import relink_around
from castlist.people.write import restore
from castlist.store import (
    anchors,
    decisions,
    files,
    mends,
    observations,
    proposals,
    queries,
    records,
    settings,
)
from castlist.store.database import Connection, Database
from castlist.store.decisions import Claim
from castlist.store.proposals import Proposal


def undo(database: Database, index: Index, number: int | None, recut: Recut) -> Outcome:
    """Put back the proposals that it replaced or, if anything has happened since, link again."""
    with database.write() as db:
        number, action = _meant(db, number)
        claims, facts = decisions.claims_of(db, number), records.facts_of(db, [number])
        kept = decisions.replaced_by(db, number)
        places = anchors.row_places(db, {claim.media for claim in claims})
        claimed = [(c, row) for c in claims for row in places[c.media].meant_by(c.anchor)]
        people = proposals.people_of(db, (row for _, row in claimed))
        people.update(records.heirs(db).get(fact.record, fact.record) for fact in facts)
        names = {name for claim in claims for name in (claim.name, claim.given) if name}
        names.update(n for record in records.records_of(db, people).values() for n in record.names)
        cut, counts = mends.mends_of(db, number), mends.counts_of(db, number)
        decisions.drop_decision(db, number)
        seeds, made = set[int](), list[int]()
        for media in cut:
            with reshaping(db, media, seeds):
                made += unmend(db, number, media)
        for count in counts:
            if not mends.pass_count_on(db, number, count):
                with reshaping(db, count.media, seeds):
                    recut(db, count.media, count.before)
        _drop_added(db, claims)
        records.index_aliases(db, name_key)
        files.touch(db, places, linked=True)
        replaced = []
        if kept is not None and not seeds:
            replaced = restore(db, [Proposal(*each) for each in kept])
        elif action != "skip" and settings.get(db, "fit") is not None:
            decisions.drop_replaced(db)
            replaced = _part_merged(db, claimed)
            names.update(n for each in records.records_of(db, people).values() for n in each.names)
            seeds |= proposals.rows_in(db, places) | proposals.rows_of(db, people)
            replaced += relink_around(db, index, seeds, names)
            replaced = list({each.row: each for each in reversed(replaced)}.values())
        made += (row for claim, row in claimed if claim.verb != "stays")
        keys = queries.keys_by_number(db, made)
        return outcome_of(db, action, number, keys, replaced)


def _meant(db: Connection, number: int | None) -> tuple[int, str]:
    if number is None:
        if (last := decisions.last_undoable(db)) is None:
            raise CastlistError("there is no decision to undo")
        return last
    if (action := decisions.action_of(db, number)) in (None, "tagged"):
        raise StaleError(
            f"there is no decision {number}: `castlist history` lists those that stand"
        )
    if action == "forget":
        raise CastlistError("forgetting cannot be undone")
    return number, str(action)


def _drop_added(db: Connection, claims: Sequence[Claim]) -> None:
    """What was decided of a drawn face goes with it, or it would fall to a face around it."""
    for added in (claim for claim in claims if claim.verb == "added"):
        rows = added.anchor.drawn_on(anchors.row_anchors(db, [added.media])[added.media])
        decisions.drop_claims_on(db, [added.media], {*rows})
        observations.drop_rows(db, rows)
        decisions.drop_empty(db)


def _part_merged(db: Connection, claimed: Sequence[tuple[Claim, int]]) -> list[Proposal]:
    """Rows start again as the people that they were, so that an id that was merged away returns."""
    were = {
        row: claim.record for claim, row in claimed if claim.verb == "together" and claim.record
    }
    living = queries.names_of(db, were.values())
    now = proposals.proposals_of(db, (row for row, person in were.items() if person not in living))
    return restore(db, [each._replace(person=were[row]) for row, each in now.items()])
