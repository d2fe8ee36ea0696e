"""Where a line parts into clauses with no comma written: at gaps, at words, and before a side condition."""

import re
from itertools import groupby

from ..names import FUNCTION_LETTERS, INDICATORS, PROPERTIES
from ..notation import COMMA, SIGNS
from ..shapes import holds_relation, is_clause, is_prose, is_statement, nucleus
from ..tree import DOTS, FRACTION, LIST, NUMBER, OTHER, PRODUCT, SUM, TEXT, TUPLE
from .items import Item, Role, Space, relates, symbol

BREAKS = frozenset([Role.GAP, Role.NEWLINE])
CONSTRAINTS = frozenset(["subject to", "subject to:", "s.t", "s.t.:"])
_END_OF_PROOF = frozenset([r"\square", r"\blacksquare", r"\checkmark"])
_REMARK = re.compile(r"\((?>.*?[a-z]{3}).*\)|[-A-Z][a-z]+ [a-z]{3}.*")
_EQUATION_NUMBER = re.compile(
    r"(Eq|[A-E](?=\.?\d))?\.?\d{1,3}(\.\d{1,3})*\.?[a-d]?|(\*|\\star|\\dagger){1,3}|i{1,3}|iv|I{1,3}|IV"
)


def settle_breaks(items: list[Item], fenced: bool) -> list[Item]:
    """A line break or a wide gap becomes a comma where it parts two clauses, and is otherwise dropped."""
    settled: list[Item] = []
    remarks: list[Item] = []  # those that explain a step of a chain, and are moved to its end
    related = newline = False  # whether the clause so far holds a relation; whether a line just ended
    runs = [list(run) for _, run in groupby(items if fenced else _unnumbered(items), _is_break)]
    for position, run in enumerate(runs, 1):
        if _is_break(run[0]):
            newline = any(item.role == Role.NEWLINE for item in run)
            continue
        first = run[0]
        first.space = Space.WIDE
        if newline and relates([first]) and _ends_with_remark(settled):
            remarks.append(settled.pop())
            settled.pop()
        if settled and settled[-1].ends_operand:
            states = relates(run) or (first.role == Role.ROUND and is_statement(first.node))
            states = (
                states
                or any(map(_is_remark, run))
                or (position == len(runs) and not fenced and _is_label(runs[position - 2], run))
                or _is_left_side(runs[position - 2], runs[position : position + 2])
            )
            if first.role == Role.INFIX:
                parts = newline and first.label == "-" and related and states
            else:
                parts = newline or (related and states)
            if parts:
                settled.append(_comma(first.start))
                related = False
        related = related or relates(run)
        settled += run
    for remark in remarks:
        remark.end = settled[-1].end
        settled += [_comma(remark.end), remark]
    return settled


def _ends_with_remark(items: list[Item]) -> bool:
    """Whether the last clause is only words, which a gap set off from a formula."""
    return len(items) > 2 and _is_remark(items[-1]) and items[-2].label == "," and not _is_written(items[-2])


def _is_written(comma: Item) -> bool:
    return comma.start < comma.end


def _is_break(item: Item) -> bool:
    return item.role in BREAKS


def _is_remark(item: Item) -> bool:
    """Whether it is words that say something of a formula, and no name of a quantity or a unit."""
    node = item.node
    is_text = node.kind is TEXT and item.role == Role.OPERAND and not item.has_scripts
    return is_text and (is_prose(node) or _REMARK.fullmatch(node.label) is not None)


def _is_label(gap: list[Item], run: list[Item]) -> bool:
    """Whether a bracket after a wide gap only labels its line, as in `x = 2 \\quad (L_1)`."""
    is_bracket = len(run) == 1 and run[0].role == Role.ROUND and not run[0].has_scripts
    return is_bracket and gap[-1].label == r"\quad" and run[0].node.head not in (SUM, FRACTION, TUPLE)


def _is_left_side(gap: list[Item], after: list[list[Item]]) -> bool:
    """Whether a run between `gap` and `after` starts another column of equations: `a &= 0 & b &= 1`."""
    if len(after) < 2 or not all(any(item.label == "&" for item in run) for run in (gap, after[0])):
        return False
    return relates(after[1][:1]) and all(item.role == Role.GAP for item in after[0])


def set_off_words(items: list[Item]) -> list[Item]:
    """Words such as "if" and "for all" are clauses of their own, and so are those that end a condition."""
    settled: list[Item] = []
    after_word = conditional = related = False  # `conditional`: a clause of words came earlier
    last_relation = max((at for at, item in enumerate(items) if relates([item])), default=-1)
    for position, item in enumerate(items):
        previous = settled[-1] if settled else None
        is_word = item.role == Role.OPERAND and item.node.kind is TEXT and not item.has_scripts
        is_aside = is_word and related and position == len(items) - 1 and _REMARK.fullmatch(item.node.label)
        if is_word and not is_clause(item.node) and not (is_aside and item.node.label[0] == "("):
            following = items[position + 1] if position + 1 < len(items) else None
            is_word = item.node.label.lower() in CONSTRAINTS or (
                is_prose(item.node)
                and _stands_apart(
                    previous, item, following, related and conditional, related and position < last_relation
                )
            )
        meets = previous is not None and previous.role != Role.INFIX
        if (is_word or after_word) and meets and (item.role != Role.INFIX or item.label in SIGNS):
            settled.append(_comma(item.start))
        settled.append(item)
        after_word, conditional = is_word, conditional or is_word
        related = not is_word and (related or relates([item]))
    return settled


