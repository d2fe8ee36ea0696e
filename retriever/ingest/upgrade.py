"""An index's own rows and stamps, as the input of the index that will take its place."""

import hashlib
from collections.abc import Iterator

from ...errors import ForteError
from ..records import Occurrence
from ..stores.protocol import Store, Writer
from .feed import Feed
from .summary import Summary


class StoredRows(Feed):
    keeps_refused = True

    def __init__(self, store: Store) -> None:
        self._store = store
        self._done, self._total = 0, 1
        # An upgrade is resumed only from the same rows, or it would bring back those deleted meanwhile.
        self.fingerprint = self._fingerprint()

    def rows(self, writer: Writer) -> Iterator[Occurrence]:
        with self._store.snapshot() as snapshot:
            writer.stamp(snapshot.stamps())
            self._total = max(snapshot.totals().occurrences, 1)
            for row in snapshot.scan():
                self._done += 1
                yield row

    def share_done(self) -> float:
        return self._done / self._total

    def finish(self, writer: Writer, summary: Summary) -> None:
        # A cluster has no lock, so another writer may have been at work. What it wrote must not be lost.
        if self._fingerprint() != self.fingerprint:
            raise ForteError(
                f"{self._store.location} was changed during the upgrade, so it is left as it is; try again"
            )

    def _fingerprint(self) -> str:
        """A digest of all that is carried over."""
        with self._store.snapshot() as snapshot:
            described = snapshot.revision, snapshot.settings.weight, sorted(snapshot.stamps().items())
        return hashlib.sha256(ascii(described).encode()).hexdigest()
