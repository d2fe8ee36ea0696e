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


class Options(NamedTuple):
    k: int
    weight: float
    text: str  # words and single spaces, so no store can read syntax in it
    kinds: frozenset[int]  # none keeps every kind
    occurrences: int
    per_visual_id: bool
    offset: int | None = None  # with one, the hits are those from this rank on in a fixed window
    shares: tuple[float, ...] = ()  # how the vector fields divide the weight; they sum to 1

    @property
    def least_depth(self) -> int:
        """How many formulas must be scored. Pages agree only if that does not depend on the page."""
        return self.k if self.offset is None else WINDOW

    @property
    def end(self) -> int:
        """The rank of the last hit that is wanted."""
        return self.k if self.offset is None else min(self.offset + self.k, WINDOW)


def choose_options(
    k: int,
    text: str = "",
    match: str | Iterable[str] = (),
    occurrences: int = 1,
    per_visual_id: bool = False,
    offset: int | None = None,
) -> Options:
    if offset is not None and offset < 0:
        raise QueryError(f"the offset must be 0 or more, not {offset}")
    for name, count in (("k", k), ("the number of occurrences", occurrences)):
        if not 1 <= count <= MAX_DEPTH:
            raise QueryError(f"{name} must be from 1 to {MAX_DEPTH:,}, not {count}")
    names = [name for given in ([match] if isinstance(match, str) else match) for name in given.split(",")]
    kinds = {name.strip().lower() for name in names} - {""}
    for name in kinds - {*KINDS}:
        raise QueryError(f"{name!r} is no kind of match; choose from {', '.join(KINDS)}")
    return Options(k, 0, _words(text), frozenset(map(KINDS.index, kinds)), occurrences, per_visual_id, offset)


def with_words(options: Options, words: str) -> Options:
    """The same options, with these words of the query beside any that were given apart."""
    return (
        options._replace(text=_words(f"{words} {options.text}")) if re.search(r"[^\W_]", words) else options
    )


def with_weight(options: Options, weight: float | None, settings: Settings) -> Options:
    """The options with the weight and the shares of an index, where they have none of their own."""
    if weight is not None:
        check_weight(weight, settings)
    shares = options.shares or settings.shares or [1.0] * len(settings.models)
    return options._replace(
        weight=settings.weight if weight is None else weight,
        shares=tuple(share / sum(shares) for share in shares),
    )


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


def _words(text: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text[:_LONGEST_TEXT]))
    if len(text) > _LONGEST_TEXT or len(words) > _MOST_WORDS:
        raise QueryError(
            f"the text is too long: the limits are {_MOST_WORDS} words and {_LONGEST_TEXT:,} characters"
        )
    if text.strip() and not words:
        raise QueryError("the text has no words in it")
    return " ".join(words)
