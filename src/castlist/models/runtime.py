"""ONNX Runtime: on which device a graph runs, and in which form."""

import io
import logging
import os
import platform
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from castlist.core.errors import UsageError
from castlist.models.cache import derived
from castlist.models.spec import ModelError, Spec

log = logging.getLogger(__name__)

# ONNX Runtime reports to its makers from its first import on, unless this is set by then.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

Loaded = TypeVar("Loaded")

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
DEVICES = ("auto", "cpu", "cuda")
REWRITES = 5
"""Part of each cached graph's key: raise it when a rewrite changes."""
POOLED = "pooled/"
"""Before an inner layer's name, it makes the name of the output that has its mean."""


class Port(NamedTuple):
    """An input of a graph. A free dimension is a name, or None."""

    name: str
    shape: Sequence[int | str | None]


class Files(NamedTuple):
    """What a graph is made from: an ONNX file, or an encoder's weights and a head."""

    model: Path
    head: Path | None = None


class Session:
    """A loaded graph. When it fails, the model is blamed and not the file being scanned."""

    def __init__(self, graph: Path, name: str, provider: str, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.set_default_logger_severity(4)
        onnxruntime.disable_telemetry_events()
        # Pictures come in many sizes, and by default cuDNN would time every kernel for each.
        settings = {"cudnn_conv_algo_search": "HEURISTIC"} if provider == CUDA else {}
        self.name = name
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, providers=[(provider, settings)], enable_fallback=False
            )
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(f"{name} cannot be loaded: {error}") from error
        if provider not in self._session.get_providers():
            raise ModelError("CUDA did not start: check the driver, CUDA and cuDNN")
        self._inputs = [Port(port.name, port.shape) for port in self._session.get_inputs()]

    def get_inputs(self) -> list[Port]:
        return self._inputs

    def output_names(self) -> list[str]:
        return [port.name for port in self._session.get_outputs()]

    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def run(self, outputs: Sequence[str] | None, inputs: Mapping[str, Any]) -> list[Any]:
        try:
            return list(self._session.run(outputs, inputs))
        except Exception as error:
            raise ModelError(f"{self.name} does not run as models.toml says: {error}") from error


def wants_cuda(device: str) -> bool:
    """Whether to try CUDA. Where it is asked for by name and missing, that is an error."""
    if device not in DEVICES:
        raise UsageError(f"unknown device {device!r}: use one of {', '.join(DEVICES)}")
    if device == "cpu":
        return False
    import onnxruntime

    available = CUDA in onnxruntime.get_available_providers()
    if device == "cuda" and not available:
        raise ModelError(
            "--device cuda: this ONNX Runtime has no CUDA. "
            'Run `pip uninstall onnxruntime`, then `pip install "onnxruntime-gpu[cuda,cudnn]"`'
        )
    return available


@cache
def _load_cuda_libraries() -> None:
    """ONNX Runtime does not find the CUDA and cuDNN that pip installs until it is told to look."""
    import onnxruntime

    with redirect_stdout(io.StringIO()) as report:  # stdout is for results
        onnxruntime.preload_dlls()
    for line in report.getvalue().splitlines():
        log.info("ONNX Runtime: %s", line)


@cache
def multiplies_bytes() -> bool:
    """Whether this is an x86 processor with VNNI. The others clip sums of products of bytes."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False

    import numpy as np

    def write(target: Path) -> None:
        from castlist.models.integer_layers import write_trial

        write_trial(target)

    graph = derived((REWRITES, "trial"), write)
    try:
        (y,) = Session(graph, "", CPU, 1).run(None, {"x": np.full((1, 64, 1, 1), 255, np.uint8)})
    except ModelError:  # an older ONNX Runtime, as on Intel Macs, may lack an operator
        return False
    return bool((y == 255).all())


def rewrites(spec: Spec, provider: str) -> list[str]:
    """What is done to the graph before it runs. The later steps pay on a CPU only."""
    asked = ("head", "free_size", "fix_weights", "inner_layers")
    steps = [step for step in asked if getattr(spec, step)]
    if provider == CPU and spec.fix_weights:
        if spec.int8 == "pictures" and multiplies_bytes():
            steps.append("quantise_layers")
        steps.append("split_prelu")
    if provider == CPU and spec.int8 == "weights":
        steps.append("quantise_weights")
    return steps


def _rewrite(spec: Spec, head: Path | None, step: str, source: Path, target: Path) -> None:
    from castlist.models import encoder, graphs, integer_layers, integer_rows

    steps: dict[str, Callable[[Path, Path], None]] = {
        "free_size": graphs.free_size,
        "fix_weights": graphs.fix_weights,
        "inner_layers": partial(graphs.pool_layers, spec.inner_layers, POOLED),
        "split_prelu": graphs.split_prelu,
        "quantise_layers": integer_layers.quantise_layers,
        "quantise_weights": integer_rows.quantise_rows,
    }
    if head:
        steps["head"] = partial(encoder.build, head)
    try:
        steps[step](source, target)
    except OSError:
        raise
    except Exception as error:
        raise ModelError(f"{spec.file} cannot be prepared as models.toml says: {error}") from error


def _start(spec: Spec, files: Files, provider: str, threads: int) -> Session:
    def prepared() -> list[Path]:
        key: tuple[object, ...] = (REWRITES, spec.pin("graph"))
        key += (spec.head.sha256,) if spec.head else ()
        graphs = [files.model]
        for step in rewrites(spec, provider):
            key += (step, *spec.inner_layers) if step == "inner_layers" else (step,)
            graphs.append(derived(key, partial(_rewrite, spec, files.head, step, graphs[-1])))
        return graphs

    graphs = prepared()
    try:
        return Session(graphs[-1], spec.file, provider, threads)
    except ModelError:
        if graphs == [files.model] or provider != CPU:
            raise
    graphs[-1].unlink(missing_ok=True)  # the cached copy may be damaged: make it once more
    return Session(prepared()[-1], spec.file, provider, threads)


def load(spec: Spec, files: Files, device: str, threads: int) -> Session:
    return on_device(spec, device, lambda provider: _start(spec, files, provider, threads))


def on_device(spec: Spec, device: str, start: Callable[[str], Loaded]) -> Loaded:
    """A model as `start` loads it for a provider. Under `auto`, the CPU stands in for CUDA."""
    if wants_cuda(device):
        _load_cuda_libraries()
        try:
            return start(CUDA)
        except ModelError as error:
            if device == "cuda":
                raise
            log.warning("%s runs on the CPU. %s", spec.file, error)
    return start(CPU)
