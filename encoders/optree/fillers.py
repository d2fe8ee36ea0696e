"""What may fill a wildcard: an operator whose *traits* share a bit with the wildcard's *wishes*.

The low bits stand for the levels of precedence, so a wildcard between two operands takes only an operator
that would have those same operands if it were written in its place.
"""

from .notation import CONVERSES, FACTOR, INFIX, LISTING, NAMES, PREFIX, UNION, commands
from .tree import APPLY, GAP, INDEX, PRODUCT, ROOT, ROW, SET, SQUARE, SUM, TUPLE, Node

OPERAND = 1 << FACTOR + 1  # the wish of a wildcard that stands for a subtree
FUNCTION = OPERAND << 1  # a name, such as `\sin`, that is written before its arguments
UNARY = FUNCTION << 1  # likewise, but for only one argument
NOTHING = UNARY << 1  # a wish that nothing meets
# These traits meet no wish, but say how an operator's operands may be taken.
JOINS = NOTHING << 1  # several of them, with the operator between, are one value
LISTS = JOINS << 1  # several of them, with commas between, are one value
REVERSIBLE = LISTS << 1  # it has a converse, as `<` has
IS_PART = REVERSIBLE << 1  # it is no value by itself, as a matrix's row is not
NO_SIGN = IS_PART << 1  # beside `OPERAND`, the wish for more than a bare sign, such as the star of `L^*`

_JOINING = [SUM, PRODUCT, ",", ";", "*", *commands("times cup cap sqcup oplus otimes circ wedge vee")]
_LISTING = [APPLY, INDEX, TUPLE, SQUARE, SET, rf"\langle{GAP}\rangle", *NAMES]


def _traits() -> dict[str, int]:
    groups = [
        # A full stop is an operator only after a binder, as in `\lambda x.x`.
        *(([label], 1 << level) for label, level in INFIX.items() if label != "."),
        (NAMES, FUNCTION),
        ([*NAMES, *PREFIX, ROOT], UNARY),
        (_JOINING, JOINS),
        (_LISTING, LISTS),
        (set(CONVERSES.values()), REVERSIBLE),
        ([ROW], IS_PART),
    ]
    traits: dict[str, int] = {}
    for labels, trait in groups:
        traits |= {label: traits.get(label, 0) | trait for label in labels}
    return traits


TRAITS = _traits()


def function_wishes(call: Node, opening: str) -> int:
    """`opening` is the text up to the first argument.

    `\\sin xy` takes both factors as its argument, but `\\sqrt xy` only the first. Only a name takes an
    argument in square brackets.
    """
    is_one = len(call.children) == 1 and ("(" in opening or not call.children[0].children)
    is_one &= "[" not in opening
    return FUNCTION | UNARY * is_one


def infix_wishes(level: int, parent: int | None, operands: list[int | None]) -> int:
    """The levels that could replace `level`, given those of the operators above it and below.

    A neighbour that would not have been read so without brackets has them, and so sets no bound.
    """
    low, high = (LISTING + 1, FACTOR) if level == UNION else (0, LISTING - 1)
    if parent is not None and parent <= level:
        low = max(low, min(parent + 1, level))
    for operand in operands:
        if operand is not None and operand >= level:
            high = min(high, max(operand - 1, level))
    return (2 << high) - (1 << low)
