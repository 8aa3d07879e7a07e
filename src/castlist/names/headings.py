"""An authority's heading: `Okafor, Ada (1901-1980) [GND 118540238]`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from castlist.core.text import Life, Mention, Text
from castlist.names.cells import listed_names
from castlist.names.listed import listed_mentions

SCHEMES = {
    "gnd": r"\d{1,10}-?[\dX]",
    "viaf": r"[1-9]\d*",
    "wikidata": r"Q[1-9]\d*",
    "isni": r"(?:\d{4} ?){3}\d{3}[\dX]",
    "ulan": r"500\d{6}",
    "lccn": r"n[a-z]? ?\d{8,10}",
}
"""The form of each authority's ids."""
_OPENINGS = {
    "gnd": r"\(DE-588\)|d-nb\.info/gnd/",
    "viaf": r"viaf\.org/(?:\w\w/)?viaf/",
    "wikidata": r"wikidata\.org/(?:wiki|entity)/|(?<=[(\[])",
    "isni": r"isni\.org/isni/",
    "ulan": r"vocab\.getty\.edu/(?:page/)?ulan/",
    "lccn": r"id\.loc\.gov/authorities/names/",
}
_ID = "|".join(
    rf"(?:\b{scheme}(?:[- ]?(?:id|nr)\.?)?[:#= ]*|(?:https?://)?(?:www\.)?(?:{_OPENINGS[scheme]}))"
    rf"(?P<{scheme}>{form})\b/?"
    for scheme, form in SCHEMES.items()
)
_ABOUT = r"(?:(?:ca?\.|ca|circa|approximately|um|vers|ok\.|ок\.|~) ?)"
_DAY = r"\d{4}-\d\d-\d\d|(?:\d\d?\. ?\d\d?\. ?)?\d{4}(?:-[01]\d(?!\d))?"
_DATE = rf"{_ABOUT}?(?:{_DAY}|\d\d[\d.?x][.?x]|\?+|\.{{3,4}})(?!\d)\??年?"
_BORN = r"\*|\b(?:b|n|geb|ur|род|р)\.|\b(?:born|geboren|née? en|nat[oa] nel)\b"
_DIED = r"[†+]|\b(?:d|m|gest|overl|zm|ум)\.|\b(?:died|gestorben|morte? en|mort[oa] nel)\b"
_DASH = r" ?[-‐‑–—−~～] ?"
_DETAIL = re.compile(
    rf"{_ID}|https?://[^\s;|)\]>]+"
    rf"|\b(?:fl\.|active|tätig|actif) ?{_DATE}(?:{_DASH}{_DATE})?"
    rf"|(?:{_DIED}) ?(?P<death>{_DATE})"
    rf"|(?:{_BORN}) ?(?P<birth>(?>{_DATE}))(?!{_DASH})"
    rf"|(?<![\w.])(?=[^()]{{0,24}}\d{{4}})(?:(?:{_BORN}) ?)?(?P<born>{_DATE})?"
    r"(?(born)|(?:(?<=[(<\[（])|(?<=, )))"  # `Ada Okafor - 1950` did not die then.
    rf"{_DASH}(?:(?:{_DIED}) ?)?(?P<died>{_DATE})?(?:(?<=[\d.?x年])|(?<=\d[-–—]))(?: гг\.)?"
    rf"|(?<=[(\[（<]){_ABOUT}?\d{{4}}(?=[)\]）>])",
    re.IGNORECASE,
)
_CUT = "\x00"
_RUN = re.compile(rf"[ ,]{{0,3}}(?:[(\[（<] ?{_CUT}(?:[ ,;]*{_CUT})* ?[)\]）>]|{_CUT})")
_OPENS_AN_ASIDE = re.compile(rf"([(\[（])({_CUT}(?:[ ,;]*{_CUT})*) ?[,;] ?(?=[^\s{_CUT}])")
_LONGEST_LIFE = 125


def outside_id(scheme: str, cell: str) -> str:
    """`SCHEME:VALUE` for a cell that holds an id or its address, and else nothing."""
    for text in (cell, f"{scheme} {cell}"):
        if (found := _DETAIL.fullmatch(text)) and found[scheme]:
            return _life([found]).ids[0]
    return ""


def details(born: str, died: str, ids: Iterable[str]) -> str:
    """What follows the name in a heading."""
    dates = ", ".join(f"{sign} {day}" for sign, day in (("b.", born), ("d.", died)) if day)
    return f" ({dates})" * bool(dates) + "".join(f" [{each}]" for each in ids)


