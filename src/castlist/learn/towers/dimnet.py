"""The voice tower of the bi-quintuple paper, which takes it from DIMNet."""

from itertools import pairwise

from torch import Tensor, nn

_WIDTHS = (64, 256, 384, 576, 864)


class DimNetVoice(nn.Module):
    """[n, 64, frames] of log-mel bands to [n, width]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential()
        for inputs, outputs in pairwise(_WIDTHS):
            self.trunk.append(nn.Conv1d(inputs, outputs, 3, stride=2, padding=1, bias=False))
            self.trunk.extend([nn.BatchNorm1d(outputs), nn.ReLU()])
        self.embedding = nn.Conv1d(_WIDTHS[-1], width, 3, stride=2, padding=1)

    def forward(self, bands: Tensor) -> Tensor:
        frames: Tensor = self.embedding(self.trunk(bands))
        return frames.mean(2)
