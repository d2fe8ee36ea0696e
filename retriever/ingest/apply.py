"""Carry out a plan: stream its rows through the encoders into the store."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from ...encoders.fields import Fields
from ...encoders.pool import Encoded, EncoderPool
from ..records import BadRow, Occurrence
from ..stores.protocol import Store, Writer
from ..stores.settings import check_versions
from .batches import Batch, SpellingCache, batched
from .feed import Feed
from .plan import Plan
from .summary import CommandCounter, NothingRead, Summary

OnSkip = Callable[[BadRow], object]
OnProgress = Callable[[float, int], object]  # with the share of the input that is done, and the rows so far

_PENDING_CHARACTERS = 50_000_000  # in the batches that wait for a worker, however many workers there are
_KEPT = "it is kept, but only its id or its words will find it"


class WriteOptions(NamedTuple):
    on_skip: OnSkip
    on_progress: OnProgress | None = None
    device: str = "auto"
    jobs: int = 1


class _Pending(NamedTuple):
    """The changed rows of a batch, while their formulas are being encoded."""

    batch: Batch
    cached: dict[str, Fields]
    spellings: list[str]  # those that were not in the cache
    encoded: Callable[[], Encoded]  # waits for their fields


def apply(plan: Plan, store: Store, options: WriteOptions) -> Summary:
    """Write what `plan` says to `store`. An error keeps what was committed, and never swaps an index out."""
    with store.writer(plan.fresh, plan.layout, plan.job) as writer:
        check_versions(writer.settings)
        with closing(EncoderPool(writer.settings.models, options.device, options.jobs)) as pool:
            summary = _Write(plan.feed, writer, pool, options).run()
        plan.feed.finish(writer, summary)
        if plan.needs_rows and not summary.good_rows:
            raise NothingRead(summary)
    return summary


class _Write:
    """Reads the next batches while workers encode the earlier ones, and puts them in the order given."""

    def __init__(self, feed: Feed, writer: Writer, pool: EncoderPool, options: WriteOptions) -> None:
        self._feed, self._writer, self._pool, self._options = feed, writer, pool, options
        self._cache = SpellingCache()
        self._commands = CommandCounter()
        self._pending: deque[_Pending] = deque()
        self._written = self._unchanged = self._skipped = 0

    def run(self) -> Summary:
        seen = 0
        for batch in batched(self._good(self._feed.rows(self._writer))):
            self._pending.append(self._submit(batch._replace(rows=self._changed(batch.rows))))
            while (
                len(self._pending) > 2 * self._options.jobs
                or sum(own.batch.characters for own in self._pending) > _PENDING_CHARACTERS
            ):
                self._put(self._pending.popleft())
            seen += len(batch.rows)
            if self._options.on_progress:
                self._options.on_progress(self._feed.share_done(), seen)
        while self._pending:
            self._put(self._pending.popleft())
        replaced = self._writer.replaced()
        summary = Summary(self._written - replaced, replaced, self._unchanged, self._skipped)
        summary.unknown_commands = self._commands.commonest()
        return summary

    def _good(self, rows: Iterable[Occurrence | BadRow]) -> Iterator[Occurrence]:
        for row in rows:
            if isinstance(row, BadRow):
                self._skip(row)
            else:
                yield row

    def _skip(self, row: BadRow) -> None:
        self._skipped += 1
        self._options.on_skip(row)

    def _changed(self, rows: list[Occurrence]) -> list[Occurrence]:
        """The rows that the store does not hold already, so that a repeated command redoes nothing."""
        stored = self._writer.get([row.id for row in rows], own=self._feed.tracks_ids)
        unwritten = {row.id: row for earlier in self._pending for row in earlier.batch.rows}
        changed = []
        for row in rows:
            earlier = unwritten.get(row.id) or stored.get(row.id)
            if earlier == row and row.id not in unwritten and stored[row.id].position == row.position:
                self._unchanged += 1
                continue
            if earlier and earlier.source != row.source:
                self._feed.id_taken(self._writer, earlier.source, row.source)
            unwritten[row.id] = row
            changed.append(row)
        return changed

    def _submit(self, batch: Batch) -> _Pending:
        spellings = dict.fromkeys(row.formula for row in batch.rows)
        cached = self._cache.among(spellings)
        new = [spelling for spelling in spellings if spelling not in cached]
        return _Pending(batch, cached, new, self._pool.submit(new))

    def _put(self, pending: _Pending) -> None:
        encoded = dict(zip(pending.spellings, pending.encoded(), strict=True))
        self._cache.update((text, fields) for text, fields in encoded.items() if isinstance(fields, Fields))
        encoded |= pending.cached
        good = []
        for row in pending.batch.rows:
            fields = encoded[row.formula]
            if isinstance(fields, Fields):
                self._commands.add(fields.unknown, row)
                good.append((row, fields))
            elif self._feed.keeps_refused:
                self._skip(BadRow(row.source or row.id, row.line, f"{fields}; {_KEPT}"))
                good.append((row, self._stand_in(row.formula)))
            else:
                self._skip(BadRow(row.source or row.id, row.line, fields))
        self._writer.put(good)
        self._written += len(good)

    def _stand_in(self, spelling: str) -> Fields:
        """Fields for a formula that has no tree: those of a symbol that is made from its spelling."""
        digest = hashlib.blake2b(spelling.encode(), digest_size=8).digest()
        name = "".join(chr(ord("a") + byte % 26) for byte in digest)
        [fields] = self._pool.submit([rf"\text{{unreadable{name}}}"])()
        assert isinstance(fields, Fields)
        return fields
