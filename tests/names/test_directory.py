import json
import random

from castlist.names.aliases import name_key
from castlist.names.directory import Directory, fit


def test_the_directory_finds_what_trying_every_name_does(data):
    items = (data / "news/items.jsonl").read_text().splitlines()[:600]
    keys = sorted({name_key(name) for item in items for name in json.loads(item)["names"]})
    directory, chance = Directory(), random.Random(0)
    directory.add(keys[:300])
    directory.add(keys[200:])
    for key in chance.sample(keys, 20):
        at = chance.randrange(len(key))
        for typed in (f"{key[:at]}x{key[at + 1 :]}", key[:4], key.replace(" ", "")):
            fits = {other: fit(typed, other) for other in keys}
            expected = {other: score for other, score in fits.items() if score >= 0.74}
            assert directory.similar(typed) == expected, typed
        assert next(iter(directory.similar(key))) == key
    assert directory.similar("") == Directory().similar("ada") == {}
