"""Search one commit: scan each of its segments, and keep the best rows of all."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....encoders.fields import Vector
from ....errors import ForteError
from ...records import Occurrence
from ...scoring import PathQuery
from ..protocol import Candidates, Mention, Places, Request, Settings, Totals
from .catalogue import NAME, Catalogue
from .kernels import Integers, best, gather, scan_postings, scan_vectors
from .segment import COUNT_BITS, Segment


class Part(NamedTuple):
    """A segment as of one commit."""

    segment: Segment
    dead: Integers  # rows

    def postings_of(self, terms: Integers) -> tuple[Integers, Integers]:
        """Where each term's postings start and stop."""
        wanted, segment = terms.astype(np.uint32), self.segment
        slots = np.searchsorted(segment.terms, wanted)
        held = segment.terms[np.minimum(slots, len(segment.terms) - 1)] == wanted
        return segment.posting_ends[slots], segment.posting_ends[slots + held]

    def frequencies(self, terms: Integers) -> Integers:
        starts, stops = self.postings_of(terms)
        counts = stops - starts
        if len(self.dead):
            # Deleted formulas are left out, so that scores do not depend on an index's history.
            lows = (self.dead << COUNT_BITS).astype(np.uint32)
            for slot in np.flatnonzero(counts):
                postings = self.segment.postings[starts[slot] : stops[slot]]
                nearest = postings[np.minimum(np.searchsorted(postings, lows), len(postings) - 1)]
                counts[slot] -= np.count_nonzero(nearest >> COUNT_BITS == self.dead)
        return counts


class EmbeddedSnapshot:
    def __init__(self, folder: Path, catalogue: Catalogue, parts: Sequence[Part], settings: Settings) -> None:
        weight = catalogue.weight()
        self.settings = settings if weight is None else settings._replace(weight=weight)
        self._folder = folder
        self._catalogue = catalogue
        self._parts = parts
        self._formulas = sum(part.segment.entry.rows - len(part.dead) for part in parts)

    def totals(self) -> Totals:
        size = sum(size for part in self._parts for size, _ in part.segment.entry.files.values())
        others = [self._folder / NAME, *self._folder.glob("model-*/*")]
        return Totals(
            self._formulas, self._catalogue.state()[1], size + sum(path.stat().st_size for path in others)
        )

    def frequencies(self, terms: Integers) -> tuple[int, Integers]:
        return self._formulas, sum((part.frequencies(terms) for part in self._parts), np.zeros_like(terms))

    def candidates(self, request: Request) -> Candidates:
        paths, vectors, depth = request
        lists = []
        if paths is not None:
            lists.append(self._best(lambda part: _path_scores(part, paths), depth, floor=0))
        for field, vector in enumerate(vectors):
            scan = partial(_vector_scores, field=field, vector=vector)
            lists.append(self._best(scan, depth, floor=-np.inf))
        return self._fields([np.unique(np.concatenate(found)) for found in zip(*lists, strict=True)])

    def fetch(self, keys: Sequence[int]) -> Candidates:
        numbers = self._catalogue.numbers_of(keys)
        return self._fields([part.segment.rows_of(numbers) for part in self._parts])

    def mentions(self, text: str, depth: int, keys: Sequence[int]) -> dict[int, Mention]:
        return self._catalogue.mentions(text, depth, keys)

    def _fields(self, chosen: Sequence[Integers]) -> Candidates:
        """Of these rows of each segment."""
        keys, trees, sizes = [_NONE], [_NONE], [np.zeros(1, np.int64)]
        fields = [[np.empty((0, model.dimension), np.int8)] for model in self.settings.models]
        for (segment, _), rows in zip(self._parts, chosen, strict=True):
            words, offsets = gather(segment.trees, segment.tree_ends[rows], segment.tree_ends[rows + 1])
            keys.append(segment.keys[rows])
            trees.append(words)
            sizes.append(np.diff(offsets))
            for collected, stored in zip(fields, segment.vectors, strict=True):
                collected.append(stored[rows])
        offsets = np.cumsum(np.concatenate(sizes))
        return Candidates(
            np.concatenate(keys), np.concatenate(trees), offsets, tuple(map(np.concatenate, fields))
        )

    def explain(self, request: Request) -> str:
        raise ForteError("an index in a folder is sent no request; explain a query on an index on a server")

    def occurrences(self, keys: Sequence[int], limit: int, *, per_visual_id: bool) -> dict[int, Places]:
        return self._catalogue.occurrences(keys, limit, per_visual_id=per_visual_id)

    def get(self, ids: Sequence[str]) -> dict[str, Occurrence]:
        return self._catalogue.get(ids)

    def _best(self, scan: Callable[[Part], NDArray[np.float32]], depth: int, floor: float) -> list[Integers]:
        """Each segment's rows among the best of the whole index."""
        rows, scores, keys = [], [np.empty(0, np.float32)], [_NONE]
        for part in self._parts:
            scanned = scan(part)
            scanned[part.dead] = -np.inf
            rows.append(best(scanned, part.segment.keys, depth, floor))
            scores.append(scanned[rows[-1]])
            keys.append(part.segment.keys[rows[-1]])
        chosen = np.zeros(sum(map(len, rows)), bool)
        chosen[best(np.concatenate(scores), np.concatenate(keys), depth, floor)] = True
        ends = np.cumsum([len(own) for own in rows], dtype=np.int64)
        return [own[chosen[end - len(own) : end]] for own, end in zip(rows, ends, strict=True)]


_NONE = np.empty(0, np.int64)


def _path_scores(part: Part, paths: PathQuery) -> NDArray[np.float32]:
    return scan_postings(paths, *part.postings_of(paths.terms), part.segment.postings, part.segment.lengths)


def _vector_scores(part: Part, field: int, vector: Vector) -> NDArray[np.float32]:
    return scan_vectors(vector, part.segment.vectors[field])
