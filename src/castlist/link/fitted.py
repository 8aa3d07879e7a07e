"""What the linker learns from a whole collection: a few dozen numbers, about nobody."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from castlist.core.errors import CastlistError
from castlist.link.cluster.calibration import Likeness
from castlist.link.sources.candidates import Style
from castlist.link.terms import Weights, read_table

_FORMAT = 2


@dataclass(frozen=True)
class Fit:
    faces: Likeness
    voices: Likeness
    style: Style
    shifts: Weights
    """What this collection's captions add to the shipped weight of each term."""

    def to_bytes(self) -> bytes:
        return json.dumps({"format": _FORMAT, **asdict(self)}, indent=1).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fit":
        try:
            saved = json.loads(data)
            if saved["format"] == 1:
                saved = _from_format_1(saved)
            elif saved["format"] != _FORMAT:
                raise CastlistError("the linker's fit was saved by another version of castlist")
            shifts = {term: float(shift) for term, shift in saved["shifts"].items()}
            faces, voices = Likeness(**saved["faces"]), Likeness(**saved["voices"])
            return cls(faces, voices, Style(*saved["style"]), shifts)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CastlistError("the linker's saved fit is damaged") from error


def _from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    """It held whole weights. The table has each one's term, starting value and change of unit."""
    priors = saved["priors"]
    return {
        **{
            kind: asdict(
                Likeness(*(saved[kind][k] for k in ("strangers", "spread", "people", "recorded")))
            )
            for kind in ("faces", "voices")
        },
        "style": (priors["usual_score"], priors["full_names"]),
        "shifts": {
            term: (priors["weights"][cue] - start) * unit
            for cue, (term, start, unit) in read_table("fit_format_1.json").items()
        },
    }
