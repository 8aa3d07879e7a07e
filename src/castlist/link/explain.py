"""Why a unit has its name, in words that a person can check, and the terms of its confidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from castlist.arrays.odds import ROUNDS_TO_ZERO
from castlist.arrays.sparse import largest, ranks, total, winners
from castlist.core.arrays import Floats, Ints
from castlist.core.proposals import KINDS, Evidence
from castlist.core.span import clock
from castlist.link import parameters as p
from castlist.link.collection import Collection
from castlist.link.resolve.answer import Answer
from castlist.link.resolve.confidence import Scores
from castlist.link.resolve.modalities import Both
from castlist.link.resolve.mouths import Mouths
from castlist.link.resolve.names import Named
from castlist.link.resolve.people import People, Step
from castlist.link.roster import Roster
from castlist.link.sources.table import ROLES, SOURCES

_CONFIRMED = Evidence("decision", "confirmed")


@dataclass(frozen=True, eq=False)
class Reasons(Sequence[Sequence[Evidence]]):
    """Each unit's evidence, worded on demand: the way back to the name, then the score."""

    collection: Collection
    roster: Roster
    source: Ints
    both: Both
    named: Named
    mouths: Mouths
    people: People
    scores: Scores
    answer: Answer
    names: Sequence[str | None]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(unit := range(len(self))[index], range):
            return [self[each] for each in unit]
        conflicts = self._conflicts.get(self._cluster(unit), ())
        if self.names[unit] is None:
            return tuple(conflicts)
        return (*self._chain(unit), *conflicts, *self._score(unit))

    def _score(self, unit: int) -> Iterator[Evidence]:
        lead = int(self.answer.lead[unit])
        if lead not in self.collection.constraints.named:
            terms = self.scores.terms(self.both.identity[lead]).items()
            listed = "; ".join(
                [f"{name} {x:+.1f}" for name, x in terms if abs(x) >= ROUNDS_TO_ZERO]
            )
            confidence = self.answer.confidence[unit]
            yield Evidence("score", f"{confidence:.1%} from the log-odds: {listed}")

    def _chain(self, unit: int) -> Iterator[Evidence]:
        at, scores = int(self.answer.lead[unit]), self.scores
        if at != unit:
            yield Evidence("decision", f"merged with the one in {self._place(at)}")
        identity = self.both.identity[at]
        if at not in self.collection.constraints.named and scores.inherits[identity]:
            if scores.candidate[identity] >= 0:
                yield self._source(at, unit)
            while step := scores.via.get(self._cluster(at)):
                here, there, reason = self._step(step)
                if here is not None and self.both.identity[here] != self.both.identity[at]:
                    yield self._alike(at, here, unit)
                yield reason or self._alike(at, there, unit)
                at = there
            identity = self.named.anchor[self._cluster(at)]
        if at not in self.collection.constraints.named and at != self._units[identity]:
            anchor = int(self._units[identity])
            if identity != self.both.identity[at] or anchor in self.collection.constraints.named:
                yield self._alike(at, anchor, unit)
                at = anchor
        yield self._source(at, unit)

    def _step(self, step: Step) -> tuple[int | None, int, Evidence | None]:
        """The units at its two ends, and what joins them where that is not their likeness."""
        there = int(self._units[self.named.anchor[step.two]])
        if "decided" in step.terms:
            merged = f"its group was merged with {self._place(there)}"
            return None, there, Evidence("decision", merged)
        if (step.one < self.both.face_clusters) == (step.two < self.both.face_clusters):
            return None, there, None
        if (cell := self.mouths.ratios.find(max(step[:2]), min(step[:2]))) < 0:
            return None, there, Evidence("name", f"the one in {self._place(there)} has this name")
        shot, files = self.mouths.shots[self.mouths.best[cell]], self.mouths.files[cell]
        way = 1 if step.one < step.two else -1
        (here, there), kinds = shot[:2][::way], KINDS[::way]
        scene = f"{self._label(here)} at {clock(shot.spans[0].start)}"
        seen = "the mouth moves with the sound" if shot.mouth > 0 else "it is on screen meanwhile"
        more = f"{files} files have both; " * bool(files > 1) + f"{step.probability:.0%}"
        detail = f"in {scene} the {kinds[0]} goes with a {kinds[1]}: {seen} ({more})"
        return here, there, Evidence("speaking", detail)

    def _source(self, at: int, unit: int) -> Evidence:
        """What names `at` in its own file."""
        source, detail = self.collection.constraints.named_by.get(at, _CONFIRMED)
        if at not in self.collection.constraints.named:
            index = self.both.mention[self.scores.candidate[self.both.identity[at]]]
            mention, row = self.roster.mentions[index], SOURCES[self.source[index]]
            source = mention.source
            detail = f"{ROLES.get(mention.role, row.wording)} {mention.name}"
            if mention.span is not None:
                detail = f"at {clock(mention.span.start)} {detail}"
            # Another file's words are not copied, so erasing a name there changes nothing here.
            if at == unit and (words := mention.detail).strip() not in ("", mention.name):
                detail += f" ({words})" if "“" in words else f" (“{words}”)"
            if row.files == "photos":
                detail += f"; this is {self._position(at)}"
        return Evidence(source, detail if at == unit else f"{self._label(at)}: {detail}")

    def _alike(self, at: int, target: int, unit: int) -> Evidence:
        kind, verb = ("face", "looks") if self._is_face(at) else ("voice", "sounds")
        which = "this" if at == unit else "that"
        return Evidence(kind, f"{which} {kind} {verb} like the one in {self._place(target)}")

    @cached_property
    def _conflicts(self) -> dict[int, list[Evidence]]:
        found = defaultdict(list)
        for step in self.people.conflicts:
            shot = self.mouths.shots[self.mouths.best[self.mouths.ratios.find(*step[:2])]]
            face, voice = (self.names[unit] or "somebody else" for unit in shot[:2])
            detail = (
                f"in {self._label(shot.track)} at {clock(shot.spans[0].start)} a face taken for"
                f" {face} speaks with a voice taken for {voice}"
            )
            for cluster in step[:2]:
                found[cluster].append(Evidence("conflict", detail))
        return {cluster: conflicts[: p.HUBS] for cluster, conflicts in found.items()}

    def _position(self, face: int) -> str:
        rank, count, widest = self._positions[face].tolist()
        among = f"face {rank + 1} of {count} from the left" + ", and the largest" * widest
        return "the only face" if count == 1 else among

    @cached_property
    def _positions(self) -> Ints:
        file, (x, _, width, _) = self.collection.faces.file, self.collection.faces.boxes.T
        widest = (
            width >= largest(file, np.nan_to_num(width), len(self.collection.files.labels))[file]
        )
        widest &= total(file, widest, 0)[file] == 1
        return np.column_stack([ranks(file, x + width / 2), np.bincount(file)[file], widest])

    @cached_property
    def _units(self) -> Ints:
        """A unit of each identity, a confirmed one if it has any."""
        confirmed: Floats = np.zeros(len(self))
        confirmed[list(self.collection.constraints.named)] = 1
        return winners(self.both.identity, confirmed, len(self.both.file))

    def _cluster(self, unit: int) -> int:
        return int(self.both.cluster[self.both.identity[unit]])

    def _is_face(self, unit: int) -> bool:
        return unit < len(self.collection.faces.file)

    def _label(self, unit: int) -> str:
        return self.collection.files.labels[int(self.both.file[self.both.identity[unit]])]

    def _place(self, unit: int) -> str:
        faces, voices = self.collection.faces, self.collection.voices
        if self._is_face(unit):
            start = faces.spans[unit, 0]
        else:
            start = min((turn.start for turn in voices.turns[unit - len(faces.file)]), default=0)
        return self._label(unit) + ("" if np.isnan(start) else f" at {clock(start)}")
