"""The application, put together from its routers, and the server that runs it."""

import asyncio
import socket
from collections import defaultdict
from collections.abc import Callable, Iterable
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from ...errors import ForteError
from . import api, health, monitoring, page, plugin
from .answers import Failure
from .faults import answer_faults
from .guards import Guards, read_origins
from .served import ServedIndex

_ROUTERS = (api.router, plugin.router, health.router, monitoring.router, page.router)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LONGEST_REQUEST = 1 << 18  # bytes of URL and headers; room for the longest LaTeX, percent-encoded
_PARTING_SECONDS = 10  # for the requests in progress when the server is stopped


def create_app(served: ServedIndex, *, hosts: Iterable[str], origins: Iterable[str], threads: int) -> FastAPI:
    """The page and the API, as an ASGI application.

    Args:
        served: the index to search.
        hosts: the names by which requests may address it.
        origins: those whose pages may call it from a browser.
        threads: how many searches run at once.
    """
    app: FastAPI = FastAPIOffline(
        title="forte",
        summary="Search for mathematics by formula.",
        version=version("forte-search"),
        redoc_url=None,
        telemetry=dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False),
        swagger_ui_parameters={"validatorUrl": None},
        responses={status: {"model": Failure} for status in (400, 422, 503)},
    )
    app.state.served = served
    app.state.health = health.HealthCheck(served)
    app.state.queues = defaultdict(lambda: asyncio.Semaphore(threads))  # by name, for `turn_in`
    for router in _ROUTERS:
        app.include_router(router)
    answer_faults(app)
    # The last to be added is the first to see a request.
    if allowed := read_origins(origins):
        app.add_middleware(CORSMiddleware, allow_origins=allowed, allow_methods=["GET", "POST"])
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=list(hosts), www_redirect=False)
    app.add_middleware(Guards)
    app.add_middleware(monitoring.Monitoring)
    return app


def serve(
    served: ServedIndex,
    host: str,
    port: int,
    ready: Callable[[str], None],
    *,
    origins: Iterable[str],
    threads: int,
) -> None:
    """Until interrupted. `ready` is given the page's address; the other arguments are as for `create_app`."""
    # On loopback, another site could otherwise point its own name here, and read the index from a browser.
    hosts = [*_LOOPBACK, "[::1]"] if host in _LOOPBACK else ["*"]
    app = create_app(served, hosts=hosts, origins=origins, threads=threads)
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ForteError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    with listener:
        fault = served.warm_up()
        ready(f"http://{name}:{listener.getsockname()[1]}/")
        if fault:
            monitoring.ERROR_LOG.warning("searches will fail until the index can be read: %s", fault)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=_PARTING_SECONDS,
            http="h11",
            h11_max_incomplete_event_size=_LONGEST_REQUEST,
        )
        uvicorn.Server(config).run([listener])
