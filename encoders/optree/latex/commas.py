"""Which commas part clauses, and which only join the list on one side of a relation or an implication."""

from itertools import groupby

from ..names import PROPERTIES
from ..notation import ARROW, COLON, COMMA, EQUALITY, IFF, IMPLIES, LISTING, MAPS, PREMISES, RELATION, SIGNS
from ..shapes import is_clause, is_numeric, is_statement, is_symbol, nucleus
from ..tree import DOTS, LIST, NUMBER, TEXT, VARIABLE, Node
from .items import Item, Role, Space
from .precedence import split

_ORDERS = frozenset(["<", ">", r"\le", r"\ge", r"\ne"])


def tighten_commas(items: list[Item], fenced: bool) -> None:
    """Raise the precedence of the commas in `x, y ∈ A`, in `i = 1, …, n` and in `a > 0, b > 0 ⟹ c`.

    `fenced` says that the items are all that a pair of brackets holds.
    """
    # The last `p` of `p | n, p prime` belongs to its word, and to no list.
    described = {
        id(items[at - 2])
        for at, item in enumerate(items)
        if item.node.kind is TEXT and at > 1 and item.node.label in PROPERTIES
    }
    for is_clause_run, group in groupby(items, _is_within_clauses):
        if is_clause_run:
            run = list(group)
            sides = [list(side) for inside, side in groupby(run, _is_within_side) if inside]
            for side in sides:
                parts, commas = split(side, COMMA)
                if commas and len(parts[-1]) == 1 and id(side[-1]) in described:
                    del parts[-1], commas[-1]
                _tighten(parts, commas, fenced)
            if len(sides) == 2 and any(item.label == r"\vdash" for item in run):
                _group_sequent(sides)
            elif len(sides) > 1 and sides[0][0] is run[0]:
                _group_premises(sides)


def _is_within_clauses(item: Item) -> bool:
    return item.level > COMMA or (item.level == COMMA and item.start < item.end)


def _is_within_side(item: Item) -> bool:
    return item.level != IFF and item.level != IMPLIES


def _group_premises(sides: list[list[Item]]) -> None:
    """Commas that all come before the first implication list its premises."""
    first, *rest = sides
    if any(item.level == COMMA for side in rest for item in side) or first[-1].level == COMMA:
        return
    if not any(is_clause(item.node) for item in first):
        for item in first:
            if item.level == COMMA:
                item.level = PREMISES


def _group_sequent(sides: list[list[Item]]) -> None:
    """Both sides of `Γ, A ⊢ B, Δ` are lists."""
    items = [item for side in sides for item in side]
    if not any(is_clause(item.node) for item in items) and all(side[-1].level != COMMA for side in sides):
        for item in items:
            if item.level == COMMA:
                item.level = PREMISES


def _tighten(parts: list[list[Item]], commas: list[Item], fenced: bool) -> None:
    levels = [min([item.level for item in part], default=COMMA) for part in parts]
    if min(levels) > EQUALITY:
        return
    for before, comma, after in zip(parts, commas, parts[1:], strict=False):
        if _share_bounds(before, after):
            comma.level = LISTING
    values = [level > EQUALITY and _is_value(part) for part, level in zip(parts, levels, strict=True)]
    position = 0
    for is_value, group in groupby(values):
        first, position = position, position + len(list(group))
        if not is_value:
            continue
        run = parts[first:position]
        if first and len(run) == 1 and run[0][0].node.label == DOTS and _continues_relations(parts, first):
            continue
        earlier = levels[first - 1] if first else COMMA
        follows = earlier in (RELATION, EQUALITY) or (earlier == ARROW and is_numeric(run[0][0].node))
        if len(run) == 1 and run[0][0].space == Space.WIDE and not is_symbol(run[0][0].node):
            follows = False
        ranges = follows and any(part[0].node.label == DOTS for part in run)
        if position < len(parts) and not ranges and _is_left_side(run, parts[position], follows or fenced):
            # A wide gap begins the left side: `a + bu + cv,\quad u, v ∈ R`.
            gaps = [at for at in range(first + 1, position) if parts[at][0].space == Space.WIDE]
            tight = commas[gaps[0] if len(gaps) == 1 else first : position]
        else:
            tight = commas[first - 1 : position - 1] if follows else []
        for comma in tight:
            comma.level = LISTING


