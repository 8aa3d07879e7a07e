"""The linker's two steps: `fit` learns from a whole collection, and `assign` applies that.

For faces and for voices alike, units become presences, presences are paired with the names in
their files, and then grouped into looks. Looks are united into people, and names flow among them.
"""

import numpy as np

from castlist.core.proposals import KINDS
from castlist.link.assign.posterior import Pairing
from castlist.link.cluster.calibration import estimate, with_people
from castlist.link.cluster.clusters import find_looks
from castlist.link.cluster.identities import find_presences
from castlist.link.collection import Collection, Links
from castlist.link.constraints import read_rules
from castlist.link.fitted import Fit
from castlist.link.resolve.answers import answer
from castlist.link.resolve.modalities import Side, Sides
from castlist.link.resolve.speaking import find_concurrences
from castlist.link.roster import Roster, read_roster
from castlist.link.sources.candidates import find_pairs
from castlist.link.sources.caption import poorness, starting_priors
from castlist.link.timeline import timelines

__all__ = ["Fit", "assign", "fit", "link"]


def fit(collection: Collection) -> Fit:
    """Learn, without labels, how scores are spread and what captions tend to mean."""
    return _Linker(collection, None).fit


def assign(collection: Collection, fit: Fit) -> Links:
    """Group and name a collection, or any whole files of the one that `fit` was learnt from."""
    return _Linker(collection, fit).links()


def link(collection: Collection) -> tuple[Fit, Links]:
    """Both steps, with one search for neighbours."""
    linker = _Linker(collection, None)
    return linker.fit, linker.links()


class _Linker:
    """The work that both steps need. With no fit given, it learns one on the way."""

    def __init__(self, collection: Collection, given: Fit | None) -> None:
        self._collection = collection
        self._roster = roster = read_roster(collection)
        self._rules = read_rules(collection, roster)
        self._timelines = timelines(collection)
        start = given or _starting_fit(collection, roster)
        priors, self._sides = start.priors, []
        for kind, likeness in zip(KINDS, (start.faces, start.voices), strict=True):
            presences = find_presences(collection, kind, likeness, self._rules, priors.usual_score)
            if given is None:
                likeness = with_people(likeness, presences.scores, presences.recorded)
            pairs = find_pairs(collection, roster, presences, self._timelines, priors)
            pairing = Pairing(pairs, presences, roster, likeness)
            if given is None:
                priors = pairing.learn(priors)
            self._sides.append((likeness, presences, pairing))
        self.fit = Fit(self._sides[0][0], self._sides[1][0], priors)

    def links(self) -> Links:
        sides = []
        for likeness, presences, pairing in self._sides:
            paired = pairing.solve(self.fit.priors)
            looks = find_looks(presences, paired.beliefs, self._roster, likeness)
            sides.append(Side(likeness, presences, paired, looks))
        concurrences = find_concurrences(self._collection, self._timelines)
        return answer(self._collection, self._roster, self._rules, Sides(*sides), concurrences)


def _starting_fit(collection: Collection, roster: Roster) -> Fit:
    faces, voices = collection.faces, collection.voices
    # Faces in one photo are different people. Tracks of one video need not be.
    photo = np.where(np.isnan(faces.spans[:, 0]), faces.file, -1 - np.arange(len(faces.file)))
    priors = starting_priors(faces, roster)
    clear = np.flatnonzero(poorness(collection, priors.usual_score) < 0.1)
    return Fit(
        estimate(faces.vectors, clear, photo, faces.calibration),
        estimate(voices.vectors, np.arange(len(voices.file)), voices.file, voices.calibration),
        priors,
    )
