"""The default face embedder's graph, from its makers' copy that keeps the weights in 8 bits."""

from pathlib import Path

from test_models import sources


def convert(target: Path) -> None:
    """Fold each `DequantizeLinear`, and the `Reshape` after it, into a floating-point weight."""
    import numpy as np
    import onnx
    from onnx import helper, numpy_helper

    model = onnx.load_from_string(sources.unpack(sources.SFACE)[0])
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in list(graph.node):
        if node.op_type not in ("DequantizeLinear", "Reshape"):
            continue
        values, *operands = (weights.pop(name) for name in node.input)
        if node.op_type == "Reshape":
            weights[node.output[0]] = values.reshape(operands[0])
        else:
            given = {attribute.name: attribute.i for attribute in node.attribute}
            scale, zero = (np.repeat(each, given["block_size"], given["axis"]) for each in operands)
            weights[node.output[0]] = (values.astype(np.float32) - zero) * scale
        graph.node.remove(node)

    # As in the default's file, every weight is also listed as an input: `fix_weights` undoes that.
    del graph.initializer[:], graph.input[1:], graph.value_info[:]
    for name, values in weights.items():
        graph.initializer.append(tensor := numpy_helper.from_array(values, name))
        graph.input.append(helper.make_tensor_value_info(name, tensor.data_type, values.shape))
    onnx.save(model, target)
