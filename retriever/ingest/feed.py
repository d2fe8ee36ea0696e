"""Where the rows of a write come from."""

from collections.abc import Iterable, Iterator

from ..records import BadRow, Record, Report
from ..stores.protocol import Writer


class Feed:
    """Rows that a program gives. Subclasses read files, or an older index, and keep the stamps in step."""

    # Whether a formula that the parser refuses is stored all the same, since there may be no other copy.
    keeps_refused = False
    # Whether `id_taken` must hear of rows that this same write put, which costs a cluster more requests.
    tracks_ids = False
    # It changes whenever the rows may. Without one, an interrupted replacement cannot be resumed.
    fingerprint = ""

    def __init__(self, rows: Iterable[Record | BadRow] = ()) -> None:
        self._rows = rows

    def rows(self, writer: Writer) -> Iterator[Record | BadRow]:
        """The rows to write. Asking for the next may first remove what it replaces."""
        yield from self._rows

    def share_done(self) -> float:
        """How much of the input has been read, from 0 to 1."""
        return 0.0

    def is_read_again(self, source: str) -> bool:
        """Whether all that came from this source is being replaced."""
        return False

    def id_taken(self, writer: Writer, old_source: str, new_source: str) -> None:
        """Called before a row from `new_source` replaces one from `old_source` that has its id."""

    def finish(self, writer: Writer, summary: Report) -> Report:
        """Called once every row has been put. It may add to `summary`."""
        return summary
