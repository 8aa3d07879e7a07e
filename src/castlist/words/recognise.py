"""From stretches of recordings to their words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from castlist.core.span import Span, outside, union
from castlist.core.text import Word
from castlist.media.audio import read_audio
from castlist.models.folder import Models
from castlist.models.whisper import Whisper, load
from castlist.words import decoding, priming
from castlist.words.checks import believed
from castlist.words.features import SECONDS
from castlist.words.hints import with_hinted, worth_giving
from castlist.words.windows import Clip, Window, pack

_MARGIN, _PAUSE = 0.25, 0.5
"""Seconds of sound that are kept around speech, and between two stretches of it besides."""
_ONE_READ = 20.0
"""Stretches that are further apart are sought in the file, and not read through."""
_SURE_LANGUAGE = 0.8
"""From this probability on, a window has its own language, as an interpreter's may."""
_SKIPPED, _SHORTEST = 1.5, 0.7
"""Seconds without a word that are worth a second try: within speech, and as all that is said."""
_A_SENTENCE = 3.0
"""Seconds. So much may be skipped again for the others in its window, as a tape's announcer was."""
_SECOND_TRY = 0.3
"""What has no words the first time is often a laugh, for which Whisper makes up unlikely ones."""
_BATCH = 4 * SECONDS
"""Seconds that are decoded at once. A full window takes 90 MB, and four two thirds of the time."""
_SYLLABLE = 0.12


class Stretch(NamedTuple):
    """The speech to be heard in one file."""

    path: Path
    speech: Sequence[Span]


class Manner(NamedTuple):
    """With `apart`, no two files share a window. One of fewer `seconds` costs less for each, as
    attention is quadratic. With `for_names`, those that may hold a name are heard more closely.
    """

    beams: int
    language: str | None = None
    hints: Sequence[str] = ()
    apart: bool = True
    seconds: int = SECONDS
    for_names: bool = False


class Recognised(NamedTuple):
    """Each word has the space before it, if any. `languages` counts the words in each."""

    words: list[Word]
    languages: Counter[str]
    problems: list[str]


def recognise(models: Models, stretches: Sequence[Stretch], manner: Manner) -> list[Recognised]:
    """Whisper may loop, stop early or skip a speaker. What that leaves out is heard again."""
    whisper = load(models)
    found = [Recognised([], Counter(), []) for _ in stretches]
    clips = [list(_clips(n, each, found[n].problems)) for n, each in enumerate(stretches)]
    _hear(whisper, clips, stretches, manner, found)

    def left_of(own: Sequence[Clip]) -> list[Clip]:
        return [
            part
            for clip in own
            for part in _passed_over(clip, stretches[clip.source].speech, found[clip.source].words)
        ]

    again = list(map(left_of, clips))
    _hear(whisper, again, stretches, manner, found, _SECOND_TRY)
    # With no new words for its file, a clip was not skipped for another: it is a laugh or a song.
    left = (rest for own in again if _spans(rest := left_of(own)) != _spans(own))
    alone = [[clip] for own in left for clip in own if clip.span.duration >= _A_SENTENCE]
    _hear(whisper, alone, stretches, manner._replace(apart=True), found, _SECOND_TRY)
    for result in found:
        result.words.sort(key=lambda word: word.span.start)
    return found


def _spans(clips: Sequence[Clip]) -> list[Span]:
    return [clip.span for clip in clips]


def _clips(source: int, stretch: Stretch, problems: list[str]) -> Iterator[Clip]:
    wanted = [Span(max(start - _MARGIN, 0), end + _MARGIN) for start, end in stretch.speech]
    for read in union(wanted, _ONE_READ):
        sound = read_audio(stretch.path, read)
        problems += sound.problems
        whole = Clip(source, read.start, sound.samples)
        parts = (whole.part(span) for span in union(wanted, _PAUSE) if span.overlap(read))
        yield from (part for part in parts if part.samples.any())


