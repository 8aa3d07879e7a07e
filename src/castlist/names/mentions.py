"""From texts of every source to mentions. The tagger reads only what could hold a name."""

from collections.abc import Iterable, Sequence

from castlist.core.progress import Progress, silent
from castlist.core.text import PATH_SOURCES, Mention, Text
from castlist.models.folder import Models
from castlist.names.captions import read_caption
from castlist.names.finding import as_prose, completed, with_names
from castlist.names.headings import heading_mentions
from castlist.names.heard import as_cue, as_heard
from castlist.names.paths import is_wordy
from castlist.names.prose import prepare, whole_names
from castlist.names.role_reader import with_roles
from castlist.names.spelling import MAX_PROSE, plain
from castlist.names.spoken import fluent, has_spoken_cue, label_mentions, spoken_mentions
from castlist.names.tagger import find_people
from castlist.names.teams import team_mentions
from castlist.names.terse import apart, stated_mention, terse_mentions, terse_prompt
from castlist.names.tokens import Name, Passage, read_passage
from castlist.names.tracks import track_mentions, wearer

_TERSE = ("keyword", "file name", "folder")
_LONG = 100
"""Letters from which a caption is sure to have words, so that looking for them is wasted."""


def needs_tagger(texts: Iterable[Text]) -> bool:
    """Whether `find_mentions` may load the tagger for these texts."""
    return any(text.source == "screen" or _prompt(as_cue(text)) for text in texts)


def find_mentions(
    models: Models, texts: Sequence[Text], progress: Progress = silent
) -> list[list[Mention]]:
    """Each text's mentions, which depend on that text alone."""
    cues = [as_cue(text) for text in texts]
    distinct = list(dict.fromkeys(cues))
    prompts = {text: prompt for text in distinct if (prompt := _prompt(text))}
    found = find_people(models, list(prompts.values()), progress)
    passages = {
        text: _passage(text, prompt, whole_names(prompt, people))
        for (text, prompt), people in zip(prompts.items(), found, strict=True)
    }
    passages, empty = with_roles(models, passages), read_passage("")
    mentions = {text: _mentions(models, text, passages.get(text, empty)) for text in distinct}
    return [
        list(as_heard(text, mentions[cue]) if text.source == "heard" else mentions[cue])
        for text, cue in zip(texts, cues, strict=True)
    ]


def _prompt(text: Text) -> str:
    """What the tagger reads for this text: often nothing."""
    if text.source in _TERSE:
        return terse_prompt(text) if is_wordy(text.text) else ""
    if text.source == "subtitle":
        return prepare(fluent(plain(text.text[:MAX_PROSE]))) if has_spoken_cue(text) else ""
    if text.source == "track":
        return wearer(text)
    if text.source in ("caption", "title"):
        prose = prepare(text.text[:MAX_PROSE])
        return prose if len(prose) >= _LONG or is_wordy(prose) else ""
    return ""


def _passage(text: Text, prompt: str, names: Sequence[Name]) -> Passage:
    if text.source in PATH_SOURCES:
        return with_names(prompt, list(apart(prompt, names)))
    if text.source == "keyword":
        return with_names(prompt, names)
    spoken = text.source == "subtitle"
    return as_prose(with_names(prompt, completed(prompt, names, spoken), spoken), spoken)


def _mentions(models: Models, text: Text, passage: Passage) -> list[Mention]:
    match text.source:
        case "caption" if passage.names and (team := team_mentions(text)):
            return team
        case "caption" | "title":
            return read_caption(text, passage)
        case "names":
            return heading_mentions(text)
        case "date" | "columns" | "unplaced" | "transcript":
            return []
        case "people" | "region" | "cast":
            return [stated_mention(text)]
        case "subtitle" if text.unmatched:
            return []
        case "subtitle":
            return label_mentions(text) + spoken_mentions(text, passage)
        case "track":
            return track_mentions(text, passage.names)
        case "screen":
            from castlist.names.screen import screen_mentions

            return screen_mentions(text, lambda line: _names_in(models, line))
        case _:
            return terse_mentions(text, passage)


def _names_in(models: Models, line: str) -> list[str]:
    return [name.name for name in whole_names(line, find_people(models, [line])[0])]
