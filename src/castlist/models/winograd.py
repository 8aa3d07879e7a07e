"""Rewrites 3x3 convolutions so that they need far fewer multiplications.

ONNX Runtime convolves directly. Winograd's method transforms each tile of the map and each
filter, multiplies them point by point, and transforms back; the result is the same but for
rounding. With the map laid out as [height, width, batch, channels], tiling copies whole rows, and
each other step is a plain matrix product, which ONNX Runtime does at full speed.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from castlist.core.arrays import Floats, Ints
from castlist.models.graphs import opset_of

POINTS = (0, 1, -1, 2, -2, 1 / 2, -1 / 2)
"""Where the polynomials are evaluated. These keep the rounding error smallest."""
TILES = (2, 4, 6)
MIN_SAVING = 1.5
"""With less than this the extra passes over memory cost more than the multiplications saved."""

_BY_POSITION = ("Reshape", "Pad", "Gather")
_PLAIN = {"strides": [1, 1], "dilations": [1, 1], "pads": [1, 1, 1, 1], "group": 1}


class Transforms(NamedTuple):
    """For one tile's axis: `outward @ (filter @ taps * (inward @ signal))` is the convolution."""

    inward: Floats
    filter: Floats
    outward: Floats


def transforms(tile: int) -> Transforms:
    """The Toom-Cook construction, for `tile` outputs from two more inputs."""
    points = tile + 2

    def powers(count: int) -> Floats:
        """Each point's powers; the last point is infinity, which picks the leading term."""
        return np.vstack([np.vander(POINTS[: points - 1], count, True), np.eye(count)[-1]])

    return Transforms(np.linalg.inv(powers(points)).T, powers(3), powers(tile).T)


def _tiling(side: int, tile: int) -> tuple[Ints, Ints]:
    """Where each tile's inputs lie in the flat map, and where each of the map's outputs lies.

    Tiles are held as [row in tile, column in tile, tile's row, tile's column]. Padding is read
    from one row of zeros after the map's end.
    """
    starts = np.arange(0, side, tile)
    reach = np.arange(-1, tile + 1)[:, None] + starts
    rows, columns = reach[:, None, :, None], reach[None, :, None, :]
    inside = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < side)
    which, within = np.divmod(np.arange(side), tile)
    shape = (tile, tile, len(starts), len(starts))
    outputs = np.ravel_multi_index((within[:, None], within, which[:, None], which), shape)
    return np.where(inside, rows * side + columns, side * side), np.asarray(outputs)


def _cost(side: int, tile: int, inputs: int, outputs: int) -> int:
    points = tile + 2
    return (-(-side // tile) * points) ** 2 * (inputs * outputs + 2 * points * (inputs + outputs))


def _steps(side: int, weight: Floats, bias: Floats) -> list[tuple[str, Any]] | None:
    """The chain that stands in for one convolution, if that is worth it."""
    outputs, inputs = weight.shape[:2]
    tile = min(TILES, key=lambda tile: _cost(side, tile, inputs, outputs))
    if _cost(side, tile, inputs, outputs) * MIN_SAVING > side**2 * weight.size:
        return None
    inward, taps, outward = transforms(tile)
    tiled, untiled = _tiling(side, tile)
    points = len(taps)
    return [
        ("Transpose", None),
        ("Reshape", [side * side, -1]),
        ("Pad", [0, 0, 1, 0]),
        ("Gather", tiled),
        ("Reshape", [points, -1]),
        ("left", inward),
        ("Reshape", [points, points, -1]),
        ("left", inward),
        ("Reshape", [points, points, -1, inputs]),
        ("MatMul", np.einsum("ai,bj,kcij->abck", taps, taps, weight, optimize=True)),
        ("Reshape", [points, -1]),
        ("left", outward),
        ("Reshape", [tile, points, -1]),
        ("left", outward),
        ("Reshape", [tile * tile * tiled[0, 0].size, -1]),
        ("Gather", untiled),
        ("Reshape", [side, side, -1, outputs]),
        ("Add", bias),
        # ONNX Runtime cancels this against the next chain's first step, across ReLUs and sums.
        ("Transpose", None),
    ]


def _chain(
    graph: onnx.GraphProto, node: onnx.NodeProto, steps: Any, opset: int
) -> list[onnx.NodeProto]:
    nodes, flowing = [], node.input[0]
    for number, (operator, operand) in enumerate(steps, 1):
        name = node.output[0] if number == len(steps) else f"{node.output[0]}/{number}"
        if operator == "Transpose":
            nodes.append(helper.make_node(operator, [flowing], [name], perm=[2, 3, 0, 1]))
        elif operator == "Pad" and opset < 11:
            nodes.append(helper.make_node(operator, [flowing], [name], pads=operand))
        else:
            values = np.asarray(operand, np.int64 if operator in _BY_POSITION else np.float32)
            graph.initializer.append(numpy_helper.from_array(values, constant := f"{name}/by"))
            inputs = [constant, flowing] if operator == "left" else [flowing, constant]
            nodes.append(helper.make_node(operator.replace("left", "MatMul"), inputs, [name]))
        flowing = name
    return nodes


def rewrite(source: Path, target: Path) -> None:
    """Replace each unstrided, padded 3x3 convolution of a square map of known size."""
    model = onnx.shape_inference.infer_shapes(onnx.load(source))
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    sizes = {
        value.name: [dimension.dim_value for dimension in value.type.tensor_type.shape.dim[2:]]
        for value in [*graph.input, *graph.value_info]
    }
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        steps, size = None, sizes.get(node.input[0], []) if node.input else []
        given = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        if (
            node.op_type == "Conv"
            and "pads" in given
            and all(given.get(name, value) == value for name, value in _PLAIN.items())
            and all(name in constants for name in node.input[1:])
            and constants[node.input[1]].dims[2:] == [3, 3]
            and len(size) == 2
            and size[0] == size[1] > 0
        ):
            weight, *bias = (numpy_helper.to_array(constants[name]) for name in node.input[1:])
            steps = _steps(size[0], weight, bias[0] if bias else np.zeros(len(weight)))
        nodes += _chain(graph, node, steps, opset_of(model)) if steps else [node]
    used = {name for node in nodes for name in node.input}
    unused = set(constants) - used
    rewritten = helper.make_graph(
        nodes,
        graph.name,
        [value for value in graph.input if value.name not in unused],
        graph.output,
        [tensor for tensor in graph.initializer if tensor.name not in unused],
    )
    model.graph.CopyFrom(rewritten)
    onnx.save(model, target)
