"""Scoring a published list of trials."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.errors import CastlistError
from castlist.core.progress import Progress, silent
from castlist.evaluate.overlap import Protocol, check_overlap
from castlist.evaluate.pairs import Section
from castlist.evaluate.trial_lists import TrialList, read_numbers
from castlist.evaluate.trials import Trials
from castlist.evaluate.verification import verify
from castlist.joint.card import Seen
from castlist.joint.columns import Columns
from castlist.joint.corpora import Corpus, from_person_on, person_and_video
from castlist.joint.features import Features
from castlist.joint.inputs import as_features
from castlist.joint.model import JointModel
from castlist.joint.pair_list import PairList
from castlist.models.folder import Models

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Benchmark:
    """A trial list, and where its files are."""

    trials: TrialList
    corpus: Corpus

    @property
    def _is_pins(self) -> bool:
        return self.trials.same is not None

    def check(self, protocol: Protocol, seen: Seen | None, clips: Sequence[str] = ()) -> list[str]:
        """By what the paths tell. FAME's tests hide who is in them, but not their `clips`."""
        files = self.trials.voices + self.trials.faces
        if not self._is_pins:
            files = list(filter(None, map(from_person_on, files)))
        sources = sorted(set(map(person_and_video, files)))
        people = map(self.corpus.spellings, dict.fromkeys(person for person, _ in sources))
        videos = list(dict.fromkeys(video for _, video in sources))
        return check_overlap(protocol, seen, list(people), videos, clips)

    def features(self, joint: JointModel, models: Models, progress: Progress = silent) -> Features:
        """Of the trials whose files can be read, with each one's number in the column `trial`."""
        corpus, count = self.corpus, len(self.trials.keys)
        if self._is_pins:
            faces = list(map(corpus.face, self.trials.faces))
            voices = list(map(corpus.voice, self.trials.voices))
        else:
            faces = [corpus.faces / file for file in self.trials.faces]
            voices = [corpus.voices[0] / file for file in self.trials.voices]
        pairs = PairList(
            {"face": faces, "voice": voices}, Columns(count, {"trial": np.arange(count)})
        )
        return as_features(pairs, models, joint, progress)

    def distances(self, features: Features) -> Floats:
        """Every trial gets one. Where a file cannot be read, it is that of unrelated vectors."""
        if len(features) < (count := len(self.trials.keys)):
            log.warning("Those trials are scored as neither alike nor unlike")
        distances = np.full(count, 2**0.5)
        apart = features.vectors["face"] - features.vectors["voice"]
        distances[features.columns.arrays["trial"]] = np.linalg.norm(apart, axis=1)
        return distances

    def verify(self, distances: Floats, truth: Path | None, against: Path | None) -> Section:
        """`truth` has lines of `key 1` for one person and `key 0` for two; `against`, scores."""
        same, people = self.trials.same, None
        if truth is not None:
            if not np.isin(labels := read_numbers(truth, self.trials.keys), (0, 1)).all():
                raise CastlistError(f"{truth}: each key's label should be 1 or 0")
            same = labels == 1
        if same is None or same.all() or not same.any():
            raise CastlistError("too few trials: verification needs both positives and negatives")
        if self._is_pins:
            sides = (self.trials.faces, self.trials.voices)
            names = [[person_and_video(file)[0] for file in files] for files in sides]
            people = np.unique(names, return_inverse=True)[1]
        rows = np.arange(len(same))
        trials = Trials(rows, rows, same, people)
        rival = -read_numbers(against, self.trials.keys) if against else None
        return Section("listed", verify(trials, -distances, rival))
