"""Carry out a plan: stream its rows through the encoders into the store."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ...encoders import pool
from ...encoders.fields import Fields, Vector
from ...encoders.texts import DocumentEncoder
from ..records import BadRow, Counts, Document, Occurrence, Record, Report, fault_of
from ..stores.batches import Row
from ..stores.documents import Encoded, Held
from ..stores.protocol import Store, Writer
from ..stores.settings import check_versions
from .batches import Batch, batched
from .documents import Change, DocumentChanges
from .feed import Feed
from .fields import FieldTypes
from .plan import Plan
from .spellings import SpellingCache
from .summary import CommandCounter, NothingRead

OnSkip = Callable[[BadRow], object]
OnProgress = Callable[[float, int], object]  # with the share of the input that is done, and the rows so far

# Batches that are read ahead, so that the workers have enough to do while a commit or a merge is made.
_PENDING, _PENDING_A_JOB = 50, 6
_PENDING_CHARACTERS = 50_000_000  # in the batches that wait for a worker, however many workers there are
_KEPT = "it is kept, but only its id or its words will find it"

_Results = dict[str, Fields | str]  # each spelling's fields, or the reason that it has none


class WriteOptions(NamedTuple):
    on_skip: OnSkip
    on_progress: OnProgress | None = None
    device: str = "auto"
    jobs: int = 1


class _Pending(NamedTuple):
    """The changed rows or documents of a batch, while their formulas are being encoded."""

    rows: list[Occurrence]
    changes: list[Change]
    characters: int
    cached: dict[str, Fields]
    borrowed: dict[str, _Results]  # where an earlier batch will leave each spelling that it has too
    spellings: list[str]  # all the others
    encoded: Callable[[], pool.Encoded]  # waits for their fields
    results: _Results  # gets those fields when the batch is put


def apply(plan: Plan, store: Store, options: WriteOptions) -> Report:
    """Write what `plan` says to `store`. An error keeps what was committed, and never swaps an index out."""
    with store.writer(plan.fresh, plan.layout, plan.job) as writer:
        check_versions(writer.settings)
        with closing(pool.EncoderPool(writer.settings.models, options.device, options.jobs)) as encoders:
            summary = _Write(plan.feed, writer, encoders, options).run()
        summary = plan.feed.finish(writer, summary)
        if plan.needs_rows and not summary.good_rows:
            raise NothingRead(summary)
    return summary


class _Write:
    """Reads the next batches while workers encode the earlier ones, and puts them in the order given."""

    def __init__(self, feed: Feed, writer: Writer, encoders: pool.EncoderPool, options: WriteOptions) -> None:
        self._feed, self._writer, self._pool, self._options = feed, writer, encoders, options
        self._cache = SpellingCache(writer.fetch)
        self._commands = CommandCounter()
        self._types = FieldTypes(writer)
        self._changes = DocumentChanges(feed, writer, self._types, self._skip)
        self._pending: deque[_Pending] = deque()
        # What the pending batches hold: each id's last row or document, and the spellings being encoded.
        self._rows: dict[str, Occurrence] = {}
        self._batch_of: dict[str, list[Occurrence]] = {}  # the rows that each of `_rows` came with
        self._documents: dict[str, Document] = {}
        self._encoding: dict[str, _Results] = {}
        self._most_pending = 2 if options.jobs == 1 else _PENDING + _PENDING_A_JOB * options.jobs
        self._written = self._unchanged = self._skipped = 0

    def run(self) -> Report:
        seen, reached = (
            0,
            deque[tuple[float, int]](),
        )  # the share read and the rows seen, at each pending batch

        def put_oldest() -> None:
            self._put(self._pending.popleft())
            progress = reached.popleft()
            if self._options.on_progress:
                self._options.on_progress(*progress)

        for batch in batched(self._good(self._feed.rows(self._writer))):
            self._pending.append(self._submit(batch))
            seen += len(batch.rows) + len(batch.documents)
            reached.append((self._feed.share_done(), seen))
            while (
                len(self._pending) > self._most_pending
                or sum(own.characters for own in self._pending) > _PENDING_CHARACTERS
            ):
                put_oldest()
        while self._pending:
            put_oldest()
        replaced, rows = self._writer.replaced(), self._changes.rows
        rows.update(added=self._written - replaced, replaced=replaced, unchanged=self._unchanged)
        return Report(
            *Counts(**rows, skipped=self._skipped),
            records=Counts(**self._changes.documents),
            unknown_commands=self._commands.commonest(),
        )

    def _good(self, rows: Iterable[Record | BadRow]) -> Iterator[Record]:
        for row in rows:
            if isinstance(row, BadRow):
                self._skip(row)
            else:
                yield row

    def _skip(self, row: BadRow) -> None:
        self._skipped += 1
        self._options.on_skip(row)

    def _submit(self, batch: Batch) -> _Pending:
        changes = self._changes.among(batch.documents, self._documents) if batch.documents else []
        rows = self._changed(self._settled(batch.rows)) if batch.rows else []
        spellings = dict.fromkeys(
            row.formula for row in chain(rows, *(own.document.occurrences for own in changes))
        )
        cached = self._cache.among(spellings)
        borrowed = {own: self._encoding[own] for own in spellings if own in self._encoding}
        new, results = [own for own in spellings if own not in cached and own not in borrowed], _Results()
        self._encoding.update(dict.fromkeys(new, results))
        return _Pending(
            rows, changes, batch.characters, cached, borrowed, new, self._pool.submit(new), results
        )

    def _settled(self, rows: list[Occurrence]) -> list[Occurrence]:
        """The rows with their fields' types applied, and with no owner that this index lacks."""
        special = [at for at, row in enumerate(rows) if row.owner or row.fields]
        named = {rows[at].owner for at in special} - {""}
        ids = [own for own in named if own not in self._documents]
        owners: dict[str, Held | Document] = {**(self._writer.held(ids) if ids else {})}
        owners |= {own: self._documents[own] for own in named if own in self._documents}
        self._types.learn(rows[at].fields for at in special)
        for at in special:
            row = rows[at]
            fields, faults = self._types.fit(row.fields)
            for fault in faults:
                self._options.on_skip(fault_of(row, f"{fault}; the formula is indexed without that field"))
            owner = owners.get(row.owner)
            belongs = owner and (owner.source, owner.name) == (row.source, row.document)
            rows[at] = replace(row, fields={}) if belongs else replace(row, owner="", fields=fields)
        return rows

    def _changed(self, rows: list[Occurrence]) -> list[Occurrence]:
        """The rows that the store does not hold already, so that a repeated command redoes nothing.

        A pending document is about to be replaced, and to lose what it holds.
        """
        stored = self._writer.get([row.id for row in rows], own=self._feed.tracks_ids)
        unwritten, changed = self._rows, list[Occurrence]()
        for row in rows:
            earlier = unwritten.get(row.id) or stored.get(row.id)
            if earlier == row and row.id not in unwritten and row.owner not in self._documents:
                self._unchanged += 1
                continue
            if earlier and earlier.source != row.source:
                self._feed.id_taken(self._writer, earlier.source, row.source)
            unwritten[row.id], self._batch_of[row.id] = row, changed
            changed.append(row)
        return changed

    def _put(self, pending: _Pending) -> None:
        results = pending.results
        results.update(zip(pending.spellings, pending.encoded(), strict=True))
        self._cache.update((text, fields) for text, fields in results.items() if isinstance(fields, Fields))
        encoded = results | pending.cached | {text: own[text] for text, own in pending.borrowed.items()}
        self._release(pending)
        good = self._with_fields(pending.rows, encoded)
        self._writer.put(good)
        self._written += len(good)
        documents = []
        for (document, outcome, _), vector in zip(
            pending.changes, self._vectors(pending.changes), strict=True
        ):
            rows = self._with_fields(document.occurrences, encoded)
            self._changes.rows[outcome] += len(rows)
            count = document.formula_count or len(rows)  # An upgrade gives the occurrences later.
            documents.append(Encoded(document._replace(occurrences=(), formula_count=count), rows, vector))
        if documents:
            self._writer.put_documents(documents)

    def _release(self, pending: _Pending) -> None:
        """Forget what this batch holds, unless a later one has the same id."""
        for spelling in pending.spellings:
            del self._encoding[spelling]
        for row in pending.rows:
            if self._batch_of.get(row.id) is pending.rows:
                del self._rows[row.id], self._batch_of[row.id]
        for document, _, _ in pending.changes:
            if self._documents.get(document.id) is document:
                del self._documents[document.id]

    def _with_fields(self, rows: Iterable[Occurrence], encoded: Mapping[str, Fields | str]) -> list[Row]:
        good = []
        for row in rows:
            fields = encoded[row.formula]
            if isinstance(fields, Fields):
                self._commands.add(fields.unknown, row)
                good.append((row, fields))
            elif self._feed.keeps_refused:
                self._skip(fault_of(row, f"{fields}; {_KEPT}"))
                good.append((row, self._stand_in(row.formula)))
            else:
                self._skip(fault_of(row, fields))
        return good

    def _vectors(self, changes: list[Change]) -> list[Vector | None]:
        """The vector of each document's text, if the index has a text encoder and that finds anything."""
        new = [own.document for own in changes if own.vector is None]
        if not new or self._text_encoder is None:
            return [own.vector for own in changes]
        made = iter(self._text_encoder.encode([f"{own.title}\n{own.text}".strip() for own in new]))
        vectors = [next(made) if own.vector is None else own.vector for own in changes]
        return [vector if vector.any() else None for vector in vectors]

    @cached_property
    def _text_encoder(self) -> DocumentEncoder | None:
        model = self._writer.settings.text_model
        return model and DocumentEncoder(model, self._options.device, self._options.jobs)

    def _stand_in(self, spelling: str) -> Fields:
        """Fields for a formula that has no tree: those of a symbol that is made from its spelling."""
        digest = hashlib.blake2b(spelling.encode(), digest_size=8).digest()
        name = "".join(chr(ord("a") + byte % 26) for byte in digest)
        [fields] = self._pool.submit([rf"\text{{unreadable{name}}}"])()
        assert isinstance(fields, Fields)
        return fields
