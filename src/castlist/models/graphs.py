"""Rewrites of a model's graph, as its table in `models.toml` asks."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
from PIL import Image, ImageDraw, ImageFilter

from castlist.core.arrays import Pixels

CALIBRATION_PICTURES = 48


def opset_of(model: onnx.ModelProto) -> int:
    """The version of ONNX's own operators, whose inputs and attributes have changed over time."""
    return int(next(each.version for each in model.opset_import if each.domain in ("", "ai.onnx")))


def free_size(source: Path, target: Path) -> None:
    """Let a convolutional graph that was saved for one size of picture take any."""
    model = onnx.load(source)
    height, width = model.graph.input[0].type.tensor_type.shape.dim[2:]
    height.dim_param, width.dim_param = "height", "width"
    for output in model.graph.output:
        for axis, dimension in enumerate(output.type.tensor_type.shape.dim):
            dimension.dim_param = f"{output.name}_{axis}"
    del model.graph.value_info[:]
    onnx.save(model, target)


def fix_weights(source: Path, target: Path) -> None:
    """Strike the weights off a graph's inputs. While they are there, no two layers are fused."""
    model = onnx.load(source)
    weights = {tensor.name for tensor in model.graph.initializer}
    for port in [port for port in model.graph.input if port.name in weights]:
        model.graph.input.remove(port)
    model.ir_version = max(model.ir_version, 4)  # until then, they had to be listed
    onnx.save(model, target)


@contextmanager
def _quiet() -> Iterator[None]:
    """The quantiser gives advice to the root logger, and would give that logger a handler."""
    root, silence = logging.getLogger(), logging.NullHandler()
    root.addHandler(silence)
    try:
        yield
    finally:
        root.removeHandler(silence)


def _leaves(count: int, side: int) -> Iterator[Pixels]:
    """Seeded pictures of overlapping ellipses, with edges and contrasts much like a photo's."""
    random = np.random.default_rng(0)
    for _ in range(count):
        picture = Image.new("RGB", (side, side), tuple(random.integers(0, 256, 3).tolist()))
        draw = ImageDraw.Draw(picture)
        for radius in np.sort(side / 2 * random.uniform(0.03, 1, 60) ** 2.5 + 1)[::-1]:
            centre, reach = random.uniform(0, side, 2), radius * random.uniform(0.3, 1, 2)
            colour = (random.uniform(0, 255) + random.normal(0, 30, 3)).clip(0, 255).astype(int)
            draw.ellipse([*(centre - reach), *(centre + reach)], tuple(colour.tolist()))
        yield np.asarray(picture.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 2))))


def quantise_pictures(source: Path, target: Path, preprocessing: Mapping[str, Any]) -> None:
    """Integer convolutions. Each layer's range is fixed beforehand, on pictures of nobody."""
    from onnxruntime import quantization

    name = onnx.load(source).graph.input[0].name
    scaled = (
        (picture - np.array(preprocessing["mean"])) / preprocessing["deviation"]
        for picture in _leaves(CALIBRATION_PICTURES, preprocessing["size"])
    )
    feeds = ({name: picture.transpose(2, 0, 1)[None].astype(np.float32)} for picture in scaled)
    with _quiet():
        quantization.quantize_static(
            source,
            target,
            SimpleNamespace(get_next=lambda: next(feeds, None)),
            quant_format=quantization.QuantFormat.QOperator,
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # seven bits a weight, so that no processor's sums overflow
        )
