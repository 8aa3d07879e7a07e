"""The whole sequence. `docs/linker.md` has the model, and `parameters` every number."""

import numpy as np

from castlist.core.proposals import KINDS
from castlist.link.assign.posterior import Assignment, shifted
from castlist.link.cluster.calibration import Likeness, estimate
from castlist.link.cluster.clusters import find_clusters
from castlist.link.cluster.identities import find_identities
from castlist.link.collection import Collection, Links
from castlist.link.constraints import bundles, read_rules
from castlist.link.explain import Reasons
from castlist.link.fitted import Fit
from castlist.link.resolve.answer import decided, own_mentions
from castlist.link.resolve.confidence import Scores
from castlist.link.resolve.modalities import Both, Modality
from castlist.link.resolve.mouths import Mouths, find_shots
from castlist.link.resolve.names import name_clusters, spell
from castlist.link.resolve.people import People
from castlist.link.roster import read_roster
from castlist.link.sources.candidates import Context
from castlist.link.sources.caption import style_of
from castlist.link.sources.gather import sources_of
from castlist.link.timeline import timelines


class Pipeline:
    """With no fit given, it learns one on the way."""

    def __init__(self, collection: Collection, given: Fit | None) -> None:
        self.collection = collection
        self.roster = roster = read_roster(collection)
        self.rules = rules = read_rules(collection, roster)
        self.timelines = timelines(collection)
        self.source = sources_of(roster, list(self.timelines))
        style = given.style if given else style_of(collection.faces, roster)
        scales = (given.faces, given.voices) if given else _scales(collection)
        self.identities, self.assignments = [], []
        for kind, likeness in zip(KINDS, scales, strict=True):
            identities = find_identities(collection, kind, likeness, rules, not given)  # step 1
            context = Context(collection, roster, identities, self.timelines, style)
            self.identities.append(identities)
            self.assignments.append(Assignment(context, self.source))  # step 2
        faces, voices = (each.likeness for each in self.identities)
        self.fit = given or Fit(faces, voices, style, self.assignments[0].adapt())

    def reasons(self) -> Reasons:
        collection, roster, rules, modalities = self.collection, self.roster, self.rules, []
        for identities in self.identities:  # an assignment is large, and is let go once solved
            assigned = self.assignments.pop(0).solve(shifted(self.fit.shifts))  # step 3
            clusters = find_clusters(identities, assigned.posteriors, roster)  # step 4
            modalities.append(Modality(identities, assigned, clusters))
        both = Both(*modalities)
        cluster = both.cluster[both.identity]
        by_cluster, bundle = rules.regroup(cluster), bundles(collection.constraints.together, rules)
        named = name_clusters(both, roster, by_cluster)
        shots = find_shots(collection, self.timelines)
        mouths = Mouths(shots, cluster, both.belongs[both.identity])
        people = People(both, roster, by_cluster, named, mouths, bundle)  # step 5
        scores = Scores(both, roster, rules.regroup(both.identity), named, people)  # step 6
        answer = decided(both, people.groups, scores, rules, bundle)  # step 7
        cited = np.append(both.mention, -1)[scores.candidate[both.identity]]
        names = spell(collection.constraints.named, roster, answer.groups, answer.name, cited)
        return Reasons(
            collection, roster, self.source, both, named, mouths, people, scores, answer, names
        )

    def links(self) -> Links:
        reasons = self.reasons()
        groups, _, confidence, _ = reasons.answer
        speaking = reasons.mouths.speaking(groups)
        mentions = own_mentions(reasons.both, self.roster)
        cohort = np.concatenate([each.cohort for each in self.identities])
        return Links(groups, reasons.names, confidence, reasons, speaking, *mentions, cohort)


def _scales(collection: Collection) -> tuple[Likeness, Likeness]:
    faces, voices = collection.faces, collection.voices
    # Faces in one photo are as a rule different people. Tracks of one video need not be.
    photo = np.where(faces.still, faces.file, ~np.arange(len(faces.file)))
    return (
        estimate(faces.vectors, photo, faces.calibration),
        estimate(voices.vectors, voices.file, voices.calibration),
    )
