"""Whisper on windows of sound: the language, the words, and when each is said."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.span import Span
from castlist.core.text import Word
from castlist.models.whisper import Whisper
from castlist.words.features import HOP, SECONDS, log_mel

_STEP = 0.02
"""Seconds between two of the encoder's states."""
_EARLY = 0.06
"""Attention turns to a word before it starts: by this median, against 1,240 aligned words."""
_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
"""Scripts without spaces between words, in which each token counts as one."""
_MOST_TOKENS = 448
_HINT_TOKENS = 64


class Encoded(NamedTuple):
    """`languages` has the probability of each, by its code."""

    states: Floats
    frames: int
    languages: dict[str, float]


class Said(NamedTuple):
    """Each word has the space before it, if any. `silence` is the chance that nobody speaks."""

    words: list[Word]
    silence: float


def _view(states: Floats) -> Any:
    from ctranslate2 import StorageView

    return StorageView.from_array(np.ascontiguousarray(states))


def encode(whisper: Whisper, samples: Floats, seconds: int) -> Encoded:
    """One window at a time: on a CPU a batch is no faster, and takes 70 MB more for each."""
    network = whisper.network
    found = network.encode(_view(log_mel(samples, network.n_mels, seconds)[None]), to_cpu=True)
    scores = network.detect_language(found)[0] if network.is_multilingual else [("<|en|>", 1.0)]
    return Encoded(np.array(found)[0], len(samples) // HOP, {t[2:-2]: p for t, p in scores})


def decode(
    whisper: Whisper,
    windows: Sequence[Encoded],
    languages: Sequence[str],
    beams: int,
    hints: Sequence[str] = (),
) -> list[Said]:
    """Words' probabilities are taken without the hints, lest a hint vouch for itself."""
    network, tokenizer = whisper

    def special(*names: str) -> list[int]:
        return [tokenizer.token_to_id(f"<|{name}|>") for name in names]

    starts = [
        special("startoftranscript", *((code, "transcribe") if network.is_multilingual else ()))
        for code in languages
    ]
    hinted = [*special("startofprev"), *_hint_tokens(tokenizer, hints)] if hints else []
    states = np.stack([window.states for window in windows])
    # A phrase without end is stopped sooner in a shorter window.
    most = round(_MOST_TOKENS * states.shape[1] * _STEP / SECONDS)
    results = network.generate(
        _view(states),
        [[*hinted, *start, *special("notimestamps")] for start in starts],
        beam_size=beams,
        max_length=most,
        return_no_speech_prob=True,
    )
    (end,) = special("endoftext")
    said = []
    for window, start, result in zip(windows, starts, results, strict=True):
        tokens = [token for token in result.sequences_ids[0] if token < end]
        words = list(_timed(whisper, window, start, tokens)) if tokens else []
        said.append(Said(words, result.no_speech_prob))
    return said


def _hint_tokens(tokenizer: Any, hints: Sequence[str]) -> list[int]:
    """As many whole names as fit. `<|en|>` in a name is not to be read as an order."""
    tokens: list[int] = []
    for index, name in enumerate(hints):
        text = f"{',' * bool(index)} {name.replace('<|', '')}"
        more = tokenizer.encode(text, add_special_tokens=False).ids
        if len(tokens) + len(more) > _HINT_TOKENS:
            break
        tokens += more
    return [*tokens, tokenizer.token_to_id(".")]


def _timed(
    whisper: Whisper, window: Encoded, start: list[int], tokens: list[int]
) -> Iterator[Word]:
    """A word lasts while its letters are attended to. The pause after it goes to its full stop."""
    (found,) = whisper.network.align(_view(window.states[None]), start, [tokens], window.frames)
    path = np.array(found.alignments)
    times = path[np.searchsorted(path[:, 0], np.arange(len(tokens) + 1)), 1] * _STEP + _EARLY
    for units in _words(_units(whisper.tokenizer, tokens)):
        spoken = [at for text, at in units if any(map(str.isalnum, text))]
        if own := [index for at in spoken for index in at]:
            yield Word(
                "".join(text for text, _ in units),
                Span(float(times[own[0]]), float(times[own[-1] + 1])),
                float(np.prod([found.text_token_probs[index] for index in own])),
            )


def _units(tokenizer: Any, tokens: list[int]) -> Iterator[tuple[str, range]]:
    """Whole characters, with their tokens' places: a token may hold a part of one."""
    first = 0
    for stop in range(1, len(tokens) + 1):
        text = tokenizer.decode(tokens[first:stop])
        if not text.endswith("\N{REPLACEMENT CHARACTER}"):
            yield text.replace("\N{REPLACEMENT CHARACTER}", ""), range(first, stop)
            first = stop


def _words(units: Iterator[tuple[str, range]]) -> Iterator[list[tuple[str, range]]]:
    """Punctuation goes with the word before it, unless it opens one, as `¿` does."""
    word: list[tuple[str, range]] = []
    for text, at in units:
        opens = text[:1].isspace() and text.strip() not in ("?", "!", ":", ";", "»", "%")
        has_letters = any(letter.isalnum() for each, _ in word for letter in each)
        if has_letters and (opens or _UNSPACED.match(text)):
            yield word
            word = []
        word.append((text, at))
    yield word
