"""Integer arithmetic for a network of convolutions, each with its batch norm and PReLU.

A batch norm records how its channel's values were spread in training. That gives each channel a
scale of its own, with no pictures to calibrate on. The scales go into the weights, so that ONNX
Runtime sees bytes in whole steps around `_ZERO`.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import NodeProto, helper, numpy_helper, version_converter

from castlist.models.graphs import opset_of

_ZERO, _LEVELS = 128, 127
_OPSET = 13
"""Before this, `Max` takes no bytes, and `QuantizeLinear` no scale for each channel."""
_RUNTIME = "com.microsoft"
_EXACT = 3
"""So many layers stay in floating point. Rounding the first ones harms dark faces most."""
_DEPTHS, _REACHES = (_EXACT, 12), (6, 9)
"""How many standard deviations a byte spans at these depths. Early layers suffer more from
rounding, and late ones from clipping."""


class _Layer(NamedTuple):
    convolution: NodeProto
    norm: NodeProto
    prelu: NodeProto


class _Bytes(NamedTuple):
    """A tensor of bytes, and what one step is worth in each channel."""

    name: str
    steps: NDArray[Any]


def _attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def _rounded(weights: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Signed bytes, and the step of each output."""
    steps = np.abs(weights).reshape(len(weights), -1).max(axis=1).clip(1e-6) / _LEVELS
    return np.round(weights.T / steps).T.astype(np.int8), steps


