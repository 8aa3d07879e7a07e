"""The JSON of Whisper and its relatives, and of Premiere, with their word times."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from castlist.core.span import Span
from castlist.core.text import Text, Word, valid
from castlist.core.words import with_times
from castlist.media.subtitles import checked_span, split_cue, unreadable

_LISTS = ("segments", "transcription", "chunks")
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError)


def _segments(record: Any) -> list[Any] | None:
    if isinstance(record, dict):
        record = next((record[key] for key in _LISTS if key in record), None)
    return record if isinstance(record, list) else None


def parse_recognised(record: Any, problems: list[str]) -> list[Text]:
    cues, broken, names = [], [], _speakers(record)
    for number, segment in enumerate(_segments(record) or (), 1):
        try:
            cues += _cues(segment, names)
        except _MALFORMED:
            broken.append(number)
    if broken:
        problems.append(unreadable(broken, "segment"))
    return cues


def _speakers(record: Any) -> dict[str, str]:
    """Premiere lists its speakers once, and gives their ids in the segments."""
    listed = record.get("speakers") if isinstance(record, dict) else None
    entries = (each for each in listed if isinstance(each, dict)) if type(listed) is list else ()
    return {str(each["id"]): str(each.get("name") or "") for each in entries if "id" in each}


def _cues(segment: Any, names: Mapping[str, str]) -> list[Text]:
    if not (span := _span(segment)):
        raise ValueError
    listed = [each for each in segment.get("words") or () if isinstance(each, dict)]
    written = [valid(str(each.get("word", each.get("text", "")))).strip() for each in listed]
    body = valid(segment["text"]) if "text" in segment or not listed else " ".join(written)
    label = str(segment.get("speaker") or "")
    cues = split_cue(body, span, valid(names.get(label, label)))
    timed = [
        Word(word, at) for word, each in zip(written, listed, strict=True) if (at := _at(each))
    ]
    if len(cues) > 1 or not timed:
        return cues
    return [replace(cue, words=with_times(cue.text, timed, span)) for cue in cues]


def _at(word: Any) -> Span | None:
    """WhisperX gives numbers no time."""
    try:
        return _span(word)
    except _MALFORMED:
        return None


def _span(item: Any) -> Span | None:
    if offsets := item.get("offsets"):  # whisper.cpp
        return checked_span(offsets["from"] / 1000, offsets["to"] / 1000)
    if stamps := item.get("timestamp"):  # Transformers, which may leave the last end open
        return checked_span(float(stamps[0]), float(stamps[1] or stamps[0]))
    start = float(item["start"])
    return checked_span(
        start, float(item["end"]) if "end" in item else start + float(item["duration"])
    )
