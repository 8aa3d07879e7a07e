"""From a PyTorch module to an ONNX graph."""

import warnings
from pathlib import Path


def trace(module, target: Path, inputs: dict, output: str, axes: dict) -> None:
    """`inputs` holds an example of each input; `axes` names the free axes of each tensor."""
    import torch

    # The tracing exporter needs no further package and is quick, but warns of its own age.
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            str(target),
            input_names=list(inputs),
            output_names=[output],
            dynamic_axes={name: dict(enumerate(free)) for name, free in axes.items()},
            opset_version=17,
            dynamo=False,
        )
