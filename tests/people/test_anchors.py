import random

from castlist.core.anchor import Anchor, Places
from castlist.core.span import Span


def test_looking_up_by_time_agrees_with_trying_every_turn():
    chance = random.Random(0)

    def turn():
        start = chance.uniform(0, 2000)
        return Anchor("voice", Span(start, start + chance.expovariate(0.05)), None)

    turns = {n: turn() for n in range(100)}
    places = Places(turns)
    for anchor in (*turns.values(), *(turn() for _ in range(200))):
        assert sorted(places.meant_by(anchor)) == anchor.matches(turns)
