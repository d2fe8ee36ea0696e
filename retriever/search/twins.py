"""A PDF and its source give the same hit twice, in readings that may differ. The source's comes first.

Twins are known by their text, since a PDF may have any name and come from many files. Only hits are compared,
so what a filter hides has no part in it.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from pathlib import PurePath
from typing import TypeVar

from ...encoders.optree import parse
from ...errors import FormulaError
from ..records import Document, Occurrence
from .hits import Hit

T = TypeVar("T")

REACH = 20  # ranks by which twins may be apart
PLACES = 5  # of a formula's occurrences that are compared

_FEW_WORDS = 3  # on one side of a formula
_NEAR = 40  # words on one side of a formula
_TELLING_PHRASES = 14  # of three words each, which is more than a stock phrase has
_LEAST_SYMBOLS, _LEAST_PHRASES = 0.7, 0.5  # the shares that twins have in common
_MATHEMATICS = re.compile(r"\$\$.*?\$\$|(?<!\\)\$.*?\$")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TOKEN = re.compile(f"{_MATHEMATICS.pattern}|{_WORD.pattern}")
# A PDF shows only how a letter is set. An author's `\vec` may print it in bold.
_STYLE = re.compile(r"\\(?:math[a-z]+|text[a-z]*|boldsymbol|vec|operatorname|left|right|quad)(?![A-Za-z])")
_SYMBOL = re.compile(r"\\[A-Za-z]+|[^\s{}\\]")


def sources_first(
    hits: Sequence[T], is_in_pdf: Callable[[T], bool], likeness: Callable[[T, T], float]
) -> list[tuple[int, int]]:
    """Each hit's rank so far, in the new order, with the rank whose score it takes.

    A source's hit moves up to just before its twin from a PDF, and takes its score, since they are one place.
    Pages agree, because the first `n` depend only on the first `n + REACH` of `hits`.

    Args:
        hits: best first.
        is_in_pdf: whether a hit is only in PDFs.
        likeness: of such a hit and one that is not; 0 if they are no twins.
    """
    places, printed = list(range(len(hits))), list(map(is_in_pdf, hits))
    for rank, hit in enumerate(hits):
        near = range(max(rank - REACH, 0), min(rank + REACH + 1, len(hits))) if printed[rank] else ()
        likenesses = {other: likeness(hit, hits[other]) for other in near if not printed[other]}
        if any(likenesses.values()):
            twin = max(likenesses, key=likenesses.__getitem__)
            places[twin] = min(places[twin], rank)
    return sorted(enumerate(places), key=lambda pair: (pair[1], printed[pair[0]], pair[0]))


def is_printed(hit: Hit) -> bool:
    return all(row.page for row in hit.occurrences)


def formula_likeness(printed: Hit, written: Hit) -> float:
    """Twins have most of their symbols in common, and the same words beside them or the same score."""
    pairs = product(printed.occurrences, written.occurrences)
    if printed.score != written.score and not any(_is_same_place(*pair) for pair in pairs):
        return 0
    first, second = _symbols(printed.formula), _symbols(written.formula)
    shared = 2 * (first & second).total() / (first.total() + second.total() or 1)
    return shared if shared >= _LEAST_SYMBOLS else 0


def document_likeness(printed: Document, written: Document) -> float:
    """Twins share most of the shorter one's phrases, or have the same file's name and the same heading.

    A few phrases count only with the file's name or the title.
    """
    first, second = _phrases(printed.text), _phrases(written.text)
    common = len(first & second)
    is_telling = common >= _TELLING_PHRASES or (common and _share_a_name(printed, written))
    shared = common / min(len(first), len(second)) if is_telling else 0
    is_namesake = _names(printed.source, printed.title) == _names(written.source, written.title)
    return (shared if shared >= _LEAST_PHRASES else 0) + _LEAST_PHRASES * is_namesake


def _is_same_place(printed: Occurrence, written: Occurrence) -> bool:
    """Any paper may say "it is given by", so a few words count only with a name or with much more text."""
    if not (printed.position.end and written.position.end):
        return False
    ours, theirs = ((row.context, *row.position[:2]) for row in (printed, written))
    if _beside(*ours).isdisjoint(_beside(*theirs)):
        return False
    return _share_a_name(printed, written) or len(_around(*ours) & _around(*theirs)) >= _TELLING_PHRASES


@lru_cache(maxsize=1024)
def _beside(context: str, start: int, end: int) -> set[object]:
    """The words just before a formula, and those just after it."""
    sides = _words(context[:start])[::-1], _words(context[end:])
    return {(side, *words[:_FEW_WORDS]) for side, words in enumerate(sides) if words or not any(sides)}


@lru_cache(maxsize=1024)
def _around(context: str, start: int, end: int) -> set[object]:
    """The phrases near a formula, in which each other formula counts as a word."""
    phrases: set[object] = set()
    for tokens in _TOKEN.findall(context[:start])[-_NEAR:], _TOKEN.findall(context[end:])[:_NEAR]:
        words = [frozenset(_symbols(one.strip("$"))) if "$" in one else one.casefold() for one in tokens]
        phrases.update(zip(words, words[1:], words[2:], strict=False))
    return phrases


@lru_cache(maxsize=1024)
def _symbols(formula: str) -> Counter[str]:
    """In forte's own spelling, which is the same however the author wrote them."""
    with suppress(FormulaError):
        formula = parse(formula).latex
    return Counter(_SYMBOL.findall(_STYLE.sub(" ", formula)))


@lru_cache(maxsize=4 * REACH)
def _phrases(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(zip(words, words[1:], words[2:], strict=False))


def _words(text: str) -> list[str]:
    return _WORD.findall(_MATHEMATICS.sub(" ", text).casefold())


def _share_a_name(printed: Occurrence | Document, written: Occurrence | Document) -> bool:
    return bool(_telling_names(printed.source, printed.title) & _telling_names(written.source, written.title))


def _telling_names(source: str, title: str) -> set[str]:
    """The file's name, the whole title and the heading, without a short heading such as "Results"."""
    name, heading = _names(source, title)
    whole = " ".join(_words(title))
    titles = {text for text in (whole, heading) if text != heading or len(text.split()) >= _FEW_WORDS}
    return {name, *titles} - {""}


def _names(source: str, title: str) -> tuple[str, str]:
    """The file's name without its extension, and the words of the section's heading without its number."""
    name = PurePath(source).name.casefold()
    return name.removesuffix(".gz").rpartition(".")[0], " ".join(_words(title.rpartition(": ")[2]))
