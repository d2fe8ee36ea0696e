"""Keep an index in step with files. Only this decides which files are read again, and what is removed."""

import json
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple

from ..records import BadRow, DocumentCounts, Occurrence, Record, Report, characters
from ..source_paths import inside
from .batches import Edit, Removal
from .feed import Feed
from .stored import Stored

if TYPE_CHECKING:
    from ..sources import Sources

# A changed file's new rows wait in memory, up to this many characters, until it is known to be readable.
_HELD_CHARACTERS = 100_000_000
_ROW_CHARACTERS = 500  # counted for each row besides its text, for the objects that hold it
_UNFINISHED = "~"

_KEPT = "not all of it could be read, so the index keeps the formulas that it had from it before"
_PARTLY_REPLACED = "it is too large to check first, so the index now holds only the part of it that was read"
_STRANDED = "it shared formulas with a file that has changed or gone; index it again to restore them"


class FileRows(Feed):
    """The rows of files. Those of a file with a stamp replace all that it gave before; a table's only add."""

    def __init__(self, sources: "Sources") -> None:
        super().__init__(sources.records())
        self.sources, self.fingerprint = sources, sources.fingerprint()

    def share_done(self) -> float:
        return self.sources.done_bytes / max(self.sources.total_bytes, 1)


class State(NamedTuple):
    """A file as the index holds it. A store keeps this as one string, which it calls a stamp."""

    stamp: str  # of the version that its rows come from; empty if that is not known
    finished: bool = True  # all of those rows are stored
    # Two files can give the same ids, as one does under a link's name, or two dumps of one wiki. The
    # later then owns those rows. These are the files that took rows from this one, with their stamps.
    takers: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, text: str) -> "State":
        stamp, _, takers = text.partition("\n")
        pairs = tuple(json.loads(takers).items()) if takers else ()
        return cls(stamp.removeprefix(_UNFINISHED), not stamp.startswith(_UNFINISHED), pairs)

    def __str__(self) -> str:
        takers = f"\n{json.dumps(dict(self.takers))}" if self.takers else ""
        return f"{'' if self.finished else _UNFINISHED}{self.stamp}{takers}"


