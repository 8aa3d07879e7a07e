"""Rewrites of a model's graph, as its table in `models.toml` asks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx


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


@contextmanager
def _quiet() -> Iterator[None]:
    """The quantiser gives advice to the root logger, and would give that logger a handler."""
    root, silence = logging.getLogger(), logging.NullHandler()
    root.addHandler(silence)
    try:
        yield
    finally:
        root.removeHandler(silence)


def quantise_weights(source: Path, target: Path) -> None:
    """Integer matrix products, with the inputs' ranges found as the graph runs."""
    from onnxruntime.quantization import quantize_dynamic

    # Seven bits a weight: with eight, sums overflow on processors that lack VNNI.
    with _quiet():
        quantize_dynamic(source, target, ["MatMul", "Gather"], per_channel=True, reduce_range=True)
