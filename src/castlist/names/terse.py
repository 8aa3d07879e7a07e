"""Names in text that is no sentence: a list of names, a keyword, a file's or a folder's name."""

import re
from collections.abc import Iterator, Sequence

from castlist.core.text import Mention, Source, Text
from castlist.names.aliases import name_key
from castlist.names.gazetteer import NEVER_NAMES, PLACES
from castlist.names.paths import is_telling, readable
from castlist.names.prose import Name, prepare
from castlist.names.spelling import could_be_name, fold, is_placeholder, plain, tidy
from castlist.names.subjects import is_family, subjects
from castlist.names.words import COMMON_GIVEN_NAMES, FILING, PARTICLES

# The tagger learnt from sentences. This one makes it surer of a bare "Emma", but not of "Florence".
_CARRIER = "This is {}."
# A camera's counter, months before a day, numbers other than years, and separators.
_NOISE = re.compile(
    r"\b(?:img|dsc[nf]?) \d+|\b(?:april|may|june|august) (?=\d)"
    r"|(?<!\w)(?!(?:19|20)\d\d\b)\d+(?: (?:st|nd|rd|th)\b)?"
    r"|[+~#]| - ",
    re.IGNORECASE,
)
_TWO_WORDS = re.compile(r"^([^\W\d_]+), ?([^\W\d_]+)(?! [A-Z][a-z])")
_COUPLE = re.compile(r"\b(Mr\.?|Dr\.?) (?:and|&) (Mrs\.?) ([^;；|\n]+)")
_BETWEEN_NAMES = re.compile(r"[;；|\n](?: ?and )?|,? (?:and|&) ")
_STRENGTH: dict[Source, float] = {"keyword": 0.9, "file name": 0.9, "folder": 0.8}
_DOUBT = 0.5
_NEIGHBOURS = 4
_AGES = ("baby", "little", "young")


def listed_names(cell: str) -> list[str]:
    """The entries of a list of people, in order."""
    listing = _COUPLE.sub(r"\1 \3; \2 \3", cell)
    entries = [part for part in _BETWEEN_NAMES.split(listing) if part.strip()]
    return [plain(name) for entry in entries for name in _without_commas(entry)]


def listed_mentions(text: Text) -> list[Mention]:
    """A manifest's names, in order. An entry such as `unknown` keeps its rank and names nobody."""
    names = listed_names(text.text)
    return [
        Mention(tidy(name), text.source, order=order, detail=_around(names, order))
        for order, name in enumerate(names)
        if not is_placeholder(name)
    ]


def _around(names: Sequence[str], at: int) -> str:
    """A name among its neighbours, for a person to check."""
    start, stop = max(at - _NEIGHBOURS, 0), at + _NEIGHBOURS + 1
    return "…" * (start > 0) + "; ".join(names[start:stop]) + "…" * (stop < len(names))


def _without_commas(entry: str) -> list[str]:
    """`Ada Okafor, Ben Li` is two people, and `Okafor, Ada` or `Ben Li, Jr.` one."""
    parts = entry.split(",")
    words = ([w for w in fold(part).split() if w.isalpha() and len(w) > 1] for part in parts)
    return parts if all(sum(w not in PARTICLES for w in each) > 1 for each in words) else [entry]


def stated_mention(text: Text) -> Mention:
    """A name that somebody gave as one, spelt as they spelt it where it is a tag or the cast's."""
    name = tidy(text.text) if text.source == "people" else plain(text.text)
    return Mention(name, text.source, box=text.box, detail=plain(text.text))


def terse_prompt(text: Text) -> str:
    """The sentence that the tagger is given."""
    words = readable(_TWO_WORDS.sub(_given_first, text.text))
    if " " not in text.text and text.source != "keyword":  # `ada-okafor.interview`
        words = re.sub(r"[-.](?=\w)" if "_" not in text.text else r"\.(?=\w\w)", " ", words)
    words = prepare(_NOISE.sub(" , ", words))
    words = re.sub(r"\w{3,}", lambda w: w[0].lower() if w[0].lower() in FILING else w[0], words)
    return _CARRIER.format(re.sub(r"[ ,-]*,[ ,-]*", ", ", words).strip(" ,-."))


def terse_mentions(text: Text, prompt: str, names: Sequence[Name]) -> list[Mention]:
    found: dict[str, Mention] = {}
    for words, score in _people(text, prompt, names):
        if len(words) == 2 and _is_given(words[1]) and not _is_given(words[0]) and "_" in text.text:
            words.reverse()
        spelt = " ".join(words)
        # The tagger takes almost any strange word for a name once it has been given a capital.
        recased = not all(word in text.text for word in words)
        doubts = 0 if any(map(_is_given, words)) else (len(words) == 1) + recased
        if doubts < 2 and any(map(is_telling, words)) and could_be_name(spelt):
            strength = score * _STRENGTH[text.source] * _DOUBT**doubts
            mention = Mention(spelt, text.source, strength=round(strength, 3), detail=text.text)
            found.setdefault(name_key(spelt), mention)
    return list(found.values())


def _people(text: Text, prompt: str, names: Sequence[Name]) -> Iterator[tuple[list[str], float]]:
    """Each person's words, and the tagger's score.

    A keyword is one thing. A path runs several together, and the tagger makes one name of them.
    """
    is_path = text.source != "keyword"
    for name in subjects(prompt, names) if is_path else names:
        words = [word for word in name.name.split() if len(word) < 3 or word.lower() not in FILING]
        if is_path and len(words) > 1:
            if words[0].lower() in _AGES and _is_given(words[1]):
                del words[0]
            if _is_given(words[0]):
                words[1:] = [word for word in words[1:] if word.lower() not in PLACES]
        if is_path and len(words) == 1 and not _is_given(words[0]) and is_family(prompt, name):
            continue
        if is_path and len(words) > 2 and all(map(_is_given, words)):
            yield from (([word], name.score) for word in words)
        else:
            yield words, name.score


def _is_given(word: str) -> bool:
    return fold(word) in COMMON_GIVEN_NAMES


def _given_first(pair: re.Match[str]) -> str:
    """`Okafor, Ada` is one person, though `Emma, Ada` is two and `Kenya, Ada` a place."""
    first, second = pair.groups()
    is_surname = not _is_given(first) and is_telling(first) and first.lower() not in NEVER_NAMES
    return f"{second} {first}" if is_surname and _is_given(second) else pair[0]
