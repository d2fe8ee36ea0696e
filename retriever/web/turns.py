"""Requests wait here for a thread, so that one whose client leaves meanwhile costs no work."""

from collections.abc import AsyncIterator
from typing import Any

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect


def turn_in(queue: str) -> Any:
    """A route's dependency. Work that needs no index has a queue of its own, and goes on if that hangs."""

    async def turn(request: Request) -> AsyncIterator[None]:
        async with request.app.state.queues[queue]:
            if await request.is_disconnected():
                raise ClientDisconnect
            yield

    return Depends(turn, scope="function")  # A client that reads its answer slowly holds no turn.
