"""What the equivalence keys that a formula shares with the query say about it."""

from ...encoders.compiled import inner_kernel
from ...encoders.optree.normal.equivalence import LETTERS, is_near_miss
from ...encoders.optree.normal.equivalence import PART as PART_KEY
from ...encoders.packing import Floats, Integers
from .kinds import CONTAINS, EQUIVALENT, PART, SIMILAR


@inner_kernel
def shared_keys(ours: Integers, gains: Floats, theirs: Integers) -> tuple[int, float]:
    """The kind of match that a formula's keys show, and its gain. `gains` has one for each of `ours`."""
    best, gain = SIMILAR, 0.0
    for key in theirs:
        for slot in range(len(ours)):
            if (key ^ ours[slot]) & ~(LETTERS | PART_KEY):
                continue
            if ours[slot] & PART_KEY:
                kind = SIMILAR if key & PART_KEY else PART
            else:
                kind = CONTAINS if key & PART_KEY else EQUIVALENT
            best = min(best, SIMILAR if is_near_miss(ours[slot], key) else kind)
            gain = max(gain, gains[slot])
    return best, gain
