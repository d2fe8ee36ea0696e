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
from ..retriever.decoding import UNDECODED, decoded

FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """A file's text, gzipped or not, with every line end as a newline."""
    with reporting("read", path):
        content = Path(path).read_bytes()
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ForteError(f"{path}: damaged gzip file ({error})") from error
    text = decoded(content)
    if fault := re.search(f"[\0{UNDECODED}]", text):
        line = text.count("\n", 0, fault.start()) + 1
        raise ForteError(f"{path}:{line}: not text, or not in the encoding of the rest; save it all as UTF-8")
    return text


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
