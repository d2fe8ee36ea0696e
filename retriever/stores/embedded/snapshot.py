"""Search one commit: scan each of its segments, and keep the best rows of all."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....encoders.fields import Vector
from ....encoders.packing import distinct
from ....errors import ForteError
from ...filters import Filter
from ...ranking.paths import PathQuery
from ...records import Document, Occurrence
from ...threads import side_by_side
from ...values import FieldType
from ..protocol import DEFAULT_LAYOUT, MAX_DEPTH, Candidates, Listing, Located, Request, Settings, Totals
from . import nearest, postings
from .browsing import EmbeddedBrowser
from .catalogue import NAME, Catalogue
from .document_search import DocumentSearch
from .filtering import Memos, Selection
from .kept import KeptOccurrences
from .links import Marks
from .nearest import Bits, Shortlist
from .occurrences import Occurrences
from .path_scan import credits_of
from .postings import Integers
from .segment import Segment
from .selection import best, top_rows

# For this many hits, it pays to read the links, once for each commit, and to find occurrences through them.
_MANY = 500
_UNFILTERED = np.empty(0, bool)


class LiveSegment:
    """A segment as of one commit. `kept` marks the rows that a filter keeps, if there is one."""

    def __init__(self, segment: Segment, dead: Integers, kept: Marks | None = None) -> None:
        self.segment = segment
        self.dead = dead  # rows
        self.kept = kept

    def hide(self, scores: NDArray[Any]) -> None:
        """Set to zero the scores of the rows that a search must not see."""
        if self.kept is None:
            scores[self.dead] = 0
        else:
            scores *= self.kept

    def nearest(self, field: int, vector: Vector, probe: Bits, size: int) -> Shortlist:
        kept, segment = _UNFILTERED if self.kept is None else self.kept, self.segment
        return nearest.shortlist(
            probe, segment.signs[field], vector, segment.vectors[field], self.dead, kept, size
        )

    def rows_of(self, numbers: Integers) -> Integers:
        """The rows of those among the sorted numbers of live formulas that a search may see here."""
        rows = self.segment.rows_of(numbers)
        return rows if self.kept is None else rows[self.kept[rows]]

    def find(self, terms: Integers) -> tuple[Integers, Integers, Integers]:
        """Where each term's postings start and stop, and how many rows they name."""
        wanted, segment = terms.astype(np.uint32), self.segment
        slots = np.minimum(np.searchsorted(segment.terms, wanted), len(segment.terms) - 1)
        held = segment.terms[slots] == wanted
        starts, stops = (segment.posting_ends[at].astype(np.int64) for at in (slots, slots + held))
        return starts, stops, segment.frequencies[slots].astype(np.int64) * held

    def frequencies(self, terms: Integers) -> Integers:
        """Deleted formulas are left out, so that scores do not depend on an index's history."""
        starts, stops, counts = self.find(terms)
        if len(self.dead):
            counts -= postings.count_marked(starts, stops, self.segment.postings, self._is_dead)
        return counts

    def digest(self) -> int:
        """The sum of `key ^ number` over the live rows, in 64 bits."""
        return int((self.segment.keys ^ self.segment.numbers)[~self._is_dead].sum())

    @cached_property
    def _is_dead(self) -> NDArray[np.bool_]:
        marked = np.zeros(self.segment.entry.rows, bool)
        marked[self.dead] = True
        return marked


