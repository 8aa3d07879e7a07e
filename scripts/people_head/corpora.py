"""Sentences with their people marked, from the column formats of the public corpora."""

import gzip
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_CLOSES = re.compile(r"[,.;:!?)\]»”%]+|['’]s|n['’]t")
_OPENS = re.compile(r"[(\[«„¿¡]|[^\W\d]+['’]")


class Sentence(NamedTuple):
    """`tags` are such as `B-PER`, one for each word; `spans` say where the words are in `text`."""

    text: str
    spans: list[tuple[int, int]]
    tags: list[str]


def written(words: Iterable[tuple[str, str]]) -> Sentence:
    """Tagged words as running text: no space inside punctuation, or between Chinese words."""
    text, spans, tags, last = "", [], [], "("
    for word, tag in words:
        chinese = _CHINESE.match(word) or _CHINESE.match(last[-1])
        text += "" if chinese or _CLOSES.fullmatch(word) or _OPENS.fullmatch(last) else " "
        spans.append((len(text), len(text) + len(word)))
        tags.append(tag)
        text, last = text + word, word
    return Sentence(text, spans, tags)


def _blocks(path: Path) -> Iterator[list[list[str]]]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    for block in re.split(r"\n\s*\n", data.decode("utf-8")):
        if rows := [line.split() for line in block.splitlines() if line.strip() and line[0] != "#"]:
            yield rows


def read_columns(path: Path) -> list[Sentence]:
    """Universal NER, CoNLL-2002 and WikiNEuRal: a word's number, the word, and its tag."""
    return [written((row[1], row[2]) for row in rows if row[2:]) for rows in _blocks(path)]


def read_europeana(path: Path) -> list[Sentence]:
    """A word and its tag, with no line between sentences."""
    sentences, words = [], []
    for row in (row for rows in _blocks(path) for row in rows if len(row) == 2):
        words.append((row[0], row[1].upper()))
        if row[0] == "." and len(words) > 1 and len(words[-2][0]) > 3:
            sentences.append(written(words))
            words = []
    return sentences


def read_factrueval(folder: Path) -> list[Sentence]:
    """Each text's `.tokens`, and the `.spans` that give a run of them a kind."""
    kinds = dict.fromkeys(("name", "surname", "patronymic", "nickname"), "PER")
    kinds = {"org_name": "ORG", "loc_name": "LOC"} | kinds
    sentences = []
    for path in sorted(folder.glob("*.tokens")):
        blocks = list(_blocks(path))
        order = [row[0] for rows in blocks for row in rows]
        spans = [row for rows in _blocks(path.with_suffix(".spans")) for row in rows]
        kind_of = {
            token: kind
            for name, kind in kinds.items()
            for row in spans
            if row[1] == name
            for token in order[order.index(row[4]) :][: int(row[5])]
        }
        for rows in blocks:
            found = [kind_of.get(row[0]) for row in rows]
            tags = [
                "O" if not kind else f"{'I' if kind == before else 'B'}-{kind}"
                for kind, before in zip(found, [None, *found], strict=False)
            ]
            sentences.append(written(zip((row[3] for row in rows), tags, strict=True)))
    return sentences
