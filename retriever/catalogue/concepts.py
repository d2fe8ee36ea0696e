"""Read the catalogue's files. Each holds one field, with an empty line between its concepts."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...errors import ForteError

FOLDER = Path(__file__).with_name("fields")

_KEYS = ("name", "says", "use", "also", "form")


class Concept(NamedTuple):
    names: tuple[str, ...]  # the usual one first
    says: str  # in plain words
    use: str
    also: str  # other words that people use for it
    forms: tuple[str, ...]  # in LaTeX, the usual one first

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def words(self) -> str:
        return " ".join([*self.names, self.says, self.use, self.also])


class Fit(NamedTuple):
    """A concept, and how sure it is, from 0 to 1, that a query means it."""

    concept: Concept
    confidence: float
    form: str = ""  # the one that the query is, if it is one of them


@cache
def concepts() -> list[Concept]:
    """All of them, in a fixed order. A concept's number is its position here."""
    return [concept for path in sorted(FOLDER.glob("*.txt")) for concept in read_field(path)]


def read_field(path: Path) -> Iterator[Concept]:
    values: dict[str, list[str]] = {}
    first = 0
    for number, line in enumerate([*path.read_text(encoding="utf-8-sig").splitlines(), ""], 1):
        key, _, value = line.partition(":")
        if key in _KEYS:
            first = first if values else number
            values.setdefault(key, []).append(value.strip())
        elif line.strip() and not line.startswith("#"):
            raise ForteError(f"{path}:{number}: a line must start with one of {', '.join(_KEYS)}")
        elif values and not line.strip():
            yield _concept(values, path, first)
            values = {}


def _concept(values: dict[str, list[str]], path: Path, line: int) -> Concept:
    try:
        (names,), (says,), (use,), (also,), forms = (values[key] for key in _KEYS)
    except (KeyError, ValueError):
        raise ForteError(f"{path}:{line}: a concept needs forms, and one line of each other kind") from None
    return Concept(tuple(map(str.strip, names.split(";"))), says, use, also, tuple(forms))
