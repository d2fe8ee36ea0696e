"""An index folder: a manifest that names the live generation, and a lock that admits one writer."""

import json
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock

from ....errors import ForteError
from ....files import write_atomically
from ..protocol import DEFAULT_LAYOUT, Layout, Settings
from .catalogue import NAME
from .generation import Generation
from .snapshot import EmbeddedSnapshot
from .writer import EmbeddedWriter

FORMAT = 1
_MANIFEST, _LOCK, _PREFIX = "forte-index.json", "forte-index.lock", "generation-"
_JOB = "job"  # in a generation that is being built, what it is built from


class EmbeddedStore:
    def __init__(self, folder: Path) -> None:
        self.location = str(folder)
        self._folder = folder.absolute()
        self._lock = Lock()
        self._live: Generation | None = None

    def exists(self) -> bool:
        with self._reporting():
            return self._live_name() is not None

    @contextmanager
    def snapshot(self) -> Iterator[EmbeddedSnapshot]:
        with self._reporting(), ExitStack() as stack:
            name = self._live_name()
            try:
                snapshot = stack.enter_context(self._generation(name).snapshot())
            except (ForteError, OSError, sqlite3.Error):
                if self._live_name() == name:
                    raise
                # It was replaced while it was being opened.
                snapshot = stack.enter_context(self._generation(self._live_name()).snapshot())
            yield snapshot

    @contextmanager
    def writer(
        self, fresh: Settings | None = None, layout: Layout = DEFAULT_LAYOUT, job: str = ""
    ) -> Iterator[EmbeddedWriter]:
        if layout != DEFAULT_LAYOUT:
            raise ForteError("shards and replicas are for an index on a server, not for one in a folder")
        with self._reporting(), self._exclusive():
            name = self._live_name()
            if fresh is None:
                live = self._generation(name)
                (live.folder / _JOB).unlink(missing_ok=True)  # It is no longer what that job alone made.
                self._sweep(next((mark.parent for mark in self._marks()), None))
                with live.writer() as writer:
                    yield writer
                return
            generation = self._draft(fresh, job)
            folder, resumable = generation.folder, (generation.folder / _JOB).exists()

            def after_commit() -> None:
                nonlocal resumable
                if job and not resumable:
                    write_atomically(folder / _JOB, job.encode())
                    resumable = True
                if name is None:  # With nothing to replace, each commit can be searched as it lands.
                    self._publish(folder.name)

            try:
                with generation.writer() as writer:
                    writer.after_commit = after_commit
                    yield writer
                self._publish(folder.name)
                (folder / _JOB).unlink(missing_ok=True)
            finally:
                self._sweep(folder if resumable else None)

    def _marks(self) -> list[Path]:
        return list(self._folder.glob(f"{_PREFIX}*/{_JOB}"))

    def _draft(self, settings: Settings, job: str) -> Generation:
        """The generation that this job left unfinished, or a new one. Any other job's goes."""
        for mark in self._marks():
            if mark.read_bytes() == job.encode():
                self._sweep(mark.parent)
                return Generation(mark.parent)
        self._sweep()
        try:
            return Generation.create(self._folder / (_PREFIX + secrets.token_hex(4)), settings)
        except BaseException:
            self._sweep()
            raise

    def close(self) -> None:
        with self._lock:
            if self._live is not None:
                self._live.close()
            self._live = None

    def _live_name(self) -> str | None:
        """None where an index could be made. A folder that holds anything else is an error."""
        path = self._folder / _MANIFEST
        if not path.is_file():
            ours = (_LOCK, _MANIFEST, _MANIFEST + ".tmp")
            if self._folder.is_file() or any(entry.name not in ours for entry in self._folder.glob("*")):
                raise ForteError(f"{self.location} is not a forte index: it exists, and has no {_MANIFEST}")
            return None
        try:
            manifest = json.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise ForteError(
                    f"{self.location} has index format {manifest['format']}, and this forte reads up to "
                    f"{FORMAT}; upgrade forte to use it"
                )
            name: str | None = manifest["generation"]
            if name is not None and not (name.startswith(_PREFIX) and name.removeprefix(_PREFIX).isalnum()):
                raise ValueError(f"{name!r} is not a generation")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ForteError(f"{path} is damaged: {error}") from error
        return name

    def _generation(self, name: str | None) -> Generation:
        if name is None:
            raise ForteError(f"there is no index at {self.location}; build one with `forte index`")
        with self._lock:
            if self._live is None or self._live.folder.name != name:
                self._live = Generation(self._folder / name)
            return self._live

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        from filelock import FileLock, Timeout  # Searching need not wait for it.

        self._live_name()  # Refuses another program's folder before anything is written in it.
        self._folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self._folder / _LOCK, timeout=0))
            except Timeout as error:
                raise ForteError(
                    f"{self.location} is being written by another process; wait for it to end"
                ) from error
            if not (self._folder / _MANIFEST).exists():
                self._publish(None)
            yield

    def _publish(self, generation: str | None) -> None:
        manifest = {"format": FORMAT, "generation": generation}
        write_atomically(self._folder / _MANIFEST, json.dumps(manifest).encode() + b"\n")

    def _sweep(self, spared: Path | None = None) -> None:
        """Remove the generations that were replaced, or never finished."""
        live = self._live_name()
        for folder in self._folder.glob(_PREFIX + "[0-9a-f]" * 8):
            if folder.name != live and folder != spared:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            path = self._folder / (self._live_name() or "") / NAME
            raise ForteError(f"{path} cannot be used: {error}") from error
        except OSError as error:
            raise ForteError(f"{error.filename or self.location}: {error.strerror or error}") from error
