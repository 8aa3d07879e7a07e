"""What follows from who speaks when: times that count once, and people who are not one."""

import pytest

from castlist.core.span import seconds, union


def test_those_who_talk_with_each_other_are_not_offered_as_one(talks):
    agent, caller = (talks.turn_at("call.flac", time).person for time in (39, 43))
    assert agent != caller
    for one, other in ((agent, caller), (caller, agent)):
        assert other not in {each.person.id for each in talks.catalog.lookalikes(one)}


@pytest.mark.parametrize("kind", ["face", "voice"])
def test_a_moment_counts_once_for_a_person(talks, kind):
    rows = [row for row in talks.rows("talk.mp4") if row.kind == kind]
    talks.catalog.name_rows([row.id for row in rows], "Ada Okafor")
    once = seconds(union(row.span for row in rows))
    assert once < sum(row.span.duration for row in rows) - 0.5
    for people in (talks.catalog.people(), talks.catalog.people(talks.folder / "talk.mp4")):
        (ada,) = (person for person in people if person.name == "Ada Okafor")
        found = ada.screen_time if kind == "face" else ada.speaking_time
        assert found == pytest.approx(once, abs=0.02)
