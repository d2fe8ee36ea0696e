"""Integrals and quantifiers, whose reach is set by what follows them and not by precedence."""

from collections.abc import Callable

from ..names import FUNCTION_LETTERS
from ..notation import ADDITION, EQUALITY, INFIX, INTEGRALS, QUANTIFIERS, RELATION, UNION, commands
from ..shapes import differential, is_letter, is_statement, nucleus
from ..tree import DOTS, NUMBER, SQUARE, TUPLE, VARIABLE, Node, branch
from .factors import calls, juxtaposed
from .items import Item, Role, operand, symbol
from .precedence import bound, expression
from .scope import uses

_CONNECTIVES = frozenset(commands("wedge vee to leftrightarrow implies iff equiv"))
_MOST_ITEMS = 40  # that are looked through for a quantifier's variable


def bind_integrals(items: list[Item]) -> list[Item]:
    """Close each integral at its differential, innermost first, even across a sum."""
    signs = [position for position, item in enumerate(items) if item.label in INTEGRALS]
    for number in reversed(range(len(signs))):
        position = signs[number]
        first = _first_differential(items, position + 1)
        if first is None:
            continue
        leading = first == position + 1
        # In `∫∫ f dx dy` the inner sign leaves a differential for the outer one.
        nested = number > 0 and all(item.level > ADDITION for item in items[signs[number - 1] : position])
        found, stop = _differentials(items, first, just_one=nested and not leading)
        following = items[stop].label if stop < len(items) else ""
        if following == r"\wedge" or (leading and INFIX.get(following, 0) > ADDITION):
            continue  # `dx ∧ dy` and `dx/x` are bodies in their own right
        sign = items[position]
        sign.differentials = found
        if leading:
            sign.end = items[stop - 1].end
            del items[first:stop]
        else:
            body = items[position + 1 : first - (items[first - 1].label in (r"\cdot", r"\bullet"))]
            items[position:stop] = [operand(bound(sign, expression(body, sign.end), items[stop - 1].end))]
    return items


def open_quantifiers(items: list[Item]) -> list[Item]:
    """Write the bracketed quantifier of `(∀x) P(x)` as `∀x : P(x)`."""
    opened: list[Item] = []
    for position, item in enumerate(items, 1):
        node = item.node
        has_body = position < len(items) and items[position].role <= Role.QUANTIFIER
        begins = (
            not opened or opened[-1].level < ADDITION or opened[-1].label in (r"\neg", r"\wedge", r"\vee")
        )
        if (
            begins
            and has_body
            and item.role == Role.ROUND
            and is_bare_quantifier(node)
            and not item.has_scripts
        ):
            quantifier = symbol(Role.QUANTIFIER, node.label, item.start, node.children[0].start)
            opened += [quantifier, operand(node.children[0]), symbol(Role.INFIX, ":", item.end, item.end)]
        else:
            opened.append(item)
    return opened


def is_bare_quantifier(node: Node) -> bool:
    """Whether this is a quantifier with its variable and no body."""
    return node.head in QUANTIFIERS and len(node.children) == 1


def bind_quantifiers(items: list[Item], statement: Callable[[list[Item]], Node]) -> list[Item]:
    """Give each quantifier its variables and all that follows them, which `statement` parses."""
    for position in reversed(range(len(items))):
        item = items[position]
        if item.role != Role.QUANTIFIER:
            continue
        rest = items[position + 1 :]
        if not rest or rest[0].role == Role.INFIX:
            item.become(Role.OPERAND)
            continue
        cut = 0 if item.has_scripts else _binder_length(rest)
        body = rest[cut + (cut < len(rest) and rest[cut].label in (",", ":", ".", ";", r"\mid")) :]
        whole = not cut or not body or (body[0].role == Role.INFIX and body[0].level != ADDITION)
        beyond: list[Item] = []
        if not whole and len(body) == len(rest) - cut:
            size = _reach(rest[0].scripted(), body)
            body, beyond = body[:size], body[size:]
        if len(body) == 1 and body[0].node.head == SQUARE and is_statement(body[0].node.children[0]):
            body[0].node = body[0].node.children[0] if len(body[0].node.children) == 1 else body[0].node
        children = [statement(rest)] if whole else [statement(rest[:cut]), statement(body)]
        bound_here = branch(
            item.label, children + item.limits(), item.start, (rest if whole else body)[-1].end
        )
        items[position:] = [operand(bound_here), *beyond]
        if position and items[position - 1].ends_operand:
            items.insert(position, symbol(Role.INFIX, ",", item.start, item.start))
    return items


