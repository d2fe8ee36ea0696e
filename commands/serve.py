"""The command that serves the search page and the JSON API."""

from contextlib import closing, suppress
from typing import Annotated

from typer import Option

from .options import DEFAULT_INDEX, Device, Location, open_index


def serve(
    host: Annotated[str, Option(help="The address to listen on. There is no log-in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    location: Location = None,
    device: Device = "auto",
) -> None:
    """Serve a search page and a JSON API."""
    from .. import console
    from ..retriever.sample import sample_index
    from ..retriever.stores import store_at
    from ..retriever.web import app as web
    from ..retriever.web.served import Sample, ServedIndex

    sample = None
    if location is None and not (store := store_at(DEFAULT_INDEX)).exists():
        console.note("No index is built here, so this serves the built-in sample until there is one.")
        sample = Sample(lambda: sample_index(device), is_needed=lambda: not store.exists())
    served = ServedIndex(lambda: open_index(location, device), sample)
    with closing(served), suppress(KeyboardInterrupt):
        web.serve(
            served,
            host,
            port,
            lambda url: console.note(f"Serving {url} (API at {url}docs). Ctrl-C stops it."),
        )
