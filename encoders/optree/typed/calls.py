"""Calls whose arguments mean different things in different languages."""

import re
from collections.abc import Sequence

from .pieces import Piece, Shape, concatenate, fill

KEYWORDS = ("ord", "base")  # that stand for the next positional argument
_VARIABLE_AND_ORDER = re.compile(r"(?:\(|\\\{)([^,]+), ?([^,]+?)(?:\)|\\\})")  # `(x, 2)` or `{x, 2}`
_ORDER = re.compile(r"[0-9]+|[kmn]")
_USUAL = {"log": "b", "root": "n"}  # letters for a base and an index


def in_usual_order(name: str, arguments: list[Piece], opener: str) -> tuple[str, list[Piece]]:
    """The call as Python has it: `log(x, base)`, `root(x, index)` and `atan2(y, x)`.

    `opener` is its bracket. A square one is Mathematica's.
    """
    if len(arguments) != 2:
        return name, arguments
    first, second = arguments
    if name in ("atan", "arctan"):
        return "atan2", arguments[::-1] if opener == "[" else arguments
    # Where only one is a number, it is the base or the index, whatever the language.
    leads = first.latex.isdigit() and not second.latex.isdigit() and second.latex != _USUAL.get(name)
    is_swapped = (name == "log" and (opener == "[" or leads)) or (name == "root" and leads)
    return name, arguments[::-1] if is_swapped else arguments


def derivative(function: Piece, by: Sequence[Piece]) -> Piece:
    """`by` has the variables, each perhaps with an order: `x, 2`, `x, x`, `(x, 2)` or `x, y`."""
    orders: list[list[str]] = []
    for piece in by:
        if pair := _VARIABLE_AND_ORDER.fullmatch(piece.latex):
            orders.append(list(pair.groups()))
        elif orders and (_ORDER.fullmatch(piece.latex) or piece.shape is Shape.SUM):
            orders[-1][1] = piece.latex
        elif orders and orders[-1][0] == piece.latex and orders[-1][1].isdecimal():
            orders[-1][1] = _total([orders[-1][1], "1"])
        else:
            orders.append([piece.latex, "1"])
    sign = "d" if len(orders) == 1 else r"\partial"
    above = _raised(sign, _total([order for _, order in orders]))
    below = concatenate(*(_raised(concatenate(sign, variable), order) for variable, order in orders))
    return fill(r"\frac{#2}{#3}#b1", [function, Piece(above, Shape.CLOSED), Piece(below, Shape.CLOSED)])


def _total(orders: list[str]) -> str:
    is_numeric = all(order.isdecimal() and len(order) < 3 for order in orders)
    return str(sum(map(int, orders))) if is_numeric else "+".join(orders)


def _raised(base: str, order: str) -> str:
    return base if order == "1" else f"{base}^{{{order}}}"
