"""From sound to voice vectors."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from castlist.core.arrays import Floats
from castlist.core.errors import UnreadableError
from castlist.media.audio import RATE
from castlist.models.folder import Models
from castlist.voices.features import FilterBank, log_mel

_SHORTEST = RATE // 2  # a shorter clip is repeated: padding with silence would change the voice
_LONGEST = 20 * RATE  # a longer clip is embedded in parts, which bounds memory
_BATCH_FRAMES = 2000


def embed_clips(models: Models, clips: Sequence[Floats]) -> Floats:
    """[n, d] one vector for each whole clip of 16 kHz samples, as the embedder gives it."""
    if not all(len(clip) for clip in clips):
        raise UnreadableError("it has no sound")
    bank = models.preprocessing("voice_embedder", FilterBank)
    parts = [np.array_split(clip, -(-len(clip) // _LONGEST)) for clip in clips]
    vectors = _embed(models, bank, [part for clip in parts for part in clip])
    if len(vectors) == len(clips):
        return vectors
    ends = np.cumsum([len(clip) for clip in parts])
    return np.stack([own.mean(axis=0) for own in np.split(vectors, ends[:-1])])


def _embed(models: Models, bank: FilterBank, clips: Sequence[Floats]) -> Floats:
    """Clips of one length share a batch."""
    if not clips:
        return np.zeros((0, 0), np.float32)
    session = models.session("voice_embedder")
    by_length = defaultdict(list)
    for index, clip in enumerate(clips):
        by_length[len(clip)].append(index)
    vectors: dict[int, Floats] = {}
    for length, indices in by_length.items():
        size = max(_BATCH_FRAMES * bank.shift // max(length, _SHORTEST), 1)
        for first in range(0, len(indices), size):
            batch = indices[first : first + size]
            features = np.stack([_features(clips[index], bank) for index in batch])
            embedded = session.run(None, {session.get_inputs()[0].name: features})[0]
            vectors.update(zip(batch, embedded, strict=True))
    return np.stack([vectors[index] for index in range(len(clips))])


def _features(clip: Floats, bank: FilterBank) -> Floats:
    logs = log_mel(np.resize(clip, max(len(clip), _SHORTEST)), bank)
    centred: Floats = logs - logs.mean(axis=0)
    return centred
