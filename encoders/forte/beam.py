"""Tree beam search, the paper's algorithm 1. Each beam has its own stack; a width of 1 is greedy search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .languages import State
from .model import Autoencoder
from .vocabulary import START


class Decoded(NamedTuple):
    log_probability: float
    symbols: tuple[int, ...]


class _Beam(NamedTuple):
    formula: int
    log_probability: float
    state: State


@torch.no_grad()
def decode(
    model: Autoencoder, vectors: Tensor, width: int, banned: Sequence[int] = ()
) -> list[list[Decoded]]:
    """For each vector, up to `width` decodings, the likeliest first.

    A `banned` symbol is chosen only where the grammar allows no other.
    """
    language, device = model.language, vectors.device
    context, memory = model.decoder.begin(vectors)
    beams = [_Beam(formula, 0.0, State()) for formula in range(len(vectors))]
    finished: list[list[Decoded]] = [[] for _ in beams]
    while beams:
        previous = torch.tensor([beam.state.symbols[-1:] or (START,) for beam in beams], device=device)
        positions = torch.tensor([[list(language.position(beam.state))] for beam in beams], device=device)
        states, memory = model.decoder.run(
            previous, positions, context[[beam.formula for beam in beams]], memory
        )
        logits = model.decoder.output(states[:, 0])
        logits[:, list(banned)] -= 1e4
        allowed = torch.from_numpy(np.stack([language.allowed(beam.state) for beam in beams])).to(device)
        best = logits.masked_fill(~allowed, -torch.inf).log_softmax(1).topk(min(width, logits.shape[1]))
        candidates: dict[int, list[tuple[float, int, int]]] = {}
        for row, (beam, scores, symbols) in enumerate(
            zip(beams, *(part.tolist() for part in best), strict=True)
        ):
            candidates.setdefault(beam.formula, []).extend(
                (beam.log_probability + score, row, symbol)
                for score, symbol in zip(scores, symbols, strict=True)
                if score > -np.inf
            )
        parents, extended = [], []
        for formula, choices in candidates.items():
            done = finished[formula]
            for score, row, symbol in sorted(choices, reverse=True)[:width]:
                # A beam only loses probability, so one that is below `width` finished trees cannot join them.
                if len(done) == width and score < done[-1].log_probability:
                    break
                state = language.advance(beams[row].state, symbol)
                if state.stack:
                    parents.append(row)
                    extended.append(_Beam(formula, score, state))
                else:
                    done[:] = sorted([*done, Decoded(score, state.symbols)], reverse=True)[:width]
        beams, memory = extended, memory[:, parents]
    return finished
