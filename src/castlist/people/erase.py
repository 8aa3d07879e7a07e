"""Erasing faces and turns, and keeping just enough to leave them out of later scans."""

from collections import defaultdict
from collections.abc import Sequence

from castlist.store import anchors, decisions, observations
from castlist.store.database import Connection
from castlist.store.queries import Key
from castlist.voices.diarise.turns import voice_vector, without


def erase_rows(db: Connection, keys: Sequence[Key]) -> None:
    rows, media = {key.n for key in keys}, {key.media for key in keys}
    places = anchors.row_places(db, media)
    decisions.drop_claims(
        db,
        [
            claim.id
            for claim in decisions.claims_on(db, media)
            if claim.verb != "forgotten" and rows & {*places[claim.media].meant_by(claim.anchor)}
        ],
    )
    number = decisions.add_decision(db, "forget", undoable=False)
    decisions.add_claims(db, number, "forgotten", rows)
    heard = defaultdict(list)
    for row, n, turn in observations.turns_of(db, media):
        if row in rows:
            heard[n].append(turn.span)
    observations.drop_rows(db, rows)
    for n, spans in heard.items():
        speech = without(observations.speech_of(db, n), spans)
        left = defaultdict(list)
        for _, _, turn in observations.turns_of(db, [n]):
            left[turn.speaker].append(turn.span)
        voices = {speaker: voice_vector(speech, own) for speaker, own in left.items()}
        observations.put_speech(db, n, speech, voices)
