"""The text files that hold topics, runs and judgments: lines in, lines out."""

import gzip
import math
import os
import re
import secrets
import shutil
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from ..errors import ForteError

FilePath = str | os.PathLike[str]

_BREAKS_A_COLUMN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def escape(id: str) -> str:
    """Percent-encode whitespace and control characters, so that an id fills one column."""
    return _BREAKS_A_COLUMN.sub(lambda found: quote(found[0], errors="surrogatepass"), id)


def canonical(id: str) -> str:
    """The form in which ids are compared. Some judged NTCIR-12 ids are in NFD."""
    return unicodedata.normalize("NFC", escape(id))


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
    """Numbered lines, without the blank ones and the comments."""
    for number, line in enumerate(text.split("\n"), start=1):
        # Joining files with cat leaves byte-order marks in the middle.
        line = line.removeprefix("\ufeff")
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line


def read_columns(
    path: FilePath, names: Sequence[str], numeric: str, headings: Collection[str]
) -> Iterator[tuple[int, list[str], float]]:
    """Each row's line number, its cells, and the value in the column that `numeric` names.

    A row with one of `headings` in that column is a header, and is skipped.
    """
    position = names.index(numeric)
    for number, line in content_lines(read_text(path)):
        cells = _split(line, len(names))
        if len(cells) != len(names):
            raise ForteError(
                f"{path}:{number}: expected {len(names)} columns separated by tabs or spaces "
                f"({', '.join(names)}), found {len(cells)}; start a title with #"
            )
        cell = cells[position]
        if heading(cell) in headings:
            continue
        try:
            value = float(cell)
        except ValueError:
            value = math.nan
        if math.isnan(value):
            raise ForteError(f"{path}:{number}: the {numeric} {cell!r} is not a number such as 2 or 2.0")
        yield number, cells, value


def heading(cell: str) -> str:
    """A column's name without its case, spacing and quotation marks: `"Topic ID"` is `topicid`."""
    return re.sub(r'[\s_"-]', "", cell.lower())


def unquote_cell(cell: str) -> str:
    """Undo the quotation marks that a spreadsheet puts around a cell."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def write_lines(path: FilePath, lines: Iterable[str]) -> int:
    """Write all of the lines or none, and count them. The path is checked before the first is drawn."""
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".forte-{secrets.token_hex(6)}.tmp"
    with _reporting("write", path):
        stream = _open_stream(Path(path))
        file = stream or temporary.open("xb")
    try:
        # Drawn outside `_reporting`, so that a fault of the search is not blamed on the file.
        drawn = [f"{line}\n" for line in lines]
        content = "".join(drawn).encode()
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
    return len(drawn)


def _split(line: str, count: int) -> list[str]:
    # Tabs come first, since between them a cell may hold spaces.
    cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
    if len(cells) != count:
        cells = re.split(r"[ \t]+", line.strip())
    return [unquote_cell(cell) for cell in cells] if '"' in line else cells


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
        raise  # A reader such as head has had enough, which is no fault to report.
    except OSError as error:
        raise ForteError(f"{path}: cannot {verb} the file: {error.strerror or error}") from error
