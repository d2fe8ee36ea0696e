"""Keep an index in step with files: read only the documents that changed, and forget those that are gone."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby

from ..records import BadRow, DocumentCounts, Occurrence, Record, Report, characters
from ..source_paths import inside
from ..sources import Sources
from ..stores.protocol import Writer
from .commit import delete_loose_rows, delete_rows
from .feed import Feed
from .stamps import State, compare

# A changed document's new rows wait in memory, up to this many characters, until it is known to be readable.
_HELD_CHARACTERS = 100_000_000
_ROW_CHARACTERS = 500  # counted for each row besides its text, for the objects that hold it
_UNKNOWN = State("", finished=False)

_KEPT = "not all of it could be read, so the index keeps the formulas that it had from it before"
_PARTLY_REPLACED = "it is too large to check first, so the index now holds only the part of it that was read"
_STRANDED = "it shared formulas with a file that has changed or gone; index it again to restore them"


class FileRows(Feed):
    """The rows of files. A document's rows replace all that it gave before, where a table's only add."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.fingerprint = sources.fingerprint()
        self._listed = sources.stamps()
        self.tracks_ids = len(self._listed) > 1
        self._states: dict[str, State] = {}  # of every document in the index
        self._to_read: set[str] = set()
        self._outdated: set[str] = set()
        self._removed = 0
        self._failures: dict[str, str] = {}  # the reason for each file whose reading failed
        self._document_of = lru_cache(1024)(self._find_document)

    def rows(self, writer: Writer) -> Iterator[Record | BadRow]:
        self._states = {source: State.parse(stamp) for source, stamp in writer.stamps().items()}
        changes = compare(self._states, self._listed, self._sources.folders, self._sources.faulty)
        self._to_read, outdated, gone, stranded = changes
        self._outdated, self._removed = set(outdated), len(gone)
        # Whatever is about to change is marked first, so that an interrupted write is done again.
        unfinished = {source: State(self._listed[source], finished=False) for source in self._to_read}
        self._record(writer, unfinished | dict.fromkeys(outdated | gone, _UNKNOWN))
        for source in gone:
            delete_rows(writer, source)
            del self._states[source]
        writer.stamp(dict.fromkeys(gone))
        yield from (BadRow(source, 0, _STRANDED) for source in stranded)
        self._sources.leave_out(self._listed.keys() - self._to_read)
        for document, rows in groupby(self._read(), lambda row: self._document_of(row.source)):
            if document in outdated:
                outdated.remove(document)
                yield from self._replacing(writer, document, rows)
            else:
                yield from rows
        for document in sorted(outdated):  # These gave no row at all.
            yield from self._replacing(writer, document, ())

    def share_done(self) -> float:
        return self._sources.done_bytes / max(self._sources.total_bytes, 1)

    def is_read_again(self, source: str) -> bool:
        return self._document_of(source) in self._outdated

    def id_taken(self, writer: Writer, old_source: str, new_source: str) -> None:
        loser, taker = self._document_of(old_source), self._document_of(new_source)
        if loser in self._states and taker in self._listed and loser != taker:
            state, entry = self._states[loser], (taker, self._listed[taker])
            if entry not in state.takers:
                self._record(writer, {loser: state._replace(takers=(*state.takers, entry))})

    def finish(self, writer: Writer, summary: Report) -> Report:
        # A document that could not be read to its end stays unfinished, and is tried again next time.
        read = self._to_read - self._sources.faulty
        self._record(writer, {own: State(self._listed[own], True, self._states[own].takers) for own in read})
        unchanged, failed = len(self._listed) - len(self._to_read), len(self._to_read) - len(read)
        return replace(
            summary,
            documents=DocumentCounts(len(read), unchanged, self._removed, failed),
            failures=self._failures,
            unread=self._sources.unread,
            without_formulas=self._sources.without_formulas,
        )

    def _read(self) -> Iterator[Record | BadRow]:
        for row in self._sources.records():
            if isinstance(row, BadRow):
                file = self._document_of(row.source) or row.source
                if file in self._sources.faulty:  # It is listed there just before the row that says why.
                    self._failures.setdefault(file, row.reason)
            yield row

    def _replacing(
        self, writer: Writer, document: str, rows: Iterable[Record | BadRow]
    ) -> Iterator[Record | BadRow]:
        """The new rows of a changed document. Its old rows go only once it has been read to its end."""
        rows, held, size = iter(rows), [], 0
        for row in rows:
            if isinstance(row, BadRow):
                yield row
                continue
            held.append(row)
            if (size := size + characters(row) + _ROW_CHARACTERS) > _HELD_CHARACTERS:
                break
        too_large = size > _HELD_CHARACTERS
        stale = set(writer.documents_from(document, inside(document)))
        if (
            not too_large
            and document in self._sources.faulty
            and (stale or writer.ids_from(document, inside(document), 1))
        ):
            yield BadRow(document, 0, _KEPT)
            return
        delete_loose_rows(writer, document)
        # Its sections and posts replace themselves one by one, so only those that it has lost are deleted.
        for row in chain(held, rows):
            if not isinstance(row, Occurrence | BadRow):
                stale.discard(row.id)
            yield row
        writer.delete_documents(sorted(stale))
        if too_large and document in self._sources.faulty:
            yield BadRow(document, 0, _PARTLY_REPLACED)

    def _record(self, writer: Writer, states: Mapping[str, State]) -> None:
        self._states |= states
        writer.stamp({source: str(state) for source, state in states.items()})

    def _find_document(self, source: str) -> str:
        """The document that has this source or, if it is an archive, holds it. Empty for a table."""
        while source and source not in self._states:
            source = source.rpartition(os.sep)[0]
        return source
