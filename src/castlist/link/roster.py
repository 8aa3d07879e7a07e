"""The names in a collection, numbered, and which of them may be one person's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from castlist.arrays.sparse import Sparse, ranks, total
from castlist.core.arrays import Bools, Floats, Ints
from castlist.core.text import Mention
from castlist.link import parameters as p
from castlist.link.collection import Collection
from castlist.names.aliases import alias_pairs, name_key
from castlist.names.tokens import IS_HAN


@dataclass(frozen=True, eq=False)
class Roster:
    """Names are numbered in the order of their keys, whatever the order of the files."""

    keys: list[str]
    numbers: dict[str, int]
    """By spelling."""
    aliases: Sparse
    """Name by name: 1 for itself, less for another that may be the same person's."""
    mentions: list[Mention]
    """Every file's, end to end. The arrays below have an entry for each."""
    file: Ints
    name: Ints

    @cached_property
    def words(self) -> Ints:
        """A Chinese name is written without a space."""
        return np.array([key.count(" ") + 1 + bool(IS_HAN.match(key)) for key in self.keys], int)

    @cached_property
    def strength(self) -> Floats:
        """How sure the reader of each mention is that it is a person's name in its role."""
        return np.array([mention.strength for mention in self.mentions], float)

    def compatible(self, one: Ints, two: Ints) -> Bools:
        """Whether each two names may be one person's. -1, which is no name, goes with none."""
        a, b = np.maximum(one, 0), np.maximum(two, 0)
        either: Bools = (self.aliases.find(a, b) >= 0) | (self.aliases.find(b, a) >= 0)
        return either & (one >= 0) & (two >= 0)

    def likeliest(self, mass: Sparse, count: int) -> Ints:
        """Each row's name, from the probability that it has for each; -1 for none."""
        words = self.words[mass.columns]
        # Of two spellings that are about as well supported, the one without extra words.
        plain = mass.values * p.EXTRA_WORD ** np.maximum(words - 2, 0)
        name = mass.best(count, mass.times(self.aliases).get(mass.rows, mass.columns) + plain)
        # Where captions say "Bush" more often than "George W. Bush", the fuller name is the answer.
        fuller = (self.words[name[mass.rows]] == 1) & (words > 1) & (mass.values > p.FULL_NAME)
        fuller[fuller] = self.compatible(mass.columns[fuller], name[mass.rows[fuller]])
        better = mass.where(fuller).best(count, plain[fuller])
        # But only if it clearly leads. A rival full name, "Laura Bush", counts double against it,
        # and each bare "Bush" a little, so that one stray caption does not rename hundreds.
        fits = self.compatible(mass.columns, better[mass.rows])
        counts = np.where(words > 1, np.where(fits, 1, -2), -p.NEGLIGIBLE)
        lead = total(mass.rows, mass.values * counts, count)
        return np.where((better >= 0) & (lead > p.FULL_NAME), better, name)

    def place_in_file(self, mentions: Ints) -> Ints:
        """Each mention's index among its own file's."""
        return mentions - np.searchsorted(self.file, self.file[mentions])


def read_roster(collection: Collection) -> Roster:
    settled, by_file = collection.constraints, collection.files.mentions
    mentions = [mention for said in by_file for mention in said]
    spellings = {mention.name for mention in mentions}
    spellings.update(settled.named.values(), (name for _, name in settled.not_named))
    key_of = {spelling: name_key(spelling) for spelling in spellings}
    keys = sorted(set(key_of.values()))
    number = {key: index for index, key in enumerate(keys)}
    numbers = {spelling: number[key] for spelling, key in key_of.items()}
    name = np.array([numbers[mention.name] for mention in mentions], int)

    pairs = np.array(alias_pairs(keys)).reshape(-1, 3)
    own = np.arange(len(keys))
    rows = np.concatenate([own, pairs[:, 0], pairs[:, 1]]).astype(int)
    columns = np.concatenate([own, pairs[:, 1], pairs[:, 0]]).astype(int)
    values = np.concatenate([np.ones(len(keys)), pairs[:, 2], pairs[:, 2]])
    uses = np.bincount(name, minlength=len(keys)) + 1
    kept = ranks(rows, np.where(rows == columns, -np.inf, -values * uses[columns])) <= p.ALIASES
    aliases = Sparse.of(rows[kept], columns[kept], values[kept])
    file = np.repeat(np.arange(len(by_file)), [len(said) for said in by_file])
    return Roster(keys, numbers, aliases, mentions, file, name)
