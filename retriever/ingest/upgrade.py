"""An index's own documents, rows and stamps, as the input of the index that will take its place."""

import hashlib
from collections.abc import Iterator
from itertools import chain

from ...errors import ForteError
from ..records import Record, Report
from ..stores.protocol import Store, Writer
from .feed import Feed


class StoredRows(Feed):
    keeps_refused = True

    def __init__(self, store: Store) -> None:
        self._store = store
        self._done, self._total = 0, 1
        # An upgrade is resumed only from the same rows, or it would bring back those deleted meanwhile.
        self.fingerprint = self._fingerprint()

    def rows(self, writer: Writer) -> Iterator[Record]:
        with self._store.snapshot() as snapshot:
            writer.stamp(snapshot.stamps())
            writer.add_fields(snapshot.field_types())
            totals = snapshot.totals()
            self._total = max(totals.documents + totals.occurrences, 1)
            # The documents come first and empty, and each occurrence then joins its own.
            for row in chain[Record](snapshot.scan_documents(), snapshot.scan()):
                self._done += 1
                yield row

    def share_done(self) -> float:
        return self._done / self._total

    def finish(self, writer: Writer, summary: Report) -> Report:
        # A cluster has no lock, so another writer may have been at work. What it wrote must not be lost.
        if self._fingerprint() != self.fingerprint:
            raise ForteError(
                f"{self._store.location} was changed during the upgrade, so it is left as it is; try again"
            )
        return summary

    def _fingerprint(self) -> str:
        """A digest of all that is carried over."""
        with self._store.snapshot() as snapshot:
            described = snapshot.revision, snapshot.settings.weight, sorted(snapshot.stamps().items())
        return hashlib.sha256(ascii(described).encode()).hexdigest()
