"""Where in a file a face or a turn is, in terms that outlive a scan."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from castlist.core.box import Box
from castlist.core.proposals import Kind
from castlist.core.span import Span

Key = TypeVar("Key")

_SAME_BOX = 0.3
"""Two detectors, or a detector and a person, draw boxes of quite different sizes on one face."""
_SAME_SPAN = 0.9


class Anchor(NamedTuple):
    """A face has a box, a turn has a span, and a track has both."""

    kind: Kind
    span: Span | None
    box: Box | None

    @property
    def prominence(self) -> float:
        """Area times duration, where a face at the picture's side counts for a third."""
        seconds = self.span.duration if self.span else 1.0
        if self.box is None:
            return seconds
        return seconds * self.box.area / (1 + 8 * (self.box.centre[0] - 0.5) ** 2)

    def matches(self, others: Mapping[Key, "Anchor"]) -> list[Key]:
        """Which of a file's faces and turns this anchor means.

        That is the one in the same place. Where a scan has since cut time differently, it is
        those that lie mostly within the anchor, or else the one that the anchor lies mostly in.
        """
        fits = {key: self._fit(other) for key, other in others.items() if other.kind == self.kind}
        near = {key: fit for key, fit in fits.items() if fit > 0}
        if not near:
            return []
        best = max(near, key=near.__getitem__)
        if self.span is None or near[best] >= _SAME_SPAN:
            return [best]
        within = [key for key in near if _mostly_in(others[key].span, self.span)]
        return within or ([best] if _mostly_in(self.span, others[best].span) else [])

    def beside(self, other: "Anchor") -> bool:
        """Whether both are faces, in the picture at the same time."""
        at_once = not (self.span and other.span) or self.span.overlap(other.span) > 0
        return self.kind == other.kind == "face" and at_once

    def _fit(self, other: "Anchor") -> float:
        fit = 1.0
        if self.box and other.box:
            inside = self.box.intersection(other.box) / max(
                min(self.box.area, other.box.area), 1e-12
            )
            fit = self.box.iou(other.box)
            if fit < _SAME_BOX and not (inside > 0.9 and fit > _SAME_BOX / 3):
                return 0.0
        if self.span and other.span:
            whole = max(self.span.end, other.span.end) - min(self.span.start, other.span.start)
            fit *= self.span.overlap(other.span) / whole if whole else 1.0
        return fit


def _mostly_in(inner: Span | None, outer: Span | None) -> bool:
    return bool(inner and outer and inner.overlap(outer) >= inner.duration / 2)
