"""The application, put together from its routers, and the server that runs it."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import nullcontext
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect

from ...errors import ForteError, QueryError
from ..index import Index
from . import api, health, page
from .answers import Failure
from .served import ServedIndex

_ROUTERS = (api.router, health.router, page.router)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LONGEST_REQUEST = 1 << 18  # bytes of URL and headers; room for the longest LaTeX, percent-encoded
_HEADERS = [("X-Content-Type-Options", "nosniff"), ("Referrer-Policy", "no-referrer")]


def create_app(index: Index | ServedIndex) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="forte",
        summary="Search for mathematics by formula.",
        version=version("forte-search"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        responses={status: {"model": Failure} for status in (400, 422, 503)},
    )
    app.state.served = index if isinstance(index, ServedIndex) else ServedIndex(lambda: nullcontext(index))
    app.state.health = health.HealthCheck(app.state.served)
    app.state.turns = asyncio.Semaphore(4)
    for router in _ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=page.STATIC))

    @app.exception_handler(ForteError)
    async def refuse(request: Request, error: ForteError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, QueryError) else 503)

    @app.exception_handler(RequestValidationError)
    async def refuse_parameters(request: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse(
            {"detail": "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())}, 422
        )

    @app.exception_handler(ClientDisconnect)
    async def drop(request: Request, error: ClientDisconnect) -> JSONResponse:
        return JSONResponse({"detail": "the client left before its turn"}, 499)

    return app


def serve(index: Index | ServedIndex, host: str, port: int, ready: Callable[[str], None]) -> None:
    """Until interrupted. `ready` is given the page's address."""
    app = create_app(index)
    if host in _LOOPBACK:  # Or another site could point its own name here, and read the index from a browser.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=[*_LOOPBACK, "[::1]"], www_redirect=False)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ForteError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    with listener:
        # The first search loads the encoders and the compiled loops.
        app.state.served.current().index.search("x+1", 1)
        ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        config = uvicorn.Config(
            app,
            log_level="warning",
            headers=_HEADERS,
            http="h11",
            h11_max_incomplete_event_size=_LONGEST_REQUEST,
        )
        uvicorn.Server(config).run([listener])
