"""Share searches between cores. The kernels release the interpreter's lock, so threads are enough."""

import gc
import os
from collections import deque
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


def cut_up(count: int, least: int) -> list[slice]:
    """Equal pieces of this many rows, with `least` or more in each; one piece if no core is spare."""
    pieces = max(count // least, 1) if _has_spare_core() else 1
    return [slice(count * number // pieces, count * (number + 1) // pieces) for number in range(pieces)]


def shared_out(
    function: Callable[[A], B], items: Sequence[A], first: Callable[[], object] = tuple
) -> list[B]:
    """The result for each item, in order. The helper thread starts at once, and this one after `first`."""
    if len(items) == 1:
        first()
        return [function(items[0])]
    waiting, results = deque(range(len(items))), dict[int, B]()

    def work() -> None:
        while waiting:
            try:
                position = waiting.popleft()
            except IndexError:  # The other thread took the last.
                return
            results[position] = function(items[position])

    side_by_side(lambda: (first(), work()), work)  # type: ignore[func-returns-value]
    return [results[position] for position in range(len(items))]


def side_by_side(here: Callable[[], A], there: Callable[[], B]) -> tuple[A, B]:
    """Both results. If other searches keep the helper thread busy, this thread does both."""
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
def collector_paused() -> Iterator[None]:
    """Hold back Python's search for cycles. Hits have none, and it would read each of them many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
def _helper(process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so it needs its own."""
    return ThreadPoolExecutor(1, "forte")
