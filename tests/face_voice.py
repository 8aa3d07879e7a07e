"""Shared by the tests of joint models: small real data, and commands run in this process."""

from functools import cache

import numpy as np

from castlist.cli.app import app
from castlist.joint.features import Features
from castlist.learn.recipe import Run
from castlist.training.pairs import train_on_pairs
from castlist.training.recipe_files import read_recipe


def castlist(*arguments):
    app([str(argument) for argument in arguments], standalone_mode=False)


@cache
def mavceleb(data):
    """Training and test features of different people: every eighth clip, in 48 and 32 widths."""
    whole = Features.load(data / "mavceleb/v1.npz")
    some = whole.take(np.arange(len(whole)) % 8 == 0)
    vectors = {}
    for side, width in (("face", 48), ("voice", 32)):
        rows = some.vectors[side]
        vectors[side] = rows @ np.linalg.eigh(rows.T @ rows)[1][:, -width:]
    some = Features(vectors, some.columns, {"face": "facenet", "voice": "ecapa"})
    held = some.columns.codes("identity") % 4 == 0
    return some.take(~held), some.take(held)


def trained(pairs, method, *settings, run=None, **options):
    return train_on_pairs(pairs, read_recipe(method, None, settings), run or Run(), **options)