def _reach(variable: Node, body: list[Item]) -> int:
    """How many items a quantifier with no colon takes: in `∀x P(x) ∧ ∃y Q(y)`, those before the `∧`."""
    size = 2 if len(body) > 2 and body[1].role == Role.ROUND else 1
    is_closed = size == 2 or body[0].role in (Role.ROUND, Role.SQUARE) or body[0].node.head in QUANTIFIERS
    if not is_closed or size >= len(body) or body[size].label not in _CONNECTIVES:
        return len(body)
    is_used = any(uses(item.scripted(), {variable}, is_index=True) for item in body[size:][:_MOST_ITEMS])
    return len(body) if is_used else size


def _differential_at(items: list[Item], position: int) -> tuple[Node, int] | None:
    """The differential that starts here, and the position after it."""
    if position + 1 >= len(items) or items[position].role != Role.OPERAND:
        return None
    mark, variable = items[position : position + 2]
    if not is_letter(mark.node, "d") or variable.role not in (Role.OPERAND, Role.ROUND, Role.NAME):
        return None
    if (variable.role == Role.OPERAND and variable.node.kind is NUMBER) or variable.node.head == TUPLE:
        return None
    stop = position + 2
    stop += stop < len(items) and calls(variable, items[stop])
    found = differential(mark.scripted(), juxtaposed(items[position + 1 : stop]))
    return (found, stop) if found else None


def _first_differential(items: list[Item], start: int) -> int | None:
    for position in range(start, len(items)):
        if items[position].level < ADDITION or items[position].label in INTEGRALS:
            break
        if _differential_at(items, position):
            return position
    return None


def _differentials(items: list[Item], position: int, *, just_one: bool) -> tuple[tuple[Node, ...], int]:
    found: list[Node] = []
    while not (found and just_one) and (one := _differential_at(items, position)):
        found.append(one[0])
        position = one[1]
        if _is_dots(items, position) and _differential_at(items, position + 1):
            found.append(items[position].node)
            position, just_one = position + 1, False
    return tuple(found), position


def _is_dots(items: list[Item], position: int) -> bool:
    return position < len(items) and items[position].node.label == DOTS and not items[position].has_scripts


def _binder_length(rest: list[Item]) -> int:
    """How many items make the `x, y ∈ A` of a quantifier."""
    if rest[0].role > Role.NAME:
        return 0
    cut = 1
    while cut + 1 < len(rest) and rest[cut].label == "," and _is_next_variable(rest, cut + 1):
        cut += 2
    if cut + 1 < len(rest) and (
        rest[cut].level == RELATION or rest[cut].label == r"\ne" or _is_typed(rest, cut)
    ):
        if rest[cut].label == r"\mid":
            return cut
        if rest[cut].label == r"\ne" and cut + 3 < len(rest) and rest[cut + 2].label == r"\in":
            cut += 2  # `∀x ≠ y ∈ A`
        cut += 1
        while cut < len(rest) and _continues_domain(rest[cut - 1], rest[cut]):
            cut += 1
    return cut


def _is_typed(rest: list[Item], colon: int) -> bool:
    """Whether this is the colon of `∀x : A . P`."""
    return [item.label for item in rest[colon : colon + 3 : 2]] == [":", "."]


def _is_next_variable(rest: list[Item], position: int) -> bool:
    """In `∀x, y > 0` the y is bound too; in `∀x, x > 0` and `∀x, f(x) = 0` the body has begun."""
    item = rest[position]
    core = nucleus(item.node)
    if item.role != Role.OPERAND or not (core.kind is VARIABLE or core.label == DOTS):
        return False
    if item.scripted() == rest[0].scripted():
        return False
    if position + 1 == len(rest):
        return True
    following = rest[position + 1]
    if following.role == Role.ROUND:
        return core.label not in FUNCTION_LETTERS
    return following.role != Role.INFIX or following.level < EQUALITY or following.label == "."


def _continues_domain(previous: Item, item: Item) -> bool:
    if previous.role == Role.INFIX or previous.role in (Role.FUNCTION, Role.PREFIX):
        return item.level >= UNION
    if item.role == Role.ROUND:
        return calls(previous, item) and not is_statement(item.node)
    return item.role == Role.INFIX and item.level >= UNION and item.label != "."
