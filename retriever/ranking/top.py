"""The top k of many items, kept in a heap that kernels fill. Ties go to the formula with the lower key."""

from typing import NamedTuple

import numpy as np

from ...encoders.compiled import inner_kernel, kernel
from ...encoders.packing import Integers

SCALE = 1 << 29  # turns a score from 0 to 2 into the whole number that `offer` takes
_HIGHEST = (1 << 63) - 1


class Top(NamedTuple):
    """The worst item is at the root. A place that is not yet taken has the priority 0."""

    priorities: Integers  # a score, above 32 bits that break ties
    items: Integers


@kernel
def new_top(k: int) -> Top:
    return Top(np.zeros(k, np.int64), np.empty(k, np.int64))


@inner_kernel
def least_score(top: Top) -> int:
    """An item that scores less than this cannot enter."""
    return (int(top.priorities[0]) >> 32) - 1


@inner_kernel
def offer(top: Top, score: int, key: int, item: int) -> None:
    """Keep `item` if it is among the best. `score` is from 0 to 2^31 - 2, and `key` is its formula's."""
    priority = (score + 1) << 32 | 0x7FFFFFFF - (key >> 32)
    if priority > top.priorities[0]:
        _replace_worst(top, priority, item)


@kernel
def drain(top: Top) -> Integers:
    """The items, best first. The heap is of no use afterwards."""
    first = len(top.items)
    ordered = np.empty(first, np.int64)
    for _ in range(len(ordered)):
        if top.priorities[0]:
            first -= 1
            ordered[first] = top.items[0]
        _replace_worst(top, _HIGHEST, 0)
    return ordered[first:]


@inner_kernel
def _replace_worst(top: Top, priority: int, item: int) -> None:
    priorities, items = top
    place, child = 0, 1
    while child < len(items):
        child += priorities[min(child + 1, len(items) - 1)] < priorities[child]  # with no branch to predict
        if priorities[child] >= priority:
            break
        priorities[place], items[place] = priorities[child], items[child]
        place, child = child, 2 * child + 1
    priorities[place], items[place] = priority, item
