"""What `Index.info` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..encoders.models import Model
from .stores.protocol import Contents
from .values import FieldType


class EncoderInfo(NamedTuple):
    type: str
    dimension: int
    checksum: str


@dataclass(frozen=True)
class Info:
    """An index's counts, size and settings."""

    formulas: int
    occurrences: int
    bytes: int
    weight: float
    encoders: tuple[EncoderInfo, ...]
    location: str  # without credentials
    documents: int
    fields: Mapping[str, FieldType] = field(hash=False)  # the user's own, with their types
    text_encoder: EncoderInfo | None


def describe(snapshot: Contents, location: str) -> Info:
    totals, settings = snapshot.totals(), snapshot.settings
    return Info(
        totals.formulas,
        totals.occurrences,
        totals.bytes,
        settings.weight,
        tuple(map(_encoder, settings.models)),
        location,
        totals.documents,
        snapshot.fields(),
        settings.text_model and _encoder(settings.text_model),
    )


def _encoder(model: Model) -> EncoderInfo:
    return EncoderInfo(model.type, model.dimension, model.checksum)
