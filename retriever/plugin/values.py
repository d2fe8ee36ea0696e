"""A site's document to the value of forte's field: an object for each of its different formulas."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...encoders.fields import FieldEncoder, Fields
from ...encoders.optree import parse_searchable
from ...errors import FormulaError
from ..records import BadRow, Document, Draft, Occurrence
from ..stores.opensearch.client import Json
from ..stores.opensearch.documents import formula_document
from .attachment import FIELD, Attachment

MOST_FORMULAS = 2000  # of a document. A server allows it 10,000 nested objects, the site's own included.
# A formula with fewer nodes is found by its paths, and is not worth a place in the server's graph of vectors.
_SEARCHED_BY_VECTOR = 8


def values_at(source: Any, path: str) -> list[Any]:
    """A field's values. As on the server, a dot leads into an object, unless it is part of a key."""
    if isinstance(source, list | tuple):
        return [value for item in source for value in values_at(item, path)]
    if not path:
        return [] if source is None else [source]
    if not isinstance(source, Mapping):
        return []
    keys = (key for key in source if path == key or path.startswith(f"{key}."))
    return [value for key in keys for value in values_at(source[key], path[len(key) + 1 :])]


def texts_of(source: Mapping[str, Any], attachment: Attachment) -> tuple[str, list[str]]:
    """The title and the bodies. A field named `title` is plain text, and the others are Markdown or HTML."""
    titles, bodies = list[str](), list[str]()
    for name in attachment.fields:
        texts = (value for value in values_at(source, name) if isinstance(value, str))
        (titles if name.rpartition(".")[2].lower() == "title" else bodies).extend(texts)
    return " ".join(titles), bodies


def digest_of(source: Mapping[str, Any], attachment: Attachment) -> str:
    """It changes with the document's text, and with how that is read and encoded."""
    from ..sources.formats import BODY_VERSION

    state = json.dumps([BODY_VERSION, attachment.knn, texts_of(source, attachment)])
    return f"{attachment.signature}-{hashlib.blake2b(state.encode(), digest_size=12).hexdigest()}"


def stored_digest(source: Mapping[str, Any]) -> str:
    """That of the text which the field was filled from. It is empty if the field is."""
    return str(next(iter(values_at(source.get(FIELD), "digest")), ""))


def read_document(
    id: str, source: Mapping[str, Any], attachment: Attachment
) -> tuple[Document, list[BadRow]]:
    """Its readable text and its occurrences, and the faults that were met."""
    from ..sources.bodies import read_draft  # Building a query need not wait for the readers.
    from ..sources.drafts import checked_draft

    title, bodies = texts_of(source, attachment)
    parts, faults = list[Document](), list[BadRow]()
    for body in bodies or [""]:
        try:
            draft: Draft = checked_draft("-", "" if parts else title, body, (), "")._replace(id=id)
        except ValueError as error:
            faults.append(BadRow(id, 0, str(error)))
            continue
        part, met = read_draft(draft._replace(inherited_title=parts[0].title if parts else ""))
        parts += [part] if part else []
        faults += met
    rows = enumerate((row for part in parts for row in part.occurrences), 1)
    occurrences = tuple(replace(row, id=f"{id}#{number}", owner=id) for number, row in rows)
    text = "\n".join(part.text for part in parts if part.text)
    return Document(id, parts[0].title if parts else "", text, name=id, occurrences=occurrences), faults


def field_value(
    document: Document, digest: str, encoded: Mapping[str, Fields | str], attachment: Attachment
) -> tuple[list[Json], list[BadRow]]:
    """The value and the faults, given the fields of each spelling or the reason that it has none."""
    objects: dict[int, Json] = {}
    faults = []
    for spelling in spellings_of(document.occurrences):
        if isinstance(fields := encoded[spelling], str):
            faults.append(BadRow(document.id, 0, fields))
        elif fields.key in objects:
            objects[fields.key]["formula"].append(spelling)
        else:
            objects[fields.key] = {"formula": [spelling]} | dict(_parts(fields, attachment))
    value = list(objects.values())
    if len(value) > MOST_FORMULAS:
        faults.append(
            BadRow(document.id, 0, f"only the {MOST_FORMULAS:,} largest of its formulas are indexed")
        )
        value = sorted(value, key=lambda formula: -formula["length"])[:MOST_FORMULAS]
    if value:
        value[0]["digest"] = digest
    return value, faults


def current_value(source: Mapping[str, Any], attachment: Attachment) -> list[Json]:
    """A hit's value of the field. One from another release or encoder is made again from its spellings."""
    if not (digest := stored_digest(source)):
        return []
    if digest.startswith(attachment.signature):
        return list(source[FIELD])
    spellings = [spelling for formula in source[FIELD] for spelling in formula["formula"]]
    encoded = dict(zip(spellings, _encoder(attachment).encode_texts(spellings), strict=True))
    document = Document("", occurrences=tuple(Occurrence("", spelling) for spelling in spellings))
    return field_value(document, digest, encoded, attachment)[0]


@lru_cache(maxsize=1)
def _encoder(attachment: Attachment) -> FieldEncoder:
    return FieldEncoder(attachment.settings().models, "cpu")


def spellings_of(occurrences: Sequence[Occurrence]) -> list[str]:
    return list(dict.fromkeys(row.formula for row in occurrences))


def _parts(fields: Fields, attachment: Attachment) -> Iterator[tuple[str, Any]]:
    for name, value in formula_document(fields).items():
        if name == "key":
            yield name, str(value)  # JavaScript would round a number of 64 bits.
        elif not name.startswith("vector_"):
            yield name, value
        elif attachment.knn and len(fields.tree) >= _SEARCHED_BY_VECTOR and value.any():
            yield name, value.tolist()


def has_formulas(id: str, source: Mapping[str, Any], attachment: Attachment) -> bool:
    """Whether a document has a formula that can be read, and so needs a value of the field."""
    for row in read_document(id, source, attachment)[0].occurrences:
        with suppress(FormulaError):
            return bool(parse_searchable(row.formula))
    return False


def is_stale(hit: Json, attachment: Attachment) -> bool:
    """Whether the document's field was made from other text or in another way, or was never made."""
    return stored_digest(hit["_source"]) != digest_of(hit["_source"], attachment)
