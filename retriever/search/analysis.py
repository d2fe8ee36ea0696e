"""Finish a query's analysis for one index: give it that index's weights, and its encoders' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...encoders.fields import FieldEncoder, Vector
from ...encoders.optree.wildcards import with_letters
from ...encoders.texts import DocumentEncoder
from ...errors import QueryError
from ..ranking.parameters import DEFAULTS, Parameters
from ..ranking.query import Query, Search
from ..stores.protocol import MAX_DEPTH, Settings
from ..stores.settings import check_versions
from .documents.question import Question
from .options import WINDOW, Page, check_weight


@dataclass(frozen=True)
class Analyser:
    """A `weight` of None is the index's own. Copies share the encoders, which are loaded once."""

    device: str = "auto"
    parameters: Parameters = DEFAULTS
    vector_field: int | None = None  # the only one that counts, for an ablation
    shares: tuple[float, ...] = ()  # in place of those that the index stores for its vector fields
    _encoders: dict[tuple[str, ...], FieldEncoder] = field(default_factory=dict)
    _text_encoders: dict[str, DocumentEncoder] = field(default_factory=dict)

    def for_formulas(
        self, searches: Sequence[Search], settings: Settings, page: Page, weight: float | None
    ) -> Query:
        encoder, vectors, analysed = self.encoder(settings), dict[int, tuple[Vector, ...]](), []
        for search in searches:
            if formula := search.formula:
                if formula.key not in vectors:  # A later search for the same tree has only another notation.
                    normal = None if formula.wild else formula.normal[0]
                    vectors[formula.key] = encoder.vectors(
                        with_letters(formula.tree) if formula.wild else formula.tree, normal
                    )
                search = search._replace(vectors=vectors[formula.key])
            analysed.append(search)
        if weight is not None:
            check_weight(weight, settings)
        return Query(
            analysed,
            page.least_depth,
            page.least_depth,
            settings.weight if weight is None else weight,
            self._shares(settings),
        )

    def for_documents(
        self, question: Question, settings: Settings, page: Page, weight: float | None
    ) -> Query:
        query, asked = self.for_formulas(question.searches, settings, page, weight), question.asked
        parameters, model, vector = (
            asked.parameters.with_shares(settings.document_shares),
            settings.text_model,
            None,
        )
        if model and asked.words:
            if (encoder := self._text_encoders.get(model.checksum)) is None:
                self._text_encoders.clear()
                encoder = self._text_encoders[model.checksum] = DocumentEncoder(model, self.device)
            vector = encoder.encode([asked.text], query=True)[0]
        asked = asked._replace(
            parameters=parameters, vector=vector, wanted=page.k if page.offset is None else WINDOW // 10
        )
        return query._replace(wanted=MAX_DEPTH, documents=asked)

    def encoder(self, settings: Settings) -> FieldEncoder:
        check_versions(settings)
        # The models can change under an open index, when another process replaces it.
        checksums = tuple(model.checksum for model in settings.models)
        if (encoder := self._encoders.get(checksums)) is None:
            self._encoders.clear()
            encoder = self._encoders[checksums] = FieldEncoder(settings.models, self.device)
        return encoder

    def _shares(self, settings: Settings) -> tuple[float, ...]:
        fields, chosen = range(len(settings.models)), self.vector_field
        if chosen is None:
            shares = self.shares or settings.shares or [1.0] * len(fields)
            return tuple(share / sum(shares) for share in shares)
        if chosen not in fields:
            raise QueryError(f"the index has no vector field {chosen}; it has {len(fields)}, counted from 0")
        return tuple(float(number == chosen) for number in fields)
