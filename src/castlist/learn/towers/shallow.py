"""A trainable head on a frozen embedder's vectors."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from castlist.core.arrays import Floats
from castlist.joint.projection import Projection, product_terms
from castlist.learn.examples import Vectors

_HIDDEN = 512
_LENGTH = 4.0
"""Of a starting embedding: enough for the identity classifier to be sure with small weights."""


class Shallow(nn.Module):
    """[n, d] directions to [n, width]: standardised, then one linear layer or two."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, source: Vectors, width: int, hidden: bool) -> None:
        super().__init__()
        inputs = source.form.size
        self.register_buffer("mean", torch.tensor(source.mean))
        self.register_buffer("deviation", torch.tensor(source.spread / inputs**0.5))
        self.trunk = nn.Sequential(*([nn.Linear(inputs, _HIDDEN), nn.ReLU()] if hidden else []))
        self.embedding = nn.Linear(_HIDDEN if hidden else inputs, width)
        # Orthogonal, so that a frozen teacher keeps the embedder's own distances.
        nn.init.orthogonal_(self.embedding.weight, gain=0.1)
        nn.init.zeros_(self.embedding.bias)

    def forward(self, directions: Tensor) -> Tensor:
        vectors: Tensor = self.embedding(self.trunk((directions - self.mean) / self.deviation))
        return vectors


class OnClosedForm(nn.Module):
    """A fixed `Projection`, under a linear layer that starts by changing nothing.

    The projection has shrunk the directions that do not carry over to new people, so a loss learns
    them slowly: this is to a head what pretraining is to a tower.
    """

    mean: Tensor
    first: Tensor
    second: Tensor
    matrix: Tensor
    offset: Tensor

    def __init__(self, projection: Projection, vectors: Floats, width: int) -> None:
        super().__init__()
        first, second = product_terms(projection.axes)
        scale = _LENGTH / np.linalg.norm(projection(vectors), axis=1).mean()
        fixed = {"mean": projection.mean, "first": first, "second": second}
        fixed |= {"matrix": projection.matrix * scale, "offset": projection.offset * scale}
        for name, array in fixed.items():
            self.register_buffer(name, torch.tensor(np.ascontiguousarray(array, np.float32)))
        self.embedding = nn.Linear(len(projection.offset), width)
        nn.init.eye_(self.embedding.weight)
        nn.init.zeros_(self.embedding.bias)

    def forward(self, directions: Tensor) -> Tensor:
        centred = normalize(directions - self.mean)
        lifted = torch.cat([centred, (centred @ self.first) * (centred @ self.second)], dim=1)
        vectors: Tensor = self.embedding(lifted @ self.matrix + self.offset)
        return vectors
