"""Fit the linker's starting weights to the labels of the 2002 news items, and print them.

    python benchmarks/link_weights.py ../shared/data/news

The weights in `link/cues.py` and `link/witnesses.py` are settings chosen with this fit as a guide.
A cue that the items lack, such as sharpness, keeps its weight. The labels of 2003 are not read.
"""

import json
import sys
from pathlib import Path

import numpy as np
from link import part, read_news

from castlist.link.assign import neighbour_features as witnesses
from castlist.link.assign.posterior import Pairing, covariance, newton_step
from castlist.link.cluster.identities import find_presences
from castlist.link.constraints import read_rules
from castlist.link.linker import fit
from castlist.link.roster import read_roster
from castlist.link.sources import caption as cues
from castlist.link.sources.candidates import find_pairs


def fitted_weights(folder):
    truth = [json.loads(line) for line in (folder / "truth.jsonl").read_text().splitlines()]
    chosen = [number for number, item in enumerate(truth) if item["id"].startswith("2002")]
    names = [face["name"] for number in chosen for face in truth[number]["faces"]]
    news, _ = part(read_news(folder), chosen)
    fitted, roster = fit(news), read_roster(news)
    rules, priors = read_rules(news, roster), fitted.priors
    presences = find_presences(news, "face", fitted.faces, rules, priors.usual_score)
    pairs = find_pairs(news, roster, presences, {}, priors)
    pairing = Pairing(pairs, presences, roster, fitted.faces)
    said = np.array([mention.name for mention in roster.mentions])[pairs.mention]
    right = pairing.matching.solve(np.where(said == np.array(names)[pairs.presence], 30.0, -30.0))

    shipped = cues.WEIGHTS | witnesses.WEIGHTS
    start = np.array(list(shipped.values()))
    weights, chances = start.copy(), pairing.solve(priors).chances
    for _ in range(12):
        table = np.hstack([pairs.cues, pairing.witnesses.testimony(chances)])
        chances = pairing.matching.solve(pairs.offset + table @ weights)
        curve = covariance(table, chances, pairs.presence)
        weights += newton_step((right - chances) @ table, curve, weights - start, 2.0)
    return {name: (shipped[name], weight) for name, weight in zip(shipped, weights, strict=True)}


if __name__ == "__main__":
    print(f"{'':16}shipped  fitted")
    for name, (shipped, weight) in fitted_weights(Path(sys.argv[1])).items():
        print(f"{name:16}{shipped:7.2f}{weight:8.2f}")
