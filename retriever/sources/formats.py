"""What kind of file a path holds, and which reader that gets."""

import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path

from ...errors import ForteError
from . import ntcir
from .header import HEAD_LINES
from .lines import Line, extension, read_lines
from .rows import Origin, Row

Reader = Callable[[Iterator[Line], Origin], Iterator[Row]]

EXPECTED = ".tex, .md, .ipynb, .html, .tsv, .csv, .jsonl or .txt files, or a MediaWiki or Stack Exchange dump"
# An index follows a document as it changes, where a table only ever adds to it.
DOCUMENTS = frozenset(["tex", "markdown", "notebook", "page", "wiki", "exchange"])

_EXTENSIONS = {
    "table": ".tsv .csv",
    "jsonl": ".jsonl .ndjson",
    "plain": ".txt",
    "page": ".html .htm .xhtml",
    "tex": ".tex .ltx",
    "markdown": ".md .markdown .qmd .rmd .mdx",
    "notebook": ".ipynb",
}
_KINDS = {name: kind for kind, names in _EXTENSIONS.items() for name in names.split()}
# Each is imported on first use, since the documents' parsers are slow to load.
_READERS = {
    "table": (".tables", "read_table"),
    "jsonl": (".jsonl", "read_jsonl"),
    "plain": (".plain", "read_plain"),
    "ntcir list": (".ntcir", "read_list"),
    "page": (".documents.html", "read_page"),
    "markdown": (".documents.markdown", "read_markdown"),
    "notebook": (".documents.markdown", "read_notebook"),
    "wiki": (".documents.dumps", "read_wiki"),
    "exchange": (".documents.dumps", "read_exchange"),
}
_SENTENCE = re.compile(r"(?<![\\\w])[^\W\d]{2,} [^\W\d]+ [^\W\d]{2,}")
_NOTES = ("readme", "license", "licence", "copying", "requirements", "robots", "cmakelists")


def reader_for(kind: str) -> Reader:
    """For any kind but `tex` and `posts`, whose files are not read alone."""
    module, name = _READERS["page" if kind == "ntcir page" else kind]
    reader: Callable[..., Iterator[Row]] = getattr(import_module(module, __package__), name)
    return partial(reader, ntcir=True) if kind == "ntcir page" else reader


def kind_of_named(path: Path, corpus: str | None) -> str:
    """The kind of a file that the user named, which must have one."""
    kind = _kind(path, corpus)
    if kind is None:
        raise ForteError(f"{path}: cannot read this kind of file; give {EXPECTED}")
    if corpus == "ntcir12" and kind == "plain":
        if any(map(ntcir.is_topic_line, _head(path) or [])):
            raise ForteError(f"{path}: holds topics, judgments or a run, not a list of `id latex` lines")
        return "ntcir list"
    return kind


def kind_of_found(path: Path, corpus: str | None) -> str | None:
    """The kind of a file met in a folder, or None if it is not a file of formulas."""
    kind = _kind(path, corpus)
    if (kind == "plain" and is_note(path)) or (corpus == "ntcir12" and kind in DOCUMENTS):
        return None
    if corpus == "ntcir12" and kind == "plain":
        head = _head(path)
        # A file that cannot be read is kept, so that it is reported.
        return "ntcir list" if head is None or any(map(ntcir.is_list_line, head)) else None
    return kind


def is_note(path: Path) -> bool:
    return path.name.lower().partition(".")[0] in _NOTES


def is_prose(path: Path) -> bool:
    lines = [line for line in _head(path) or [] if line.strip()]
    return 3 * sum(bool(_SENTENCE.search(line)) for line in lines) > len(lines)


def is_arqmath_table(path: Path) -> bool:
    return any(re.search("post.?id.*thread.?id", line, re.IGNORECASE) for line in _head(path) or [])


def _kind(path: Path, corpus: str | None) -> str | None:
    kind = _KINDS.get(extension(path))
    if extension(path) == ".xml":
        root = re.search(r"<(mediawiki|posts)[\s>]", "".join(_head(path) or []), re.IGNORECASE)
        return root and ("wiki" if root[1].lower() == "mediawiki" else "exchange")
    return "ntcir page" if (kind, corpus) == ("page", "ntcir12") else kind


def _head(path: Path) -> list[str] | None:
    try:
        with path.open("rb") as raw:
            return [text for _, text in islice(read_lines(raw, path), HEAD_LINES) if text]
    except (OSError, EOFError, zlib.error):
        return None
