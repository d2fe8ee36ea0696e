"""The stored fields of many formulas, as the arrays that kernels read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...encoders.fields import Fields, Vector
from ...encoders.packing import Integers, Ragged, concatenate


class Candidates(NamedTuple):
    """The `Fields` of some formulas, a row for each."""

    keys: Integers
    trees: Ragged
    written: Ragged  # an empty row where the tree as written is the one in `trees`
    equivalence: Ragged
    vectors: tuple[Vector, ...]  # a matrix for each vector field

    @classmethod
    def of(cls, formulas: Sequence[Fields], dimensions: Sequence[int]) -> "Candidates":
        """These formulas, whose vector fields have these dimensions."""
        return cls(
            np.array([fields.key for fields in formulas], np.int64),
            concatenate([fields.tree for fields in formulas]),
            concatenate([fields.written for fields in formulas]),
            concatenate([fields.equivalence for fields in formulas]),
            tuple(
                np.array([fields.vectors[field] for fields in formulas], np.int8).reshape(-1, dimension)
                for field, dimension in enumerate(dimensions)
            ),
        )

    def rows(self) -> Iterator[Fields]:
        for row, key in enumerate(self.keys.tolist()):
            vectors = tuple([field[row] for field in self.vectors])
            yield Fields(key, self.trees.row(row), vectors, self.written.row(row), self.equivalence.row(row))

    def joined(self, *others: "Candidates") -> "Candidates":
        """These rows, and then those of the others."""
        if not others:
            return self
        keys, trees, written, equivalence, vectors = zip(self, *others, strict=True)
        return Candidates(
            np.concatenate(keys),
            Ragged.joined(*trees),
            Ragged.joined(*written),
            Ragged.joined(*equivalence),
            tuple(map(np.concatenate, zip(*vectors, strict=True))),
        )
