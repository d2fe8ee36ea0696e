"""Pieces of LaTeX, and how a row of them is joined: which factors a slash divides, and what `*` becomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from ..limits import MAX_LATEX, check_length
from .vocabulary import PLACEHOLDER


class Shape(Enum):
    NUMBER = auto()
    LETTER = auto()
    CLOSED = auto()  # a bracket, a root or a call, which can carry a script as it is
    PRODUCT = auto()
    FRACTION = auto()
    APPLIED = auto()  # a function and an argument with no bracket, which would take in a following factor
    BOUND = auto()  # a big operator and its body, which would take in all the rest of its term
    SUM = auto()  # or anything else that needs brackets to be a factor
    BIG = auto()
    SIGN = auto()


@dataclass(frozen=True)
class Piece:
    base: str
    shape: Shape
    spaced: bool = False
    sub: str = ""
    sup: str = ""
    inside: "Piece | None" = None  # what its brackets hold, if they only group

    @property
    def latex(self) -> str:
        scripts = (mark + _braced(script) for mark, script in (("_", self.sub), ("^", self.sup)) if script)
        return self.base + "".join(scripts)

    @property
    def is_factor(self) -> bool:
        return self.shape not in (Shape.BIG, Shape.SIGN)

    @property
    def bare(self) -> "Piece":
        """Without the brackets that a fraction or a script makes needless."""
        return self.inside if self.inside and not (self.sub or self.sup) else self

    def bracketed(self) -> "Piece":
        return Piece(f"({self.latex})", Shape.CLOSED, self.spaced, inside=self)

    def as_factor(self) -> "Piece":
        return self.bracketed() if self.shape in (Shape.SUM, Shape.APPLIED, Shape.BOUND) else self

    def as_base(self) -> "Piece":
        is_single = self.shape in (Shape.NUMBER, Shape.LETTER, Shape.CLOSED, Shape.BIG)
        return self if is_single and not self.sup else self.bracketed()


def concatenate(*parts: str) -> str:
    """With a space only where two parts would run together."""
    joined: list[str] = []
    for part in filter(None, parts):
        if joined and part[0].isalnum():
            end = joined[-1][-20:]
            if re.search(r"\\[A-Za-z]+$", end) or (end[-1].isdigit() and part[0].isdigit()):
                joined.append(" ")
        joined.append(part)
    latex = "".join(joined)
    check_length(latex, MAX_LATEX)
    return latex


def fill(template: str, arguments: Sequence[Piece]) -> Piece:
    """A template of the vocabulary with these arguments."""

    def argument(match: re.Match[str]) -> str:
        piece = arguments[int(match[2]) - 1]
        return {"f": piece.as_factor(), "b": piece.as_base(), "": piece}[match[1]].latex

    latex = concatenate(PLACEHOLDER.sub(argument, template))
    if r"\bmod" in template:
        return Piece(latex, Shape.SUM).bracketed()
    if r"\sum" in template:
        return Piece(latex, Shape.BOUND)
    if template.startswith(r"\frac"):
        return Piece(latex, Shape.FRACTION)
    return Piece(latex, Shape.PRODUCT if re.search("#[fb]", template) else Shape.CLOSED)


def join(pieces: list[Piece]) -> Piece:
    """One piece for a row of them."""
    return _side_by_side(_divide(_choose(pieces)))


def _braced(script: str) -> str:
    return script if len(script) == 1 and script.isascii() and script.isalnum() else f"{{{script}}}"


def _is(piece: Piece, *signs: str) -> bool:
    return piece.shape is Shape.SIGN and piece.base in signs


def _side_by_side(pieces: list[Piece]) -> Piece:
    if len(pieces) == 1 and pieces[0].is_factor:
        return pieces[0]
    parts = []
    for position, piece in enumerate(pieces):
        following = pieces[position + 1] if position + 1 < len(pieces) else None
        if piece.shape is Shape.BOUND and following and (following.is_factor or _is(following, "*")):
            parts.append(piece.bracketed().latex)
        elif not _is(piece, "*") or not 0 < position < len(pieces) - 1:
            is_listed = piece.spaced and piece.shape is Shape.NUMBER and parts[-1:] == [","]  # not `1,000`
            parts.append(" " * is_listed + piece.latex)
        elif _needs_dot(pieces[position - 1], pieces[position + 1]):
            parts.append(r"\cdot")
    is_product = all(piece.is_factor or _is(piece, "*", r"\cdot") for piece in pieces)
    return Piece(concatenate(*parts), Shape.PRODUCT if is_product else Shape.SUM)


def _needs_dot(left: Piece, right: Piece) -> bool:
    """Whether two factors would be read as something else side by side: a number, a call, a differential."""
    if (
        left.shape is Shape.APPLIED
        or left.base == "d"
        or not (left.is_factor and right.shape is not Shape.SIGN)
    ):
        return True
    if left.shape is Shape.NUMBER and right.shape is Shape.FRACTION:
        return True
    if left.shape is Shape.LETTER and left.base.startswith(r"\mathrm"):
        return True
    return not re.match(r"[A-Za-z]|\\[A-Za-z]", right.base) and not (
        right.base.startswith("(") and left.shape is Shape.NUMBER
    )


def _choose(pieces: list[Piece]) -> list[Piece]:
    """`n choose k`. Each side is what is written with no space, as in `n-1 choose k-1`."""
    done: list[Piece] = []
    position = 0
    while position < len(pieces):
        piece = pieces[position]
        position += 1
        if not _is(piece, r"\choose"):
            done.append(piece)
            continue
        start, stop = max(len(done) - 1, 0), position + 1
        while piece.spaced and start and not done[start].spaced and _is_arithmetic(done[start - 1]):
            start -= 1
        while (
            piece.spaced and stop < len(pieces) and not pieces[stop].spaced and _is_arithmetic(pieces[stop])
        ):
            stop += 1
        sides = [_side_by_side(side).bare for side in (done[start:], pieces[position:stop])]
        done[start:] = [replace(fill(r"\binom{#1}{#2}", sides), spaced=True)]
        position = stop
    return done


def _is_arithmetic(piece: Piece) -> bool:
    return piece.shape in (Shape.NUMBER, Shape.LETTER) or _is(piece, "+", "-")


def _divide(pieces: list[Piece]) -> list[Piece]:
    """A slash divides the product before it, back to the last fraction, by what follows closely."""
    done: list[Piece] = []
    position = 0
    while position < len(pieces):
        slash = pieces[position]
        position += 1
        if not _is(slash, "/", "//") or not done or not done[-1].is_factor:
            done.append(slash)
            continue
        start = len(done) - 1
        while start and done[start].shape is not Shape.FRACTION and _in_numerator(done[start - 1]):
            start -= 1
        start += _is(done[start], "*")
        stop = _denominator_end(pieces, position, numeric=done[-1].shape is Shape.NUMBER and not done[-1].sup)
        if stop == position:
            done.append(slash)
            continue
        if _starts_differential(pieces[position]):  # The k of `k du/dx` stays outside.
            start = next((i for i in range(start, len(done)) if _starts_differential(done[i])), start)
        sides = [_side_by_side(side).bare for side in (done[start:], pieces[position:stop])]
        template = r"\frac{#1}{#2}" if slash.base == "/" else r"\lfloor\frac{#1}{#2}\rfloor"
        done[start:] = [fill(template, sides)]
        position = stop
    return done


def _starts_differential(piece: Piece) -> bool:
    return piece.base == "d" or piece.base.startswith(r"\partial")


def _in_numerator(piece: Piece) -> bool:
    return (piece.is_factor and piece.shape is not Shape.FRACTION) or _is(piece, "*")


def _denominator_end(pieces: list[Piece], start: int, *, numeric: bool) -> int:
    """`numeric` says that the numerator ends in a number, as the coefficient of `1/2 m v^2` does."""
    first = start + (start < len(pieces) and _is(pieces[start], "-"))
    if first >= len(pieces) or pieces[first].shape is Shape.SIGN:
        return start
    head, stop = pieces[first], first + 1
    is_big = head.shape is Shape.BIG
    # Spaces round the slash make it looser than the spaces between factors: `h / 2 pi`.
    loose = is_big or (pieces[start].spaced and head.inside is None and head.base != "d")
    while stop < len(pieces) and (pieces[stop].is_factor or (is_big and _is(pieces[stop], "*"))):
        piece = pieces[stop]
        is_partial = head.base.startswith(r"\partial") and piece.base.startswith(r"\partial")
        is_differential = piece.base == "d" and head.base != "d" and stop + 1 < len(pieces)
        if head.base.startswith(r"\partial") and not is_partial:
            break
        if head.base == "d" and piece.shape is not Shape.LETTER:
            break
        if is_differential or (piece.spaced and not loose and not is_partial):
            break
        stop += 1
    if numeric and head.shape is Shape.NUMBER:
        rest = pieces[first + 1 : stop]
        if len(rest) != 1 or rest[0].shape is not Shape.LETTER or rest[0].sup or rest[0].spaced:
            return first + 1
    return stop
