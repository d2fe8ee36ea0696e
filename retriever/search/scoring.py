"""Score formulas that the caller gives, by the same steps as a search's own candidates."""

from collections.abc import Callable, Sequence

from ...encoders.fields import FieldEncoder
from ..stores.protocol import Candidates, Searchable
from .alternatives import Alternative
from .reranking import rerank
from .shortlist import shortlist


def score_formulas(
    snapshot: Searchable,
    searches: Sequence[Alternative],
    encoder: FieldEncoder,
    formulas: Sequence[str],
    on_skip: Callable[[int, str], None],
) -> list[float]:
    """Each formula's best score in any of the searches. The index supplies only its term statistics.

    A formula that cannot be read scores zero, and `on_skip` gets its position and the reason.
    """
    encoded = encoder.encode_texts(formulas)
    distinct = {fields.key: fields for fields in encoded if not isinstance(fields, str)}
    best = dict.fromkeys(distinct, 0.0)
    if distinct:
        dimensions = [model.dimension for model in snapshot.settings.models]
        found = Candidates.of(list(distinct.values()), dimensions)
        for one in searches:
            if query := one.prepared(encoder, snapshot.frequencies):
                options = one.options._replace(k=len(best))
                scored = rerank(shortlist(query, found, None, options), options)
                for key, score in zip(scored.keys.tolist(), scored.score.tolist(), strict=True):
                    best[key] = max(best[key], score)
    for position, fields in enumerate(encoded):
        if isinstance(fields, str):
            on_skip(position, fields)
    return [0.0 if isinstance(fields, str) else best[fields.key] for fields in encoded]
