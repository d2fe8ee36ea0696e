"""Find which documents of a batch have changed, and read only those."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...encoders.fields import Vector
from ..records import BadRow, Document, Draft, columns_of, fault_of
from ..stores.protocol import Writer
from .feed import Feed
from .fields import FieldTypes

_TEXT_DIGITS = 24  # of a digest, which stand for its text alone


class Change(NamedTuple):
    """A document that is to be written."""

    document: Document
    outcome: str  # how its formulas are counted: added, replaced or unchanged
    vector: Vector | None  # the stored one, if the text is the same


class DocumentChanges:
    """Attributes:
    documents, rows: how many have been added, replaced or unchanged; and how many documents skipped.
    """

    def __init__(self, feed: Feed, writer: Writer, types: FieldTypes, skip: Callable[[BadRow], None]) -> None:
        self._feed, self._writer, self._types, self._skip = feed, writer, types, skip
        self.documents: Counter[str] = Counter()
        self.rows: Counter[str] = Counter()

    def among(self, batch: Sequence[Document | Draft], unwritten: dict[str, Document]) -> list[Change]:
        """`unwritten` holds the changed documents that the store has not yet been given, and gains these."""
        stored = self._writer.held([given.id for given in batch])
        self._types.learn(given.fields for given in batch)
        changes = {}
        for given in batch:
            digest, held = _digest(given), stored.get(given.id)
            earlier = unwritten.get(given.id) or held
            is_same = held is not None and earlier is held and held.digest == digest and held.is_whole
            outcome = "unchanged" if is_same else "replaced" if earlier else "added"
            # All the formulas of a changed file count as added, whichever sections have changed.
            of_rows = "added" if self._feed.is_read_again(given.source) else outcome
            if held and is_same and held.line == given.line:
                self.rows[of_rows] += held.formula_count * (
                    not isinstance(given, Draft) or given.has_formulas
                )
            elif document := self._read(given, digest):
                if earlier and earlier.source != given.source:
                    self._feed.id_taken(self._writer, earlier.source, given.source)
                same_text = held and held.digest[:_TEXT_DIGITS] == digest[:_TEXT_DIGITS]
                changes[given.id] = Change(document, of_rows, held.vector if held and same_text else None)
                unwritten[given.id] = document
            else:
                outcome = "skipped"
            self.documents[outcome] += 1
        return list(changes.values())

    def _read(self, given: Document | Draft, digest: str) -> Document | None:
        """None if it is refused. A document must not be stored without a field that a filter may rest on."""
        from ..sources.bodies import read_draft  # Searching need not wait for the readers.

        fields, reasons = self._types.fit(given.fields)
        if reasons:
            self._skip(fault_of(given, reasons[0]))
            return None
        document, faults = read_draft(given) if isinstance(given, Draft) else (given, [])
        for fault in faults:
            self._skip(fault)
        if document is None:
            return None
        occurrences = {row.id: replace(row, owner=document.id) for row in document.occurrences}
        return document._replace(fields=fields, digest=digest, occurrences=tuple(occurrences.values()))


def _digest(given: Document | Draft) -> str:
    """A digest of its text, and then one of all else but its line."""
    from ..sources.formats import BODY_VERSION

    text: Sequence[object]
    if isinstance(given, Draft):
        text = BODY_VERSION, given.title, given.inherited_title, given.body
        rest: list[object] = [given._replace(body="", fields=dict(given.fields), line=0)]
    elif given.digest:
        return given.digest
    else:
        text = given.title, given.text
        rest = [given._replace(text="", fields={}, occurrences=())]
        rest += [(columns_of(replace(row, context="")), row.position) for row in given.occurrences]
    parts = (json.dumps(part, sort_keys=True).encode() for part in (text, rest))
    return "".join(hashlib.blake2b(part, digest_size=_TEXT_DIGITS // 2).hexdigest() for part in parts)
