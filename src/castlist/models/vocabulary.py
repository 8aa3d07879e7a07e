"""A tokenizer that loads only the pieces of its vocabulary that occur in the texts at hand.

No other piece can be chosen, so the tokens are the same. The default role reader's whole
vocabulary of 250,000 takes a second to load.
"""

import json
import shutil
import threading
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from castlist.models.cache import derived
from castlist.models.spec import ModelError

_FORMAT = 2
"""The version of the cached index, to be raised when its files change."""


class Window(NamedTuple):
    """The tokens of a text, or of as much of it as a model takes at once."""

    ids: list[int]
    offsets: list[tuple[int, int]]
    words: list[int | None]


def _hashes(pieces: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, pieces)), np.uint64)


def _write_index(source: Path, folder: Path) -> None:
    """The tokenizer with a few pieces left in it, and a table of them all by their hashes.

    One of another kind than WordPiece or Unigram, or with words added to it, is kept whole.
    """
    from tokenizers import Tokenizer

    try:
        whole = json.loads(Tokenizer.from_file(str(source)).to_str())
    except Exception as error:  # the library raises no class of its own
        raise ModelError(f"{source} is not a tokenizer: {error}") from error
    model, rows = whole["model"], []
    special = {token["content"]: token["id"] for token in whole["added_tokens"]}
    if all(token["special"] for token in whole["added_tokens"]) and whole["pre_tokenizer"]:
        if model["type"] == "WordPiece":
            rows = [(piece, number, 0.0) for piece, number in model["vocab"].items()]
            model["vocab"] = {model["unk_token"]: model["vocab"][model["unk_token"]]}
        elif model["type"] == "Unigram" and not (model["byte_fallback"] or model["unk_id"] is None):
            rows = [(piece, number, score) for number, (piece, score) in enumerate(model["vocab"])]
            # An unknown letter costs a little more than the rarest piece.
            rarest = min(model["vocab"], key=lambda pair: pair[1])
            model["vocab"] = [*model["vocab"][: model["unk_id"] + 1], rarest]
    folder.mkdir(exist_ok=True)
    longest = max((len(row[0]) for row in rows), default=0)
    (folder / "rest.json").write_text(json.dumps([whole, special, longest]), encoding="utf-8")
    order = (hashes := _hashes(row[0] for row in rows)).argsort()
    np.save(folder / "hashes.npy", hashes[order])
    np.save(folder / "values.npy", np.array([row[1:] for row in rows], float)[order])


class Vocabulary:
    """A tokenizer, and the index on disk from which it is given each call's pieces."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        rest, self._special, self._longest = json.loads((folder / "rest.json").read_bytes())
        self._model = rest["model"]
        self._tokenizer = Tokenizer.from_str(json.dumps(rest))
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a caption is text
        self._hashes, self._values = (
            np.asarray(np.load(folder / f"{name}.npy", "r")) for name in ("hashes", "values")
        )
        self._within = lru_cache(maxsize=1 << 15)(self._look_up)
        self._lock = threading.Lock()

    def _look_up(self, word: str) -> dict[str, list[float]]:
        """The id and the score of each piece that occurs in a word."""
        prefix = self._model.get("continuing_subword_prefix", "")
        parts = [
            (prefix if start else "") + word[start:end]
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1)
        ]
        sought = _hashes(parts)
        at = self._hashes.searchsorted(sought)
        (known,) = (self._hashes.take(at, mode="clip") == sought).nonzero()
        values = self._values.take(at[known], 0).tolist()
        return dict(zip(map(parts.__getitem__, known.tolist()), values, strict=True))

    def _narrow(self, texts: Sequence[str]) -> tuple[dict[str, int], int]:
        """Give the tokenizer these texts' pieces. Returns their ids, and the unknown token's."""
        from tokenizers.models import Unigram, WordPiece

        normaliser, splitter = self._tokenizer.normalizer, self._tokenizer.pre_tokenizer
        plain = map(normaliser.normalize_str, texts) if normaliser else texts
        found: dict[str, list[float]] = {}
        for word in {word for text in plain for word, _ in splitter.pre_tokenize_str(text)}:
            found.update(self._within(word))
        ids = {piece: int(number) for piece, (number, _) in found.items()} | self._special
        kept = self._model["vocab"]
        if self._model["type"] == "WordPiece":
            settings = {k: v for k, v in self._model.items() if k not in ("type", "vocab")}
            self._tokenizer.model = WordPiece(kept | ids, **settings)
            return ids, kept[self._model["unk_token"]]
        scores = dict(kept) | {piece: score for piece, (_, score) in found.items()}
        self._tokenizer.model = Unigram(list(scores.items()), self._model["unk_id"], False)
        return ids, self._model["unk_id"]

    def windows(self, texts: Sequence[str], length: int, overlap: int) -> list[list[Window]]:
        """Each text in windows of at most `length` tokens."""
        with self._lock:
            ids, unknown = self._narrow(texts) if self._longest else ({}, 0)
            self._tokenizer.enable_truncation(length, stride=overlap)
            encoded = [self._tokenizer.encode(text) for text in texts]

        def window(found: Any) -> Window:
            numbers = [ids.get(token, unknown) for token in found.tokens] if ids else found.ids
            return Window(numbers, found.offsets, found.word_ids)

        return [[window(each) for each in (first, *first.overflowing)] for first in encoded]


@cache
def vocabulary(path: Path, pin: str) -> Vocabulary:
    """The vocabulary of a `tokenizer.json`, whose contents `pin` fixes."""
    index = partial(derived, (_FORMAT, pin), partial(_write_index, path), ".vocabulary")
    try:
        return Vocabulary(index())
    except (OSError, ValueError, EOFError):  # the cached index is damaged: make it once more
        shutil.rmtree(index(), ignore_errors=True)
    return Vocabulary(index())
