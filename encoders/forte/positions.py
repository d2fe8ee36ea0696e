"""Tree positions as the model reads them: the paper's binary code (equations 3 to 5), or one-hot."""

import torch
from torch import Tensor, nn

from .inputs import Bounds


def binary(degree: int) -> Tensor:
    """The bits of each child number up to `degree`. Children count from 1, since 0 means no child."""
    numbers = torch.arange(degree + 1)[:, None]
    return ((numbers >> torch.arange(degree.bit_length()).flip(0)) & 1).float()


def one_hot(degree: int) -> Tensor:
    """A one-hot row for each child number up to `degree`, after a row of zeros for no child."""
    return torch.eye(degree + 1)[:, 1:]


class Positions(nn.Module):
    """Encodes a position by concatenating the codes of its child numbers, level by level."""

    codes: Tensor

    def __init__(self, bounds: Bounds, code: str) -> None:
        super().__init__()
        self.register_buffer(
            "codes", {"binary": binary, "onehot": one_hot}[code](bounds.degree), persistent=False
        )
        self.width = bounds.depth * self.codes.shape[1]

    def forward(self, positions: Tensor) -> Tensor:
        return nn.functional.embedding(positions.long(), self.codes).flatten(2)
