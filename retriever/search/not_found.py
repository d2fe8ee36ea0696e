"""The words of a query that nothing holds, as the user wrote them."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from ...encoders.words import stems

_WORD = re.compile(r"(?<![\\\w])[^\W_]+")
_MOST_NAMED = 10


def as_written(text: str, absent: Collection[str]) -> tuple[str, ...]:
    """The first word of `text` for each of these stems, in the order of the text."""
    wanted, words = set(absent), dict[str, str]()
    for word in _WORD.findall(unicodedata.normalize("NFC", text)) if wanted else ():
        for stem in wanted.intersection(stems(word)):
            words.setdefault(stem, word)
    return tuple(dict.fromkeys(words.values()))


def sentence(words: Sequence[str]) -> str:
    """For people. It is empty if there are no such words."""
    named = ", ".join(f'"{word}"' for word in words[:_MOST_NAMED])
    more = f" and {len(words) - _MOST_NAMED:,} more" * (len(words) > _MOST_NAMED)
    return f"Not found: {named}{more}." if words else ""
