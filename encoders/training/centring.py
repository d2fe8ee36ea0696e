"""Cosines are taken about the mean vector, without which all formulas look alike."""

import torch
from torch import Tensor, nn


class Centre(nn.Module):
    """Subtracts the batch's mean in training, and a running mean otherwise."""

    mean: Tensor
    batches: Tensor

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(dimension))
        self.register_buffer("batches", torch.zeros(()))

    def forward(self, vectors: Tensor) -> Tensor:
        if not self.training:
            return vectors - self.mean
        mean = vectors.float().mean(0)
        self.batches += 1
        self.mean.lerp_(mean.detach(), (1 / self.batches).clamp(min=0.02))
        return vectors - mean
