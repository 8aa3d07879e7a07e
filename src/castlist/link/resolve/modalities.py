"""Faces and voices are assigned and clustered apart, by the same code, and then read as one."""

from typing import NamedTuple

import numpy as np

from castlist.arrays.odds import sigmoid
from castlist.core.arrays import Floats, Ints
from castlist.link.assign.posterior import Assigned
from castlist.link.cluster.clusters import Clusters
from castlist.link.cluster.identities import Identities
from castlist.link.terms import WEIGHTS, Terms


class Modality(NamedTuple):
    identities: Identities
    assigned: Assigned
    clusters: Clusters


class Both:
    """Identities, clusters and candidates numbered as units are: the faces', then the voices'."""

    def __init__(self, faces: Modality, voices: Modality) -> None:
        self.modalities = faces, voices
        before = len(faces.identities)
        self.face_clusters = len(faces.clusters.centroids.sizes)

        of_voice = before + voices.identities.of_unit
        self.identity: Ints = np.append(faces.identities.of_unit, of_voice)
        """Of each unit."""

        # An entry an identity.
        self.file: Ints = np.append(faces.identities.file, voices.identities.file)
        voice_cluster = self.face_clusters + voices.clusters.of_identity
        self.cluster: Ints = np.append(faces.clusters.of_identity, voice_cluster)
        self.membership = Terms.stacked([faces.clusters.membership, voices.clusters.membership])
        self.posteriors = faces.assigned.posteriors.above(voices.assigned.posteriors, before, 0)
        self.rivals = faces.clusters.rivals.above(
            voices.clusters.rivals, before, self.face_clusters
        )

        # An entry a candidate.
        first, second = faces.assigned.candidates, voices.assigned.candidates
        self.candidate: Ints = np.append(first.identity, before + second.identity)
        self.mention: Ints = np.append(first.mention, second.mention)
        self.marginals: Floats = np.append(faces.assigned.marginals, voices.assigned.marginals)

        self.size: Ints = np.bincount(self.cluster)
        """Of each cluster, in identities."""
        tie = sigmoid(self.membership.log_odds(WEIGHTS))
        self.belongs: Floats = np.where(self.size[self.cluster] > 2, tie, 1)
        """How much each identity's word counts for its cluster. In a cluster of two that doubt is
        the other member's own tie, which its confidence already has."""

    def candidate_terms(self, row: int) -> dict[str, float]:
        faces, voices = (modality.assigned for modality in self.modalities)
        before = len(faces.marginals)
        return faces.terms(row) if row < before else voices.terms(row - before)
