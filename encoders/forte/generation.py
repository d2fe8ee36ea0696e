"""New formulas, decoded from random vectors."""

import numpy as np
import torch

from ..optree import to_latex
from .beam import decode
from .model import Autoencoder
from .vocabulary import UNKNOWNS

_CHUNK, _TRIES = 64, 20


def generate(model: Autoencoder, count: int, seed: int, width: int) -> list[str]:
    """Up to `count` different formulas in LaTeX, each decoded with a beam of `width`.

    The vectors are drawn, with `seed`, from a Gaussian that has the mean and covariance of real formulas'.
    """
    rng = np.random.default_rng(seed)
    mean, covariance = (part.cpu().double().numpy() for part in (model.centre.mean, model.covariance))
    # Rounding can make an eigenvalue slightly negative.
    variances, axes = np.linalg.eigh(covariance)
    spread = (axes * np.sqrt(variances.clip(0))) @ axes.T
    formulas: dict[str, None] = {}
    for _ in range(_TRIES * (count // _CHUNK + 1)):
        vectors = torch.from_numpy(mean + rng.standard_normal((_CHUNK, len(mean))) @ spread)
        for decoded in decode(model, vectors.to(model.covariance), width, UNKNOWNS):
            tree = model.language.tree(decoded[0].symbols)
            if tree and not tree.is_empty:
                formulas[to_latex(tree)] = None
        if len(formulas) >= count:
            break
    return list(formulas)[:count]
