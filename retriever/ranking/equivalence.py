"""What the equivalence keys that a formula shares with the query say about it."""

from ...encoders.compiled import inner_kernel
from ...encoders.optree.normal.equivalence import LETTERS, is_near_miss, is_note, swaps_roles
from ...encoders.optree.normal.equivalence import PART as PART_KEY
from ...encoders.packing import Floats, Integers
from .kinds import CONTAINS, EQUIVALENT, PART, SIMILAR


@inner_kernel
def shared_keys(ours: Integers, gains: Floats, theirs: Integers) -> tuple[int, float]:
    """The kind of match that a formula's keys show, and its gain. `gains` has one for each of `ours`."""
    best, gain = SIMILAR, 0.0
    for at, key in enumerate(theirs):
        for slot in range(len(ours)):
            if (key ^ ours[slot]) & ~(LETTERS | PART_KEY) or is_note(theirs, at):
                continue
            if ours[slot] & PART_KEY:
                kind = SIMILAR if key & PART_KEY else PART
            else:
                kind = CONTAINS if key & PART_KEY else EQUIVALENT
            if kind < best and not (is_near_miss(ours[slot], key) or swaps_roles(ours, slot, theirs, at)):
                best = kind
            gain = max(gain, gains[slot])
    return best, gain
