"""What a full stop does between operands: it ends the variables of a λ, or it multiplies."""

from collections.abc import Callable

from ..notation import ACCENTS, EQUALITY
from ..tree import NUMBER, PRODUCT, SUP, TEXT, VARIABLE, Node, branch
from .items import Item, Role, operand

BINDERS = frozenset([r"\lambda", r"\Lambda", r"\mu", r"\nu"])
_MOST_VARIABLES = 12  # items between a λ and its full stop


def settle_full_stops(items: list[Item], parse: Callable[[list[Item]], Node]) -> list[Item]:
    """Make an operand of each `λx.M`, whose body runs to the next relation, and a product of `a.b`."""
    settled: list[Item] = []  # reversed
    reach = 0  # how many of `settled` lie beyond the next body
    rest = _with_abbreviations(items)
    while rest:
        item = rest.pop()
        start = _binder_start(rest) if item.label == "." and not item.has_scripts else None
        body = settled[reach:][::-1] if start is not None else []
        if start is not None and body and (body[0].role != Role.INFIX or body[0].label == "-"):
            binder = rest[start:]
            del rest[start:], settled[reach:]
            item = operand(branch(".", (parse(binder), parse(body)), binder[0].start, body[-1].end))
        elif item.label == "." and rest and settled and not item.has_scripts:
            sides = rest[-1].scripted(), settled[-1].scripted()
            if _is_decimal_point(*sides):
                item = operand(branch(".", sides, rest.pop().start, settled.pop().end))
            else:
                item.become(Role.INFIX, PRODUCT)
        settled.append(item)
        if item.level <= EQUALITY:
            reach = len(settled)
    return settled[::-1]


def _with_abbreviations(items: list[Item]) -> list[Item]:
    """Make a word of `a.s.`, whose last full stop has nothing to multiply."""
    joined: list[Item] = []
    for item in items:
        joined.append(item)
        if item.node.label == "." and item.role == Role.OPERAND and not item.has_scripts:
            start = len(joined)
            while start > 1 and joined[start - 1].node.label == "." and _is_initial(joined[start - 2]):
                start -= 2
            if len(joined) - start > 2:
                text = ".".join(letter.node.label for letter in joined[start::2])
                joined[start:] = [operand(Node(TEXT, text, (), joined[start].start, item.end))]
    return joined


def _is_initial(item: Item) -> bool:
    return item.node.kind is VARIABLE and len(item.node.label) == 1 and not item.has_scripts


def _binder_start(before: list[Item]) -> int | None:
    """Where the `λx` or `λx : T` that ends `before` begins."""
    for position in reversed(range(max(len(before) - _MOST_VARIABLES, 0), len(before) - 1)):
        item = before[position]
        if item.node.label in BINDERS and not item.has_scripts:
            return (
                position if before[position + 1].node.kind is VARIABLE and before[-1].ends_operand else None
            )
        if item.role == Role.INFIX and item.label not in (",", ":", r"\to"):
            break
    return None


def _is_decimal_point(left: Node, right: Node) -> bool:
    """Whether a full stop is that of a decimal, `0.\\bar3` or `0.?a`, or of an angle, `27^\\circ.4`."""
    if left.head == SUP:
        return left.children[0].kind is right.kind is NUMBER and left.children[1].label == r"\circ"
    is_recurring = right.head in ACCENTS and right.children[0].kind is NUMBER
    return left.kind is NUMBER and (is_recurring or right.is_wildcard)
