"""A trainable head on a frozen embedder's vectors."""

import torch
from torch import Tensor, nn

from castlist.learn.examples import Vectors

_HIDDEN = 512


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
