"""dlib's face ResNet, from its serialised form to ONNX."""

import io
import re
from pathlib import Path

from test_models import sources

BLOCKS = (3, 4, 3, 3, 1)
SIDE = 150


def read_integer(stream: io.BytesIO) -> int:
    return int.from_bytes(stream.read(stream.read(1)[0] & 0x0F), "little")


def read_tensors(weights: bytes, record: bytes, skipped_integers: int = 0) -> list:
    """The flat parameters that follow each record of this name, from the input onwards."""
    import numpy as np

    stream, tensors = io.BytesIO(weights), []
    for match in re.finditer(bytes([1, len(record)]) + record, weights):
        stream.seek(match.end())
        header = [read_integer(stream) for _ in range(skipped_integers + 5)]
        tensors.append(np.frombuffer(stream.read(4 * np.prod(header[-4:])), "<f4"))
    return tensors


class Net:
    """Writes the graph layer by layer, and follows the shape of what flows through it."""

    def __init__(self, weights: bytes) -> None:
        convolutions, affines = read_tensors(weights, b"con_4"), read_tensors(weights, b"affine_")
        self.layers = zip(convolutions, affines, strict=True)
        self.nodes, self.constants = [], []

    def node(self, operator: str, *inputs, **attributes) -> str:
        from onnx import helper, numpy_helper

        output = f"{operator.lower()}{len(self.nodes)}"
        names = []
        for given in inputs:
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(given, f"{output}.{len(names)}"))
            names.append(given if isinstance(given, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def convolve(self, x: str, kernel: int, stride: int) -> tuple[str, int]:
        """The next convolution with its affine layer folded in, and its number of filters."""
        parameters, affine = next(self.layers)
        scale, offset = affine.reshape(2, -1)
        filters = len(scale)
        weight = parameters[:-filters].reshape(filters, -1, kernel, kernel)
        weight, bias = weight * scale[:, None, None, None], parameters[-filters:] * scale + offset
        pads = [kernel // 2 if stride == 1 else 0] * 4
        return self.node("Conv", x, weight, bias, strides=[stride] * 2, pads=pads), filters

    def pad(self, x: str, channels: int, side: int) -> str:
        import numpy as np

        pads = np.array([0, 0, 0, 0, 0, channels, side, side], np.int64)
        return self.node("Pad", x, pads) if pads.any() else x


def convert(target: Path) -> None:
    import onnx
    from onnx import TensorProto, helper

    (weights,) = sources.unpack(sources.DLIB)
    net = Net(weights)
    x, channels = net.convolve("faces", 7, 2)
    x = net.node("MaxPool", net.node("Relu", x), kernel_shape=[3, 3], strides=[2, 2])
    side = ((SIDE - 7) // 2 + 1 - 3) // 2 + 1
    for group, blocks in enumerate(BLOCKS):
        for block in range(blocks):
            stride = 2 if group and not block else 1
            y, filters = net.convolve(x, 3, stride)
            y, _ = net.convolve(net.node("Relu", y), 3, 1)
            if stride == 2:
                x = net.node("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
                x = net.pad(x, filters - channels, 0)
                y = net.pad(y, 0, side // 2 - (side - 1) // 2)
                side, channels = side // 2, filters
            x = net.node("Relu", net.node("Add", y, x))
    (matrix,) = read_tensors(weights, b"fc_2", skipped_integers=2)
    x = net.node("Flatten", net.node("GlobalAveragePool", x))
    net.node("MatMul", x, matrix.reshape(channels, -1))
    net.nodes[-1].output[0] = "vectors"
    graph = helper.make_graph(
        net.nodes,
        "dlib-resnet",
        [helper.make_tensor_value_info("faces", TensorProto.FLOAT, ["batch", 3, SIDE, SIDE])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, ["batch", 128])],
        net.constants,
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), target)
