"""Share searches between cores. The kernels release the interpreter's lock, so threads are enough.

Handing that lock to another thread costs as much as a small kernel. So within one search, the helper thread
is given only a few long kernels, with no Python between them.
"""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import local
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")

_thread = local()  # `is_worker` is set in the threads of `on_every_core`, which leave no core to spare


def usable_cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_every_core(function: Callable[[A], B], items: Sequence[A]) -> list[B]:
    """The result for each item, in order. An error in one is raised, and cancels those not yet begun."""
    workers = min(usable_cores(), len(items))
    if workers < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(workers, "forte", setattr, (_thread, "is_worker", True)) as pool:
        return list(pool.map(function, items))


def _has_spare_core() -> bool:
    return not hasattr(_thread, "is_worker") and usable_cores() > 1


def side_by_side(here: Callable[[], A], there: Callable[[], B]) -> tuple[A, B]:
    """Both results. `there` should call only long kernels. If the helper is busy, this thread does both."""
    if not _has_spare_core():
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


@contextmanager
def collector_paused(*, as_old: bool = False) -> Iterator[None]:
    """Hold back Python's search for cycles. Hits have none, and it would read each of them many times.

    `as_old` then counts every object as long-lived, which spares it the first two readings of a great many.
    """
    was_enabled = gc.isenabled()
    as_old = as_old and was_enabled and not gc.get_freeze_count()  # What a program froze must stay so.
    if as_old:
        gc.collect(1)
    if was_enabled:  # Otherwise another thread may have paused it, and be about to resume.
        gc.disable()
    try:
        yield
    finally:
        if as_old:
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


@cache
def _helper(process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so it needs its own."""
    return ThreadPoolExecutor(1, "forte")