class _Rewrite:
    """Adds a twin in integers to the graph. Whatever then leads to no output is dropped."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph, self.nodes = graph, list(graph.node)
        self.weights = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        self.twins: dict[str, list[NodeProto]] = {}
        self.pending: list[NodeProto] = []
        self.one, self.zero = self.constant(1), self.constant(_ZERO, np.uint8)

    def constant(self, values: Any, kind: DTypeLike = np.float32) -> str:
        self.weights[name := f"integer/{len(self.weights)}"] = np.asarray(values, kind)
        return name

    def add(self, operator: str, inputs: list[str], output: str, **attributes: Any) -> str:
        self.pending.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def replace(self, node: NodeProto) -> None:
        """The nodes that were added since the last call take this one's place."""
        self.twins[node.output[0]], self.pending = self.pending, []

    def following(self, tensor: str, *operators: str) -> list[NodeProto]:
        """The nodes of these kinds that come next, one after another; or none."""
        found: list[NodeProto] = []
        for node in self.nodes:
            if node.input[:1] != [tensor]:
                continue
            if node.op_type == "Dropout":  # which does nothing after training
                tensor = node.output[0]
            elif node.op_type == operators[len(found)] and {*node.input[1:]} <= {*self.weights}:
                found.append(node)
                tensor = node.output[0]
                if len(found) == len(operators):
                    return found
        return []

    def chain(self) -> list[_Layer]:
        """The layers from the first convolution on, for as long as they are of the one kind."""
        layers: list[_Layer] = []
        tensor = next((node.input[0] for node in self.nodes if node.op_type == "Conv"), "")
        while found := self.following(tensor, "Conv", "BatchNormalization", "PRelu"):
            layers.append(_Layer(*found))
            tensor = found[-1].output[0]
        return layers

    def line(self, norm: NodeProto) -> tuple[NDArray[Any], NDArray[Any]]:
        """The factor and the offset that a batch norm comes to."""
        scale, shift, mean, variance = (self.weights[name] for name in norm.input[1:])
        factor = scale / np.sqrt(variance + _attributes(norm).get("epsilon", 1e-5))
        return factor, shift - mean * factor

    def convolve(self, x: str, weights: Any, bias: Any, output: str, **attributes: Any) -> str:
        levels, steps = _rounded(weights)
        inputs = [x, self.one, self.zero, self.constant(levels, np.int8), self.constant(steps)]
        inputs += [self.constant(0, np.int8), self.one, self.zero]
        inputs.append(self.constant(np.round(bias / steps).clip(-(2**30), 2**30), np.int32))
        return self.add("QLinearConv", inputs, output, **attributes)

    def normed(self, layer: _Layer, x: _Bytes | None, steps: NDArray[Any]) -> str:
        """The batch norm's output in bytes of these steps; without `x`, from floating point."""
        name = f"{layer.norm.output[0]}/bytes"
        if x is None:
            scaled = [layer.norm.output[0], self.constant(1 / steps[:, None, None])]
            inputs = [self.add("Mul", scaled, f"{name}/scaled"), self.one, self.zero]
            return self.add("QuantizeLinear", inputs, name)
        attributes, (factor, offset) = _attributes(layer.convolution), self.line(layer.norm)
        weights, *bias = (self.weights[each] for each in layer.convolution.input[1:])
        groups = attributes.get("group", 1)
        given = x.steps.reshape(groups, -1).repeat(len(weights) // groups, axis=0)
        weights = weights * (given * (factor / steps)[:, None])[..., None, None]
        offset = (offset + factor * sum(bias)) / steps
        return self.convolve(x.name, weights, offset, name, **attributes)

    def layer(self, layer: _Layer, x: _Bytes | None, reach: float) -> _Bytes:
        """PReLU(z) with a slope a of up to one is max(z, a·z), or else -a·max(-z, -z/a)."""
        _, centre, _, variance = (self.weights[name] for name in layer.norm.input[1:])
        spread = np.abs(self.line(layer.norm)[0]) * np.sqrt(variance)
        slopes = np.broadcast_to(self.weights[layer.prelu.input[1]].ravel(), centre.shape)
        steep, name = slopes.clip(1), layer.prelu.output[0]
        steps = (np.abs(centre) + reach * spread).clip(1e-6) / _LEVELS * np.where(steep > 1, -1, 1)
        z = self.normed(layer, x, steps)
        gentle = (slopes / steep**2)[:, None, None, None]
        sloped = self.convolve(z, gentle, 0, f"{name}/sloped", group=len(slopes))
        y = _Bytes(self.add("Max", [z, sloped], f"{name}/bytes"), steps * steep)
        whole = self.add("DequantizeLinear", [y.name, self.one, self.zero], f"{name}/whole")
        self.add("Mul", [whole, self.constant(y.steps[:, None, None])], name)
        self.replace(layer.prelu)
        return y

    def dense(self, norm: NodeProto, product: NodeProto, x: _Bytes) -> None:
        """The last layer, which spends its time on reading its weights: 26 MB of them in SFace."""
        attributes, (factor, offset) = _attributes(product), self.line(norm)
        weights, *bias = (self.weights[name] for name in product.input[1:])
        weights = (weights if attributes.get("transB") else weights.T) * attributes.get("alpha", 1)
        weights = weights.reshape(len(weights), len(factor), -1)
        offset = weights.sum(axis=2) @ offset + attributes.get("beta", 1) * np.ravel(sum(bias))
        levels, steps = _rounded(weights * (factor * x.steps)[:, None])
        flat = self.add("Flatten", [x.name], f"{x.name}/flat")
        inputs = [flat, self.constant(levels.reshape(len(levels), -1).T, np.int8), self.one]
        inputs += [self.constant(steps), self.zero, "", self.constant(offset)]
        self.add("MatMulIntegerToFloat", inputs, product.output[0], domain=_RUNTIME)
        self.replace(product)

    def finish(self) -> None:
        needed, kept = {port.name for port in self.graph.output}, []
        nodes = [twin for node in self.nodes for twin in self.twins.get(node.output[0], [node])]
        for node in reversed(nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                kept.append(node)
        self.graph.ClearField("node")
        self.graph.node.extend(reversed(kept))
        self.graph.ClearField("initializer")
        for name in sorted(needed & self.weights.keys()):
            self.graph.initializer.append(numpy_helper.from_array(self.weights[name], name))


def quantise_layers(source: Path, target: Path) -> None:
    """A graph of another build stays as it is. The weights must be constants."""
    model = onnx.load(source)
    if _Rewrite(model.graph).chain()[_EXACT:]:
        if opset_of(model) < _OPSET:
            model = version_converter.convert_version(model, _OPSET)
        rewrite, x = _Rewrite(model.graph), None
        for depth, layer in list(enumerate(rewrite.chain()))[_EXACT:]:
            x = rewrite.layer(layer, x, float(np.interp(depth, _DEPTHS, _REACHES)))
        tail = rewrite.following(layer.prelu.output[0], "BatchNormalization", "Flatten", "Gemm")
        if x and tail:
            rewrite.dense(tail[0], tail[2], x)
        rewrite.finish()
        if all(each.domain != _RUNTIME for each in model.opset_import):
            model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    onnx.save(model, target)


def write_trial(target: Path) -> None:
    """A graph that gives 255 for bytes of 255, unless the processor clips its sums of products."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": {_OPSET}]>
        trial (uint8[1, 64, 1, 1] x) => (uint8[1, 64, 1, 1] y)
        <float one = {{1}}, float step = {{{64 * _LEVELS}}}, uint8 u = {{0}}, int8 s = {{0}}> {{
            z = QLinearConv(x, one, u, weights, one, s, step, u)
            y = Max(z, z)
        }}
    """)
    weights = np.full((64, 64, 1, 1), _LEVELS, np.int8)
    model.graph.initializer.append(numpy_helper.from_array(weights, "weights"))
    onnx.save(model, target)
