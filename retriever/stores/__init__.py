"""Where an index lives: in a folder, or on a cluster."""

import os
from pathlib import Path

from .embedded import EmbeddedStore
from .opensearch.address import looks_remote
from .protocol import Store


def store_at(location: str | os.PathLike[str]) -> Store:
    if looks_remote(os.fspath(location)):
        from .opensearch.store import OpenSearchStore  # The client is slow to import.

        return OpenSearchStore(os.fspath(location))
    return EmbeddedStore(Path(location).expanduser())
