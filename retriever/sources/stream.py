"""One stream of rows over many files."""

import hashlib
import os
import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ..records import Occurrence, source_name
from .discovery import SourceFile, discover, source_file
from .documents import tex
from .formats import FORMATS, SHARED_VERSION, Project
from .lines import extension, read_bytes, read_lines
from .posts import Posts
from .rows import Origin, Row, Unreadable

_ROWS_PER_PROGRESS = 256


class Sources:
    """The rows of some files, folders or a named corpus, read as they are asked for.

    Every path is checked here, so a mistyped command fails before a build starts. After that
    nothing is raised: a fault in a row or a file is a `BadRow`, and reading goes on.
    """

    def __init__(self, paths: Sequence[Path], corpus: str | None = None) -> None:
        self._corpus = corpus
        unread: list[Path] = []
        self._files = discover(paths, corpus, unread)
        self._project = tex.Project([file.path for file in self._files if file.format.name == "tex"])
        self._add_included()
        self._projects: dict[str, Project] = {"tex": self._project}
        for format in {file.format for file in self._files if file.format.project} - {FORMATS["tex"]}:
            self._projects[format.name] = format.load()(
                [one.path for one in self._files if one.format == format]
            )
        self.folders = [source_name(os.path.abspath(path)) for path in paths if path.is_dir()]  # noqa: PTH100
        self.total_bytes = sum(file.size for file in self._files)
        self.done_bytes = 0
        self.faulty: set[str] = set()  # the files that could not be read to their ends
        self.without_formulas: list[str] = []  # the documents that were read and gave no formula
        self.unread: dict[str, list[str]] = {}  # the files passed over in folders, by extension ("" if none)
        for path in unread:
            self.unread.setdefault(extension(path), []).append(source_name(path))

    def fingerprint(self) -> str:
        """It changes when any of the files does."""
        stamps = [(str(file.path), self._stamp(file)) for file in self._files]
        return hashlib.sha256(ascii((self._corpus, stamps)).encode()).hexdigest()

    def stamps(self) -> dict[str, str]:
        """For each document, by its rows' `source`, a value that changes when its rows may."""
        return {source_name(file.path): self._stamp(file) for file in self._files if file.format.document}

    def leave_out(self, sources: Container[str]) -> None:
        self._files = [file for file in self._files if source_name(file.path) not in sources]
        self.total_bytes = sum(file.size for file in self._files)

    def __iter__(self) -> Iterator[Row]:
        self.done_bytes = 0
        self.without_formulas.clear()
        with closing(Posts()) as posts:
            for file in self._files:
                end = self.done_bytes + file.size
                yield from self._read(file, posts)
                self.done_bytes = end

    def _stamp(self, file: SourceFile) -> str:
        reader = f"{file.format.name}.{file.format.version}.{SHARED_VERSION}"
        project = self._projects.get(file.format.name)
        return f"{file.size}:{file.modified}:{reader}:{project.digest(file.path) if project else ''}"

    def _add_included(self) -> None:
        """A paper's main file stands for the files that it includes from its own folder or below."""
        known = {file.path for file in self._files}
        waiting = [(file.path, file.path.parent) for file in self._files if file.format.name == "tex"]
        for path, folder in waiting:
            for included in self._project.inputs(path):
                if included not in known and included.suffix == ".tex" and included.is_relative_to(folder):
                    known.add(included)
                    waiting.append((included, folder))
                    self._files.append(source_file(included, included.stat(), FORMATS["tex"]))

    def _read(self, file: SourceFile, posts: Posts) -> Iterator[Row]:
        origin = Origin(file.path)
        found = False
        try:
            for row in self._rows(file, origin, posts):
                found = found or isinstance(row, Occurrence)
                yield row
        except Unreadable as error:
            self.faulty.add(origin.source)
            yield origin.bad(*error.args)
        except Exception as error:  # Whatever goes wrong in one file must not end the build.
            self.faulty.add(origin.source)
            yield origin.bad(0, f"reading stopped: {_cause(error)}")
        else:
            if file.format.document and not found and not file.format.incidental:
                self.without_formulas.append(origin.source)

    def _rows(self, file: SourceFile, origin: Origin, posts: Posts) -> Iterator[Row]:
        start, format = self.done_bytes, file.format
        project = self._projects.get(format.name)
        reader = posts.read if format.name == "posts" else project.read if project else format.load()
        with file.path.open("rb") as raw:
            if not raw.peek(1):
                yield from [] if format.document else [origin.bad(0, "the file is empty")]
                return
            content = (read_bytes if format.binary else read_lines)(raw, file.path)
            for count, row in enumerate(reader(content, origin)):
                if count % _ROWS_PER_PROGRESS == 0 and not raw.closed:
                    self.done_bytes = start + min(raw.tell(), file.size)
                if row:
                    yield posts.describe(row) if isinstance(row, Occurrence) else row


def _cause(error: Exception) -> str:
    if isinstance(error, OSError | EOFError | zlib.error):
        return getattr(error, "strerror", None) or f"damaged compressed data ({error})"
    return f"forte failed on this file ({type(error).__name__}: {error})"
