"""Text for the page: strings that stay text, between formulas that are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...records import Occurrence
from ...rendering import to_mathml
from ...sources.documents.delimiters import find, undelimited

Spans = tuple[tuple[int, int], ...]

_BEFORE, _AFTER = 220, 140  # characters of an excerpt. What leads up to a formula says more about it.
_LATEX_PER_CHARACTER = 3  # about how much LaTeX draws as much as one character


@dataclass(frozen=True)
class Formula:
    latex: str
    mathml: str | None  # None if it cannot be drawn, and is to be shown as its text
    spans: Spans  # the stretches of `latex` that match the query
    displayed: bool
    found: bool  # it is the hit, among the other formulas of a passage


Prose = list[str | Formula]


@lru_cache(maxsize=4096)
def drawn(latex: str, spans: Spans = (), *, displayed: bool = False, found: bool = False) -> Formula:
    return Formula(latex, to_mathml(latex, spans, displayed=displayed), spans, displayed, found)


def prose(text: str, hits: Sequence[tuple[str, Spans]] = ()) -> Prose:
    """Text with `$formulas$` in it. `hits` are formulas to pick out, each with its matched stretches."""
    return list(_pieces(text, hits))


def passage(occurrence: Occurrence, spans: Spans = ()) -> Prose:
    """The text around an occurrence, in which its formula is picked out and `spans` of it are marked."""
    text, (start, end, _, displayed) = occurrence.context, occurrence.position
    if start == end:  # A table gives no position.
        return prose(text, [(occurrence.formula, spans)])
    latex = undelimited(text[start:end], 0).text
    hit = drawn(latex, _moved(spans, occurrence.formula, latex), displayed=displayed, found=True)
    return [*_pieces(text[:start]), hit, *_pieces(text[end:])]


def excerpt(whole: Prose) -> Prose:
    """A few lines of a passage around its hit. It is empty if the passage is only that formula."""
    at = next((at for at, piece in enumerate(whole) if isinstance(piece, Formula) and piece.found), None)
    if at is None:
        return _head(whole, _BEFORE + _AFTER)
    if not any(piece.strip(" .,") if isinstance(piece, str) else not piece.found for piece in whole):
        return []
    return [*_mirrored(_head(_mirrored(whole[:at]), _BEFORE)), whole[at], *_head(whole[at + 1 :], _AFTER)]


def _pieces(text: str, hits: Sequence[tuple[str, Spans]] = ()) -> Iterator[str | Formula]:
    done = 0
    for start, end, math in find(text):
        yield from _words(text[done:start])
        latex, done = text[start:end] if math.environment else math.text, end
        marks = [_moved(spans, formula, latex) for formula, spans in hits if formula.split() == latex.split()]
        yield drawn(latex, marks[0] if marks else (), displayed=math.displayed, found=bool(marks))
    yield from _words(text[done:])


def _words(text: str) -> list[str]:
    return [text.replace(r"\$", "$")] if text else []


def _moved(spans: Spans, formula: str, shown: str) -> Spans:
    """The spans of `formula` as spans of `shown`, which may space it otherwise, or hold other rows too."""
    ours, theirs = ([at for at, char in enumerate(text) if not char.isspace()] for text in (formula, shown))
    first = "".join(shown.split()).find("".join(formula.split()))
    if first < 0:
        return ()
    places = dict(zip(ours, theirs[first:], strict=False))
    inside = ([places[at] for at in range(start, end) if at in places] for start, end in spans)
    return tuple((stretch[0], stretch[-1] + 1) for stretch in inside if stretch)


def _head(pieces: Prose, room: int) -> Prose:
    """The first pieces, cut between words, with dots where anything is left out."""
    for at, piece in enumerate(pieces):
        size = len(piece) if isinstance(piece, str) else len(piece.latex) // _LATEX_PER_CHARACTER
        if size > room:
            words = piece[:room] if isinstance(piece, str) else ""
            return [*pieces[:at], f"{words.rpartition(' ')[0] or words} …"]
        room -= size
    return pieces


def _mirrored(pieces: Prose) -> Prose:
    return [piece[::-1] if isinstance(piece, str) else piece for piece in reversed(pieces)]
