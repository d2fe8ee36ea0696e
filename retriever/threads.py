"""Share searches between cores. The kernels release the interpreter's lock, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import local
from typing import TypeVar

from ..encoders.pool import usable_cores

A = TypeVar("A")
B = TypeVar("B")

_thread = local()  # `is_worker` is set in the threads of `on_every_core`, which leave no core to spare


def on_every_core(function: Callable[[A], B], items: Sequence[A]) -> list[B]:
    """The result for each item, in order. An error in one is raised, and cancels those not yet begun."""
    workers = min(usable_cores(), len(items))
    if workers < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(workers, "forte", setattr, (_thread, "is_worker", True)) as pool:
        return list(pool.map(function, items))


def side_by_side(here: Callable[[], A], there: Callable[[], B]) -> tuple[A, B]:
    """Both results. If other searches keep the helper thread busy, this thread does both."""
    if hasattr(_thread, "is_worker"):
        return here(), there()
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
