"""The losses of Learnable PINs and of the bi-quintuple paper, on distances."""

import torch
from torch import Tensor
from torch.nn import functional


def contrastive(positive: Tensor, negative: Tensor, margin: float) -> Tensor:
    """The mean over all pairs of d² for a positive and max(0, margin - d)² for a negative."""
    return torch.cat([positive, (margin - negative).relu()]).square().mean()


def binary_softmax(positive: Tensor, negative: Tensor, scale: Tensor, offset: Tensor) -> Tensor:
    """The cross-entropy of a two-way classifier that tells same from different by distance.

    A softmax over two logits depends only on their difference, here scale × (offset - d).
    """
    logits = scale * torch.cat([offset - positive, negative - offset])
    return -functional.logsigmoid(logits).mean()


def batch_hard(distance: Tensor, same: Tensor, candidates: Tensor, margin: float) -> Tensor:
    """Each row's triplet loss, with its farthest positive and nearest negative candidate."""
    positive = distance.masked_fill(~(same & candidates), -torch.inf).amax(1)
    negative = distance.masked_fill(same | ~candidates, torch.inf).amin(1)
    return (positive - negative + margin).relu()


def bi_quintuple(distance: Tensor, identity: Tensor, is_face: Tensor, margin: float) -> Tensor:
    """The cross-modal plus the mixed-modal triplet loss, averaged over faces and voices as anchors.

    `distance` is between all the batch's samples, of both modalities.
    """
    same = identity[:, None] == identity
    other_modality = is_face[:, None] != is_face
    not_itself = ~torch.eye(len(same), dtype=torch.bool, device=same.device)
    cross = batch_hard(distance, same, other_modality, margin)
    mixed = batch_hard(distance, same, not_itself, margin)
    return (cross + mixed).mean()
