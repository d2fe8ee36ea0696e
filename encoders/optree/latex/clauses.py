"""One bracket-free line to a tree: context settles what each ambiguous symbol does, then precedence."""

from itertools import groupby

from ..notation import (
    ADDITION,
    AND,
    ARROW,
    COLON,
    COMMA,
    EQUALITY,
    EXTREMA,
    FOLDED,
    GIVEN,
    LISTING,
    MODULO,
    OR,
    RELATION,
    SIGNS,
)
from ..shapes import is_clause, is_statement
from ..tree import DOTS, TEXT, Node, empty
from .binders import bind_integrals, bind_quantifiers
from .items import Item, Role, symbol
from .precedence import expression, split

_BREAKS = (Role.GAP, Role.NEWLINE)
_CONNECTIVE_LEVELS = {r"\vee": OR, r"\wedge": AND, r"\&": AND}


def line(items: list[Item], position: int, *, fenced: bool = False) -> Node:
    """The tree of `items`. `fenced`: they are all that a pair of brackets holds."""
    if len(items) == 1 and items[0].role not in _BREAKS:
        return items[0].scripted()
    roles = {item.role for item in items}
    if Role.GAP in roles or Role.NEWLINE in roles:
        items = _settle_breaks(items)
    if not items:
        return empty(position)
    if TEXT in [item.node.kind for item in items]:
        items = _set_off_connectives(items)
    _settle_operators(items)
    if Role.BIG in roles:
        items = bind_integrals(items)
    if Role.QUANTIFIER in roles:
        items = bind_quantifiers(items, _statement)
    if fenced:
        bars = [item for item in items if item.label == r"\mid"]
        if len(bars) == 1:
            bars[0].level = GIVEN
    return _statement(items)


def _statement(items: list[Item]) -> Node:
    labels = {item.label for item in items}
    if "," in labels:
        _tighten_commas(items)
    if not labels.isdisjoint(_CONNECTIVE_LEVELS):
        _loosen_logic(items)
    return expression(items)


def _relates(items: list[Item]) -> bool:
    return any(COMMA < item.level <= EQUALITY for item in items)


def _comma(position: int) -> Item:
    return symbol(Role.INFIX, ",", position, position)


def _settle_breaks(items: list[Item]) -> list[Item]:
    """A line break or a wide gap becomes a comma where it parts two clauses, and is otherwise dropped."""
    settled: list[Item] = []
    related = newline = False  # whether the clause so far holds a relation; whether a line just ended
    for is_break, group in groupby(items, lambda item: item.role in _BREAKS):
        run = list(group)
        if is_break:
            newline = any(item.role == Role.NEWLINE for item in run)
            continue
        first = run[0]
        if settled and (settled[-1].role <= Role.NAME or settled[-1].role == Role.POSTFIX):
            states = _relates(run) or (first.role == Role.ROUND and is_statement(first.node))
            if first.role == Role.INFIX:
                parts = newline and first.label == "-" and related and states
            else:
                parts = newline or (related and states)
            if parts:
                settled.append(_comma(first.start))
                related = False
        related = related or _relates(run)
        settled += run
    return settled


def _set_off_connectives(items: list[Item]) -> list[Item]:
    """Words such as "if" and "for all" are clauses of their own, not factors."""
    settled: list[Item] = []
    after_word = False
    for item in items:
        word = item.role == Role.OPERAND and item.node.kind is TEXT and is_clause(item.node)
        word = word and not item.has_scripts
        meets = settled and settled[-1].role != Role.INFIX
        if (word or after_word) and meets and (item.role != Role.INFIX or item.label in SIGNS):
            settled.append(_comma(item.start))
        settled.append(item)
        after_word = word
    return settled


def _settle_operators(items: list[Item]) -> None:
    """As in TeX, a binary operator with an operand missing is a plain symbol: `H^*`, `f(\\cdot)`."""
    previous: Item | None = None
    for position, item in enumerate(items, 1):
        if item.role == Role.FUNCTION and item.sub is not None and item.label in EXTREMA:
            item.become(Role.BIG)
        elif item.role == Role.INFIX:
            _settle_infix(previous, item, items[position] if position < len(items) else None)
        previous = item


def _settle_infix(previous: Item | None, item: Item, following: Item | None) -> None:
    has_left = previous is not None and previous.role != Role.INFIX and previous.label not in SIGNS
    has_right = following is not None and (following.role != Role.INFIX or following.label in SIGNS)
    if item.label in FOLDED and item.has_scripts:
        if has_left and has_right:
            item.become(Role.INFIX, "{" + item.label + "}")
        else:
            item.become(Role.OPERAND)
    elif item.label in SIGNS:
        if not has_left and not has_right:
            item.become(Role.OPERAND)
        elif previous and following and has_right:
            # A sign holds tightest in `a \times -b`, `\sum -a` and `\sin -x`, but not in `\max - \min`.
            after_operator = not has_left and previous.level >= ADDITION
            after_function = previous.role == Role.FUNCTION and following.role <= Role.NAME
            if after_operator or after_function or previous.role == Role.BIG:
                item.become(Role.PREFIX)
    elif item.level >= MODULO or item.label == r"\perp":
        # The relation of `X/\sim` is the operand.
        if item.label == "/" and following is not None and RELATION <= following.level <= EQUALITY:
            following.become(Role.OPERAND)
            has_right = True
        if not (has_left and has_right):
            item.become(Role.OPERAND)


def _tighten_commas(items: list[Item]) -> None:
    """In `x, y ∈ A` and `i = 1, …, n` the list is one side of the relation."""
    for is_side, group in groupby(items, lambda item: item.level >= COMMA):
        if is_side:
            _tighten(*split(list(group), COMMA))


def _tighten(parts: list[list[Item]], commas: list[Item]) -> None:
    levels = [min((item.level for item in part), default=COMMA) for part in parts]
    values = [
        level > EQUALITY and not is_clause(part[0].node) for part, level in zip(parts, levels, strict=True)
    ]
    position = 0
    for is_value, group in groupby(values):
        first, position = position, position + len(list(group))
        if not is_value:
            continue
        follows_relation = first > 0 and levels[first - 1] in (RELATION, EQUALITY, ARROW)
        precedes_relation = position < len(parts) and levels[position] in (RELATION, COLON)
        ranges = any(part[0].node.label == DOTS for part in parts[first:position])
        if precedes_relation and not (follows_relation and ranges):
            tight = commas[first:position]
        else:
            tight = commas[first - 1 : position - 1] if follows_relation else []
        for comma in tight:
            comma.level = LISTING


def _loosen_logic(items: list[Item]) -> None:
    """`∧` joins statements in `x < y ∧ y < z`, and values in `a ∧ b = b ∧ a`."""
    for is_clause_run, group in groupby(items, lambda item: item.level > ARROW):
        run = list(group)
        marks = [position for position, item in enumerate(run) if item.label in _CONNECTIVE_LEVELS]
        if is_clause_run and marks and _relates(run[: marks[0]]) and _relates(run[marks[-1] :]):
            for position in marks:
                run[position].level = _CONNECTIVE_LEVELS[run[position].label]
