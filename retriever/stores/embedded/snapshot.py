"""Search one commit: scan each of its segments, and keep the best rows of all."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....encoders.fields import Vector
from ....errors import ForteError
from ...ranking.paths import PathQuery
from ...records import Occurrence
from ...threads import side_by_side
from ..protocol import DEFAULT_LAYOUT, Candidates, Listing, Request, Settings, Totals, WordMatch
from . import nearest, postings
from .catalogue import NAME, Catalogue
from .postings import Integers
from .segment import Segment
from .selection import best, top_rows


class LiveSegment:
    """A segment as of one commit."""

    def __init__(self, segment: Segment, dead: Integers) -> None:
        self.segment = segment
        self.dead = dead  # rows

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

    @cached_property
    def _is_dead(self) -> NDArray[np.bool_]:
        marked = np.zeros(self.segment.entry.rows, bool)
        marked[self.dead] = True
        return marked


class EmbeddedSnapshot:
    layout = DEFAULT_LAYOUT

    def __init__(
        self, folder: Path, catalogue: Catalogue, parts: Sequence[LiveSegment], settings: Settings
    ) -> None:
        weight = catalogue.weight()
        self.settings = settings if weight is None else settings._replace(weight=weight)
        self._folder = folder
        self._catalogue = catalogue
        self._parts = parts
        self._keys = [part.segment.keys for part in parts]
        self._formulas = sum(part.segment.entry.rows - len(part.dead) for part in parts)
        self._numbers: dict[int, int] = {}  # of the formulas that have been fetched, by key

    def totals(self) -> Totals:
        size = sum(stamp.size for part in self._parts for stamp in part.segment.entry.files.values())
        size += sum(path.stat().st_size for path in [self._folder / NAME, *self._folder.glob("model-*/*")])
        return Totals(self._formulas, self._catalogue.occurrences.count(), size)

    def frequencies(self, terms: Integers) -> tuple[int, Integers]:
        return self._formulas, sum((part.frequencies(terms) for part in self._parts), np.zeros_like(terms))

    def candidates(self, request: Request) -> Candidates:
        if not self._parts:
            return self._fields([])
        paths, vectors, depth = request
        by_paths, by_vectors = side_by_side(
            lambda: [self._by_paths(paths, depth)] if paths else [],
            lambda: [self._by_vector(field, vector, depth) for field, vector in enumerate(vectors)],
        )
        lists = zip(*by_paths, *by_vectors, strict=True)
        return self._fields([np.unique(np.concatenate(found)) for found in lists])

    def fetch(self, keys: Sequence[int]) -> Candidates:
        numbers = np.array(sorted(self._catalogue.numbers_of(keys).values()), np.int64)
        return self._fields([part.segment.rows_of(numbers) for part in self._parts])

    def word_matches(self, text: str, depth: int, keys: Sequence[int]) -> dict[int, WordMatch]:
        return self._catalogue.occurrences.word_matches(text, depth, keys)

    def explain(self, request: Request) -> str:
        raise ForteError("an index in a folder is sent no request; explain a query on an index on a server")

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Listing]:
        self._numbers |= self._catalogue.numbers_of([key for key in keys if key not in self._numbers])
        wanted = {self._numbers[key]: key for key in keys if key in self._numbers}
        found = self._catalogue.occurrences.of_formulas(list(wanted), limit, per_visual_id=per_visual_id)
        return dict(zip(wanted.values(), found.values(), strict=True))

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        return self._catalogue.occurrences.get(ids)

    def scan(self) -> Iterator[Occurrence]:
        return self._catalogue.occurrences.scan()

    def stamps(self) -> dict[str, str]:
        return self._catalogue.stamps()

    def verify(self) -> None:
        for part in self._parts:
            Segment(
                self._folder,
                part.segment.entry,
                [model.dimension for model in self.settings.models],
                verify=True,
            )
        self._catalogue.verify(self._formulas)

    def _by_paths(self, paths: PathQuery, depth: int) -> list[Integers]:
        credits, scores = postings.credits_of(paths), []
        for part in self._parts:
            starts, stops, _ = part.find(paths.terms)
            scores.append(
                postings.path_scores(
                    paths, credits, starts, stops, part.segment.postings, part.segment.lengths
                )
            )
            scores[-1][part.dead] = 0
        rows = top_rows(scores, depth)
        return best(rows, [own[some] for own, some in zip(scores, rows, strict=True)], self._keys, depth)

    def _by_vector(self, field: int, vector: Vector, depth: int) -> list[Integers]:
        probe, rough = nearest.probe(vector), []
        for part in self._parts:
            rough.append(nearest.agreements(probe, part.segment.signs[field]))
            rough[-1][part.dead] = 0
        rows = top_rows(rough, nearest.shortlist_size(depth, self._formulas))
        scores = [
            nearest.dot_products(vector, part.segment.vectors[field], some)
            for part, some in zip(self._parts, rows, strict=True)
        ]
        return best(rows, scores, self._keys, depth)

    def _fields(self, chosen: Sequence[Integers]) -> Candidates:
        """Of these rows of each segment."""
        found = []
        for part, rows in zip(self._parts, chosen, strict=True):
            if len(rows):
                found.append(part.segment.fields(rows))
                self._numbers.update(
                    zip(found[-1].keys.tolist(), part.segment.numbers[rows].tolist(), strict=True)
                )
        return (
            Candidates.joined(*found)
            if found
            else Candidates.of([], [model.dimension for model in self.settings.models])
        )
