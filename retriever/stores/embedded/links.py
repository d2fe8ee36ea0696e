"""Each occurrence's formula and document, as arrays. A scan of millions is quicker than a join of thousands.

A row of the table holds a block of serials: a pair of 32-bit numbers for each, or zeros if it is not in use.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel
from .database import Database

Integers = NDArray[np.int64]
Marks = NDArray[np.bool_]  # by the number of a formula or a document. No document has the number 0.

_BLOCK = 1 << 10


class Links(NamedTuple):
    """All the blocks of one commit."""

    blocks: Integers
    pairs: NDArray[np.uint32]  # a row for each serial of each block: a formula's number and a document's

    def formulas_of(self, documents: Marks, formulas: int) -> Marks:
        """Which of this many formulas have an occurrence in the documents."""
        marks = np.zeros(formulas + 1, bool)
        _mark_formulas(self.pairs, documents, marks)
        return marks[:-1]

    def between(self, formulas: Marks, documents: Marks) -> tuple[Integers, Integers, Integers]:
        """The serial, formula and document of each occurrence of the formulas in the documents, by serial."""
        rows = np.empty(len(self.pairs) + 1, np.uint32)
        rows = rows[: _find_rows(self.pairs, formulas, documents, rows)]
        numbers, owners = self.pairs[rows].astype(np.int64).T
        return self.serials(rows), numbers, owners

    def serials(self, rows: NDArray[np.integer[Any]]) -> Integers:
        return self.blocks[rows // _BLOCK] * _BLOCK + rows % _BLOCK


# Neither loop branches on a mark, which a processor could not predict.
@kernel
def _mark_formulas(pairs: NDArray[np.uint32], documents: Marks, marks: Marks) -> None:
    spare = np.uint32(len(marks) - 1)
    for row in range(len(pairs)):
        formula, document = pairs[row, 0], pairs[row, 1]
        if formula < spare and document < len(documents):
            marks[formula if documents[document] else spare] = True


@kernel
def _find_rows(pairs: NDArray[np.uint32], formulas: Marks, documents: Marks, rows: NDArray[np.uint32]) -> int:
    size = np.uint64(0)
    for row in range(len(pairs)):
        formula, document = pairs[row, 0], pairs[row, 1]
        if formula < len(formulas) and document < len(documents):
            rows[size] = row
            size += np.uint64(formulas[formula] & documents[document])
    return int(size)


class LinkTable:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, links: Sequence[tuple[int, int, int]]) -> None:
        """Each is an occurrence's serial, its formula's number and its document's."""
        rows = np.array(sorted(links), np.int64).reshape(-1, 3)
        blocks, starts = np.unique(rows[:, 0] // _BLOCK, return_index=True)
        for block, own in zip(blocks.tolist(), np.split(rows, starts)[1:], strict=True):
            stored = self._read("WHERE block = ?", block).pairs
            pairs = stored.copy() if len(stored) else np.zeros((_BLOCK, 2), "<u4")
            pairs[own[:, 0] % _BLOCK] = own[:, 1:]
            if pairs.any():
                row = block, pairs.tobytes(), crc32(pairs.data, block)
                self._db.execute("REPLACE INTO links VALUES (?, ?, ?)", row)
            else:
                self._db.execute("DELETE FROM links WHERE block = ?", (block,))

    def remove(self, serials: Sequence[int]) -> None:
        self.put([(serial, 0, 0) for serial in serials])

    def read(self) -> Links:
        return self._read("ORDER BY block")

    def _read(self, ending: str, *parameters: int) -> Links:
        with self._db.checking():
            rows = self._db.execute(f"SELECT * FROM links {ending}", parameters).fetchall()
            if any(crc32(pairs, block) != checksum for block, pairs, checksum in rows):
                raise self._db.damaged("the links from formulas to documents have changed")
            pairs = np.frombuffer(b"".join([row[1] for row in rows]), "<u4").reshape(-1, 2)
            return Links(np.array([row[0] for row in rows], np.int64), pairs)
