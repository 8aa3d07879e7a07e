"""What the linker learns from a whole collection: a few dozen numbers, about nobody."""

import json
from dataclasses import asdict, dataclass

from castlist.core.errors import CastlistError
from castlist.link.cluster.calibration import Likeness
from castlist.link.sources.caption import WEIGHTS, Priors

_FORMAT = 1


@dataclass(frozen=True)
class Fit:
    faces: Likeness
    voices: Likeness
    priors: Priors

    def to_bytes(self) -> bytes:
        return json.dumps({"format": _FORMAT, **asdict(self)}, indent=1).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fit":
        try:
            saved = json.loads(data)
            if saved["format"] != _FORMAT:
                raise CastlistError("the linker's fit was saved by another version of castlist")
            weights = {cue: float(saved["priors"]["weights"][cue]) for cue in WEIGHTS}
            priors = Priors(**{**saved["priors"], "weights": weights})
            return cls(Likeness(**saved["faces"]), Likeness(**saved["voices"]), priors)
        except (ValueError, KeyError, TypeError) as error:
            raise CastlistError("the linker's saved fit is damaged") from error
