"""The formulas of an index that match one formula of a question, and the documents that hold them."""

from collections.abc import Sequence

import numpy as np

from ....encoders.fields import FieldEncoder
from ...ranking.documents import best_matches, formula_weight
from ...ranking.fusion import Scores
from ...ranking.kinds import KINDS, Integers
from ...records import Occurrence
from ...stores.protocol import MAX_DEPTH, Handles, Searchable
from ..alternatives import Alternative
from ..candidates import gather
from ..hits import Hit
from ..options import Options
from ..reranking import Scored, rerank
from ..shortlist import shortlist


class Matches:
    """`weight` is how much the question's formula says, and `keys` are its matches, best first."""

    def __init__(
        self, snapshot: Searchable, searches: Sequence[Alternative], encoder: FieldEncoder, options: Options
    ) -> None:
        self._documents = snapshot.documents
        self._lists: list[Scored] = []
        self.weight = 0.0
        for one in searches:
            if query := one.prepared(encoder, snapshot.frequencies):
                own = options._replace(kinds=one.options.kinds)
                self._lists.append(rerank(shortlist(query, gather(snapshot, query, own), None, own), own))
                self.weight = self.weight or formula_weight(query.paths.total)
        keys = np.concatenate([scored.keys for scored in self._lists])
        scores = np.concatenate([scored.score for scored in self._lists])
        order = np.lexsort((keys, -scores))
        order = order[scores[order] > 0]
        self._sorted_keys, firsts = np.unique(keys[order], return_index=True)
        self._rows, self._scores = order[firsts], scores[order[firsts]]  # by `_sorted_keys`
        self.keys: list[int] = keys[order[np.sort(firsts)]].tolist()
        self._held = self._documents.holding(self.keys, MAX_DEPTH)

    @property
    def holders(self) -> Handles:
        """The documents that hold a match, with repeats. A common formula may crowd out those of others."""
        return self._held.documents

    def complete(self, documents: Handles) -> None:
        """Make sure that no match in these documents was crowded out. Other documents may be forgotten."""
        if len(self.holders) >= MAX_DEPTH:
            self._held = self._documents.holding(self.keys, len(documents) * len(self.keys), documents)

    def scores(self, documents: Handles) -> Scores:
        """The score of the best match in each of these documents, which are sorted."""
        return best_matches(documents, self.holders, self._scores[self._slots(self._held.keys)])

    def best_keys(self, documents: Handles) -> dict[int, int]:
        """The key of the best match in each of these documents that has one."""
        wanted = np.flatnonzero(np.isin(self.holders, documents))[::-1]  # The better come last, and stay.
        return dict(zip(self.holders[wanted].tolist(), self._held.keys[wanted].tolist(), strict=True))

    def hit(self, key: int, occurrences: Sequence[Occurrence]) -> Hit:
        """The match with this key, as a hit that has these occurrences and no others."""
        row = int(self._rows[self._slots(np.array(key))])
        for scored in self._lists:
            if row < len(scored.keys):
                break
            row -= len(scored.keys)
        dense = None if scored.dense is None else float(scored.dense[row])
        scores = float(scored.score[row]), float(scored.symbolic[row]), dense, None
        kind = KINDS[scored.kinds[row]]
        return Hit(occurrences[0].formula, *scores, kind, tuple(occurrences), len(occurrences), scored.query)

    def _slots(self, keys: Integers) -> Integers:
        return np.searchsorted(self._sorted_keys, keys)
