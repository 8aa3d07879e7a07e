"""The name tagger: a token classifier that marks the people in a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.progress import Progress, silent
from castlist.models.folder import Models
from castlist.models.spec import ModelError, Role
from castlist.models.vocabulary import Window, vocabulary
from castlist.names.skim import skimmed

_PERSON = ("PER", "PERSON")
_BATCH_TOKENS = 256
_OVERLAP = 32
"""Tokens that two windows of a long text share, so that no name is cut in two."""


@dataclass(frozen=True)
class Tagging:
    """The `preprocessing` table of a token classifier: each output's label, and the window."""

    labels: tuple[str, ...]
    max_tokens: int = 512
    threshold: float = 0.5
    """The least score of a name that is reported."""


class Found(NamedTuple):
    """Where a name is in its text, and the tagger's probability that it is a person's."""

    start: int
    end: int
    score: float


class _Word(NamedTuple):
    start: int
    end: int
    label: str
    """Such as `B-PER`; empty for what is not a person."""
    person: float
    margin: int
    """Tokens between it and the nearer edge of its window."""


def find_people(
    models: Models, texts: Sequence[str], progress: Progress = silent
) -> list[list[Found]]:
    """The people in each text. Equal texts are read once, and no text affects another's result."""
    if not texts:
        return []
    read = _read(models, texts, progress)
    least = models.preprocessing("name_tagger", Tagging).threshold
    return [[name for name in _names(text, read[text]) if name.score >= least] for text in texts]


def _read(models: Models, texts: Sequence[str], progress: Progress) -> dict[str, list[_Word]]:
    tagging = models.preprocessing("name_tagger", Tagging)
    person = np.array([label.rpartition("-")[2] in _PERSON for label in tagging.labels])
    if not person.any():
        raise ModelError("the name tagger has no label for people, such as B-PER, in models.toml")
    names = np.array(tagging.labels)[person]
    words: dict[str, dict[int, _Word]] = {text: {} for text in texts}
    windows = [
        (text, _only(window, kept))
        for text, own in split(models, "name_tagger", list(words)).items()
        for kept in [skimmed(text)]
        for window in own
    ]
    for text, window, odds in token_odds(models, "name_tagger", windows, progress):
        chances = odds[:, person].sum(-1)
        labels = np.where(chances > 0.5, names[odds[:, person].argmax(-1)], "")
        _keep_words(words[text], window, labels.tolist(), chances.tolist())
    return {text: sorted(found.values()) for text, found in words.items()}


def _only(window: Window, kept: str) -> Window:
    """Without the tokens that are blank in `kept`. Those that open and close it stay."""
    spans = zip(window.words, window.offsets, strict=True)
    left = [word is None or not kept[start:end].isspace() for word, (start, end) in spans]
    ids, offsets, words = window
    return Window([*compress(ids, left)], [*compress(offsets, left)], [*compress(words, left)])


def split(models: Models, role: Role, texts: Sequence[str]) -> dict[str, list[Window]]:
    """Each text's tokens, in as many windows as the model needs."""
    length = models.preprocessing(role, Tagging).max_tokens
    tokenizer = vocabulary(models.fetch(role, "tokenizer"), models.spec(role).pin("tokenizer"))
    texts = [text for text in texts if text]
    return dict(
        zip(texts, tokenizer.windows(texts, length, min(_OVERLAP, length // 4)), strict=True)
    )


def token_odds(
    models: Models, role: Role, windows: list[tuple[str, Window]], progress: Progress = silent
) -> Iterator[tuple[str, Window, Floats]]:
    """Each text and window, with the probability of each label for each of its tokens."""
    tagging = models.preprocessing(role, Tagging)
    done = 0
    for batch in _batches([each for each in windows if each[1].ids]):
        odds = _run(models, role, [window.ids for _, window in batch], len(tagging.labels))
        yield from ((text, window, rows) for (text, window), rows in zip(batch, odds, strict=True))
        progress("captions", done := done + len(batch), len(windows))


def _batches(windows: list[tuple[str, Window]]) -> Iterator[list[tuple[str, Window]]]:
    """Windows of one length, so that nothing is spent on padding."""
    batch: list[tuple[str, Window]] = []
    for item in sorted(windows, key=lambda item: len(item[1].ids)):
        length = len(item[1].ids)
        if batch and (len(batch[0][1].ids) != length or (len(batch) + 1) * length > _BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def _run(models: Models, role: Role, tokens: list[list[int]], labels: int) -> Floats:
    session, ids = models.session(role), np.array(tokens, np.int64)
    fills = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    logits = session.run(
        None, {port.name: fills.get(port.name, ids) for port in session.get_inputs()}
    )[0]
    if logits.shape != (*ids.shape, labels):
        called = role.replace("_", " ")
        raise ModelError(f"the {called} does not give the {labels} labels of models.toml")
    odds: Floats = np.exp(logits - logits.max(-1, keepdims=True))
    odds /= odds.sum(-1, keepdims=True)
    return odds


def _keep_words(words: dict[int, _Word], window: Window, labels: Any, person: Any) -> None:
    """A word takes its first token's label, from the window that shows most on both sides of it."""
    spans: dict[int, list[int]] = {}
    for token, (word, (start, end)) in enumerate(zip(window.words, window.offsets, strict=True)):
        if word is not None:
            spans.setdefault(word, [token, start, end])[2] = end
    for word, (token, start, end) in spans.items():
        margin = min(token, len(window.ids) - token)
        if word not in words or margin > words[word].margin:
            words[word] = _Word(start, end, labels[token], person[token], margin)


def _names(text: str, words: list[_Word]) -> list[Found]:
    """Runs of people's words. Punctuation is part of a name only between two of its words."""
    runs: list[list[_Word]] = []
    inside = False
    for word in words:
        if word.label:
            if not inside or word.label.startswith(("B-", "S-", "U-")):
                runs.append([])
            runs[-1].append(word)
        inside = bool(word.label)
    spelt = ([w for w in run if any(map(str.isalnum, text[w.start : w.end]))] for run in runs)
    return [Found(run[0].start, run[-1].end, fmean(w.person for w in run)) for run in spelt if run]
