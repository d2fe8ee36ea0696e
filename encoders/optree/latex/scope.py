"""How far a sum, a limit or an extremum reaches when later terms use the variable that it binds."""

from ..notation import ADDITION, BIG, EXTREMA, INTEGRALS, QUANTIFIERS
from ..shapes import is_statement, nucleus
from ..tree import LIST, SUB, UNDER, VARIABLE, Node
from .items import Item, Role, operand
from .precedence import bound, expression

_MOST_TERMS = 8  # that are looked through for the variable
_RANGES = frozenset(["=", r"\in", r"\to", r"\subset", r"\subseteq"])


def widen_scopes(items: list[Item]) -> list[Item]:
    """Bind `\\min_x f(x) + g(x)` as a whole. `\\sum_i a_i + c` is left to precedence."""
    for position in reversed(range(len(items) - 1)):
        item = items[position]
        if item.role != Role.BIG or item.label in INTEGRALS or item.sub is None:
            continue
        variables = bound_variables(item.sub)
        end = _end_of_uses(items, position, variables) if variables else 0
        if end and items[position + 1].role != Role.INFIX:
            body = items[position + 1 : end]
            items[position:end] = [operand(bound(item, expression(body, item.end), body[-1].end))]
    return items


def bound_variables(limit: Node) -> set[Node]:
    """The letters that a lower limit such as `i = 1` or `x, y` binds."""
    if limit.head in _RANGES:
        limit = limit.children[0]
    parts = limit.children if limit.head == LIST else (limit,)
    return {part for part in parts if part.kind is VARIABLE and not is_statement(part)}


def uses(node: Node, variables: set[Node], *, is_index: bool = False) -> bool:
    """Whether one of the variables is free in `node`. Outside a subscript, an i or a j may be imaginary."""
    if not node.children:
        return node in variables and (is_index or node.label not in ("i", "j"))
    if node.label in BIG or node.label in EXTREMA:
        rebound = {part for limit in node.children if limit.head == UNDER for part in limit.walk()}
        return node.label not in INTEGRALS and uses(node.children[0], variables - rebound)
    if node.label in QUANTIFIERS and len(node.children) > 1:
        return uses(node.children[1], variables - bound_variables(node.children[0]), is_index=is_index)
    if node.label == SUB:  # x_0 is no use of x
        base, script = node.children
        return uses(script, variables, is_index=True) or (
            bool(nucleus(base).children) and uses(base, variables)
        )
    return any(uses(child, variables, is_index=is_index) for child in node.children)


def _end_of_uses(items: list[Item], position: int, variables: set[Node]) -> int:
    """Where the last of the later terms that use the variables ends. 0 if none does."""
    end = terms = 0
    is_used = False
    for at in range(position + 1, len(items) + 1):
        item = items[at] if at < len(items) else None
        if item is None or item.level <= ADDITION:
            end, terms, is_used = at if is_used else end, terms + 1, False
            if item is None or item.level < ADDITION or terms > _MOST_TERMS:
                break
        elif item.role == Role.BIG and (
            item.sub is None or not variables.isdisjoint(item.sub.walk()) or item.label in INTEGRALS
        ):
            break  # It binds them anew, or may.
        elif terms and item.role <= Role.NAME:
            is_used = is_used or uses(item.scripted(), variables)
    return end
