"""The first step of a write: find which of a feed's rows and documents the index lacks. It only reads."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..records import BadRow, Counts, Document, Draft, Occurrence, Record, Report, columns_of, fault_of
from .batches import Batch, Change, Edit, Part, batched
from .feed import Feed
from .fields import FieldTypes
from .mirror import FileRows, Mirror
from .stored import Stored

_TEXT_DIGITS = 24  # of a digest, which stand for its text alone


class _Unwritten(NamedTuple):
    """The latest version of a row or a document, in a batch that has not been committed."""

    source: str
    name: str  # of its document
    batch: int  # how many batches came before


class Comparison:
    """What a write is to do: `opening`, then each of `batches()`, then `closing()`.

    Batches may be read ahead of the commit. Their ids are remembered until `committed` hears of them.
    """

    def __init__(self, feed: Feed, index: Stored, on_skip: Callable[[BadRow], object]) -> None:
        self._feed, self._index, self._on_skip = feed, index, on_skip
        self._types = FieldTypes(index.field_types() | dict(feed.carried.field_types))
        self._mirror = Mirror(feed.sources, index) if isinstance(feed, FileRows) else None
        self.opening = self._mirror.opening if self._mirror else feed.carried
        self._rows: dict[str, _Unwritten] = {}
        self._documents: dict[str, _Unwritten] = {}
        self._made = self._committed = 0  # batches
        self._row_counts: Counter[str] = Counter()
        self._document_counts: Counter[str] = Counter()

    def batches(self) -> Iterator[Batch]:
        seen = 0
        for records, size in batched(self._good_records()):
            seen += len(records)
            new_types = self._types.learn(record.fields for record in records if record.fields)
            rows = self._changed_rows([record for record in records if isinstance(record, Occurrence)])
            changes = self._changes([record for record in records if not isinstance(record, Occurrence)])
            edit = self._mirror.take_edit() if self._mirror else Edit()
            self._made += 1
            yield Batch(
                edit._replace(field_types=new_types), rows, changes, size, (self._feed.share_done(), seen)
            )

    def closing(self) -> Sequence[Edit]:
        """What is left to do once every batch has been committed."""
        return self._mirror.closing() if self._mirror else ()

    def committed(self, part: Part) -> None:
        """Count the oldest batch, and forget its ids unless a later batch has them too."""
        for fault in part.faults:
            self._skip(fault)
        self._row_counts["added"] += len(part.rows)
        for change, encoded in zip(part.batch.changes, part.documents, strict=True):
            self._row_counts[change.outcome] += len(encoded.rows)
        documents = [change.document for change in part.batch.changes]
        for records, unwritten in (part.batch.rows, self._rows), (documents, self._documents):
            for id in {record.id for record in records}:
                if unwritten[id].batch == self._committed:
                    del unwritten[id]
        self._committed += 1

    def report(self, replaced: int) -> Report:
        """`replaced` is how many of the rows that came on their own took the place of another."""
        rows = self._row_counts.copy()
        rows.update(added=-replaced, replaced=replaced)
        report = Report(*Counts(**rows), records=Counts(**self._document_counts))
        return self._mirror.described(report) if self._mirror else report

    def _skip(self, row: BadRow) -> None:
        self._row_counts["skipped"] += 1
        self._on_skip(row)

    def _good_records(self) -> Iterator[Record]:
        for row in self._mirror.among(self._feed.rows) if self._mirror else self._feed.rows:
            if isinstance(row, BadRow):
                self._document_counts["skipped"] += self._feed.gives_documents
                self._skip(row)
            else:
                yield row

    def _is_read_again(self, record: Record) -> bool:
        return self._mirror is not None and self._mirror.is_read_again(record.source)

    def _changed_rows(self, rows: list[Occurrence]) -> list[Occurrence]:
        """The rows that the index does not hold already, so that a repeated command redoes nothing."""
        if not rows:
            return []
        # To hear of the rows that this same write put costs a cluster more requests.
        stored = self._index.get(
            [row.id for row in rows], with_new=bool(self._mirror and self._mirror.has_several)
        )
        changed = []
        for row in self._settled(rows):
            earlier = self._rows.get(row.id) or stored.get(row.id)
            # A stored row is about to go if its document is being replaced or, if it has none, its file.
            if earlier == row and not (
                row.owner in self._documents if row.owner else self._is_read_again(row)
            ):
                self._row_counts["unchanged"] += 1
                continue
            if self._mirror and earlier and earlier.source != row.source:
                self._mirror.id_taken(earlier.source, row)
            self._rows[row.id] = _Unwritten(row.source, row.document, self._made)
            changed.append(row)
        return changed

    def _settled(self, rows: list[Occurrence]) -> Iterator[Occurrence]:
        """The rows with their fields' types applied, and with no owner that this index lacks."""
        ids = list({row.owner for row in rows if row.owner and row.owner not in self._documents})
        held = self._index.held(ids) if ids else {}
        for row in rows:
            owner = row.owner and (self._documents.get(row.owner) or held.get(row.owner))
            if owner and (owner.source, owner.name) == (row.source, row.document):
                row = replace(row, fields={}) if row.fields else row
            elif row.owner or row.fields:
                fields, faults = self._types.fit(row.fields)
                for fault in faults:
                    self._on_skip(fault_of(row, f"{fault}; the formula is indexed without that field"))
                row = replace(row, owner="", fields=fields)
            yield row

    def _changes(self, documents: Sequence[Document | Draft]) -> list[Change]:
        """The documents that the index does not hold already. Only those are parsed."""
        stored = self._index.held([given.id for given in documents]) if documents else {}
        changes = {}
        for given in documents:
            digest, held = _digest(given), stored.get(given.id)
            earlier = self._documents.get(given.id) or held
            is_same = held is not None and earlier is held and held.digest == digest and held.is_whole
            outcome = "unchanged" if is_same else "replaced" if earlier else "added"
            # All the formulas of a changed file count as added, whichever sections have changed.
            of_rows = "added" if self._is_read_again(given) else outcome
            if held and is_same and held.line == given.line:
                if not isinstance(given, Draft) or given.has_formulas:
                    self._row_counts[of_rows] += held.formula_count
            elif document := self._read(given, digest):
                if self._mirror and earlier and earlier.source != given.source:
                    self._mirror.id_taken(earlier.source, given)
                same_text = held and held.digest[:_TEXT_DIGITS] == digest[:_TEXT_DIGITS]
                changes[given.id] = Change(document, of_rows, held.vector if held and same_text else None)
                self._documents[given.id] = _Unwritten(document.source, document.name, self._made)
            else:
                outcome = "skipped"
            self._document_counts[outcome] += 1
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
