"""The built-in sample as an index, for a search with no index of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from .index import Index
from .sources import Sources


@contextmanager
def sample_index(device: str) -> Iterator[Index]:
    """It is small enough to build each time, so nothing is left behind to go stale."""
    with TemporaryDirectory(prefix="forte-") as folder, Index.create(folder, device=device) as index:
        index.add(Sources([], "sample"))
        yield index
