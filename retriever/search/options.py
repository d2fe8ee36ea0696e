"""What a search is asked for besides its formula, checked before any work is done."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...errors import QueryError
from ..ranking.kinds import KINDS
from ..stores.protocol import MAX_DEPTH, Settings

WINDOW = 1000  # the hits that can be paged through
_MOST_WORDS, _LONGEST_TEXT = 200, 10_000


class Page(NamedTuple):
    """Which hits are wanted."""

    k: int
    offset: int | None = None  # with one, the hits are those from this rank on in a fixed window

    @property
    def least_depth(self) -> int:
        """How many formulas must be scored. Pages agree only if that does not depend on the page."""
        return self.k if self.offset is None else WINDOW

    @property
    def end(self) -> int:
        """The rank of the last hit that is wanted."""
        return self.k if self.offset is None else min(self.offset + self.k, WINDOW)


def choose_page(k: int, offset: int | None = None) -> Page:
    if offset is not None and offset < 0:
        raise QueryError(f"the offset must be 0 or more, not {offset}")
    return Page(checked_count(k, "k"), offset)


def checked_count(count: int, name: str) -> int:
    if not 1 <= count <= MAX_DEPTH:
        raise QueryError(f"{name} must be from 1 to {MAX_DEPTH:,}, not {count}")
    return count


def choose_kinds(match: Iterable[str]) -> frozenset[int]:
    """The kinds of match with these names, which commas may part."""
    kinds = {name.strip().lower() for given in match for name in given.split(",")} - {""}
    for name in kinds - {*KINDS}:
        raise QueryError(f"{name!r} is no kind of match; choose from {', '.join(KINDS)}")
    return frozenset(map(KINDS.index, kinds))


def with_words(text: str, words: str) -> str:
    """The words that were given apart, after these of the query."""
    return plain_words(f"{words} {text}") if re.search(r"[^\W_]", words) else text


def check_weight(weight: float, settings: Settings) -> None:
    if not 0 <= weight <= 1:
        raise QueryError(f"the weight must be from 0 to 1, not {weight}")
    if weight and not settings.models:
        raise QueryError("this index has no vectors, so the weight must be 0")


def as_shares(given: Sequence[float], settings: Settings) -> list[float]:
    """The vector fields' shares of the weight, scaled to sum to 1."""
    if len(given) != len(settings.models) or not all(0 <= share <= 1 for share in given) or not any(given):
        raise QueryError(
            f"give a share from 0 to 1 for each of the {len(settings.models)} vector fields, not all 0"
        )
    return [share / sum(given) for share in given]


def plain_words(text: str) -> str:
    """The words of a text, with single spaces between them."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text[:_LONGEST_TEXT]))
    if len(text) > _LONGEST_TEXT or len(words) > _MOST_WORDS:
        raise QueryError(
            f"the text is too long: the limits are {_MOST_WORDS} words and {_LONGEST_TEXT:,} characters"
        )
    if text.strip() and not words:
        raise QueryError("the text has no words in it")
    return " ".join(words)
