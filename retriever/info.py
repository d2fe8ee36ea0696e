"""What `Index.info` returns."""

from typing import NamedTuple


class EncoderInfo(NamedTuple):
    type: str
    dimension: int
    checksum: str


class Info(NamedTuple):
    formulas: int
    occurrences: int
    bytes: int
    weight: float
    encoders: tuple[EncoderInfo, ...]
    location: str  # without credentials
