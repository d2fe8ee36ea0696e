"""Keep an index in step with documents: read only those that changed, and forget those that are gone."""

import os
from collections.abc import Callable
from typing import NamedTuple

from ..records import Report
from ..sources import Sources
from ..stores.protocol import Writer
from . import indexing

_UNFINISHED = "~"  # before the stamp of a document whose rows may not all be stored yet


class Changes(NamedTuple):
    """In documents."""

    read: int = 0
    unchanged: int = 0
    removed: int = 0


def follow(writer: Writer, sources: Sources, add: Callable[[], Report]) -> tuple[Report, Changes]:
    """`add` stores the rows of `sources`, from which the unchanged documents are first left out."""
    recorded, stamps = writer.stamps(), sources.stamps()
    folders = tuple(folder.rstrip(os.sep) + os.sep for folder in sources.folders)
    missing = (source for source in recorded if source.startswith(folders) and source not in stamps)
    gone = list(filter(_is_gone, missing))
    changed = {source: stamp for source, stamp in stamps.items() if recorded.get(source) != stamp}
    stale = [
        source for source in changed if recorded.get(source) not in (None, _UNFINISHED + changed[source])
    ]
    for source in gone + stale:
        indexing.delete_rows(writer, source)
    writer.stamp(dict.fromkeys(gone) | {source: _UNFINISHED + stamp for source, stamp in changed.items()})
    sources.leave_out(stamps.keys() - changed.keys())
    report = add()
    # A document that could not be opened, or read to its end, is tried again next time.
    writer.stamp({source: stamp for source, stamp in changed.items() if source not in sources.faulty})
    return report, Changes(len(changed), len(stamps) - len(changed), len(gone))


def _is_gone(source: str) -> bool:
    """A file that merely cannot be seen, as in a folder that cannot be listed, is not."""
    try:
        os.lstat(source)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