def _pieces(cell: str) -> list[tuple[str, Life]]:
    """A list cut after each name that has dates or ids, without them."""
    cell = cell.replace(_CUT, "")
    found = (each for each in _DETAIL.finditer(cell) if each[0].strip())
    marked = _DETAIL.sub(lambda each: _CUT if each[0].strip() else each[0], cell)
    marked = _OPENS_AN_ASIDE.sub(r"\1\2) \1", marked)  # `(1820-1910 ; photographe)`
    pieces, done = list[tuple[str, list[re.Match[str]]]](), 0
    for run in _RUN.finditer(marked):
        own, before = [next(found) for _ in range(run[0].count(_CUT))], marked[done : run.start()]
        if pieces and not re.search(r"\w", re.sub(r"\([^()]*\)", "", before)):
            pieces[-1] = pieces[-1][0] + before, pieces[-1][1] + own
        else:
            # Between two headings, a comma parts people.
            is_next = pieces and re.fullmatch(r",[^;|\n]+", before)
            pieces.append((";" + before[1:] if is_next else before, own))
        done = run.end()
    pieces.append((marked[done:], []))
    # A role may follow the dates after a full stop.
    return [(re.sub(r"^\.(?= \w)", ",", w).removeprefix("."), _life(own)) for w, own in pieces]


def without_details(cell: str) -> str:
    return "".join(words for words, _ in _pieces(cell))


def _life(found: Iterable[re.Match[str]]) -> Life:
    born, died, ids = "", "", []
    for each in found:
        born = born or _exact(each["born"] or each["birth"])
        died = died or _exact(each["died"] or each["death"])
        for scheme in (scheme for scheme in SCHEMES if each[scheme]):
            value = each[scheme].replace(" ", "")
            ids.append(f"{scheme}:{value.lower() if scheme == 'lccn' else value.upper()}")
    if born and died and not 0 <= int(died[:4]) - int(born[:4]) <= _LONGEST_LIFE:
        born = died = ""
    return Life(born, died, tuple(dict.fromkeys(ids)))


def _exact(date: str | None) -> str:
    """`ca. 1901` and `19..` are no dates for a record."""
    if found := re.fullmatch(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})", date or ""):
        date = f"{found[3]}-{found[2]:0>2}-{found[1]:0>2}"
    date = (date or "").removesuffix("年")
    if re.fullmatch(r"(?:1\d|20)\d\d(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?)?", date):
        return date
    return ""


def heading_mentions(text: Text) -> list[Mention]:
    """The mentions in a list of people, each with its heading's details."""
    pieces = _pieces(text.text)
    mentions = listed_mentions(replace(text, text="".join(words for words, _ in pieces)))
    places, seen = defaultdict(list), Counter[str]()
    for index, mention in enumerate(mentions):
        places[mention.name].append(index)
    for words, life in pieces[:-1]:
        own = listed_mentions(replace(text, text=words))
        seen.update(each.name for each in own)
        # The last entry may be `unknown man`, which gives no mention.
        for last in listed_mentions(replace(text, text="".join(listed_names(words)[-1:])))[-1:]:
            for index in places[last.name][seen[last.name] - 1 :][:1] if any(life) else ():
                mentions[index] = replace(mentions[index], life=life)
    return mentions


def blank_details(text: str, blank: str) -> str:
    """Without the dates and ids that follow a blanked name, which would tell whose it was."""
    return re.sub(rf"{blank}[^;；|\n\x1e、]*", lambda entry: without_details(entry[0]), text)


def _conflict(a: Life, b: Life) -> bool:
    if {*a.ids} & {*b.ids}:
        return False
    years = ((a.born[:4], b.born[:4]), (a.died[:4], b.died[:4]))
    schemes = [{each.partition(":")[0] for each in life.ids} for life in (a, b)]
    return any(x and y and x != y for x, y in years) or bool(schemes[0] & schemes[1])


def joined(lives: Iterable[Life]) -> list[Life]:
    """One for each person that the headings of one name stand for."""
    people: list[Life] = []
    for life in sorted(set(lives), key=lambda each: (-sum(map(bool, each)), each)):
        fits = [at for at, other in enumerate(people) if not _conflict(life, other)]
        if not fits:
            people.append(life)
        elif len(fits) == 1:
            old = people[fits[0]]
            born, died = max(old.born, life.born, key=len), max(old.died, life.died, key=len)
            people[fits[0]] = Life(born, died, tuple(dict.fromkeys(old.ids + life.ids)))
    return people


def bare_name(mention: Mention) -> str:
    return re.sub(r" \([^()]*\d[^()]*\)$", "", mention.name) if mention.life else mention.name


def told_apart(name: str, life: Life, people: list[Life]) -> str:
    """The name, with dates or an id where several `people` have it: `John Smith (1901-1980)`."""
    fits = [each for each in people if not _conflict(life, each)]
    if len(people) < 2 or len(fits) != 1:
        return name
    others = {form for each in people if each != fits[0] for form in long_names(name, each)}
    return next((form for form in long_names(name, fits[0]) if form not in others), name)


def long_names(name: str, life: Life | None) -> list[str]:
    """The forms in which a name may be told from its namesakes'."""
    born, died, ids = life or Life()
    years = [f"{born[:4]}-{died[:4]}"] if born or died else []
    return [f"{name} ({mark})" for mark in (*years, *ids)]
