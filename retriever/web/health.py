"""The health check, which answers in time whatever the index does."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from fastapi import APIRouter, Request

from ...errors import Unavailable
from .answers import Health
from .served import ServedIndex

T = TypeVar("T")

_SECONDS = 1.5  # Callers are promised an answer within two.

router = APIRouter()


def in_background(work: Callable[[], T]) -> Future[T]:
    """Run `work` in a thread of its own. Unlike a pool's, one that hangs does not keep the process alive."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class HealthCheck:
    """Callers share a recent reading that is still under way, so a cluster that hangs ties up few threads."""

    def __init__(self, served: ServedIndex) -> None:
        self._served = served
        self._reading: Future[Health] | None = None
        self._started = 0.0

    async def answer(self) -> Health:
        if self._reading is None or self._reading.done() or time.monotonic() > self._started + _SECONDS:
            self._reading, self._started = in_background(self._read), time.monotonic()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._reading), _SECONDS)
        except TimeoutError:
            raise Unavailable(f"the index did not answer within {_SECONDS} s") from None

    def _read(self) -> Health:
        index, is_sample = self._served.current()
        info = index.info()
        return Health(
            formulas=info.formulas,
            occurrences=info.occurrences,
            weight=info.weight,
            encoders=[encoder.type for encoder in info.encoders],
            sample=is_sample,
        )


@router.get("/api/health")
async def health(request: Request) -> Health:
    """It reads the index, so it fails when searches would. It answers within two seconds."""
    check: HealthCheck = request.app.state.health
    return await check.answer()
