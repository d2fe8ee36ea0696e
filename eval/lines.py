"""Read and write the lines of the text files that hold topics, runs and judgments."""

import gzip
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import ForteError

FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """A UTF-8 file, gzipped or not, with every line end as a newline."""
    with _reporting("read", path):
        content = Path(path).read_bytes()
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        text = content.decode("utf-8-sig")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ForteError(f"{path}: damaged gzip file ({error})") from error
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].splitlines())
        raise ForteError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from error
    if "\0" in text:
        raise ForteError(f"{path}: not UTF-8 text (it holds NUL bytes); save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, without blank ones, comments, or a spreadsheet's `sep=;`."""
    for number, line in enumerate(text.split("\n"), start=1):
        # Joining files with cat leaves byte-order marks in the middle.
        line = line.removeprefix("\ufeff")
        if line.strip() and not line.lstrip().startswith("#") and not re.fullmatch("sep=.", line):
            yield number, line + "\n"


def write_lines(path: FilePath, lines: Iterable[str]) -> int:
    """Write all of the lines or none, and count them. A bad path fails before `lines` is iterated."""
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".forte-{secrets.token_hex(6)}.tmp"
    with _reporting("write", path):
        stream = _open_stream(Path(path))
        file = stream or temporary.open("xb")
    try:
        # Iterated outside `_reporting`, so that a fault of the search is not blamed on the file.
        ended = [f"{line}\n" for line in lines]
        content = "".join(ended).encode()
        with _reporting("write", path):
            with file:
                file.write(gzip.compress(content, mtime=0) if Path(path).suffix == ".gz" else content)
            if stream is None:
                if target.exists():
                    shutil.copymode(target, temporary)
                temporary.replace(target)
    finally:
        file.close()
        if stream is None:
            temporary.unlink(missing_ok=True)
    return len(ended)


def _open_stream(path: Path) -> BinaryIO | None:
    """Open an output that must not be replaced, such as a pipe. None means an ordinary file."""
    if not path.exists():
        return None
    for descriptor in (1, 2):
        # Redirected, /dev/stdout looks like any file; sharing the descriptor keeps `>>` appending.
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return os.fdopen(os.dup(descriptor), "wb")
    file = path.open("ab")  # Fails for a folder or a read-only file, and truncates nothing.
    if not path.is_file():
        return file
    file.close()
    return None


@contextmanager
def _reporting(verb: str, path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # A reader such as `head` closed the pipe, which needs no message.
    except OSError as error:
        raise ForteError(f"{path}: cannot {verb} the file: {error.strerror or error}") from error
