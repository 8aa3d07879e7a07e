"""Fit the table with which castlist reads a name's role, and print its cross-validated accuracy.

    python scripts/fit_roles.py [--errors]

The cases in role_cases/ are model-written and model-labelled. Under a [source], each line is a text
with `{role}` for a full name, `{role1}` for a given name, or `{role:Name}`; the letters are in
ROLES. `//` parts a cue from those before it, and a folder from its parent. `5× ` gives
a case the weight of five, where it is far commoner in collections than in these files, or where
it stands for many: `<a|b>` is either wording, and so is `$x` after the line `$x = a|b`.

Each case is also seen with some of its words made unknown, and with all of them. That is how the
probability learns to fall where a text is not understood.
"""

import argparse
import json
import random
import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from castlist.core.span import Span
from castlist.core.text import Text
from castlist.models.folder import Models
from castlist.names.cues import find_cues
from castlist.names.inflection import uninflected
from castlist.names.lexicon import words_for
from castlist.names.paths import sorting
from castlist.names.positions import find_places
from castlist.names.roles import WEIGHTS, features
from castlist.names.spoken import in_context
from castlist.names.tagger import find_people
from castlist.names.tokens import Name, is_given, read_passage

ROLES = {
    "s": "subject",
    "h": "host",
    "a": "missing",
    "c": "credit",
    "t": "topic",
    "o": "owner",
    "n": "namesake",
    "i": "speaker",
    "p": "previous speaker",
    "x": "next speaker",
    "m": "participant",
}
THERE = ("subject", "host", "speaker", "previous speaker", "next speaker", "participant")
TERSE = ("folder", "file name", "keyword", "title")
SURNAMES = ("Norvik", "Hartley", "Moreau", "Keller", "Duarte", "Mensah")
MODELS = Models()
SLOT = re.compile(r"\{(\w)(1?)(?::([^}]+))?\}")
CHOICE = re.compile(r"<([^<>]*)>")
GRAMMAR = "name and of by from for with to at article his owns , ; : . ? ( ) - / quote".split()  # noqa: SIM905
VIEWS = [(0.0, 0.5), (0.0, 0.5), (0.25, 0.1), (0.25, 0.1), (1.0, 0.05)]
"""The share of words made unknown, and the weight of a case seen so."""
INVERSE_PENALTY = 1.5
TELLING = set(
    """absent credit agency maker away about holds placed listed owns host guest interview occasion
    follows under size opens ends bare given strange sure my_name i_am this_is thanks hand_over
    back_to introduce invite welcome reported reads_aloud sponsor small off""".split()  # noqa: SIM905
)
TELLING_SCALE = 2.0
"""A feature with one of those words may be weighed more freely than one of commas and articles."""


def cases():
    for path in sorted(Path(__file__).with_name("role_cases").glob("*.txt")):
        lists = {}
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := re.fullmatch(r"\[([a-z ]+)\]", line):
                source = heading[1]
            elif line.startswith("$"):
                name, _, wordings = line.partition(" = ")
                lists[name] = f"<{wordings}>"
            else:
                times, _, text = line.rpartition("× ")
                text = re.sub(r"\$[a-z]+", lambda found: lists[found[0]], text)  # noqa: B023
                yield path.stem, source, text, int(times or 1)


def invented(language, short, rng):
    if language == "zh":
        return rng.choice(sorted(words_for("surname"))) + "婉莹"
    given = rng.choice(sorted(words_for("given", language))).title()
    return given if short else f"{given} {'Зорин' if language == 'ru' else rng.choice(SURNAMES)}"


@cache
def tagged(name):
    return min((found.score for found in find_people(MODELS, [name])[0]), default=0.0)


def worded(line, rng):
    while CHOICE.search(line):
        line = CHOICE.sub(lambda found: rng.choice(found[1].split("|")), line)
    return line


def filled(line, invent):
    """A case's text, and the start, the end and the role of each name in it."""
    text, slots = "", []
    for piece, letter, short, spelt in zip(
        *[iter([*SLOT.split(line), *[None] * 3])] * 4, strict=True
    ):
        text += piece
        if letter:
            start, text = len(text), text + (spelt or invent(short))
            slots.append((start, len(text), ROLES[letter]))
    return text, slots


