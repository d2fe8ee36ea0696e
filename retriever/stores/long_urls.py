"""A document's long URL is stored once. Its occurrences hold a mark, and get the URL when they are read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..records import Document, Occurrence

_LONGEST_COPIED = 300  # characters. A shorter one is copied, which spares a search the reading of documents.
_MARK = "\x01"

GetDocuments = Callable[[Sequence[str]], Mapping[str, Document]]


def without_urls(rows: list[Occurrence], get: GetDocuments) -> list[Occurrence]:
    """The rows as they are to be stored."""
    ids = {row.owner for row in rows if row.owner and len(row.url) > _LONGEST_COPIED}
    if not ids:
        return rows
    urls = {id: document.url for id, document in get(list(ids)).items() if id in ids}
    return [replace(row, url=_MARK) if row.url == urls.get(row.owner) else row for row in rows]


def with_urls(rows: list[Occurrence], get: GetDocuments) -> list[Occurrence]:
    """The rows as they were given. One whose document has just been deleted has no URL."""
    ids = {row.owner for row in rows if row.url == _MARK and row.owner}
    if not ids:
        return rows
    urls = dict.fromkeys(ids, "") | {id: document.url for id, document in get(list(ids)).items()}
    return [replace(row, url=urls[row.owner]) if row.url == _MARK and row.owner else row for row in rows]
