"""The layers that both modalities share on top of their towers: MWRN and its ablations."""

import torch
from torch import Tensor, nn

from castlist.learn.recipe import SharedHead


class Residual(nn.Module):
    """x + η · branch(x). MWRN learns η from 0, so that it starts as the identity; DFC-R has 1."""

    def __init__(self, branch: nn.Module, weighted: bool) -> None:
        super().__init__()
        self.branch = branch
        self.eta = nn.Parameter(torch.zeros(())) if weighted else 1.0

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.branch(x)
        return x + self.eta * change


def shared_head(kind: SharedHead, width: int) -> nn.Module:
    if kind == "none":
        return nn.Identity()
    if kind == "sfc":
        return nn.Linear(width, width)
    two_layers = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
    return two_layers if kind == "dfc" else Residual(two_layers, weighted=kind == "mwrn")
