"""Stream occurrences through the encoders into a store, on several cores if asked."""

import os
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from ...encoders.fields import Fields
from ...encoders.pool import EncoderPool
from ...errors import ForteError
from ..records import BadRow, Occurrence, Report, source_name
from ..stores.protocol import Writer

_BATCH = 1000
_DELETED_AT_ONCE = 10_000
# Most rows of a real collection repeat a recent spelling, which is then not encoded again.
_REMEMBERED = 1_000_000
_LONGEST_REMEMBERED = 1000


class _Batch(NamedTuple):
    rows: list[Occurrence]
    known: dict[str, Fields]
    texts: list[str]  # the spellings that are being encoded
    encoded: Callable[[], list[Fields | str]]


def add(
    writer: Writer,
    rows: Iterable[Occurrence | BadRow],
    on_skip: Callable[[BadRow], None],
    device: str,
    jobs: int,
) -> Report:
    tally: Counter[str] = Counter()
    recent: OrderedDict[str, Fields] = OrderedDict()
    pending: deque[_Batch] = deque()

    def skip(row: BadRow) -> None:
        tally["skipped"] += 1
        on_skip(row)

    def store(batch: _Batch) -> None:
        results = batch.known | dict(zip(batch.texts, batch.encoded(), strict=True))
        good = []
        for row in batch.rows:
            fields = results[row.formula]
            if isinstance(fields, str):
                skip(BadRow(row.source or row.id, row.line, fields))
                continue
            good.append((row, fields))
            if len(row.formula) <= _LONGEST_REMEMBERED:
                recent[row.formula] = fields
                recent.move_to_end(row.formula)
        while len(recent) > _REMEMBERED:
            recent.popitem(last=False)
        writer.put(good)
        tally["written"] += len(good)

    with closing(EncoderPool(writer.settings.models, device, jobs)) as pool:
        for batch in _batches(rows, skip):
            changed = _changed(batch, writer, {row.id for earlier in pending for row in earlier.rows})
            tally["unchanged"] += len(batch) - len(changed)
            known = {row.formula: recent[row.formula] for row in changed if row.formula in recent}
            texts = list(dict.fromkeys(row.formula for row in changed if row.formula not in known))
            pending.append(_Batch(changed, known, texts, pool.submit(texts)))
            if len(pending) > 2 * jobs:
                store(pending.popleft())
        while pending:
            store(pending.popleft())
    replaced = writer.replaced()
    return Report(tally["written"] - replaced, replaced, tally["unchanged"], tally["skipped"])


def delete_source(writer: Writer, source: str) -> int:
    """Files are recorded by their whole paths, but a program may have given its rows any source."""
    if not source:
        raise ForteError("the source to delete is empty")
    deleted = 0
    for name in dict.fromkeys(map(source_name, (source, os.path.abspath(source)))):  # noqa: PTH100
        deleted += delete_rows(writer, name)
        inside = name.rstrip(os.sep) + os.sep
        writer.stamp({own: None for own in writer.stamps() if own == name or own.startswith(inside)})
    return deleted


def delete_rows(writer: Writer, source: str) -> int:
    deleted = 0
    while ids := writer.ids_from(source, source.rstrip(os.sep) + os.sep, _DELETED_AT_ONCE):
        deleted += writer.delete(ids)
    return deleted


def _batches(
    rows: Iterable[Occurrence | BadRow], skip: Callable[[BadRow], None]
) -> Iterator[list[Occurrence]]:
    """Bounded in rows and in text, since one row of MathML can be a thousand times another."""
    batch: list[Occurrence] = []
    size = 0
    for row in rows:
        if isinstance(row, BadRow):
            skip(row)
            continue
        batch.append(row)
        size += len(row.formula)
        if len(batch) == _BATCH or size > _BATCH * _LONGEST_REMEMBERED:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _changed(batch: Sequence[Occurrence], writer: Writer, unwritten: set[str]) -> list[Occurrence]:
    """The rows that the store does not hold already, so that a repeated command redoes nothing."""
    stored = writer.get([row.id for row in batch])
    changed = []
    for row in batch:
        if row.id in unwritten or stored.get(row.id) != row:
            changed.append(row)
            unwritten.add(row.id)
    return changed
