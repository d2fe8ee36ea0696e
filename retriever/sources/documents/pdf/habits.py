"""How a document is set, as its pages so far show."""

from collections import Counter
from collections.abc import Iterable, Sequence

from .boxes import Box

_MOST_WORDS = 5_000
_PREFIXES = frozenset(["non", "self", "well", "quasi", "half", "cross"])


class Habits:
    def __init__(self) -> None:
        self._sizes: Counter[float] = Counter()
        self._marks: Counter[str] = Counter()
        self._words: set[str] = set()

    def learn(self, glyphs: Sequence[Box]) -> None:
        letters = [box for box in glyphs[::5] if box.text.isalpha()]
        self._sizes.update(round(box.size, 1) for box in letters)
        for box in glyphs:
            if box.is_math:
                is_letter = box.style == "it" and box.text.isascii()
                self._marks["letter" if is_letter else box.text if box.text in ",(" else "other"] += 1

    def learn_words(self, words: Iterable[str]) -> None:
        if len(self._words) < _MOST_WORDS:
            self._words.update(word.lower() for word in words if len(word) > 3)

    def is_compound(self, first: str, second: str) -> bool:
        """Whether a hyphen between these at the end of a line is the word's own."""
        first = first.lower()
        return first in _PREFIXES or ({first, second} <= self._words and first + second not in self._words)

    @property
    def body_size(self) -> float:
        return max(self._sizes, key=self._sizes.__getitem__, default=10.0)

    @property
    def has_math_letters(self) -> bool:
        """Whether its variables have a font of their own. With Times, they are in the italics of the text."""
        return self._marks["letter"] > self._marks["other"] / 8 or not self._marks["other"]

    @property
    def has_math_commas(self) -> bool:
        return self._marks[","] > self._marks["other"] / 100

    @property
    def has_math_brackets(self) -> bool:
        return self._marks["("] > self._marks["other"] / 12
