"""The command that serves the search page and the JSON API."""

import logging
import sys
import time
from contextlib import closing, suppress
from typing import Annotated, TextIO

from typer import Option

from .. import console
from .options import DEFAULT_INDEX, Device, Location, Where, open_index


def serve(
    host: Annotated[str, Option(help="The address to listen on. There is no log-in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    where: Where = None,
    origins: Annotated[
        list[str] | None,
        Option(
            "--cors-origin",
            metavar="ORIGIN",
            help="Let pages of this origin call the API; * is any. May be repeated.",
        ),
    ] = None,
    threads: Annotated[int, Option(min=1, max=16, help="How many searches run at once.")] = 4,
    request_log: Annotated[bool, Option(help="Print a line for each request.")] = True,
    location: Location = None,
    device: Device = "auto",
) -> None:
    """Serve a search page and a JSON API. No request can lift a filter that --where sets."""
    from ..retriever.filters import Filter
    from ..retriever.sample import sample_index
    from ..retriever.stores import store_at
    from ..retriever.stores.opensearch.address import looks_remote
    from ..retriever.web import app as web
    from ..retriever.web.monitoring import ERROR_LOG, REQUEST_LOG
    from ..retriever.web.served import Sample, ServedIndex

    sample, kept = None, Filter.of(where) if where else None
    if location is None and not (store := store_at(DEFAULT_INDEX)).exists():
        console.note("No index is built here, so this serves the built-in sample until there is one.")
        sample = Sample(lambda: sample_index(device), is_needed=lambda: not store.exists())
    served = ServedIndex(
        lambda: open_index(location, device), kept, sample=sample, is_remote=looks_remote(location or "")
    )
    _log_to(sys.stdout, REQUEST_LOG, logging.INFO if request_log else logging.WARNING)
    for log in (ERROR_LOG, logging.getLogger("uvicorn.error")):
        _log_to(sys.stderr, log, logging.WARNING)
    with closing(served), suppress(KeyboardInterrupt):
        web.serve(
            served,
            host,
            port,
            lambda url: console.note(f"Serving {url} (API at {url}docs). Ctrl-C stops it."),
            origins=origins or (),
            threads=threads,
        )


class _Lines(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def formatMessage(self, record: logging.LogRecord) -> str:
        return console.visible(super().formatMessage(record))


def _log_to(stream: TextIO, log: logging.Logger, level: int) -> None:
    handler = logging.StreamHandler(stream)
    handler.setFormatter(_Lines("%(asctime)s.%(msecs)03dZ %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(level)
    log.propagate = False
