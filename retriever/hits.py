"""What a search returns."""

from dataclasses import dataclass, field
from functools import cached_property

from .explanation import Explanation, Span, explain
from .query import Query
from .records import Occurrence


@dataclass(frozen=True)
class Hit:
    """A formula that a search found. Without words, `score` is `(1 - weight) * symbolic + weight * dense`."""

    formula: str
    score: float
    symbolic: float
    dense: float | None  # None in an index with no vectors, and in a search by words alone
    text: float | None  # None in a search with no words
    match: str  # exact, renamed, contains, part or similar
    occurrences: tuple[Occurrence, ...]
    occurrence_count: int  # of all its occurrences, of which `occurrences` may list only the first
    _query: Query | None = field(default=None, repr=False, compare=False)

    @property
    def latex(self) -> str:
        """The formula as its author wrote it or, if that is MathML, as LaTeX."""
        return self._explanation.latex

    @property
    def spans(self) -> tuple[Span, ...]:
        """The start and end of each stretch of `latex` that matches the query."""
        return self._explanation.spans

    @property
    def renaming(self) -> dict[str, str]:
        """What the query's variables and wildcards became, where they changed."""
        return dict(self._explanation.renaming)

    @cached_property
    def _explanation(self) -> Explanation:
        # It needs the formula parsed again, which a run of thousands of hits never asks for.
        return explain(self._query, self.formula, self.match)
