"""One commit of a folder's index, or as much of it as a filter keeps."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from ....encoders.fields import Vector
from ....encoders.packing import Integers, distinct
from ...filters import Clause
from ...ranking.candidates import Candidates
from ...ranking.pool import Listing, Located
from ...ranking.query import Query
from ...records import Document, Occurrence
from ...values import FieldType
from ..proposing import Request, StoredIndex
from ..protocol import DEFAULT_LAYOUT, MAX_DEPTH, Settings, Totals
from .browsing import EmbeddedBrowser
from .catalogue import NAME, Catalogue
from .document_search import DocumentSearch
from .filtering import Memos, Selection
from .listings import listings
from .live import ITEM_SHIFT, LiveSegment
from .nearest import nearest, share_to_read
from .path_scan import best_by_paths


class EmbeddedSnapshot(StoredIndex):
    layout, is_settled = DEFAULT_LAYOUT, True

    def __init__(
        self,
        folder: Path,
        catalogue: Catalogue,
        segments: Sequence[LiveSegment],
        memos: Memos,
        settings: Settings,
        centroids: Sequence[Vector],
        is_latest_format: bool,
    ) -> None:
        self.settings, self.is_latest_format = catalogue.current(settings), is_latest_format
        self.revision = f"{folder.name}/{catalogue.state['commits']}"
        self._folder, self._catalogue, self._segments, self._centroids = (
            folder,
            catalogue,
            segments,
            centroids,
        )
        self._numbers: dict[int, int] = {}  # of the formulas that have been fetched, by key
        self._selection = Selection(catalogue.db, memos)

    @cached_property
    def documents(self) -> DocumentSearch:
        model = self.settings.text_model
        return DocumentSearch(self._catalogue, self._selection, model.dimension if model else 0)

    @property
    def browser(self) -> EmbeddedBrowser:
        return EmbeddedBrowser(self._catalogue, self._selection)

    def fields(self) -> dict[str, FieldType]:
        types = self.field_types().items()
        return {
            name: type
            for name, type in types
            if not self._selection.clauses or self.browser.common_values(name, 1)
        }

    def restricted(self, clauses: tuple[Clause, ...]) -> "EmbeddedSnapshot":
        view = copy(self)
        vars(view).pop("documents", None)
        view._selection = selection = self._selection.narrowed(clauses)

        def segments() -> list[LiveSegment]:
            formulas = selection.links.formulas_of(selection.documents, self._catalogue.state["numbered"])
            return [live.keeping(formulas) for live in self._segments]

        view._segments = selection.memo.get("segments", segments)
        return view

    def totals(self) -> Totals:
        size = sum(live.segment.entry.bytes for live in self._segments)
        size += sum(path.stat().st_size for path in [self._folder / NAME, *self._folder.glob("model-*/*")])
        formulas, state = sum(live.visible for live in self._segments), self._catalogue.state
        if self._selection.clauses:
            return Totals(formulas, self._selection.count_occurrences(), size, self.documents.count())
        return Totals(formulas, state["occurrences"], size, state["documents"])

    def frequencies(self, terms: Integers) -> tuple[int, Integers]:
        frequencies = np.zeros_like(terms)
        for live in self._segments:
            live.add_frequencies(terms, frequencies)
        return self._catalogue.state["formulas"], frequencies

    def candidates(self, request: Request) -> Candidates:
        segments, depth = self._segments, request.depth
        if not (visible := sum(live.visible for live in segments)):
            return self._fields([])
        lists = [
            best_by_paths(segments, paths, depth, visible / self._catalogue.state["formulas"])
            for paths in request.paths
        ]
        for field, vector in enumerate(request.vectors):
            if vector is not None:
                parts = [
                    (live.segment.vector_fields[field], live.hidden, number << ITEM_SHIFT)
                    for number, live in enumerate(segments)
                ]
                lists.append(
                    nearest(
                        parts,
                        self._centroids[field],
                        vector,
                        depth,
                        share_to_read(depth, request.weight, visible),
                    )
                )
        items = distinct(np.concatenate([np.empty(0, np.int64), *lists]))
        ends = np.searchsorted(items, np.arange(len(segments) + 1) << ITEM_SHIFT).tolist()
        found = self._fields([items[start:stop] & (1 << ITEM_SHIFT) - 1 for start, stop in pairwise(ends)])
        if request.key is None or not request.paths or request.key in found.keys:
            return found
        return found.joined(self.fetch([request.key])) if self._catalogue.numbers_of([request.key]) else found

    def fetch(self, keys: Sequence[int]) -> Candidates:
        numbers = np.array(sorted(self._catalogue.numbers_of(keys).values()), np.int64)
        return self._fields([live.rows_of(numbers) for live in self._segments])

    def word_frequencies(self, stems: Sequence[str]) -> tuple[int, list[int]]:
        return self._catalogue.state["passages"], self._catalogue.passages.frequencies(stems)

    def occurrences_near(self, stems: Sequence[str], depth: int, keys: Sequence[int]) -> list[Located]:
        kept = self._selection.documents.tobytes() if self._selection.clauses else b""
        passages = self._catalogue.passages.best(stems, MAX_DEPTH if keys else depth, kept)
        occurrences = self._catalogue.occurrences
        return occurrences.in_passages(passages[:depth]) + occurrences.first_in_passages(
            passages[depth:], keys
        )

    def requests(self, query: Query) -> str:
        return ""

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Listing]:
        self._numbers |= self._catalogue.numbers_of([key for key in keys if key not in self._numbers])
        numbers = {key: self._numbers[key] for key in keys if key in self._numbers}
        return listings(self._catalogue, self._selection, numbers, limit, per_visual_id=per_visual_id)

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        return self._catalogue.occurrences.get(
            ids, self._selection.documents if self._selection.clauses else None
        )

    def scan(self) -> Iterator[Occurrence]:
        return self._catalogue.occurrences.scan()

    def get_documents(self, ids: Sequence[str]) -> dict[str, Document]:
        handles = np.array(list(self.documents.find(ids).values()), np.int64)
        return {document.id: document for document in self.documents.read(handles).values()}

    def scan_documents(self) -> Iterator[Document]:
        return self._catalogue.documents.scan()

    def field_types(self) -> dict[str, FieldType]:
        return self._catalogue.documents.field_types()

    def stamps(self) -> dict[str, str]:
        return self._catalogue.stamps()

    def verify(self) -> None:
        for live in self._segments:
            live.segment.verify()
        self._catalogue.verify(sum(live.digest() for live in self._segments))

    def _fields(self, chosen: Sequence[Integers]) -> Candidates:
        """Of these rows of each segment."""
        found = []
        for live, rows in zip(self._segments, chosen, strict=False):
            if len(rows):
                found.append(live.segment.fields(rows))
                self._numbers.update(
                    zip(found[-1].keys.tolist(), live.segment.numbers[rows].tolist(), strict=True)
                )
        dimensions = [model.dimension for model in self.settings.models]
        return Candidates.joined(*found) if found else Candidates.of([], dimensions)
