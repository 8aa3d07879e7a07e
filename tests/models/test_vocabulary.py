"""A narrowed vocabulary against the whole one."""

import random
from functools import partial
from pathlib import Path

import pytest
from tokenizers import Tokenizer

from castlist.models.vocabulary import Window, vocabulary

TEXTS = [
    "Zoë O'Neill-Smith (2nd R), 1920; ﬁshing in Ålesund",
    "Семён Громов (справа) с Janem Kowalskim",
    "左起：王建国、李秀英。张伟 摄 𠮷",
    "e\u0301te\u0301\u00a0\u200b\x00 🙂🙂 ™ ½ \ufffd ##ing ▁x",
    "Donaudampfschifffahrtsgesellschaft" * 4,
    " ",
    "The fair opened in fine weather. " * 9,
]


@pytest.mark.parametrize("role", ["name_tagger", "role_reader"])
def test_the_tokens_are_those_of_the_whole_vocabulary(models, role):
    path, rng = models.fetch(role, "tokenizer"), random.Random(0)
    whole = Tokenizer.from_file(str(path))
    narrow = vocabulary(path, models.spec(role).pin("tokenizer"))
    whole.no_padding()
    whole.enable_truncation(32, stride=8)
    texts = TEXTS + ["".join(rng.choices("".join(TEXTS[:4]), k=30)) for _ in range(60)]
    expected = [
        [Window(each.ids, each.offsets, each.word_ids) for each in (first, *first.overflowing)]
        for first in map(whole.encode, texts)
    ]
    assert narrow.windows(texts, 32, 8) == expected
    assert [narrow.windows([text], 32, 8)[0] for text in texts] == expected


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_damaged_index_is_made_again(models, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("CASTLIST_CACHE", str(tmp_path))
    load = partial(vocabulary.__wrapped__, models.fetch("name_tagger", "tokenizer"), "pin")
    expected = load().windows(TEXTS, 32, 8)
    damage(*tmp_path.glob("*.vocabulary/values.npy"))
    assert load().windows(TEXTS, 32, 8) == expected