def _stands_apart(
    previous: Item | None, prose: Item, following: Item | None, in_condition: bool, between_relations: bool
) -> bool:
    """Whether prose with no connective is a clause. Otherwise it is a factor, as in `3\\text{ apples}`."""
    words = prose.node.label.split()
    before_operand = following is not None and following.role == Role.OPERAND
    if previous is None or not previous.ends_operand:
        return before_operand and len(words) > 2 and (previous is None or previous.level <= COMMA)
    if _is_condition(previous):
        return True
    if following is None or following.level <= COMMA or following.node.kind is TEXT:
        return in_condition or len(words) > 2 or not PROPERTIES.isdisjoint(words)
    return before_operand and (between_relations or len(words) > 2)


def set_off_conditions(items: list[Item]) -> list[Item]:
    """A spaced, bracketed relation that ends a clause is a side condition: `b_k = 3k\\ (k \\ge 1)`."""
    settled = items[:1]
    for position, item in enumerate(items[1:], 2):
        previous = settled[-1]
        is_remark = item.node.head == LIST and item.node.children[0].kind is TEXT  # `(since x > 0)`
        is_remark = is_remark and is_clause(item.node.children[0])
        if (item.space or is_remark) and previous.ends_operand and _is_condition(item):
            head = nucleus(previous.node)
            is_function = (
                head.label in FUNCTION_LETTERS | INDICATORS or head.kind is TEXT or previous.role == Role.NAME
            )
            is_function = is_function or (head.kind is OTHER and head.label not in (DOTS, r"\infty"))
            ends_clause = position == len(items) or items[position].level <= COMMA
            if ends_clause and (is_remark or item.space == Space.WIDE or not is_function):
                settled.append(_comma(item.start))
        settled.append(item)
    return settled


def _comma(position: int) -> Item:
    """A comma that is not written. It has no width, by which `commas` knows that it never joins a list."""
    return symbol(Role.INFIX, ",", position, position)


def _is_condition(item: Item) -> bool:
    return (
        item.role == Role.ROUND
        and not item.has_scripts
        and (item.node.head == LIST or holds_relation(item.node))
    )


def _unnumbered(items: list[Item]) -> list[Item]:
    """The items without the equation numbers that a gap sets off at either end of a line."""
    kept: list[Item] = []
    for _, group in groupby(items, lambda item: item.role == Role.NEWLINE):
        row = list(group)
        if len(row) > 2 and _is_equation_number(row[-1]):
            row = _before_number(row)
        if len(row) > 2 and row[1].role != Role.INFIX and _is_equation_number(row[0]):
            row = _after_number(row)
        kept += row
    return kept


def without_leading_number(items: list[Item]) -> list[Item]:
    """Drop the number of `(2)\\ y = x`, which only a thin space sets off from its equation."""
    if len(items) < 4 or items[0].role != Role.ROUND or not items[0].node.label.isdigit():
        return items
    is_apart = items[1].space and items[1].role == Role.OPERAND and items[1].node.kind is not NUMBER
    return items[1:] if is_apart and _is_equation_number(items[0]) and relates(items) else items


def _before_number(row: list[Item]) -> list[Item]:
    end = len(row) - 1
    while end and (row[end - 1].node.label == DOTS or row[end - 1].label == "-"):  # a leader
        end -= 1
    if not end or row[end - 1].role != Role.GAP:
        return row
    while end and (row[end - 1].role == Role.GAP or row[end - 1].label in (",", ";", ".")):
        end -= 1
    return row[:end] if end and (row[end - 1].ends_operand or row[end - 1].has_scripts) else row


def _after_number(row: list[Item]) -> list[Item]:
    """`(Eq. 2)` needs no gap to set it off, and a plain `(2)` counts only before a relation."""
    number = row[0].node
    if row[1].label != r"\quad":
        return row[1:] if [part.label for part in number.children[:2]] == ["E", "q"] else row
    return row[2:] if row[2].role != Role.INFIX and (relates(row) or number.kind is not NUMBER) else row


def _is_equation_number(item: Item) -> bool:
    """Whether this is like `(3)`, `(2.1a)` or `(*)`. A mark that ends a proof counts too."""

    node = item.node
    if item.has_scripts:
        return False
    if node.kind is OTHER and item.role == Role.OPERAND:
        return node.label in _END_OF_PROOF
    if node.kind is TEXT:
        return (
            node.label[0] + node.label[-1] == "()"
            and _EQUATION_NUMBER.fullmatch(node.label[1:-1]) is not None
        )
    if item.role != Role.ROUND or node.head not in ("", PRODUCT, "."):
        return False
    text = ("." if node.label == "." else "").join(part.label for part in node.children) or node.label
    return _EQUATION_NUMBER.fullmatch(text) is not None
