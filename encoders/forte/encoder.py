"""FORTE vectors through ONNX Runtime, with no torch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...errors import ForteError
from ..models import WEIGHTS, Model
from ..optree import Node
from ..runtime import open_session
from .inputs import Bounds, by_length, pad, traverse
from .vocabulary import Vocabulary

_CELLS = 2048  # padded steps in one call of the model


class ForteEncoder:
    def __init__(self, model: Model, device: str = "auto", threads: int = 1) -> None:
        try:
            self._vocabulary = Vocabulary(model.inputs["vocabulary"])
            self._bounds = Bounds(**model.inputs["bounds"])
        except (KeyError, TypeError) as error:
            raise ForteError(f"the model in {model.folder} is damaged: {error}") from error
        self._dimension = model.dimension
        self._session = open_session(model.folder / WEIGHTS, device, threads)

    def encode(self, trees: Sequence[Node]) -> NDArray[np.float32]:
        """One unit vector for each tree."""
        walks = [traverse(tree, self._vocabulary, self._bounds) for tree in trees]
        vectors = np.empty((len(trees), self._dimension), np.float32)
        for group in by_length(walks, _CELLS):
            batch = pad([walks[number] for number in group], self._bounds.depth)
            vectors[group] = self._session.run(None, batch._asdict())[0]
        return vectors
