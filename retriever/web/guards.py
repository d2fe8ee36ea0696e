"""What every request and answer passes through for safety's sake."""

import re
from collections.abc import Iterable

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...errors import ForteError

LONGEST_BODY = 8_000_000  # bytes; room for the longest MathML

_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?")


class Guards:
    """Refuses a long body before it is read, and tells browsers to sniff no type and send no referrer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        async def within_limit() -> Message:
            nonlocal received
            if declared <= LONGEST_BODY:
                message = await receive()
                received += len(message.get("body", b""))  # A chunked body declares no length.
                if received <= LONGEST_BODY:
                    return message
            raise HTTPException(413, f"a request's body may take {LONGEST_BODY:,} bytes")

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, within_limit, with_headers)


def read_origins(written: Iterable[str]) -> list[str]:
    """As browsers send them. One that no browser would send is refused, since it could never match."""
    origins = [text.strip().lower().removesuffix("/") for text in written]
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            raise ForteError(
                f"{origin!r:.80} is not an origin; write SCHEME://HOST[:PORT] with no path, or *"
            )
    return [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin) for origin in origins]
