"""The JSON that Google Takeout and yt-dlp leave beside a file."""

import re
from typing import Any

from castlist.core.text import valid
from castlist.media.description import Description, capture_time, meaningful


def describe_json(record: Any) -> Description:
    """What a sidecar says. JSON of any other shape says nothing."""
    if not isinstance(record, dict):
        return Description()
    people = record.get("people")
    names = (_text(person, "name") for person in (people if isinstance(people, list) else ()))
    seconds = re.fullmatch(r"-?\d{1,10}", _text(record.get("photoTakenTime"), "timestamp"))
    downloaded = any(key in record for key in ("extractor", "webpage_url", "upload_date", "id"))
    dates = _text(record, "release_date"), _text(record, "upload_date")
    return Description(
        caption=meaningful(_text(record, "description")),
        # Takeout's title is only the file's name.
        title=meaningful(_text(record, "title")) if downloaded else "",
        people=tuple(filter(None, names)),
        taken=float(seconds[0]) if seconds and int(seconds[0]) else capture_time(*dates),
    )


def _text(record: Any, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return valid(str(value)).strip() if isinstance(value, str | int) else ""
