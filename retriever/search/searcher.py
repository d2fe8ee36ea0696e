"""Run searches on a snapshot, with one set of parameters and with encoders that are loaded once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ...encoders.fields import FieldEncoder
from ...encoders.optree import parse_searchable
from ...encoders.texts import DocumentEncoder
from ...errors import QueryError
from ..ranking.parameters import DEFAULTS, Parameters
from ..ranking.query import prepare
from ..stores.protocol import Interest, Searchable, Settings, Site, Snapshot
from ..stores.settings import check_versions
from ..threads import collector_paused
from . import candidates, pipeline
from .alternatives import Alternative
from .documents.candidates import Ranker, gather
from .documents.hits import DocumentHit, collect
from .documents.question import Question
from .documents.weighing import Weighed, weigh
from .hits import Hit
from .options import Options, with_weight
from .scoring import score_formulas


@dataclass(frozen=True)
class Searcher:
    """A `weight` of None is the index's own. Copies share the loaded encoders."""

    device: str = "auto"
    parameters: Parameters = DEFAULTS
    vector_field: int | None = None  # the only one that counts, for an ablation
    shares: tuple[float, ...] = ()  # in place of those that the index stores for its vector fields
    _encoders: dict[tuple[str, ...], FieldEncoder] = field(default_factory=dict)
    _text_encoders: dict[str, DocumentEncoder] = field(default_factory=dict)

    def formulas(
        self, snapshot: Searchable, searches: Sequence[Alternative], weight: float | None
    ) -> list[Hit]:
        settings = snapshot.settings
        searches, encoder = self._all_weighted(searches, weight, settings), self.encoder(settings)
        if isinstance(snapshot, Site):
            words = " ".join(dict.fromkeys(one.options.text for one in searches))
            snapshot = snapshot.window(interest(words, [searches], searches[0].options), encoder)
        with collector_paused():
            return pipeline.search(snapshot, searches, encoder)

    def documents(
        self, snapshot: Snapshot, question: Question, options: Options, weight: float | None
    ) -> list[DocumentHit]:
        ranker = _focused(self.ranker(snapshot, options, weight), question)
        return collect(ranker, gather(ranker, question))

    def weigh(self, ranker: Ranker, question: Question, ids: Sequence[str] | None) -> Weighed:
        return weigh(_focused(ranker, question, ids), question, ids)

    def scores(
        self,
        snapshot: Snapshot,
        searches: Sequence[Alternative],
        formulas: Sequence[str],
        weight: float | None,
        on_skip: Callable[[int, str], None],
    ) -> list[float]:
        searches = self._all_weighted(searches, weight, snapshot.settings)
        return score_formulas(snapshot, searches, self.encoder(snapshot.settings), formulas, on_skip)

    def explain(self, snapshot: Snapshot, query: str, options: Options, weight: float | None) -> str:
        options, encoder = self.weighted(options, weight, snapshot.settings), self.encoder(snapshot.settings)
        prepared = prepare(parse_searchable(query).tree, encoder, snapshot.frequencies, self.parameters)
        return snapshot.explain(candidates.request(prepared, options))

    def ranker(self, snapshot: Searchable, options: Options, weight: float | None) -> Ranker:
        settings = snapshot.settings
        encoder, model, text_encoder = self.encoder(settings), settings.text_model, None
        if model and (text_encoder := self._text_encoders.get(model.checksum)) is None:
            self._text_encoders.clear()
            text_encoder = self._text_encoders[model.checksum] = DocumentEncoder(model, self.device)
        parameters = self.parameters.documents.with_shares(settings.document_shares)
        options = self.weighted(options, weight, settings)
        return Ranker(snapshot, None, options, parameters, encoder, text_encoder)

    def weighted(self, options: Options, weight: float | None, settings: Settings) -> Options:
        fields, chosen = range(len(settings.models)), self.vector_field
        options = options._replace(shares=self.shares)
        if chosen is not None:
            if chosen not in fields:
                raise QueryError(
                    f"the index has no vector field {chosen}; it has {len(fields)}, counted from 0"
                )
            options = options._replace(shares=tuple(float(number == chosen) for number in fields))
        return with_weight(options, weight, settings)

    def encoder(self, settings: Settings) -> FieldEncoder:
        check_versions(settings)
        # The models can change under an open index, when another process replaces it.
        checksums = tuple(model.checksum for model in settings.models)
        if (encoder := self._encoders.get(checksums)) is None:
            self._encoders.clear()
            encoder = self._encoders[checksums] = FieldEncoder(settings.models, self.device)
        return encoder

    def _all_weighted(
        self, searches: Sequence[Alternative], weight: float | None, settings: Settings
    ) -> list[Alternative]:
        return [one._replace(options=self.weighted(one.options, weight, settings)) for one in searches]


def interest(words: str, formulas: Sequence[Sequence[Alternative]], options: Options) -> Interest:
    trees = ([(one.tree, one.normal) for one in searches if one.tree] for searches in formulas)
    return Interest(words, list(filter(None, trees)), options.weight, options.least_depth)


def interest_of(question: Question, options: Options) -> Interest:
    return interest(question.text if question.words else "", question.formulas, options)


def _focused(ranker: Ranker, question: Question, ids: Sequence[str] | None = None) -> Ranker:
    """On a site's own index, the ranker of the window that the server proposes for the question."""
    site = ranker.answers or ranker.snapshot
    if not isinstance(site, Site):
        return ranker
    window = site.window(interest_of(question, ranker.options), ranker.encoder, ids)
    return ranker._replace(snapshot=window, answers=None)
