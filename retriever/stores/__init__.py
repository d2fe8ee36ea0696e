"""Where an index lives."""

import os
from pathlib import Path

from ...errors import ForteError
from .embedded import EmbeddedStore
from .protocol import Store


def store_at(location: str | os.PathLike[str]) -> Store:
    if str(location).lower().startswith(("http://", "https://")):
        raise ForteError("an index is a folder; this version cannot use a server")
    return EmbeddedStore(Path(location).expanduser())
