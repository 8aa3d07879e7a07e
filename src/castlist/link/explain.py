"""Why a unit has its name, step by step, in words that a person can check."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import overload

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.proposals import Evidence
from castlist.core.span import clock
from castlist.core.text import Mention
from castlist.link.arrays.sparse import ranks, winners
from castlist.link.collection import Collection
from castlist.link.resolve.confidence import Flow
from castlist.link.resolve.modalities import Sides
from castlist.link.resolve.names import Named
from castlist.link.resolve.people import People, Step
from castlist.link.roster import Roster

_SAYS = {
    "caption": "the caption names",
    "names": "the list of names has",
    "people": "the people shown include",
    "keyword": "a keyword is",
    "file name": "the file is named for",
    "folder": "it recurs in a folder named for",
    "title": "the title or description names",
    "screen": "a caption on screen reads",
    "speaker": "the subtitles call the speaker",
    "previous speaker": "the next speaker answers",
    "next speaker": "the speaker before hands over to",
}
_CONFIRMED = Evidence("decision", "confirmed")
_LONGEST_CHAIN = 12


@dataclass(frozen=True, eq=False)
class Reasons(Sequence[Sequence[Evidence]]):
    """Each unit's evidence, worded when it is asked for."""

    collection: Collection
    roster: Roster
    sides: Sides
    named: Named
    people: People
    flowed: Flow
    names: Sequence[str | None]
    lead: Ints
    """The unit whose reasons are this one's: itself, or one that a decision ties it to."""
    mention: Ints
    """For each presence, its own file's mention of its name, or -1."""

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, index: int) -> Sequence[Evidence]: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Sequence[Evidence]]: ...
    def __getitem__(self, index: int | slice) -> Sequence[Evidence] | Sequence[Sequence[Evidence]]:
        if isinstance(index, slice):
            return [self[unit] for unit in range(len(self))[index]]
        unit = range(len(self))[index]
        reasons = self._chain(unit) if self.names[unit] is not None else ()
        return (*reasons, *self._conflicts.get(self._look(unit), ()))

    def _chain(self, unit: int) -> Iterator[Evidence]:
        at = int(self.lead[unit])
        if at != unit:
            yield self._step(Step(unit, at, 1.0, "decision"), unit)
        for _ in range(_LONGEST_CHAIN):
            presence, look = self.sides.presence[at], self._look(at)
            if at in self.collection.constraints.named:
                yield self._source(at, unit)
                return
            step = self.flowed.via.get(look)
            target = step.one if step else int(self._units[self.named.anchor[look]])
            if self.mention[presence] >= 0 and self.mention[presence] != self.named.folder[look]:
                yield self._mentioned(at, self.mention[presence], unit)
                if step is None and target not in self.collection.constraints.named:
                    if self.sides.presence[target] == presence:
                        target = int(self._units[self.named.second[look]])
                    if self.named.second[look] >= 0 and at == unit:
                        yield self._alike(at, target, unit, ", which is given the same name")
                    return
            if step is None and self.named.folder[look] >= 0 and self._in_folder(at, look):
                target = at
            if step and step.why == "likeness":
                step = step._replace(one=at)
            elif target != at:
                yield self._alike(at, target, unit)
            if step is None:
                yield self._source(target, unit)
                return
            yield self._step(step, unit)
            at = step.two

    def _source(self, at: int, unit: int) -> Evidence:
        settled = self.collection.constraints
        if at in settled.named:
            source, detail = settled.named_by.get(at, _CONFIRMED)
            return Evidence(source, detail if at == unit else f"{self._label(at)}: {detail}")
        folder = self.named.folder[self._look(at)]
        own = self.mention[self.sides.presence[at]]
        return self._mentioned(at, folder if folder >= 0 else own, unit)

    def _mentioned(self, at: int, index: int, unit: int) -> Evidence:
        mention: Mention = self.roster.mentions[index]
        says = _SAYS.get(mention.role) or _SAYS[mention.source]
        detail = f"{says} {mention.name}"
        if mention.span is not None:
            detail = f"at {clock(mention.span.start)} {detail}"
        if mention.detail.strip() not in ("", mention.name):
            detail += f" ({mention.detail})" if "“" in mention.detail else f" (“{mention.detail}”)"
        if self._in_photo(at) and mention.source != "folder":
            detail += f"; this is {self._position(at)}"
        return Evidence(mention.source, detail if at == unit else f"{self._label(at)}: {detail}")

    def _alike(self, at: int, target: int, unit: int, more: str = "") -> Evidence:
        kind, verb = ("face", "looks") if self._is_face(at) else ("voice", "sounds")
        which = "this" if at == unit else "that"
        return Evidence(kind, f"{which} {kind} {verb} like the one in {self._place(target)}{more}")

    def _step(self, step: Step, unit: int) -> Evidence:
        if step.why == "likeness":
            return self._alike(step.one, step.two, unit)
        if step.why == "decision":
            return Evidence("decision", f"merged with the one in {self._place(step.two)}")
        kinds = ("face", "voice") if self._is_face(step.one) else ("voice", "face")
        detail = f"in {self._scene(step)} the {kinds[0]} goes with a {kinds[1]}"
        more = f" ({step.why.files} files have both)" if step.why.files > 1 else ""
        return Evidence("speaking", f"{detail}: the mouth moves with the sound{more}")

    @cached_property
    def _conflicts(self) -> dict[int, list[Evidence]]:
        found = defaultdict(list)
        for step in self.people.conflicts:
            face, voice = (self.names[unit] or "somebody else" for unit in (step.one, step.two))
            detail = (
                f"in {self._scene(step)} a face taken for {face} speaks with"
                f" a voice taken for {voice}"
            )
            for unit in step.one, step.two:
                found[self._look(unit)].append(Evidence("conflict", detail))
        return {look: conflicts[:3] for look, conflicts in found.items()}

    def _scene(self, step: Step) -> str:
        start = 0 if isinstance(step.why, str) else step.why.concurrence.spans[0].start
        return f"{self._label(step.one)} at {clock(start)}"

    def _position(self, face: int) -> str:
        count, from_left, by_size = self._positions[face].tolist()
        if count == 1:
            return "the only face"
        return f"face {from_left + 1} of {count} from the left" + ", and the largest" * (
            not by_size
        )

    @cached_property
    def _positions(self) -> Ints:
        faces = self.collection.faces
        x, _, width, _ = faces.boxes.T
        count = np.bincount(faces.file)[faces.file]
        return np.stack([count, ranks(faces.file, x + width / 2), ranks(faces.file, -width)], 1)

    @cached_property
    def _units(self) -> Ints:
        """A unit of each presence, a confirmed one if it has any."""
        confirmed: Floats = np.zeros(len(self))
        confirmed[list(self.collection.constraints.named)] = 1
        return winners(self.sides.presence, confirmed, len(self.sides.file))

    def _in_folder(self, unit: int, look: int) -> bool:
        folder = self.roster.mentions[self.named.folder[look]]
        return folder in self.collection.files.mentions[self.sides.file[self.sides.presence[unit]]]

    def _look(self, unit: int) -> int:
        return int(self.sides.look[self.sides.presence[unit]])

    def _is_face(self, unit: int) -> bool:
        return unit < len(self.collection.faces.file)

    def _in_photo(self, unit: int) -> bool:
        return self._is_face(unit) and bool(np.isnan(self.collection.faces.spans[unit, 0]))

    def _label(self, unit: int) -> str:
        return self.collection.files.labels[int(self.sides.file[self.sides.presence[unit]])]

    def _place(self, unit: int) -> str:
        faces, voices = self.collection.faces, self.collection.voices
        if self._in_photo(unit):
            return self._label(unit)
        if self._is_face(unit):
            start = faces.spans[unit, 0]
        else:
            start = min((turn.start for turn in voices.turns[unit - len(faces.file)]), default=0)
        return f"{self._label(unit)} at {clock(start)}"
