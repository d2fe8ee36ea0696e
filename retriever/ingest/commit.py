"""Remove the documents and occurrences that came from a file or a folder."""

from ..source_paths import inside, source_names
from ..stores.protocol import Writer

_DELETED_AT_ONCE = 10_000


def delete_source(writer: Writer, source: str) -> int:
    """Remove the rows and stamps of a file or folder, and count the rows."""
    deleted = 0
    for name in source_names(source):
        # The stamps go first: after a crash, a stamp with no rows would pass for an unchanged document.
        writer.stamp({own: None for own in writer.stamps() if own == name or own.startswith(inside(name))})
        deleted += delete_rows(writer, name)
    return deleted


def delete_rows(writer: Writer, source: str) -> int:
    """Remove the rows whose source is `source` or lies inside it, with their documents; count the rows."""
    documents = writer.documents_from(source, inside(source))
    return writer.delete_documents(documents).occurrences + delete_loose_rows(writer, source)


def delete_loose_rows(writer: Writer, source: str) -> int:
    """The same, for the rows that are in no document."""
    deleted = 0
    while ids := writer.ids_from(source, inside(source), _DELETED_AT_ONCE):
        deleted += writer.delete(ids)
    return deleted
