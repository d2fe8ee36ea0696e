"""A formula's text to all that an index keeps of it: a key, a packed tree and a vector for each model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import FormulaError
from .forte.encoder import ForteEncoder
from .models import Model
from .optree import Formula, parse_searchable
from .packing import Packed, pack

Vector = NDArray[np.int8]

# A unit vector's components are scaled to this deviation, which leaves room for four in a byte.
_DEVIATION = 32


class Fields(NamedTuple):
    key: int
    tree: Packed
    vectors: tuple[Vector, ...]


class FieldEncoder:
    def __init__(self, models: Sequence[Model], device: str = "auto") -> None:
        self._encoders = [ForteEncoder(model, device) for model in models]

    def encode(self, formulas: Sequence[Formula]) -> list[Fields]:
        trees = [formula.tree for formula in formulas]
        vectors = [_quantise(encoder.encode(trees)) for encoder in self._encoders]
        return [Fields(*pack(tree), tuple(field[row] for field in vectors)) for row, tree in enumerate(trees)]

    def encode_texts(self, texts: Sequence[str]) -> list[Fields | str]:
        """Each text's fields, or the reason that it has none."""
        parsed: list[Formula | str] = []
        for text in texts:
            try:
                parsed.append(parse_searchable(text))
            except FormulaError as error:
                parsed.append(str(error))
        fields = iter(self.encode([formula for formula in parsed if not isinstance(formula, str)]))
        return [formula if isinstance(formula, str) else next(fields) for formula in parsed]


def _quantise(vectors: NDArray[np.float32]) -> Vector:
    scaled = np.rint(vectors * (_DEVIATION * vectors.shape[1] ** 0.5))
    quantised: Vector = scaled.clip(-127, 127).astype(np.int8)
    return quantised
