"""Cut what a writer is given into batches of bounded size, since one row can be a million times another."""

from collections.abc import Iterable, Iterator

from ...encoders.fields import Fields
from ..records import Occurrence, characters

Row = tuple[Occurrence, Fields]

BATCH_BYTES = 16 << 20


def batches(rows: Iterable[Row]) -> Iterator[tuple[list[Row], int]]:
    """Each batch, with about how many bytes it takes to store. A shared passage counts once."""
    batch: list[Row] = []
    size, context = 0, ""
    for row in rows:
        occurrence, fields = row
        size += characters(occurrence) + fields.tree.nbytes + fields.written.nbytes
        size -= len(context) * (occurrence.context == context)
        context = occurrence.context
        batch.append(row)
        if size >= BATCH_BYTES:
            yield batch, size
            batch, size = [], 0
    if batch:
        yield batch, size
