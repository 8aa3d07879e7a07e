"""A list of people in a caption: where it ends, and which of its entries take a place unnamed."""

from collections.abc import Sequence

from castlist.names.tokens import Passage, Token

_SEPARATORS = (",", ";", "and", "/")
_CLAUSE = ("verb", "is", "clause", "holds")
_ANYONE = ("person", "kin")
_MOST_WORDS = 14
"""In a person's description."""


def without_asides(tokens: Sequence[Token]) -> list[Token]:
    """Without what is in brackets, unless that is an entry of its own, as `[unknown]` is."""
    kept: list[Token] = []
    depth, entry = 0, False
    for token in tokens:
        if token.has("("):
            entry = not depth and bool(kept) and kept[-1].has(*_SEPARATORS, ":")
            depth += 1
        elif token.has(")"):
            depth = max(depth - 1, 0)
        elif not (depth or token.has("quote")) or (entry and token.has("unknown", "?")):
            kept.append(token)
    return kept


def entries(tokens: Sequence[Token]) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.has(*_SEPARATORS):
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def is_title(piece: Sequence[Token]) -> bool:
    """Whether the words before a name only say who that is."""
    if not piece:
        return True
    opens = piece[0].has("with", "at", "to", "for", "by") and not piece[0].has("article", "office")
    clause = any(t.has(*_CLAUSE, "with", ".") and not t.has("his", "article") for t in piece)
    dangles = piece[-1].has("to", "at", "by", "about", "for") and not piece[-1].has("article")
    return len(piece) <= _MOST_WORDS and not (opens or clause or dangles)


def is_attached(piece: Sequence[Token]) -> bool:
    """Whether the words straight after a name only say who that is: "of Ohio", "aged 9"."""
    if not piece or (len(piece) == 2 and piece[1].has("digits")):
        return True
    opens = piece[0].has("of", "from", "at", "-", "title", "office", "digits", "capital", "?")
    plain = piece[0].has("at") and any(token.has("lower") for token in piece) and len(piece) > 3
    return (
        opens
        and not plain
        and not any(
            token.has(*_CLAUSE, "with", ".") and not token.has("article") for token in piece
        )
    )


def unnamed(passage: Passage, piece: Sequence[Token], sure: bool = False) -> int | None:
    """The places that an entry takes without naming anybody, or None for an unknown number.

    With `sure`, only one that could not be a description of the name before it.
    """
    if not piece or len(piece) > 6:
        return 0
    counted = piece[0].has("number", "digits") and 0 < piece[0].value < 20
    if any(token.has("unknown") for token in piece) or all(token.has("?") for token in piece):
        marks = sum(token.has("?") and passage.text[token.start - 1] == " " for token in piece)
        return piece[0].value if counted else max(marks, 1)
    if sure or len(piece) > 3:
        return 0
    if any(token.has("several") for token in piece):
        return piece[0].value if counted else None
    if piece[-1].has(*_ANYONE) and not any(token.has("of", "owns") for token in piece[1:]):
        return piece[0].value if counted else 1
    capital = passage.text[piece[-1].start].isupper()
    return int(piece[0].has("article") and piece[-1].has("title", "office") and capital)


def places_taken(
    passage: Passage, pieces: Sequence[Sequence[Token]], sure: bool = False
) -> int | None:
    counts = [unnamed(passage, piece, sure) for piece in pieces]
    return None if None in counts else sum(filter(None, counts))


def step(passage: Passage, gap: Sequence[Token]) -> int | None:
    """The places from one name of a list to the next, or None where the list has ended."""
    gap = without_asides(gap)
    own, *between = entries(gap)
    if any(token.has(".", ":") for token in gap):
        return None
    if not between:
        return 1 if all(token.has("-") for token in own) else None
    *pieces, title = between
    # Where semicolons part the people, commas part their descriptions.
    semicolon = next((i for i, token in enumerate(gap) if token.has(";")), None)
    if semicolon is not None:
        described = places_taken(passage, entries(gap[:semicolon])[1:], sure=True)
        pieces = entries(gap[semicolon + 1 :])[:-1]
    elif not is_attached(own) or any(p and p[0].has(*_CLAUSE) for p in pieces):
        return None
    else:
        described = 0
    if not is_title(title):
        return None
    if pieces and not title and gap[-1].has(",") and pieces[-1] and pieces[-1][0].has("his"):
        pieces.pop()  # "his wife, Laura" is one person.
    taken = places_taken(passage, pieces)
    return None if taken is None or described is None else 1 + taken + described
