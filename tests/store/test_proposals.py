import pytest

from castlist.store import proposals
from castlist.store.proposals import Proposal


@pytest.mark.parametrize("people", [(7, 8), (8, 7), (7, None), (None, 7)])
def test_of_two_proposals_for_a_row_the_later_counts(album, people):
    with album.catalog.database.write() as db:
        proposals.put_proposals(db, [Proposal(1)])
        proposals.put_proposals(db, [Proposal(1, person) for person in people])
        assert proposals.proposals_of(db, [1])[1].person == people[-1]
