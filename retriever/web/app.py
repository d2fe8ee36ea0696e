"""The routes, and the server that runs them."""

import socket
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

import uvicorn
from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.middleware.trustedhost import TrustedHostMiddleware

from ...encoders.optree import is_mathml, parse_searchable
from ...errors import ForteError, QueryError
from ..index import Index
from ..rendering import to_mathml
from ..search.syntax import read_query
from .answers import Failure, Found, Health, Hits, Parsed, Reading

MOST_HITS, _MOST_OCCURRENCES = 1000, 100

_STATIC = Path(__file__).with_name("static")
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"
_LONGEST_REQUEST = 1 << 18  # bytes of URL and headers; room for the longest LaTeX, percent-encoded
_Syntax = Annotated[Literal["auto", "latex", "typed", "words"], Query(description="How to read `q`.")]


def create_app(index: Index) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="forte",
        summary="Search for mathematics by formula.",
        version=version("forte-search"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        responses={status: {"model": Failure} for status in (400, 422, 503)},
    )

    @app.get("/api/search", response_model_exclude_unset=True)
    def search(
        q: Annotated[
            str, Query(description="A formula, or whatever `syntax` allows. `?a` is a wildcard.")
        ] = "",
        syntax: _Syntax = "latex",
        text: Annotated[str, Query(description="Words of a title or of the text around a formula.")] = "",
        k: Annotated[int, Query(ge=1, le=MOST_HITS)] = 10,
        offset: Annotated[
            int | None, Query(ge=0, description="Pages agree over the first 1,000 hits.")
        ] = None,
        weight: Annotated[
            float | None, Query(ge=0, le=1, description="The vectors' share of the score.")
        ] = None,
        match: Annotated[
            list[str] | None, Query(description="exact, renamed, equivalent, contains, part or similar.")
        ] = None,
        occurrences: Annotated[
            int, Query(ge=1, le=_MOST_OCCURRENCES, description="To list for each hit.")
        ] = 10,
    ) -> Hits:
        """The best formulas for a query, for some words, or for both."""
        hits = index.search(
            q, k, weight, syntax=syntax, text=text, match=match or (), occurrences=occurrences, offset=offset
        )
        found = [Found(**hit.to_dict(), mathml=to_mathml(hit.latex, hit.spans)) for hit in hits]
        return Hits(query=q, text=text, reading=Reading(**read_query(q, syntax).to_dict()), hits=found)

    @app.get("/api/parse")
    def parse(q: Annotated[str, Query(description="A formula.")], syntax: _Syntax = "latex") -> Parsed:
        """A formula's operator tree, its canonical LaTeX, and how it looks. Words give an empty tree."""
        read = read_query(q, syntax)
        if not read.formulas or (read.either and read.syntax == "words"):
            return Parsed(tree={}, latex="", warnings=[], mathml=None)
        q = read.formulas[0][0]
        parsed = parse_searchable(q)
        mathml = to_mathml(parsed.latex if is_mathml(q) else q)
        return Parsed(tree=parsed.tree.to_dict(), latex=parsed.latex, warnings=parsed.warnings, mathml=mathml)

    @app.get("/api/health")
    def health() -> Health:
        """It reads the index, so it fails when searches would."""
        info = index.info()
        encoders = [encoder.type for encoder in info.encoders]
        return Health(
            formulas=info.formulas, occurrences=info.occurrences, weight=info.weight, encoders=encoders
        )

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html", headers={"Content-Security-Policy": _POLICY})

    @app.exception_handler(ForteError)
    def refuse(request: Request, error: ForteError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, QueryError) else 503)

    @app.exception_handler(RequestValidationError)
    def refuse_parameters(request: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse(
            {"detail": "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())}, 422
        )

    @app.middleware("http")
    async def no_sniffing(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await answer(request)
        response.headers.update({"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"})
        return response

    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


def serve(index: Index, host: str, port: int, ready: Callable[[str], None]) -> None:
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
        index.search("x+1", 1)  # The first search loads the encoders and the compiled loops.
        ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        config = uvicorn.Config(
            app, log_level="warning", http="h11", h11_max_incomplete_event_size=_LONGEST_REQUEST
        )
        uvicorn.Server(config).run([listener])
