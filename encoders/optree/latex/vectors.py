"""Products of vectors and tensors: the brackets that they need, and the colon that contracts them."""

from ..names import FUNCTION_LETTERS
from ..notation import ARROW, COLON, DIVISION, MAPS, TIMES
from ..shapes import factors_of, is_bold, is_nabla, is_vector, nucleus
from ..tree import PRODUCT, TUPLE, branch
from .items import Item, Role


def keep_dot_products(items: list[Item]) -> None:
    """Keep the brackets of `(a·b) c`, where all three are vectors, and of the divergence `∇·(ρv)`."""
    kept = [
        item
        for position, item in enumerate(items)
        if item.role == Role.ROUND
        and item.node.head == PRODUCT
        and not item.has_scripts
        and (_follows_divergence(items, position) or _is_scalar_factor(items, position))
    ]
    for item in kept:
        item.node = branch(TUPLE, (item.node,), item.start, item.end)
        item.become(Role.OPERAND)


def tighten_contractions(items: list[Item]) -> None:
    """Between two tensors, as in `σ : ε`, a colon multiplies. Before an arrow it gives a type."""
    if any(item.level in (ARROW, MAPS) for item in items):
        return
    for left, colon, right in zip(items, items[1:], items[2:], strict=False):
        if colon.level == COLON and is_bold(left.node) and (is_bold(right.node) or is_nabla(right.node)):
            colon.level = TIMES


def _follows_divergence(items: list[Item], position: int) -> bool:
    if position < 2 or items[position - 1].label != PRODUCT:
        return False
    return is_nabla(items[position - 2].node)


def _is_scalar_factor(items: list[Item], position: int) -> bool:
    """Whether this is a bracketed product of two vectors, with a further vector beside it."""
    if sum(map(is_vector, items[position].node.children)) != 2:
        return False
    before, after = items[max(position - 2, 0) : position][::-1], items[position + 1 : position + 3]
    if before and _takes_argument(before[0]):
        return False
    return _starts_with_vector(before) or _starts_with_vector(after)


def _takes_argument(item: Item) -> bool:
    if item.role in (Role.NAME, Role.FUNCTION, Role.PREFIX):
        return True
    return item.role == Role.OPERAND and nucleus(item.node).label in FUNCTION_LETTERS


def _starts_with_vector(side: list[Item]) -> bool:
    """Whether the nearest factor on one side is or holds a vector."""
    factors = [item for item in side if item.label != PRODUCT]
    if not factors or factors[0].level < DIVISION or factors[0].sup is not None:
        return False
    return any(map(is_vector, factors_of(factors[0].node)))
