"""What `Index.info` returns."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from ..encoders.models import Model
from .stores.protocol import Snapshot
from .values import FieldType


class EncoderInfo(NamedTuple):
    type: str
    dimension: int
    checksum: str


class _Facts(NamedTuple):
    formulas: int
    occurrences: int
    bytes: int
    weight: float
    encoders: tuple[EncoderInfo, ...]
    location: str  # without credentials


class Info(_Facts):
    """Programs unpack its six fields, so the rest are attributes."""

    documents: int = 0
    fields: Mapping[str, FieldType] = MappingProxyType({})  # the user's own, with their types
    text_encoder: EncoderInfo | None = None


def describe(snapshot: Snapshot, location: str) -> Info:
    totals, settings = snapshot.totals(), snapshot.settings
    encoders = tuple(map(_encoder, settings.models))
    info = Info(totals.formulas, totals.occurrences, totals.bytes, settings.weight, encoders, location)
    info.documents, info.fields = totals.documents, snapshot.fields()
    info.text_encoder = settings.text_model and _encoder(settings.text_model)
    return info


def _encoder(model: Model) -> EncoderInfo:
    return EncoderInfo(model.type, model.dimension, model.checksum)
