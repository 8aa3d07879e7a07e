"""The towers of Learnable PINs: VGG-M with batch norm for faces, and VGGVox for voices."""

from collections import OrderedDict

from torch import Tensor, nn


def _layer(
    inputs: int, outputs: int, kernel: int | tuple[int, int], stride: int = 1, padding: int = 0
) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(OrderedDict(conv=convolution, bn=nn.BatchNorm2d(outputs), relu=nn.ReLU()))


def _embedding(inputs: int, width: int) -> nn.Sequential:
    """Centred by batch norm. Else the contrastive loss soon draws every input to one point."""
    return nn.Sequential(nn.Linear(inputs, width, bias=False), nn.BatchNorm1d(width, affine=False))


class VggM(nn.Module):
    """[n, 3, 224, 224] to [n, width]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            _layer(3, 96, 7, stride=2),
            nn.MaxPool2d(3, 2),
            _layer(96, 256, 5, stride=2, padding=1),
            nn.MaxPool2d(3, 2, ceil_mode=True),
            _layer(256, 512, 3, padding=1),
            _layer(512, 512, 3, padding=1),
            _layer(512, 512, 3, padding=1),
            nn.MaxPool2d(3, 2),
            nn.Flatten(),
            nn.Linear(512 * 6 * 6, 4096, bias=False),
            nn.BatchNorm1d(4096),
            nn.ReLU(),
            nn.Linear(4096, 4096, bias=False),
            nn.BatchNorm1d(4096),
            nn.ReLU(),
        )
        self.embedding = _embedding(4096, width)

    def forward(self, pictures: Tensor) -> Tensor:
        vectors: Tensor = self.embedding(self.trunk(pictures))
        return vectors


class VggVox(nn.Module):
    """[n, 512, frames] to [n, width]: VGG-M whose fc6 spans frequency alone, pooled over time."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            _layer(1, 96, 7, stride=2, padding=1),
            nn.MaxPool2d(3, 2),
            _layer(96, 256, 5, stride=2, padding=1),
            nn.MaxPool2d(3, 2),
            _layer(256, 384, 3, padding=1),
            _layer(384, 256, 3, padding=1),
            _layer(256, 256, 3, padding=1),
            nn.MaxPool2d((5, 3), (3, 2)),
            _layer(256, 4096, (9, 1)),
        )
        self.fc7 = nn.Sequential(nn.Linear(4096, 1024, bias=False), nn.BatchNorm1d(1024), nn.ReLU())
        self.embedding = _embedding(1024, width)

    def forward(self, spectrograms: Tensor) -> Tensor:
        pooled = self.trunk(spectrograms[:, None]).mean((2, 3))
        vectors: Tensor = self.embedding(self.fc7(pooled))
        return vectors
