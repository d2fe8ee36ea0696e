"""An index's own documents, rows and stamps, as the input of the index that will take its place."""

import hashlib
from collections.abc import Iterator
from itertools import chain

from ...errors import ForteError
from ..records import Record
from ..stores.protocol import Snapshot, Store
from .batches import Edit
from .feed import Feed


class StoredRows(Feed):
    keeps_refused = True

    def __init__(self, store: Store) -> None:
        super().__init__(self._scan())
        self._store, self._done = store, 0
        with store.snapshot() as snapshot:
            # An upgrade is resumed only from the same rows, or it would bring back those deleted meanwhile.
            self.fingerprint = _fingerprint(snapshot)
            self.carried = Edit(snapshot.stamps(), field_types=snapshot.field_types())
            self._totals = snapshot.totals()

    def share_done(self) -> float:
        return self._done / max(self._totals.documents + self._totals.occurrences, 1)

    def check(self) -> None:
        # A cluster has no lock, so another writer may have been at work. What it wrote must not be lost.
        with self._store.snapshot() as snapshot:
            is_changed = _fingerprint(snapshot) != self.fingerprint
        if is_changed:
            raise ForteError(
                f"{self._store.location} was changed during the upgrade, so it is left as it is; try again"
            )

    def _scan(self) -> Iterator[Record]:
        with self._store.snapshot() as snapshot:
            # The documents come first and empty, and each occurrence then joins its own.
            for row in chain[Record](snapshot.scan_documents(), snapshot.scan()):
                self._done += 1
                yield row


def _fingerprint(snapshot: Snapshot) -> str:
    """A digest of all that is carried over."""
    described = snapshot.revision, snapshot.settings.weight, sorted(snapshot.stamps().items())
    return hashlib.sha256(ascii(described).encode()).hexdigest()
