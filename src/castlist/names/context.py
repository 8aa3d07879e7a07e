"""The features of a name in its passage, from which its role is predicted.

They speak of kinds of word and never of words, so a case in one language teaches them all.
"""

from collections.abc import Collection, Iterable, Iterator

from castlist.names.lists import without_asides
from castlist.names.tokens import IS_HAN, SPOKEN, UNKNOWN, Passage, Token, is_given, read_passage

_LINKS = frozenset("of by from for with to at about : / - (".split())  # noqa: SIM905
_MARKS = frozenset(", ; . ? ) edge quote and name".split())  # noqa: SIM905
_TITLES = frozenset({"title", "office", "legislator"})
_SLIGHT = _TITLES | {"article", "his", "word", "place", "digits", "number", "ordinal", "nth"}
_AWAY = frozenset("likeness death late follower subject landmark thing pet absent".split())  # noqa: SIM905
"""Kinds of word that seldom have a person who is there for their object."""
_POSITIONS = frozenset(
    """left right centre left_letter right_letter centre_letter from_left from_right row front back
    top bottom standing seated kneeling round""".split()  # noqa: SIM905
)
_UNUSED = frozenset(
    {
        "ambiguous",
        "party",
        "only_party",
        "gallery",
        "doubt",
        "body",
        "legislator",
        "nth",
        "filing",
        "beside",
    }
)
_SPOKEN_ALSO = (
    _LINKS
    | _MARKS
    | _SLIGHT
    | UNKNOWN
    | {"owns", "is", "clause", "kin", "landmark", "death", "late"}
)
_TWO_FACED = frozenset("picture kin maker interview host holds i_am this_is thanks".split())  # noqa: SIM905
"""What these say of a name depends on the word before them: "a photo of", "holds a photo of"."""
_REACH = 3
"""Unknown words that may stand between a name and the word that governs it."""


