"""The binary tree position of the paper's equations 3 to 5."""

import torch
from torch import Tensor, nn

from .inputs import Bounds


class BinaryPositions(nn.Module):
    """Each level's child number in binary. Numbers start at 1, so a first child differs from no child."""

    codes: Tensor

    def __init__(self, bounds: Bounds) -> None:
        super().__init__()
        bits = bounds.degree.bit_length()
        numbers = torch.arange(bounds.degree + 1)[:, None]
        self.register_buffer("codes", ((numbers >> torch.arange(bits).flip(0)) & 1).float(), persistent=False)
        self.width = bounds.depth * bits

    def forward(self, positions: Tensor) -> Tensor:
        return nn.functional.embedding(positions.long(), self.codes).flatten(2)
