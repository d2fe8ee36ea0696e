"""FORTE's tree encoder and its teacher-forced decoder."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..optree import Kind
from .inputs import Bounds
from .positions import BinaryPositions
from .vocabulary import PAD, START, Vocabulary


@dataclass(frozen=True)
class Sizes:
    embedding: int
    hidden: int
    layers: int
    dimension: int


class Symbols(nn.Module):
    """A symbol's embedding is its own plus its type's, so that a rare symbol starts near its kin."""

    kinds: Tensor

    def __init__(self, vocabulary: Vocabulary, width: int) -> None:
        super().__init__()
        self.own = nn.Embedding(len(vocabulary), width)
        self.typed = nn.Embedding(len(Kind), width)
        nn.init.normal_(self.own.weight, std=0.5)
        nn.init.normal_(self.typed.weight, std=0.5)
        self.register_buffer("kinds", torch.tensor(vocabulary.kinds), persistent=False)

    def forward(self, symbols: Tensor) -> Tensor:
        embedded: Tensor = self.own(symbols) + self.typed(self.kinds[symbols])
        return embedded


class Encoder(nn.Module):
    """A bi-GRU over the depth-first walk, pooled by attention."""

    def __init__(self, vocabulary: Vocabulary, bounds: Bounds, sizes: Sizes) -> None:
        super().__init__()
        self.symbols = Symbols(vocabulary, sizes.embedding)
        self.positions = BinaryPositions(bounds)
        widths = [sizes.embedding + self.positions.width] + [2 * sizes.hidden] * (sizes.layers - 1)
        self.ahead = nn.ModuleList(nn.GRU(width, sizes.hidden, batch_first=True) for width in widths)
        self.behind = nn.ModuleList(nn.GRU(width, sizes.hidden, batch_first=True) for width in widths)
        self.attention = nn.Linear(2 * sizes.hidden, 1, bias=False)
        self.projection = nn.Linear(2 * sizes.hidden, sizes.dimension)

    def forward(self, symbols: Tensor, positions: Tensor, lengths: Tensor) -> Tensor:
        states = torch.cat([self.symbols(symbols), self.positions(positions)], 2)
        steps = torch.arange(symbols.shape[1], device=symbols.device)
        padding = steps >= lengths[:, None]
        # Mirroring each walk in place keeps its padding last, where it cannot reach a real state.
        starts = torch.arange(symbols.shape[0], device=symbols.device)[:, None] * symbols.shape[1]
        mirror = starts + torch.where(padding, steps, lengths[:, None] - 1 - steps)
        for ahead, behind in zip(self.ahead, self.behind, strict=True):
            backwards = _reorder(behind(_reorder(states, mirror))[0], mirror)
            states = torch.cat([ahead(states)[0], backwards], 2)
        weights = self.attention(states).squeeze(2).masked_fill(padding, -1e4).softmax(1)
        vectors: Tensor = self.projection((weights[:, None] @ states).squeeze(1))
        return vectors


class Decoder(nn.Module):
    """A GRU that reads the last symbol, the next position and the formula's vector."""

    def __init__(self, vocabulary: Vocabulary, bounds: Bounds, sizes: Sizes) -> None:
        super().__init__()
        self.symbols = Symbols(vocabulary, sizes.embedding)
        self.positions = BinaryPositions(bounds)
        width = sizes.embedding + self.positions.width + sizes.dimension
        self.gru = nn.GRU(width, sizes.hidden, sizes.layers, batch_first=True)
        self.output = nn.Linear(sizes.hidden, len(vocabulary))

    def forward(self, vectors: Tensor, targets: Tensor, positions: Tensor) -> Tensor:
        """The logits of each target that is not padding, given the true symbols before it."""
        previous = nn.functional.pad(targets[:, :-1], (1, 0), value=START)
        context = vectors[:, None].expand(-1, targets.shape[1], -1)
        states = self.gru(torch.cat([self.symbols(previous), self.positions(positions), context], 2))[0]
        logits: Tensor = self.output(states[targets != PAD])
        return logits


class Autoencoder(nn.Module):
    centre: Tensor

    def __init__(self, vocabulary: Vocabulary, bounds: Bounds, sizes: Sizes) -> None:
        super().__init__()
        self.encoder = Encoder(vocabulary, bounds, sizes)
        self.decoder = Decoder(vocabulary, bounds, sizes)
        # A running mean of the vectors. Cosines are taken about it.
        self.register_buffer("centre", torch.zeros(sizes.dimension))

    def forward(self, symbols: Tensor, positions: Tensor, lengths: Tensor) -> Tensor:
        """The unit vectors that search uses."""
        return nn.functional.normalize(self.encoder(symbols, positions, lengths) - self.centre)


def _reorder(states: Tensor, order: Tensor) -> Tensor:
    return nn.functional.embedding(order, states.flatten(0, 1))