class Mirror:
    """Compares the files that have stamps with the index.

    It changes nothing itself: what it decides is in `opening`, `take_edit` and `closing`.
    """

    def __init__(self, sources: "Sources", index: Stored) -> None:
        self._sources, self._index = sources, index
        self._listed = listed = sources.stamps()
        self.has_several = len(listed) > 1  # so one file may take ids from another
        recorded = {file: State.parse(stamp) for file, stamp in index.stamps().items()}
        self._gone = _gone(recorded.keys() - listed, listed, sources)
        self._states = {file: state for file, state in recorded.items() if file not in self._gone}
        # The files whose stored rows come from another version.
        self._outdated = {file for file in listed.keys() & recorded if recorded[file].stamp != listed[file]}
        after = {file: state.stamp for file, state in self._states.items()} | listed
        whole = {
            file
            for file, state in recorded.items()
            if state.finished and all(after.get(taker) == stamp for taker, stamp in state.takers)
        }
        self._to_read = (listed.keys() - whole) | self._outdated
        sources.leave_out(listed.keys() - self._to_read)
        removed = self._gone | self._outdated
        # These are not listed now, yet are about to lose the rows that another file took from them.
        self._stranded = [
            file
            for file, state in self._states.items()
            if file not in listed and any(taker in removed for taker, _ in state.takers)
        ]
        # Whatever is about to change is marked first, so that an interrupted write is done again.
        marks = {
            file: State("" if file in removed else listed[file], False) for file in self._to_read | removed
        }
        self._states |= {file: marks[file] for file in self._to_read}
        self.opening = Edit({file: str(mark) for file, mark in marks.items()}, [*map(Removal, self._gone)])
        self._stamps: dict[str, str | None] = dict.fromkeys(self._gone)
        self._removals: list[Removal] = []
        self._lost: dict[
            str, set[str]
        ] = {}  # the stored documents that each changed file has not given again
        self._failures: dict[str, str] = {}  # the reason for each file whose reading failed
        self._file_of = lru_cache(1024)(self._find_file)

    def among(self, rows: Iterable[Record | BadRow]) -> Iterator[Record | BadRow]:
        """Those of the sources' rows that are to be written, and warnings."""
        yield from (BadRow(file, 0, _STRANDED) for file in self._stranded)
        waiting = set(self._outdated)
        for file, group in groupby(map(self._noted, rows), lambda row: self._file_of(row.source)):
            is_first = file in waiting
            waiting.discard(file)
            for row in self._replacing(file, group) if is_first else group:
                if file in self._lost and not isinstance(row, Occurrence | BadRow):
                    self._lost[file].discard(row.id)
                yield row
        for file in sorted(waiting):  # These gave no row at all.
            yield from self._replacing(file, ())

    def is_read_again(self, source: str) -> bool:
        """Whether all that came from this source is being replaced."""
        return self._file_of(source) in self._outdated

    def id_taken(self, old_source: str, record: Record) -> None:
        """Note that `record` is to replace one from `old_source` that has its id."""
        loser, taker = self._file_of(old_source), self._file_of(record.source)
        if loser and taker in self._listed and loser != taker and record.id not in self._lost.get(loser, ()):
            state, entry = self._states[loser], (taker, self._listed[taker])
            if entry not in state.takers:
                self._states[loser] = state = state._replace(takers=(*state.takers, entry))
                self._stamps[loser] = str(state)

    def take_edit(self) -> Edit:
        """What has been decided since the last call. It must be done before any row that has come since."""
        edit = Edit(self._stamps, self._removals)
        self._stamps, self._removals = {}, []
        return edit

    def closing(self) -> tuple[Edit, Edit]:
        """The last removals, and then the stamps that say that the work is done."""
        self._removals += [Removal(file, False, ids) for file, ids in self._lost.items() if ids]
        # A file that could not be read to its end stays unfinished, and is tried again next time.
        read = self._to_read - self._sources.faulty
        stamps = {file: str(State(self._listed[file], True, self._states[file].takers)) for file in read}
        return self.take_edit(), Edit(stamps)

    def described(self, report: Report) -> Report:
        """The report with what became of the files."""
        failed, unchanged = len(self._to_read & self._sources.faulty), len(self._listed) - len(self._to_read)
        return replace(
            report,
            documents=DocumentCounts(len(self._to_read) - failed, unchanged, len(self._gone), failed),
            failures=self._failures,
            unread=self._sources.unread,
            without_formulas=self._sources.without_formulas,
        )

    def _noted(self, row: Record | BadRow) -> Record | BadRow:
        if isinstance(row, BadRow):
            file = self._file_of(row.source) or row.source
            if file in self._sources.faulty:  # It is listed there just before the row that says why.
                self._failures.setdefault(file, row.reason)
        return row

    def _replacing(self, file: str, rows: Iterable[Record | BadRow]) -> Iterator[Record | BadRow]:
        """The new rows of a changed file. Its old rows go only once it has been read to its end."""
        rows, held, size = iter(rows), [], 0
        for row in rows:
            if isinstance(row, BadRow):
                yield row
                continue
            held.append(row)
            if (size := size + characters(row) + _ROW_CHARACTERS) > _HELD_CHARACTERS:
                break
        too_large = size > _HELD_CHARACTERS
        documents = set(self._index.documents_from(file, inside(file)))
        is_cut_short = not too_large and file in self._sources.faulty
        if is_cut_short and (documents or self._index.ids_from(file, inside(file), 1)):
            yield BadRow(file, 0, _KEPT)
            return
        # Its sections and posts replace themselves one by one, so only those that it has lost are removed.
        self._removals.append(Removal(file, documents=()))
        self._lost[file] = documents
        yield from chain(held, rows)
        if too_large and file in self._sources.faulty:
            yield BadRow(file, 0, _PARTLY_REPLACED)

    def _find_file(self, source: str) -> str:
        """The mirrored file that is this source or, as an archive, holds it. Empty for a table."""
        while source and source not in self._states:
            source = source.rpartition(os.sep)[0]
        return source


def _gone(unlisted: Iterable[str], listed: Mapping[str, str], sources: "Sources") -> set[str]:
    """Which of the files that the index records, and that are not listed now, no longer exist.

    Only one inside a folder that was given can be gone, since no other was looked for. Nor is one that
    lies in a folder or archive that could not be opened.
    """
    searched, hidden = tuple(map(inside, sources.folders)), tuple(map(inside, sources.faulty))
    missed = [file for file in unlisted if file.startswith(searched) and not file.startswith(hidden)]
    gone = set(filter(_is_gone, missed))
    if len(gone) < len(missed):  # A file that is now listed under another name is gone under this one.
        real = set(map(os.path.realpath, listed))
        gone.update(file for file in missed if os.path.realpath(file) in real)
    return gone


def _is_gone(source: str) -> bool:
    """A file that merely cannot be seen, as in a folder that cannot be listed, is not gone."""
    try:
        return not stat.S_ISREG(os.stat(source).st_mode)  # noqa: PTH116
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
