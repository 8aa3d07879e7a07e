"""A name's plainest form: `Janem Kowalskim` is Jan Kowalski, and `Annas` is Anna's."""

from collections.abc import Iterable, Iterator
from functools import cache

from castlist.names.lexicon import Inflection, languages, word_key, words_for
from castlist.names.tokens import is_given


def uninflected(name: str, codes: Iterable[str]) -> tuple[str, str]:
    """The name, and the preposition that its case stands for, if any.

    A name changes only where that gives a known given name, or where an ending is one that no
    name has of itself. `Александра Петрова` may be a woman, and stays.
    """
    words = name.split()
    readings = [
        reading
        for code in sorted(codes)
        for row in languages()[code].inflections
        for reading in _readings(words, Inflection(**row), code)
    ]
    return max(readings, key=lambda reading: reading[0])[1:] if readings else (name, "")


def _readings(words: list[str], row: Inflection, code: str) -> Iterator[tuple[int, str, str]]:
    """Each with how well it is attested."""
    known = words_for("given", code if row.family else None)
    if not words or word_key(words[0]) in known or (len(words) == 1 and is_given(words[0])):
        return
    forms = [plain for plain, _ in _forms(words[0], row.given)]
    given = next((form for form in forms if word_key(form) in known), None)
    if len(words) == 1:
        if given:
            yield 2, given, row.case
        elif (family := next(_forms(words[0], row.family), None)) and family[1]:
            yield 1, family[0], row.case
        return
    initials = words[0].endswith(".")
    rest = [_surname(word, row) for word in words[1:]]
    if not all(rest) or not (forms or initials):
        return
    plain = [each[0] for each in rest if each]
    telling = any(each[1] for each in rest if each)
    if telling or (given and not (is_given(words[0]) and plain == words[1:])):
        first = given or (words[0] if initials else _usual(words[0], row.given))
        yield 2 * bool(given) + telling, " ".join((first, *plain)), row.case


def _usual(word: str, endings: str) -> str:
    """For a given name that is not known, the first rule that fits: they are listed by use."""
    rules = (rule.split(">") for rule in endings.split())
    return next(word.removesuffix(end) + plain for end, plain in rules if word.endswith(end))


def _surname(word: str, row: Inflection) -> tuple[str, bool] | None:
    """Each half of a double surname is inflected, and an initial is not."""
    if word.endswith("."):
        return word, False
    halves = [next(_forms(half, row.family), None) for half in word.split("-")]
    found = [half for half in halves if half]
    if len(found) < len(halves):
        return None
    return "-".join(plain for plain, _ in found), any(telling for _, telling in found)


def _forms(word: str, endings: str) -> Iterator[tuple[str, bool]]:
    """What the word could be a form of, by the longest ending first."""
    for written, plain, telling in _rules(endings):
        if word.endswith(written) and len(word) > len(written):
            yield word[: len(word) - len(written)] + plain, telling


@cache
def _rules(endings: str) -> list[tuple[str, str, bool]]:
    parts = (rule.partition(">") for rule in endings.split())
    rules = [(written, plain.rstrip("!"), plain.endswith("!")) for written, _, plain in parts]
    return sorted(rules, key=lambda rule: -len(rule[0]))