def _share_bounds(before: list[Item], after: list[Item]) -> bool:
    """Whether two parts are the halves of `1 ≤ i, j ≤ n`."""
    if before and before[0].label == "-":
        before = before[1:]
    if (
        len(before) != 3
        or len(after) < 3
        or before[0].node.kind is not NUMBER
        or after[0].space == Space.WIDE
    ):
        return False
    are_orders = all(sign.label in ("<", r"\le") for sign in (before[1], after[1]))
    letters = before[2].scripted(), after[0].scripted()
    return (
        are_orders
        and letters[0] != letters[1]
        and all(is_symbol(one) and nucleus(one).kind is VARIABLE for one in letters)
    )


def _continues_relations(parts: list[list[Item]], dots: int) -> bool:
    """Whether the part at `dots` stands for more relations, as in `x_1 = a, …, x_n = b`."""
    other = parts[dots + 1] if dots + 1 < len(parts) else parts[dots - 2] if dots > 1 else []
    signs = [[item.label for item in part if item.level <= EQUALITY] for part in (parts[dots - 1], other)]
    return signs[0] == signs[1]


def _is_value(part: list[Item]) -> bool:
    node = part[0].node
    is_apart = is_statement(node) or node.head == LIST or (node.kind is TEXT and " " in node.label)
    return not is_clause(node) and not (len(part) == 1 and is_apart)


def _is_left_side(values: list[list[Item]], relation: list[Item], strict: bool) -> bool:
    """Whether `values` begin the left side of `relation`. `strict` rules out equations and arrows."""
    cut = next((position for position, item in enumerate(relation) if item.level <= EQUALITY), 0)
    if not cut or relation[0].space == Space.WIDE:
        return False
    sign = relation[cut]
    if sign.level not in (RELATION, COLON) and sign.label != r"\ne":
        if strict or (sign.level not in (ARROW, MAPS) and sign.label != "="):
            return False
        if not all(len(part) == 1 and is_symbol(part[0].node) for part in (*values, relation[:cut])):
            return False
    left = [item for item in relation[:cut] if item.label not in SIGNS]
    return len(left) != 1 or not _is_condition_on(values[-1], left[0].scripted(), sign, relation[cut + 1 :])


def _is_condition_on(value: list[Item], left: Node, sign: Item, right: list[Item]) -> bool:
    """Whether `left sign right` restricts `value`, as in `1/(1-q), q < 1`, and is no relation of it too."""
    parts = [part for item in value for part in item.scripted().walk()]
    letters = {part.label for part in parts if part.kind is VARIABLE}
    if is_numeric(left) or left.label == r"\infty":  # `x^2, 0 < x < 1`
        return sign.label in _ORDERS and any(item.node.label in letters for item in right)
    if len(value) == 1 and value[0].node.kind is NUMBER and not letters:
        return sign.label in _ORDERS or sign.label == "="
    subject = left.children[0] if left.head == "|…|" else left
    if not is_symbol(subject):
        return False
    if (
        is_symbol(parts[0])
        and len(value) == 1
        and parts[0] != subject
        and nucleus(parts[0]) == nucleus(subject)
    ):
        return False  # `x', x ∈ A`
    if any(is_symbol(part) and part == subject for part in parts):
        return True
    is_large = len(parts) > 4 and not is_symbol(parts[0]) and parts[0].label != left.label
    return sign.label in _ORDERS and (is_large or any(item.role == Role.BIG for item in value))
