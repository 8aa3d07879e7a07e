"""Distances between embeddings, for the losses and miners."""

import torch
from torch import Tensor


def distances(rows: Tensor, columns: Tensor) -> Tensor:
    """Euclidean distances, [rows, columns], in at least single precision even under autocast.

    The floor keeps the gradient finite where two embeddings coincide.
    """
    precision = torch.promote_types(rows.dtype, torch.float32)
    with torch.autocast(rows.device.type, enabled=False):
        a, b = rows.to(precision), columns.to(precision)
        squared = a.square().sum(1, keepdim=True) + b.square().sum(1) - 2 * a @ b.T
        return squared.clamp_min(1e-12).sqrt()
