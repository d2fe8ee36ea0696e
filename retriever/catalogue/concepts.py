"""Read the catalogue's files. Each holds one field, with an empty line between its concepts."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...errors import ForteError

FOLDER = Path(__file__).with_name("fields")

_SINGLE_KEYS = ("name", "says", "use")


class Concept(NamedTuple):
    names: tuple[str, ...]  # the usual one first
    says: str  # in plain words
    use: str
    forms: tuple[str, ...]  # in LaTeX, the usual one first
    field: str
    line: int

    @property
    def name(self) -> str:
        return self.names[0]


@cache
def concepts() -> list[Concept]:
    """All of them, in a fixed order. A concept's number is its position here."""
    return [concept for path in sorted(FOLDER.glob("*.txt")) for concept in read_field(path)]


def read_field(path: Path) -> Iterator[Concept]:
    values: dict[str, list[str]] = {}
    first = 0
    for number, line in enumerate([*path.read_text(encoding="utf-8-sig").splitlines(), ""], 1):
        key, _, value = line.partition(":")
        if key in _SINGLE_KEYS or key == "form":
            first = first if values else number
            values.setdefault(key, []).append(value.strip())
        elif line.strip() and not line.startswith("#"):
            raise ForteError(f"{path}:{number}: expected a line that starts with name:, says:, use: or form:")
        elif values and not line.strip():
            yield _concept(values, path, first)
            values = {}


def _concept(values: dict[str, list[str]], path: Path, line: int) -> Concept:
    try:
        (names,), (says,), (use,), forms = (values[key] for key in (*_SINGLE_KEYS, "form"))
    except (KeyError, ValueError):
        raise ForteError(
            f"{path}:{line}: a concept needs one name, says and use line, and its forms"
        ) from None
    return Concept(tuple(map(str.strip, names.split(";"))), says, use, tuple(forms), path.stem, line)
