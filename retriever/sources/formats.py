"""Which reader a file gets."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from ...errors import ForteError
from . import ntcir
from .header import HEAD_LINES
from .jsonl import read_jsonl
from .lines import Line, extension, read_lines
from .plain import read_plain
from .rows import Origin, Row
from .tables import read_table

Reader = Callable[[Iterator[Line], Origin], Iterator[Row]]

KINDS = ".tsv, .csv, .jsonl, .txt or .html files, plain or gzipped"
_PAGES = (".html", ".htm", ".xhtml")
_READERS: dict[str, Reader] = {
    ".tsv": read_table,
    ".csv": read_table,
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".txt": read_plain,
}
_NOTES = ("readme", "license", "licence", "copying")


def reader_for_named(path: Path, corpus: str | None) -> Reader:
    """The reader for a file that the user named, which must have one."""
    reader = _by_extension(path, corpus)
    if reader is None:
        raise ForteError(f"{path}: cannot read this kind of file; give {KINDS}")
    if corpus == "ntcir12" and reader is read_plain:
        if any(map(ntcir.is_topic_line, _head(path) or [])):
            raise ForteError(f"{path}: holds topics, judgments or a run, not a list of `id latex` lines")
        return ntcir.read_list
    return reader


def reader_for_found(path: Path, corpus: str | None) -> Reader | None:
    """The reader for a file met in a folder, or None if it is not a file of formulas."""
    reader = _by_extension(path, corpus)
    if reader is read_plain and path.name.lower().partition(".")[0] in _NOTES:
        return None
    if corpus == "ntcir12" and reader is read_plain:
        head = _head(path)
        # A file that cannot be read is kept, so that it is reported.
        return ntcir.read_list if head is None or any(map(ntcir.is_list_line, head)) else None
    return reader


def _by_extension(path: Path, corpus: str | None) -> Reader | None:
    kind = extension(path)
    if kind in _PAGES:
        return _read_ntcir_page if corpus == "ntcir12" else _read_other_page
    return _READERS.get(kind)


def _read_page(lines: Iterator[Line], origin: Origin, *, ntcir: bool) -> Iterator[Row]:
    from .pages import read_page  # Only pages pay for importing lxml.

    return read_page(lines, origin, ntcir=ntcir)


_read_ntcir_page = partial(_read_page, ntcir=True)
_read_other_page = partial(_read_page, ntcir=False)


def _head(path: Path) -> list[str] | None:
    try:
        with path.open("rb") as raw:
            return [text for _, text in islice(read_lines(raw, path), HEAD_LINES) if text]
    except (OSError, EOFError, zlib.error):
        return None