class EmbeddedSnapshot:
    layout = DEFAULT_LAYOUT

    def __init__(
        self,
        folder: Path,
        catalogue: Catalogue,
        segments: Sequence[LiveSegment],
        memos: Memos,
        settings: Settings,
    ) -> None:
        self.settings = catalogue.current(settings)
        self.revision = f"{folder.name}/{catalogue.state['commits']}"
        self._folder = folder
        self._catalogue = catalogue
        self._segments = segments
        self._keys = [live.segment.keys for live in segments]
        self._formulas = catalogue.state["formulas"]
        self._numbers: dict[int, int] = {}  # of the formulas that have been fetched, by key
        self._selection = Selection(catalogue.db, memos)
        self._occurrences: Occurrences | KeptOccurrences = catalogue.occurrences

    @cached_property
    def documents(self) -> DocumentSearch:
        model = self.settings.text_model
        return DocumentSearch(self._catalogue, self._selection, model.dimension if model else 0)

    @property
    def browser(self) -> EmbeddedBrowser:
        return EmbeddedBrowser(self._catalogue, self._selection)

    def fields(self) -> dict[str, FieldType]:
        types = self._selection.field_types()
        if self._selection.clauses:
            return {name: types[name] for name in types if self.browser.common_values(name, 1)}
        return types

    def restricted(self, filter: Filter) -> "EmbeddedSnapshot":
        if not filter:
            return self
        view = copy(self)
        vars(view).pop("documents", None)
        view._selection = selection = self._selection.narrowed(filter)
        view._occurrences = KeptOccurrences(self._catalogue, selection)
        view._segments = selection.own.get("segments", view._kept_segments)
        return view

    def _kept_segments(self) -> list[LiveSegment]:
        marks = self._selection.links.formulas_of(
            self._selection.documents, self._catalogue.state["numbered"]
        )
        return [
            LiveSegment(live.segment, live.dead, marks.take(live.segment.numbers, mode="clip"))
            for live in self._segments
        ]

    def totals(self) -> Totals:
        size = sum(live.segment.entry.bytes for live in self._segments)
        size += sum(path.stat().st_size for path in [self._folder / NAME, *self._folder.glob("model-*/*")])
        if isinstance(self._occurrences, KeptOccurrences):
            formulas = sum(int(live.kept.sum()) for live in self._segments if live.kept is not None)
            return Totals(formulas, self._occurrences.count(), size, self.documents.count())
        return Totals(
            self._formulas, self._catalogue.state["occurrences"], size, self._catalogue.state["documents"]
        )

    def frequencies(self, terms: Integers) -> tuple[int, Integers]:
        return self._formulas, sum((live.frequencies(terms) for live in self._segments), np.zeros_like(terms))

    def candidates(self, request: Request) -> Candidates:
        if not self._segments:
            return self._fields([])
        paths, vectors, depth, further = request
        size = nearest.shortlist_size(depth, self._formulas)
        probes = [(field, own, nearest.probe(own)) for field, own in enumerate(vectors) if own is not None]

        def scan_signs() -> list[list[Shortlist]]:
            return [[live.nearest(*probe, size) for live in self._segments] for probe in probes]

        by_paths, shortlists = side_by_side(
            lambda: [self._by_paths(own, depth) for own in (paths, *further) if own],
            scan_signs,
        )
        by_vectors = [self._by_vector(own, size, depth) for own in shortlists]
        lists = zip([np.empty(0, np.int64)] * len(self._segments), *by_paths, *by_vectors, strict=True)
        return self._fields([distinct(np.concatenate(found)) for found in lists])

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

    def explain(self, request: Request) -> str:
        raise ForteError("an index in a folder is sent no request; explain a query on an index on a server")

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Listing]:
        wanted = self._numbers_of(keys)
        found: dict[int, Listing] = {}
        if len(wanted) >= _MANY and not self._selection.clauses:
            serials = self._selection.by_formula.only_serials(np.fromiter(wanted.values(), np.int64))
            singles = np.argsort(serials)[np.count_nonzero(serials == 0) :]  # in the order of the table
            own_keys = np.fromiter(wanted, np.int64)[singles].tolist()
            found = self._catalogue.occurrences.of_singles(own_keys, serials[singles].tolist())
            wanted = dict(compress(wanted.items(), (serials == 0).tolist()))
        return found | self._occurrences.of_formulas(wanted, limit, per_visual_id=per_visual_id)

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        return self._occurrences.get(ids)

    def scan(self) -> Iterator[Occurrence]:
        return self._occurrences.scan()

    def get_documents(self, ids: Sequence[str]) -> dict[str, Document]:
        handles = np.array(list(self.documents.find(ids).values()), np.int64)
        return {own.id: own for own in self.documents.read(handles).values()}

    def scan_documents(self) -> Iterator[Document]:
        every = self._catalogue.documents.scan()
        return (own for own in every if self.documents.find([own.id])) if self._selection.clauses else every

    def field_types(self) -> dict[str, FieldType]:
        return self._catalogue.documents.field_types()

    def stamps(self) -> dict[str, str]:
        return self._catalogue.stamps()

    def verify(self) -> None:
        for live in self._segments:
            live.segment.verify()
        self._catalogue.verify(sum(live.digest() for live in self._segments))

    def _numbers_of(self, keys: Sequence[int]) -> dict[int, int]:
        self._numbers |= self._catalogue.numbers_of([key for key in keys if key not in self._numbers])
        return {key: self._numbers[key] for key in keys if key in self._numbers}

    def _by_paths(self, paths: PathQuery, depth: int) -> list[Integers]:
        credits, scores = credits_of(paths), []
        for live in self._segments:
            starts, stops, _ = live.find(paths.terms)
            scores.append(live.segment.paths.scores(paths, credits, starts, stops))
            live.hide(scores[-1])
        rows = top_rows(scores, depth)
        return best(rows, [own[some] for own, some in zip(scores, rows, strict=True)], self._keys, depth)

    def _by_vector(self, shortlists: Sequence[Shortlist], size: int, depth: int) -> list[Integers]:
        """The segments' shortlists are first cut to `size` together, so that their borders do not matter."""
        rows, rough, scores = zip(*shortlists, strict=True)
        if len(shortlists) > 1:
            slots = top_rows(rough, size)
            rows, scores = (tuple(map(np.take, own, slots)) for own in (rows, scores))
        return best(rows, scores, self._keys, depth)

    def _fields(self, chosen: Sequence[Integers]) -> Candidates:
        """Of these rows of each segment."""
        found = []
        for live, rows in zip(self._segments, chosen, strict=True):
            if len(rows):
                found.append(live.segment.fields(rows))
                self._numbers.update(
                    zip(found[-1].keys.tolist(), live.segment.numbers[rows].tolist(), strict=True)
                )
        return (
            Candidates.joined(*found)
            if found
            else Candidates.of([], [model.dimension for model in self.settings.models])
        )
