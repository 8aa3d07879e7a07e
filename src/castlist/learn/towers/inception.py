"""Inception-ResNet-v1 as FaceNet uses it: the face tower of the bi-quintuple paper.

Parameters are named as in the published VGGFace2 weights for PyTorch, so those load as they are.
"""

from collections import OrderedDict

import torch
from torch import Tensor, nn

Kernel = tuple[int, int]
_ONE, _THREE = (1, 1), (3, 3)


def _unit(
    inputs: int, outputs: int, kernel: Kernel, stride: int = 1, padded: bool = True
) -> nn.Module:
    padding = (kernel[0] // 2, kernel[1] // 2) if padded and stride == 1 else (0, 0)
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    norm = nn.BatchNorm2d(outputs, eps=1e-3)
    return nn.Sequential(OrderedDict(conv=convolution, bn=norm, relu=nn.ReLU()))


def _path(inputs: int, steps: list[tuple[int, Kernel]], last_stride: int = 1) -> nn.Module:
    units = []
    for place, (outputs, kernel) in enumerate(steps, start=1):
        units.append(_unit(inputs, outputs, kernel, last_stride if place == len(steps) else 1))
        inputs = outputs
    return units[0] if len(units) == 1 else nn.Sequential(*units)


class _Branches(nn.Module):
    """Parallel paths whose outputs are stacked."""

    def __init__(self, paths: list[nn.Module]) -> None:
        super().__init__()
        self.names = [f"branch{number}" for number in range(len(paths))]
        for name, path in zip(self.names, paths, strict=True):
            self.add_module(name, path)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.get_submodule(name)(x) for name in self.names], dim=1)


class _Block(_Branches):
    """A residual block whose paths all have the width `inner`, and start with a 1×1."""

    def __init__(
        self, width: int, inner: int, paths: list[list[Kernel]], scale: float, relu: bool = True
    ) -> None:
        super().__init__([_path(width, [(inner, k) for k in (_ONE, *path)]) for path in paths])
        self.conv2d = nn.Conv2d(inner * len(paths), width, 1)
        self.scale = scale
        self.activation = nn.ReLU() if relu else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.activation(x + self.scale * self.conv2d(super().forward(x)))
        return result


def _reduction(inputs: int, *paths: list[tuple[int, Kernel]]) -> nn.Module:
    return _Branches([*(_path(inputs, path, last_stride=2) for path in paths), nn.MaxPool2d(3, 2)])


def _repeat(
    times: int, width: int, inner: int, paths: list[list[Kernel]], scale: float
) -> nn.Module:
    return nn.Sequential(*(_Block(width, inner, paths, scale) for _ in range(times)))


def inception_resnet_v1(width: int) -> nn.Module:
    """[n, 3, side, side] to [n, width], for a side of 75 or more."""
    last_paths: list[list[Kernel]] = [[], [(1, 3), (3, 1)]]
    layers = OrderedDict(
        conv2d_1a=_unit(3, 32, _THREE, stride=2),
        conv2d_2a=_unit(32, 32, _THREE, padded=False),
        conv2d_2b=_unit(32, 64, _THREE),
        pool_3a=nn.MaxPool2d(3, 2),
        conv2d_3b=_unit(64, 80, _ONE),
        conv2d_4a=_unit(80, 192, _THREE, padded=False),
        conv2d_4b=_unit(192, 256, _THREE, stride=2),
        repeat_1=_repeat(5, 256, 32, [[], [_THREE], [_THREE, _THREE]], 0.17),
        mixed_6a=_reduction(256, [(384, _THREE)], [(192, _ONE), (192, _THREE), (256, _THREE)]),
        repeat_2=_repeat(10, 896, 128, [[], [(1, 7), (7, 1)]], 0.1),
        mixed_7a=_reduction(
            896,
            [(256, _ONE), (384, _THREE)],
            [(256, _ONE), (256, _THREE)],
            [(256, _ONE), (256, _THREE), (256, _THREE)],
        ),
        repeat_3=_repeat(5, 1792, 192, last_paths, 0.2),
        block8=_Block(1792, 192, last_paths, 1.0, relu=False),
        pool=nn.AdaptiveAvgPool2d(1),
        flatten=nn.Flatten(),
        last_linear=nn.Linear(1792, 512, bias=False),
        last_bn=nn.BatchNorm1d(512, eps=1e-3),
        embedding=nn.Linear(512, width),
    )
    return nn.Sequential(layers)