def _passed_over(clip: Clip, speech: Sequence[Span], words: Sequence[Word]) -> list[Clip]:
    """A word that is drawn out leaves a gap too, but not a whole stretch of speech."""
    return [
        clip.part(gap)
        for gap in outside([clip.span], [word.span for word in words])
        if any(gap.overlap(s) >= max(min(_SKIPPED, 0.9 * s.duration), _SHORTEST) for s in speech)
    ]


def _in_speech(span: Span, speech: Sequence[Span]) -> Span | None:
    """A word's time without the pause that Whisper counts to it. None if nobody speaks then."""
    near = [
        each
        for each in speech
        if each.start - _MARGIN < span.end and span.start < each.end + _MARGIN
    ]
    if not near:
        return None
    ending = [each for each in near if each.overlap(span) >= _SYLLABLE]
    start, end = ending[-1] if ending else max(near, key=span.overlap)
    if not span.overlap(Span(start, end)):
        return span
    return Span(round(max(span.start, start), 2), round(min(span.end, end), 2))


def _hear(
    whisper: Whisper,
    clips: Sequence[Sequence[Clip]],
    stretches: Sequence[Stretch],
    manner: Manner,
    found: Sequence[Recognised],
    least: float = 0.0,
) -> None:
    """Add to `found`. `least` is the mean probability that the words of a clip need."""
    groups = clips if manner.apart else [[clip for own in clips for clip in own]]
    if not (windows := [window for group in groups for window in pack(group, manner.seconds)]):
        return
    encoded = [decoding.encode(whisper, window.samples(), manner.seconds) for window in windows]
    languages = [manner.language or code for code in _languages(windows, encoded, found)]
    said = _decoded(whisper, encoded, languages, manner)
    for window, states, language, words in zip(windows, encoded, languages, said, strict=True):
        if hints := worth_giving(words, manner.hints):
            (hinted,) = decoding.decode(whisper, [states], [language], manner.beams, hints)
            words = with_hinted(words, hinted.words, hints)
        for clip, own in window.placed(words):
            if np.mean([word.probability for word in own]) >= least:
                for text, span, chance in own:
                    if spoken := _in_speech(span, stretches[clip.source].speech):
                        found[clip.source].words.append(Word(text, spoken, float(f"{chance:.3g}")))
                        found[clip.source].languages[language] += 1


def _decoded(
    whisper: Whisper, encoded: Sequence[decoding.Encoded], languages: Sequence[str], manner: Manner
) -> list[list[Word]]:
    def decode(chosen: Sequence[int], beams: int, *hints: str) -> Iterator[list[Word]]:
        size = _BATCH // manner.seconds
        for batch in (chosen[at : at + size] for at in range(0, len(chosen), size)):
            states, codes = [encoded[n] for n in batch], [languages[n] for n in batch]
            yield from map(believed, decoding.decode(whisper, states, codes, beams, hints))

    said = list(decode(range(len(encoded)), manner.beams))
    naming = [n for n, words in enumerate(said) if manner.for_names and priming.may_name(words)]
    for code in sorted({languages[n] for n in naming}):
        own = [n for n in naming if languages[n] == code]
        for n, words in zip(
            own, decode(own, priming.BEAMS, *priming.PRIMERS.get(code, ())), strict=True
        ):
            said[n] = priming.better(said[n], words)
    return said


def _languages(
    windows: Sequence[Window], encoded: Sequence[decoding.Encoded], found: Sequence[Recognised]
) -> Iterator[str]:
    """A window that is in doubt takes the language of the rest of its file."""
    votes = defaultdict[int, dict[str, float]](lambda: defaultdict(float))
    for window, each in zip(windows, encoded, strict=True):
        for code, chance in each.languages.items():
            votes[window.clips[0].source][code] += chance * each.frames
    for window, each in zip(windows, encoded, strict=True):
        source, scores = window.clips[0].source, each.languages
        if max(scores.values()) < _SURE_LANGUAGE:
            scores = {**found[source].languages} or votes[source]
        yield max(scores, key=scores.__getitem__)
