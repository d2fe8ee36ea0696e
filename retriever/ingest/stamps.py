"""What an index records of each document, and which documents must therefore be read or removed."""

import json
import os
import stat
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..source_paths import inside

_UNFINISHED = "~"


class State(NamedTuple):
    """A document as the index holds it. A store keeps this as one string, which it calls a stamp."""

    stamp: str  # of the version that its rows come from; empty if that is not known
    finished: bool = True  # all of those rows are stored
    # Two documents can give the same ids, as a file does under a link's name, or two dumps of one wiki. The
    # later then owns those rows. These are the documents that took rows from this one, with their stamps.
    takers: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, text: str) -> "State":
        stamp, _, takers = text.partition("\n")
        pairs = tuple(json.loads(takers).items()) if takers else ()
        return cls(stamp.removeprefix(_UNFINISHED), not stamp.startswith(_UNFINISHED), pairs)

    def __str__(self) -> str:
        takers = f"\n{json.dumps(dict(self.takers))}" if self.takers else ""
        return f"{'' if self.finished else _UNFINISHED}{self.stamp}{takers}"


class Changes(NamedTuple):
    """Documents, by their sources."""

    to_read: set[str]
    outdated: set[str]  # those of `to_read` whose stored rows come from another version
    gone: set[str]
    stranded: list[str]  # not listed now, yet about to lose the rows that another document took from them


def compare(
    recorded: Mapping[str, State], listed: Mapping[str, str], folders: Iterable[str], unopened: Iterable[str]
) -> Changes:
    """What has changed between the `recorded` documents and the stamps of those `listed` now.

    Only a document inside one of `folders` can be gone, since no other was looked for. Nor is one
    that lies in a folder or archive that is `unopened`, since it could not be looked for.
    """
    searched, hidden = tuple(map(inside, folders)), tuple(map(inside, unopened))
    unlisted = [
        own for own in recorded.keys() - listed if own.startswith(searched) and not own.startswith(hidden)
    ]
    gone = set(filter(_is_gone, unlisted))
    if len(gone) < len(unlisted):  # A file that is now listed under another name is gone under this one.
        real = set(map(os.path.realpath, listed))
        gone.update(source for source in unlisted if os.path.realpath(source) in real)
    outdated = {source for source in listed.keys() & recorded if recorded[source].stamp != listed[source]}
    after = {source: state.stamp for source, state in recorded.items() if source not in gone} | dict(listed)
    whole = {
        source
        for source, state in recorded.items()
        if state.finished and all(after.get(taker) == stamp for taker, stamp in state.takers)
    }
    removed = gone | outdated
    stranded = [
        source
        for source, state in recorded.items()
        if source not in listed and source not in gone and any(taker in removed for taker, _ in state.takers)
    ]
    return Changes((listed.keys() - whole) | outdated, outdated, gone, stranded)


def _is_gone(source: str) -> bool:
    """A file that merely cannot be seen, as in a folder that cannot be listed, is not gone."""
    try:
        return not stat.S_ISREG(os.stat(source).st_mode)  # noqa: PTH116
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
