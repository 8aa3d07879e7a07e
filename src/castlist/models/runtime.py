"""ONNX Runtime: on which device a graph runs, and in which form."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from castlist.core.errors import UsageError
from castlist.models.cache import derived
from castlist.models.spec import ModelError, Spec

log = logging.getLogger(__name__)

# ONNX Runtime reports to its makers from its first import on, unless this is set by then.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
DEVICES = ("auto", "cpu", "cuda")
REWRITES = 1
"""Part of each cached graph's key: raise it when a rewrite changes."""


class Port(NamedTuple):
    """An input or output of a graph. A free dimension is a name, or None."""

    name: str
    shape: Sequence[int | str | None]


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

    def get_inputs(self) -> list[Port]:
        return [Port(port.name, port.shape) for port in self._session.get_inputs()]

    def get_outputs(self) -> list[Port]:
        return [Port(port.name, port.shape) for port in self._session.get_outputs()]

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
            "Run `pip uninstall onnxruntime`, then `pip install onnxruntime-gpu`"
        )
    return available


def _rewrite(step: str, source: Path, name: str, *arguments: Any) -> Callable[[Path], None]:
    def write(target: Path) -> None:
        from castlist.models import graphs

        try:
            getattr(graphs, step)(source, target, *arguments)
        except OSError:
            raise
        except Exception as error:
            raise ModelError(f"{name} cannot be prepared as models.toml says: {error}") from error

    return write


def prepare(spec: Spec, graph: Path, provider: str) -> Path:
    """The graph as it will run. Integer arithmetic pays on a CPU only."""
    key: tuple[object, ...] = (REWRITES, spec.pin("graph"))
    if spec.free_size:
        key += ("free_size",)
        graph = derived(key, _rewrite("free_size", graph, spec.file))
    if spec.int8 and provider == CPU:
        graph = derived((*key, spec.int8), _rewrite("quantise_weights", graph, spec.file))
    return graph


def load(spec: Spec, graph: Path, device: str, threads: int) -> Session:
    def on(provider: str) -> Session:
        return Session(prepare(spec, graph, provider), spec.file, provider, threads)

    if wants_cuda(device):
        try:
            return on(CUDA)
        except ModelError as error:
            if device == "cuda":
                raise
            log.warning("%s runs on the CPU. %s", spec.file, error)
    return on(CPU)
