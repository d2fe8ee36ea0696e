"""Share one search between two cores. The kernels release the interpreter's lock, so threads are enough."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def side_by_side(here: Callable[[], A], there: Callable[[], B]) -> tuple[A, B]:
    """Both results. If other searches keep the helper thread busy, this thread does both."""
    try:
        offer = _helper(os.getpid()).submit(there)
    except RuntimeError:  # No thread can be started, as at exit.
        return here(), there()
    try:
        first = here()
    finally:
        unclaimed = offer.cancel()
    return first, there() if unclaimed else offer.result()


@cache
def _helper(process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so it needs its own."""
    return ThreadPoolExecutor(1, "forte")
