"""One side of a trained joint model, as an ONNX graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from castlist.core.arrays import Floats
from castlist.models.runtime import CPU, CUDA, Session, wants_cuda


@dataclass(frozen=True, eq=False)
class Network:
    graph: bytes
    device: str = "cpu"

    suffix = ".onnx"

    @cached_property
    def _session(self) -> Session:
        provider = CUDA if wants_cuda(self.device) else CPU
        # ONNX Runtime takes a graph's bytes wherever it takes its path.
        return Session(self.graph, "the joint model", provider, threads=1)  # type: ignore[arg-type]

    def __call__(self, inputs: Floats) -> Floats:
        vectors: Floats = self._session.run(None, {"input": inputs.astype(np.float32)})[0]
        return vectors

    def to_bytes(self) -> bytes:
        return self.graph
