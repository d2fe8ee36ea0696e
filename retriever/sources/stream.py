"""One stream of rows over many files."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ..records import Occurrence
from .discovery import SourceFile, discover
from .lines import read_lines
from .posts import Posts
from .rows import Origin, Row

_ROWS_PER_PROGRESS = 256


class Sources:
    """The rows of some files, folders or a named corpus, read as they are asked for.

    Every path is checked here, so a mistyped command fails before a build starts. After that
    nothing is raised: a fault in a row or a file is a `BadRow`, and reading goes on.
    """

    def __init__(self, paths: Sequence[Path], corpus: str | None = None) -> None:
        self._corpus = corpus
        self._files = discover(paths, corpus)
        self.total_bytes = sum(file.size for file in self._files)
        self.done_bytes = 0

    def fingerprint(self) -> str:
        """It changes when any of the files does."""
        stamps = [(str(file.path), file.size, file.modified) for file in self._files]
        return hashlib.sha256(ascii((self._corpus, stamps)).encode()).hexdigest()

    def __iter__(self) -> Iterator[Row]:
        self.done_bytes = 0
        with closing(Posts()) as posts:
            for file in self._files:
                end = self.done_bytes + file.size
                yield from self._read(file, posts)
                self.done_bytes = end

    def _read(self, file: SourceFile, posts: Posts) -> Iterator[Row]:
        origin = Origin(file.path)
        start = self.done_bytes
        try:
            with file.path.open("rb") as raw:
                if not raw.peek(1):
                    yield origin.bad(0, "the file is empty")
                    return
                for count, row in enumerate((file.reader or posts.read)(read_lines(raw, file.path), origin)):
                    if count % _ROWS_PER_PROGRESS == 0 and not raw.closed:
                        self.done_bytes = start + min(raw.tell(), file.size)
                    if row:
                        yield posts.describe(row) if isinstance(row, Occurrence) else row
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or f"damaged gzip data ({error})"
            yield origin.bad(0, f"reading stopped: {cause}")