def last_text(source, earlier, words):
    """A case as a scan would hand it over."""
    if source == "recording":
        return Text("file name", words, follows=("recording",))
    if source == "folder":
        return Text(source, words, follows=sorting("".join(earlier)))
    cues = [Text(source, each, Span(n, n + 1)) for n, each in enumerate([*earlier, words])]
    return in_context(cues)[-1]


def view(language, source, line, hidden, rng):
    """The features and the role of each name in a case."""
    *earlier, line = worded(line, rng).split(" // ")
    text, slots = filled(line, lambda short: invented(language, short, rng))
    names, roles = [], [role for *_, role in slots]
    for start, end, _ in slots:
        plain, case = uninflected(spelt := text[start:end], [language])
        score = tagged(spelt) if source in TERSE and not is_given(plain.split()[0]) else 1.0
        names.append(Name(plain, start, end, score, case))
    passage = read_passage(text, names, spoken=source == "subtitle")
    kept = (
        GRAMMAR
        if hidden < 1
        else [kind for kind in GRAMMAR if kind == "name" or not kind.isalpha()]
    )
    for index, token in enumerate(passage.tokens):
        if not token.has(*kept, "digits") and rng.random() < hidden:
            kind = "capital" if passage.spelt(token)[0].isupper() else "lower"
            passage.tokens[index] = token._replace(kinds=frozenset({kind}))
    places = find_places(passage, find_cues(passage), range(len(names)))
    return zip(features(passage, last_text(source, earlier, text), places), roles, strict=True)


def scale(feature):
    return TELLING_SCALE if TELLING.intersection(feature.split()) else 0.7


def fit(table, roles, weights):
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, max_iter=300)
    return model.fit(table, roles, sample_weight=weights)


def fitted(chosen, errors):
    rng = random.Random(0)
    rows = [
        ({feature: scale(feature) for feature in own}, role, weight * share, number, seen == 0)
        for number, (*case, times) in enumerate(chosen)
        for share in ([1] * times if CHOICE.search(case[2]) else [times])
        for seen, (hidden, weight) in enumerate(VIEWS)
        for own, role in view(*case, hidden, rng)
    ]
    own, *columns = zip(*rows, strict=True)
    roles, weights, numbers, whole = map(np.array, columns)
    vectoriser = DictVectorizer()
    table = vectoriser.fit_transform(own)
    table.indices, table.indptr = table.indices.astype(np.int32), table.indptr.astype(np.int32)
    model = fit(table, roles, weights)
    is_there, held_out = np.isin(roles, THERE), np.zeros(len(rows))
    for train, test in GroupKFold(5).split(table, groups=numbers):
        fold = fit(table[train], roles[train], weights[train])
        held_out[test] = fold.predict_proba(table[test]) @ np.isin(fold.classes_, THERE)
    there, truth = held_out[whole], is_there[whole]
    right = np.mean((there > 0.5) == truth)
    print(f"{len(chosen)} cases, {len(truth)} names; there or not: {right:.1%}")
    for low, high in pairwise((0, 0.02, 0.1, 0.5, 0.7, 0.9, 0.97, 1.01)):
        band = (low <= there) & (there < high)
        print(f"  from {low}: {truth[band].sum()} of {band.sum()} are there")
    for index in np.flatnonzero((there > 0.5) != truth) if errors else ():
        print(f"  {there[index]:.2f} {roles[whole][index]}", *chosen[numbers[whole][index]][1:])
    print(f"  log loss {-np.log(np.where(truth, there, 1 - there)).mean():.3f}")
    scales = [scale(feature) for feature in vectoriser.feature_names_]
    named = zip(vectoriser.feature_names_, (model.coef_ * scales).T.round(2) + 0.0, strict=True)
    kept = {name: row.tolist() for name, row in named if abs(row).max() >= 0.05}
    return {"roles": model.classes_.tolist(), "weights": kept}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", action="store_true")
    errors = parser.parse_args().errors
    tables = {
        name: fitted([case for case in cases() if (case[1] == "subtitle") == spoken], errors)
        for name, spoken in (("written", False), ("spoken", True))
    }
    compact = json.dumps(tables, separators=(",", ":"))
    WEIGHTS.write_text(compact.replace('],"', '],\n"') + "\n", encoding="utf-8")
