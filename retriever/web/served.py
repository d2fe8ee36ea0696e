"""The index that a server answers from. Every route gets it here, by a parameter of the type `Served`."""

import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Annotated, NamedTuple

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect

from ..index import Index


class Sample(NamedTuple):
    """What is served until there is an index."""

    open: Callable[[], AbstractContextManager[Index]]
    is_needed: Callable[[], bool]


class Current(NamedTuple):
    index: Index
    is_sample: bool


class ServedIndex:
    """Opens the index when it is first needed, and tries again at each request until that succeeds.

    Args:
        open_index: opens it. What it opened is closed with this object.
        sample: what to serve meanwhile, if the index may not have been built yet.
    """

    def __init__(
        self, open_index: Callable[[], AbstractContextManager[Index]], sample: Sample | None = None
    ) -> None:
        self._open_index, self._sample = open_index, sample
        self._current: Current | None = None
        self._opened = ExitStack()
        self._lock = threading.Lock()

    def current(self) -> Current:
        """The index as requests may see it. Raises `ForteError` while it cannot be opened."""
        if self._current and not self._current.is_sample:
            return self._current
        if self._sample and self._sample.is_needed():
            return self._current or self._take_up(self._sample.open, is_sample=True)
        return self._take_up(self._open_index, is_sample=False)

    def close(self) -> None:
        self._opened.close()

    def _take_up(self, opening: Callable[[], AbstractContextManager[Index]], *, is_sample: bool) -> Current:
        # Opening may hang, so it holds no lock. Of several threads that open at once, the first to end wins.
        with ExitStack() as stack:
            opened = Current(stack.enter_context(opening()), is_sample)
            with self._lock:
                if self._current is None or self._current.is_sample > is_sample:
                    self._current = opened
                    self._opened.push(stack.pop_all())  # The sample stays open, for searches in progress.
                return self._current


async def _turn(request: Request) -> AsyncIterator[None]:
    """Wait for a thread to search in, and drop the request if its client has left meanwhile."""
    async with request.app.state.turns:
        if await request.is_disconnected():
            raise ClientDisconnect
        yield


def _index(request: Request, turn: Annotated[None, Depends(_turn, scope="function")]) -> Index:
    served: ServedIndex = request.app.state.served
    return served.current().index


Served = Annotated[Index, Depends(_index)]
