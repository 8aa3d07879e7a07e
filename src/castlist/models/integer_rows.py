"""Integer matrix products for a transformer, with a scale for each token.

ONNX Runtime's own dynamic quantiser takes one scale for a whole batch. A text's result then
depends on the texts beside it, and one token's outliers coarsen all the others.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, numpy_helper
from onnx.helper import make_node

from castlist.models.graphs import opset_of

# Seven bits a weight: with eight, sums overflow on processors that lack VNNI.
_WEIGHT_LEVELS = 63
_SMALLEST = 1 << 16
"""A smaller matrix, such as the classifier's, costs nothing and is better left exact."""
_RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""
_CONSTANTS: dict[str, NDArray[Any]] = {
    "rows/step": np.array(1 / 127, np.float32),
    "rows/zero": np.array(128, np.uint8),
    "rows/tiny": np.array(1e-12, np.float32),
    "rows/axis": np.array([-1], np.int64),
}


def quantise_rows(source: Path, target: Path) -> None:
    model = onnx.load(source)
    graph = model.graph
    opset = opset_of(model)
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    added = dict(_CONSTANTS)
    nodes: list[NodeProto] = []
    quantised: set[str] = set()
    for node in graph.node:
        weight = tensors.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or len(weight.dims) != 2 or np.prod(weight.dims) < _SMALLEST:
            nodes.append(node)
            continue
        values = numpy_helper.to_array(weight)
        scale = np.maximum(np.abs(values).max(0), np.float32(1e-12)) / _WEIGHT_LEVELS
        added[f"{weight.name}/int"] = np.round(values / scale).astype(np.int8)
        added[f"{weight.name}/scale"] = scale
        if node.input[0] not in quantised:
            quantised.add(node.input[0])
            nodes += _quantise(node.input[0], opset)
        nodes += _multiply(node.input[0], weight.name, node.output[0])
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    kept += [numpy_helper.from_array(value, name) for name, value in added.items() if name in used]
    inputs = [port for port in graph.input if port.name not in tensors]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, inputs, graph.output, kept))
    if all(each.domain != _RUNTIME for each in model.opset_import):
        model.opset_import.append(onnx.helper.make_opsetid(_RUNTIME, 1))
    _save_apart(model, target)


def _save_apart(model: onnx.ModelProto, target: Path) -> None:
    """With the weights in a file of their own, which ONNX Runtime maps instead of parsing it."""
    weights = target.with_name(target.name.partition(".")[0] + ".weights")
    weights.unlink(missing_ok=True)  # or it would be added to
    onnx.save(
        model, target, save_as_external_data=True, location=weights.name, size_threshold=_SMALLEST
    )
    with weights.open("ab") as file:
        os.fsync(file.fileno())


def _quantise(x: str, opset: int) -> list[NodeProto]:
    """Scale each row so that its largest value is 127."""
    peak = (
        make_node("ReduceMax", [f"{x}/abs", "rows/axis"], [f"{x}/max"])
        if opset >= 18
        else make_node("ReduceMax", [f"{x}/abs"], [f"{x}/max"], axes=[-1])
    )
    return [
        make_node("Abs", [x], [f"{x}/abs"]),
        peak,
        make_node("Add", [f"{x}/max", "rows/tiny"], [f"{x}/peak"]),
        make_node("Reciprocal", [f"{x}/peak"], [f"{x}/shrink"]),
        make_node("Mul", [x, f"{x}/shrink"], [f"{x}/unit"]),
        make_node("QuantizeLinear", [f"{x}/unit", "rows/step", "rows/zero"], [f"{x}/int"]),
    ]


def _multiply(x: str, weight: str, y: str) -> list[NodeProto]:
    inputs = [f"{x}/int", f"{weight}/int", "rows/step", f"{weight}/scale", "rows/zero"]
    return [
        make_node("MatMulIntegerToFloat", inputs, [f"{y}/columns"], domain=_RUNTIME),
        make_node("Mul", [f"{y}/columns", f"{x}/peak"], [y]),
    ]
