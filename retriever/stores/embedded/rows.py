"""Read rows from a segment's mapped files, trusting no offset, and check them before they are ranked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....encoders.compiled import kernel
from ....encoders.packing import ARITY
from ..protocol import Candidates

Integers = NDArray[np.int64]

MALFORMED = -1  # in place of a row's checksum


@kernel
def gather(ends: NDArray[np.uint32], stored: NDArray[Any], rows: Integers) -> tuple[Integers, Integers]:
    """The values and offsets of these rows. A row whose ends are impossible comes back empty."""
    offsets = np.zeros(len(rows) + 1, np.int64)
    for slot in range(len(rows)):
        start, stop = np.int64(ends[rows[slot]]), np.int64(ends[rows[slot] + 1])
        offsets[slot + 1] = offsets[slot] + (stop - start if start <= stop <= len(stored) else 0)
    values = np.empty(offsets[-1], np.int64)
    for slot in range(len(rows)):
        shift = np.int64(ends[rows[slot]]) - offsets[slot]
        for at in range(offsets[slot], offsets[slot + 1]):
            values[at] = stored[at + shift]
    return values, offsets


def checksums(numbers: NDArray[Any], fields: Candidates) -> Integers:
    """16 bits for each row, over its number and all its fields but the vectors; or `MALFORMED`."""
    hashes, sound = fields.keys ^ numbers, fields.trees.sizes > 0
    _absorb(*fields.trees, True, hashes, sound)
    _absorb(*fields.written, True, hashes, sound)
    _absorb(*fields.equivalence, False, hashes, sound)
    return np.where(sound, (hashes >> 48) & 0xFFFF, MALFORMED)


@kernel
def _absorb(
    values: Integers, offsets: Integers, are_trees: bool, hashes: Integers, sound: NDArray[np.bool_]
) -> None:
    """Mix each row into its hash. A tree is sound if its arities call for exactly the nodes that it has."""
    for row in range(len(hashes)):
        mixed, awaited = hashes[row], int(offsets[row + 1] > offsets[row])
        for at in range(offsets[row], offsets[row + 1]):
            mixed = (mixed ^ (mixed >> 32) ^ values[at]) * 0x2545F4914F6CDD1D
            awaited = awaited - 1 + (values[at] & ARITY) if awaited > 0 else -1
        hashes[row] = mixed
        if are_trees and awaited != 0:
            sound[row] = False
