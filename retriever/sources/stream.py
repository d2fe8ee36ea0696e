"""One stream of rows over many files."""

import hashlib
import os
import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ..records import Occurrence, source_name
from .discovery import SourceFile, discover, source_file
from .documents.pieces import Unreadable
from .documents.tex import Project
from .formats import DOCUMENTS, reader_for
from .lines import read_lines
from .posts import Posts
from .rows import Origin, Row

_ROWS_PER_PROGRESS = 256
_PROSE = "this looks like prose, so it is skipped; name it as a source to read it as a formula a line"


class Sources:
    """The rows of some files, folders or a named corpus, read as they are asked for.

    Every path is checked here, so a mistyped command fails before a build starts. After that
    nothing is raised: a fault in a row or a file is a `BadRow`, and reading goes on.
    """

    def __init__(self, paths: Sequence[Path], corpus: str | None = None) -> None:
        self._corpus = corpus
        self._files = discover(paths, corpus)
        self._project = Project([file.path for file in self._files if file.kind == "tex"])
        self._add_included()
        self.folders = [source_name(os.path.abspath(path)) for path in paths if path.is_dir()]  # noqa: PTH100
        self.total_bytes = sum(file.size for file in self._files)
        self.done_bytes = 0
        self.faulty: set[str] = set()  # the files that could not be read to their ends

    def fingerprint(self) -> str:
        """It changes when any of the files does."""
        stamps = [(str(file.path), self._stamp(file)) for file in self._files]
        return hashlib.sha256(ascii((self._corpus, stamps)).encode()).hexdigest()

    def stamps(self) -> dict[str, str]:
        """For each document, by its rows' `source`, a value that changes when its rows may."""
        return {source_name(file.path): self._stamp(file) for file in self._files if file.kind in DOCUMENTS}

    def leave_out(self, sources: Container[str]) -> None:
        self._files = [file for file in self._files if source_name(file.path) not in sources]
        self.total_bytes = sum(file.size for file in self._files)

    def __iter__(self) -> Iterator[Row]:
        self.done_bytes = 0
        with closing(Posts()) as posts:
            for file in self._files:
                end = self.done_bytes + file.size
                yield from self._read(file, posts)
                self.done_bytes = end

    def _stamp(self, file: SourceFile) -> str:
        return f"{file.size}:{file.modified}:{self._project.digest(file.path)}"

    def _add_included(self) -> None:
        """A paper's main file stands for the files that it includes from its own folder or below."""
        known = {file.path for file in self._files}
        waiting = [(file.path, file.path.parent) for file in self._files if file.kind == "tex"]
        for path, folder in waiting:
            for included in self._project.inputs(path):
                if included not in known and included.suffix == ".tex" and included.is_relative_to(folder):
                    known.add(included)
                    waiting.append((included, folder))
                    self._files.append(source_file(included, included.stat(), "tex"))

    def _read(self, file: SourceFile, posts: Posts) -> Iterator[Row]:
        origin = Origin(file.path)
        start = self.done_bytes
        if file.kind == "prose":
            yield origin.bad(0, _PROSE)
            return
        reader = posts.read if file.kind == "posts" else self._project.read if file.kind == "tex" else None
        try:
            with file.path.open("rb") as raw:
                if not raw.peek(1):
                    yield from [] if file.kind in DOCUMENTS else [origin.bad(0, "the file is empty")]
                    return
                for count, row in enumerate(
                    (reader or reader_for(file.kind))(read_lines(raw, file.path), origin)
                ):
                    if count % _ROWS_PER_PROGRESS == 0 and not raw.closed:
                        self.done_bytes = start + min(raw.tell(), file.size)
                    if row:
                        yield posts.describe(row) if isinstance(row, Occurrence) else row
        except Unreadable as error:
            yield origin.bad(*error.args)
        except (OSError, EOFError, zlib.error) as error:
            self.faulty.add(origin.source)
            cause = getattr(error, "strerror", None) or f"damaged compressed data ({error})"
            yield origin.bad(0, f"reading stopped: {cause}")
