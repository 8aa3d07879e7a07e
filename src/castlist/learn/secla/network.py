"""The projectors that put faces and names in one space."""

import torch
from torch import Tensor, nn

from castlist.learn.secla.settings import Network


class Standardise(nn.Module):
    """Removes an embedder's offset and scale, and keeps its geometry. Unfitted, does nothing."""

    centre: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(()))

    def fit(self, vectors: Tensor) -> None:
        wide = vectors.double()
        self.centre.copy_(wide.mean(0))
        self.scale.fill_(float(wide.var(0, correction=0).mean().sqrt()) or 1.0)

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.centre) / self.scale


class Projectors(nn.Module):
    """Names go to the faces' width; then both go through three layers."""

    noface: Tensor
    noname: Tensor

    def __init__(self, face_width: int, name_width: int, settings: Network) -> None:
        super().__init__()
        self.face_input, self.name_input = Standardise(face_width), Standardise(name_width)
        self.name_layer = nn.Sequential(nn.Linear(name_width, face_width), nn.ReLU())
        self.towers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(face_width, face_width),
                nn.ReLU(),
                nn.Linear(face_width, settings.width),
                nn.ReLU(),
                nn.Linear(settings.width, settings.width),
            )
            for _ in range(1 if settings.shared else 2)
        )
        self.register_buffer("noface", torch.randn(face_width))
        # The features that NONAME had in training, by which another name model is recognised.
        self.register_buffer("noname", torch.zeros(name_width))

    def forward(self, faces: Tensor, names: Tensor) -> tuple[Tensor, Tensor]:
        """Project vectors that `face_input` and `name_input` have already been applied to."""
        names = self.name_layer(names)
        if len(self.towers) == 2:
            return self.towers[0](faces), self.towers[1](names)
        faces, names = self.towers[0](torch.cat([faces, names])).split([len(faces), len(names)])
        return faces, names
