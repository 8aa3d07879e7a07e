"""Pictures and sound for the towers, with the papers' augmentations."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castlist.core.arrays import Floats, Ints
from castlist.core.errors import CastlistError, UnreadableError
from castlist.joint import signals
from castlist.joint.card import Input, token
from castlist.joint.clips import Portrait, read_voice
from castlist.learn.recipe import Augment
from castlist.media.audio import RATE
from castlist.models.folder import Models

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True, eq=False)
class Media:
    """Files, of which each draw takes another frame or another stretch of sound."""

    paths: list[Path]
    form: Input
    models: Models

    @property
    def digest(self) -> str:
        return token(b"\0".join(map(bytes, self.paths)))

    def load(
        self, rows: Ints, share: range, augment: Augment, random: np.random.Generator
    ) -> Floats:
        one = self._face if self.form.kind == "pixels" else self._voice
        draws = random.random((len(rows), 4))
        loaded = []
        for row, draw in zip(rows[share], draws[share], strict=True):
            try:
                loaded.append(one(self.paths[row], draw, augment))
            except UnreadableError as error:
                raise CastlistError(f"{self.paths[row]}: {error}") from error
        return np.stack(loaded)

    def _face(self, path: Path, draw: Floats, augment: Augment) -> Floats:
        moment, flip, brightness, saturation = draw
        crop = Portrait(self.models, path, moment).square(self.form.size)
        if augment.flip and flip < 0.5:
            crop = crop[:, ::-1]
        grey = (crop @ _LUMA)[..., None]
        coloured = grey + (crop - grey) * (1 + augment.saturation * (2 * saturation - 1))
        lit = coloured * (1 + augment.brightness * (2 * brightness - 1))
        return signals.planes(lit.clip(0, 255))

    def _voice(self, path: Path, draw: Floats, augment: Augment) -> Floats:
        samples, length = read_voice(path), round(augment.seconds * RATE)
        start = int(draw[0] * max(len(samples) - length, 0))
        return signals.bands(np.resize(samples[start:], length), self.form)
