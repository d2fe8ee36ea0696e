"""Every fault is answered as `{"detail": "…"}`. Those that are not the client's are logged."""

import json

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

from ...errors import ForteError, QueryError
from .monitoring import ERROR_LOG, request_line

ABANDONED = 499  # nginx's status for a request whose client has left


def answer_faults(app: FastAPI) -> None:
    @app.exception_handler(QueryError)
    async def bad_query(request: Request, error: QueryError) -> Response:
        return _fault(400, str(error))

    @app.exception_handler(RequestValidationError)
    async def bad_parameters(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return _fault(415, "send the body as JSON, with the header Content-Type: application/json")
        # A location is "query" or "body", the parameter's name, and then any place within its value.
        named = [
            (one["loc"][1] if one["loc"][1:] and isinstance(one["loc"][1], str) else "body", one["msg"])
            for one in error.errors()[:10]
        ]
        return _fault(422, "; ".join(f"{name:.80}: {message}" for name, message in named))

    @app.exception_handler(ClientDisconnect)
    async def abandoned(request: Request, error: ClientDisconnect) -> Response:
        return _fault(ABANDONED, "the client left before its turn")

    @app.exception_handler(ForteError)
    async def unreadable_index(request: Request, error: ForteError) -> Response:
        ERROR_LOG.error("%s: %s", request_line(request.scope), error)
        return _fault(503, str(error))

    @app.exception_handler(Exception)
    async def bug(request: Request, error: Exception) -> Response:
        """The error is raised again after this, and uvicorn logs its traceback."""
        ERROR_LOG.error("%s: %s", request_line(request.scope), type(error).__name__)
        return _fault(500, "the server failed; its log says why")


def _fault(status: int, detail: str) -> Response:
    # Escaped to ASCII, since a message can quote a lone surrogate, which has no UTF-8.
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")
