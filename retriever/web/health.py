"""The health check, which answers in time whatever the index does."""

import asyncio
import time
from concurrent.futures import Future

from fastapi import APIRouter, Request

from ...errors import ForteError, QueryError, Unavailable
from .answers import Health
from .served import ServedIndex, in_background

_SECONDS = 1.5  # Callers are promised an answer within two.

router = APIRouter()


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
        except QueryError as error:  # The index was replaced by one that the server's filter does not fit.
            raise ForteError(str(error)) from error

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
