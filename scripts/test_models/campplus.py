"""The default voice embedder, 3D-Speaker's CAM++, exported from its PyTorch weights."""

import io
from pathlib import Path

from test_models import sources
from test_models.tracing import trace


def export(target: Path) -> None:
    import torch

    source, weights = sources.unpack(sources.CAMPPLUS)
    definitions: dict = {"__name__": "camplusplus"}
    exec(source, definitions)  # pinned by checksum, like the weights
    module = definitions["CAMPPlus"](feat_dim=80, embedding_size=192)
    module.load_state_dict(torch.load(io.BytesIO(weights), map_location="cpu", weights_only=True))
    # This copy of the class ends in a ReLU. The weights were trained without one.
    module.xvector.dense.nonlinear.relu = torch.nn.Identity()
    axes = {"feats": ["B", "T"], "embs": ["B"]}
    trace(module, target, {"feats": torch.randn(2, 250, 80)}, "embs", axes)
