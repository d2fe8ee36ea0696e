"""Read and write the lines of the text files that hold topics, runs and judgments."""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import ForteError
from ..files import reporting
from ..outputs import new_file

FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """A UTF-8 file, gzipped or not, with every line end as a newline."""
    with reporting("read", path):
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
    with new_file(Path(path)) as file:
        ended = [f"{line}\n" for line in lines]
        content = "".join(ended).encode()
        file.write(gzip.compress(content, mtime=0) if Path(path).suffix == ".gz" else content)
    return len(ended)