class Context:
    """One passage, as it is read in writing or in speech."""

    def __init__(self, passage: Passage, spoken: bool, placed: Collection[int]) -> None:
        self.passage, self.spoken = passage, spoken
        self.kinds = [self._kinds(token) for token in passage.tokens]
        self.positions = passage.name_positions
        self.sentences = [0]
        for kinds in self.kinds:
            self.sentences.append(self.sentences[-1] + bool(kinds & {".", "?"}))
        words = [kinds for kinds in self.kinds if not kinds & (_MARKS | {"capital", "digits"})]
        self.understood = len(words) < 3 or any(
            not kinds <= UNKNOWN for kinds in words if not kinds & set(":/-(")
        )
        self.first: list[int] = []
        for index in range(len(self.positions)):
            chained = index and index not in placed and self._is_chained(index)
            self.first.append(self.first[-1] if chained else index)

    def _kinds(self, token: Token) -> frozenset[str]:
        kinds = token.kinds - _UNUSED
        if self.spoken:
            kinds &= SPOKEN | _SPOKEN_ALSO
        elif kinds & _POSITIONS:
            kinds = kinds - _POSITIONS | {"position"}
        capital = self.passage.text[token.start : token.start + 1].isupper()
        return kinds or frozenset({"capital" if capital else "lower"})

    def at(self, index: int) -> frozenset[str]:
        return self.kinds[index] if 0 <= index < len(self.kinds) else frozenset({"edge"})

    def _is_chained(self, index: int) -> bool:
        """Whether only "and" or a comma, and titles, part a name from the one before."""
        gap = without_asides(
            self.passage.tokens[self.positions[index - 1] + 1 : self.positions[index]]
        )
        if not 0 < len(gap) < 6 or not gap[0].has(",", "and", "/"):
            return False
        if not all(token.has(",", "and", "/", *_TITLES) for token in gap):
            return False
        if any(token.has("and", "/") for token in gap):
            return True
        # After a comma alone, the list must go on or end: "the statue of Ada, Ben waves" has none.
        return bool(self.at(self.positions[index] + 1) & {",", "and", ".", "edge", ")"})

    def features(self, index: int) -> Iterator[str]:
        first, last = self.first[index], index
        while last + 1 < len(self.first) and self.first[last + 1] == first and last < index + 8:
            last += 1
        yield from self._before(first)
        yield from self._after(index)
        if first != index:
            yield "chained"
        if last != index:
            yield from (each for each in self._after(last) if each.startswith("owns"))
        yield from self._setting(index)
        if not self.understood:
            yield "not understood"

    def _skip(self, index: int, step: int, unknown: int) -> tuple[int, bool]:
        """The next token that says something, and whether unknown words were passed on the way."""
        passed = 0
        for _ in range(12):
            kinds = self.at(index)
            hyphen = (
                "-" in kinds
                and self.passage.at(index - 1).end == self.passage.at(index).start
                and not (self.at(index - 1) | self.at(index + 1)) & {"name", "edge"}
            )
            if "lower" in kinds and passed < unknown:
                passed += 1
            elif not (
                hyphen
                or kinds <= _SLIGHT | {"capital"}
                or (kinds & {"filler"} and not kinds & _LINKS)
            ):
                break
            index += step
        return index, passed > 0

    def _before(self, index: int) -> Iterator[str]:
        """What governs a name: "holds | a photo | of | Ada" is `over`, `head` and `link`."""
        position, case = self.positions[index], self.passage.names[index].case
        near, _ = self._skip(position - 1, -1, 0)
        # "Her son Ben" and "her son, Ben" are governed by whatever governs "her son".
        kin = near - ("," in self.at(near) and "his" in self.at(near - 2))
        if self.at(kin) & {"kin", "follower", "person"} and case != "of" and not self.spoken:
            yield "kin titled"
            near, _ = self._skip(kin - 1, -1, 0)
        titled = any(self.at(i) & _TITLES for i in range(near + 1, position))
        if self.spoken and any(self.at(i) & {"word", "his"} for i in range(near + 1, position)):
            yield "small words before"
        yield from _each("before", self.at(position - 1))
        yield from _each("near title" if titled else "near", self.at(near))
        if titled:
            yield "titled"
        at, far = self._skip(near, -1, _REACH if titled or self.spoken else 1)
        links = self.at(at) & (_LINKS | ({","} if self.spoken else set()))
        mark = "~" if far and not titled else ""
        if links:
            at, passed = self._skip(at - 1, -1, 2)
            mark = mark or "~" * passed
            if self.at(at) & {":", "(", "by", "of"} or (self.spoken and self.at(at) & {","}):
                at, _ = self._skip(at - 1, -1, 0)
        elif case in _LINKS:
            links = frozenset({case})
        else:
            links = frozenset({"title" if titled else "none"})
            mark = " title" if titled else mark  # A funeral director is at no funeral.
        heads = self.at(at)
        heads |= {"away"} if heads & _AWAY and "title" not in links else set()
        yield from _each(f"link{mark}", links)
        yield from _each(f"head{mark}", heads)
        yield from (f"head {head} {link}" for head in heads for link in links)
        if not heads & _MARKS:
            above, _ = self._skip(at - 1, -1, 1)
            yield from _each("over", self.at(above))
            if heads & _TWO_FACED:
                yield from (f"over {over} {head}" for over in self.at(above) for head in heads)
            if heads & {"picture", "maker", "credit"}:
                closed = bool(self.at(position + 1) & {".", "edge", ")", "/"})
                opens = "first" if self.sentences[position] == index == 0 else "later"
                yield from (f"byline {h} {k} {closed} {opens}" for h in heads for k in links)

    def _after(self, index: int) -> Iterator[str]:
        position = self.positions[index] + 1
        kinds = self.at(position)
        owns = self.passage.names[index].case == "owns"
        if owns or "owns" in kinds:
            at, _ = self._skip(position + (not owns), 1, 2)
            yield "owns"
            yield from _each("owns", self.at(at))
            return
        yield from _each("after", kinds)
        if self.spoken and kinds & _LINKS:
            yield from (
                f"after {link} {k}" for link in kinds & _LINKS for k in self.at(position + 1)
            )
        marks = kinds & {",", "(", "-", ":", "/", "is", "."}
        at, far = self._skip(position + bool(marks), 1, 0 if "." in marks else 1)
        if "." in marks and not self.spoken:
            return
        mark = min(marks, default="") + "~" * far
        # In "Ada, photo by Ben" the word is about the next name.
        beyond, _ = self._skip(at + 1, 1, 0)
        links = self.at(beyond) & _LINKS - {"(", "/", "-"}
        if links:
            beyond, _ = self._skip(beyond + 1, 1, 0)
        if "name" in self.at(beyond) and not self.at(at) & (_MARKS | _LINKS):
            yield from (f"then {k} {link} name" for k in self.at(at) for link in links or ["none"])
            return
        yield from _each(f"then{mark}", self.at(at))
        yield from _each("then any", self.at(at))
        for ahead in range(position, position + 9):
            if self.at(ahead) & {"name", ".", ";", "edge"} or ":" in self.at(ahead + 1):
                break
            if "absent" in self.at(ahead) and "name" not in self.at(self._skip(ahead + 1, 1, 0)[0]):
                yield "soon absent"

    def _setting(self, index: int) -> Iterator[str]:
        position = self.positions[index]
        sentence = self.sentences[position]
        yield "first name" if index == 0 else "later name"
        if len(self.positions) == 1:
            yield "only name"
        if self.sentences[self.positions[0]] < sentence:
            yield "later sentence"
        near = range(max(position - 40, 0), min(position + 40, len(self.kinds)))
        before = [self.at(i) for i in near if i < position and self.sentences[i] == sentence]
        opened = [kinds & {"(", ")"} for kinds in before if kinds & {"(", ")"}]
        if opened and "(" in opened[-1]:
            yield "in brackets"
        if sum("quote" in self.at(i) for i in near if i < position) % 2:
            yield "in quotes"
        colons = [i for i, kinds in enumerate(before) if ":" in kinds]
        if colons and not any(";" in kinds for kinds in before[colons[-1] :]):
            heading = before[max(colons[-1] - 4, 0) : colons[-1]]
            yield from _each(
                "under",
                {k for ks in heading for k in ks}
                & {"absent", "credit", "position", "guest", "host"},
            )
        if self.spoken:
            for i in near:
                side = "earlier" if i < position else "later"
                where = side if self.sentences[i] == sentence else f"{side} sentence"
                yield from _each(where, self.at(i) & (SPOKEN - {"filler"} | {"?", "death", "late"}))
            yield from self._address(index)
            beside = {k for i in (-3, -2, -1, 2, 3, 4) for k in self.at(position + i)}
            if beside & _TITLES and len(self.positions) > 1:
                yield "one of several with titles"
        else:
            yield from _each(
                "earlier",
                {k for kinds in before for k in kinds}
                & (_AWAY | {"about", "clause", "credit", "agency", "holds"}),
            )

    def _address(self, index: int) -> Iterator[str]:
        """A name that is set off on both sides is somebody's who is spoken to."""
        position = self.positions[index]
        start, _ = self._skip(position - 1, -1, 0)
        left = self.at(start) & {",", ".", "?", "edge", "thanks", "greeting", "welcome"}
        right = self.at(position + 1) & {",", ".", "?", "edge"}
        size = "short" if len(self.passage.names[index].name.split()) == 1 else "full"
        yield size
        if left and right:
            yield f"set off {size}"
            yield f"set off {min(left)} {min(right)}"
            yield f"set off {'early' if position < 5 else 'late'}"
        if all(kinds & {"name", ".", ",", "edge", "filler", "title"} for kinds in self.kinds[:9]):
            yield f"alone {size}"

    def label_features(self, index: int) -> Iterator[str]:
        """In a few words without a sentence, the name's own look counts, and every other word."""
        name = self.passage.names[index].name
        words = name.split()
        inner = read_passage(name).tokens
        shape = f"{'given' if is_given(words[0]) else 'strange'} {min(len(words), 2)}"
        shape = shape.replace("1", "2") if IS_HAN.match(name) else shape
        yield shape
        yield from _each(
            "opens with",
            inner[0].kinds & {"landmark", "place", "calendar", "title"} if inner else (),
        )
        if len(inner) > 1:
            yield from _each(
                "ends with", inner[-1].kinds & {"landmark", "place", "thing", "family"}
            )
        others = {kind for kinds in self.kinds[:40] for kind in kinds} - _MARKS - _LINKS - _SLIGHT
        size = shape[-1]
        others |= {"away"} if others & _AWAY and "occasion" not in others else set()
        yield from _each(f"beside size {size}", others & (_AWAY | {"away", "capital", "lower"}))
        if not others & {"interview", "speech", "guest", "host", "occasion"} and others:
            yield f"no telling word {size}"
        yield from _each("beside", others - (_AWAY if "occasion" in others else set()))
        if not others:
            yield f"bare {shape}"
        yield from _each(
            f"{shape} beside", others & {"family", "occasion", "landmark", "trip", "interview"}
        )


def _each(prefix: str, kinds: Iterable[str]) -> Iterator[str]:
    return (f"{prefix} {kind}" for kind in kinds)
