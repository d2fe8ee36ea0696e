"""Remove the occurrences that came from a file or a folder."""

import os

from ..records import source_name
from ..stores.protocol import Writer

_DELETED_AT_ONCE = 10_000


def delete_source(writer: Writer, source: str) -> int:
    """Remove the rows and stamps of a file or folder, and count the rows.

    Files are recorded by their whole paths, but a program may have given its rows any source, so both
    the name as it is given and its whole path are tried.
    """
    whole = os.path.abspath(os.path.expanduser(source))  # noqa: PTH100, PTH111 (links are not followed)
    deleted = 0
    for name in dict.fromkeys(map(source_name, (source, whole))):
        # The stamps go first: after a crash, a stamp with no rows would pass for an unchanged document.
        writer.stamp({own: None for own in writer.stamps() if own == name or own.startswith(inside(name))})
        deleted += delete_rows(writer, name)
    return deleted


def delete_rows(writer: Writer, source: str) -> int:
    """Remove the rows whose source is `source` or lies inside it, and count them."""
    deleted = 0
    while ids := writer.ids_from(source, inside(source), _DELETED_AT_ONCE):
        deleted += writer.delete(ids)
    return deleted


def inside(source: str) -> str:
    """How the name of anything inside this folder or archive starts."""
    return source.rstrip(os.sep) + os.sep
