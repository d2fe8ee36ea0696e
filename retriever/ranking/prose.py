"""The terms of some prose, and how far each stands from a formula in it.

A term is the stem of a word, or the stems of two neighbouring words. Stop words are passed over.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...encoders.words import located_stems, stems

# With what is left of a possessive or an elision: Euler's, l'Hôpital, d'Alembert.
_STOP_WORDS = (
    "a an and are as at be by do does for from how in is it its of on or that the to what with s l d"
)
_MATHEMATICS = re.compile(r"\\\$|(\$\$[^$]*\$\$|\$[^$]*\$)")


@cache
def vocabulary(words: str) -> frozenset[str]:
    """The stems of a list of words."""
    return frozenset(stems(words))


def content_stems(text: str) -> list[str]:
    stop_words = vocabulary(_STOP_WORDS)
    return [stem for stem in stems(text) if stem not in stop_words]


def pairs(own: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(own)]


class Prose(NamedTuple):
    """A passage as a row of items: its words, and its formulas."""

    offsets: list[int]  # of each item in the text
    reached: list[int]  # the number of words before each item, and then in all
    items: dict[str, list[int]]  # of each term, in order

    def distances(self, term: str, start: int, end: int) -> tuple[float, float]:
        """How many words part `text[start:end]` from the nearest use of a term before it, and after it.

        A use inside it counts as just before it. Where there is none, the distance is infinite.
        """
        items = self.items.get(term, ())
        first, last = bisect_left(self.offsets, start), bisect_left(self.offsets, end)
        earlier = bisect_left(items, last)
        before = (
            max(self.reached[first] - self.reached[items[earlier - 1] + 1], 0) if earlier else float("inf")
        )
        after = self.reached[items[earlier]] - self.reached[last] if earlier < len(items) else float("inf")
        return before, after


@lru_cache(maxsize=1024)
def read_prose(text: str, display_words: int) -> Prose:
    """An inline formula is as long as one word, and a displayed one as `display_words`."""
    formulas = [found for found in _MATHEMATICS.finditer(text) if found[1]]
    found = [(own.end() - 1, display_words if own[1].startswith("$$") else 1, "") for own in formulas]
    edges, stop_words = [edge for own in formulas for edge in own.span()], vocabulary(_STOP_WORDS)
    for offset, stem in located_stems(text):
        if stem not in stop_words:
            inside = bisect_left(edges, offset + 1) % 2
            found.append((offset, 1 - inside, stem))
    found.sort()
    items: dict[str, list[int]] = {}
    previous = ""
    for item, (_, _, stem) in enumerate(found):
        if stem:
            items.setdefault(stem, []).append(item)
            if previous:
                items.setdefault(f"{previous} {stem}", []).append(item)
        previous = stem
    return Prose([own[0] for own in found], [0, *accumulate(own[1] for own in found)], items)
