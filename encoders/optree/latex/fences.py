"""What a pair of brackets makes of the items between them."""

from ..notation import BRACKETS, COMMA, GIVEN, IMPLIES, INFIX
from ..shapes import (
    holds_relation,
    is_clause,
    is_interval,
    is_numeric,
    is_offset,
    is_statement,
    is_symbol,
    is_value,
    lists_clauses,
)
from ..tree import (
    CASES,
    FRACTION,
    GAP,
    LIST,
    MATRIX,
    NEGATION,
    NUMBER,
    PRODUCT,
    RESTRICTION,
    ROW,
    SET,
    SQUARE,
    SUP,
    TEXT,
    TUPLE,
    Node,
    branch,
)
from .clauses import line
from .items import Item, Role, operand, relates, symbol
from .joining import attach_loose_scripts, detach_isotope_scripts, join_slanted_fractions

# `]a, b[` is the open interval, and angle brackets are often typed as inequalities.
_AS_OPENING = {"]": "(", "<": r"\langle"}
_AS_CLOSING = {"[": ")", ">": r"\rangle"}
_INTERVALS = frozenset([SQUARE, "[…)", "(…]"])
_LOOSE_LOGIC = frozenset(
    [r"\wedge", r"\vee", r"\neg", r"\to", r"\leftrightarrow", r"\forall", r"\exists"]
) | {symbol for symbol, level in INFIX.items() if COMMA < level <= IMPLIES}
# Square brackets round these make a class, a bracket of two elements, or a ring of series.
_CLASSES = frozenset([LIST, ";", r"\mid", r"\circ", "*", SQUARE, TUPLE, SET])


def enclose(opening: str, items: list[Item], close: str, start: int, end: int) -> Item:
    """The operand that paired items make between two brackets; "." is no bracket."""
    cuts = [at for at, item in enumerate(items) if item.label == r"\atop"]
    if len(cuts) == 1 and BRACKETS.get(opening) == close and not relates(items):
        [cut] = cuts
        parts = [parse_paired(part, start) for part in (items[:cut], items[cut + 1 :])]
        return bracketed_stack(opening, branch(r"\binom", parts, start, end), close)
    if opening == "[" and _is_spaced_row(items):
        cells = [item.scripted() for item in items]
        return operand(branch(MATRIX, [branch(ROW, cells, start, end)], start, end))
    faces_out = opening == "]"
    opening, close = _AS_OPENING.get(opening, opening), _AS_CLOSING.get(close, close)
    if opening == r"\{" and not any(item.label == r"\mid" for item in items):
        _mark_such_that(items)
    elif opening == r"\langle":
        items = _with_bars_apart(items)
    content = parse_paired(items, start, fenced=True)
    if content.label == ";":
        content = _without_semicolons(content, SQUARE if faces_out else opening + GAP + close)
    return fence(opening, content, close, start, end)


def _is_spaced_row(items: list[Item]) -> bool:
    """Whether only spaces part the entries of a row, as in `[q_1\\ q_2]` and `[x\\ y\\ z]`."""
    if len(items) < 2 or not all(item.space for item in items[1:]):
        return False
    if any(item.role != Role.OPERAND or item.node.kind is TEXT or item.sup is not None for item in items):
        return False
    are_symbols = all(is_symbol(item.node) for item in items)
    return are_symbols and (len(items) > 2 or (items[0].node == items[1].node and items[0].has_scripts))


def _with_bars_apart(items: list[Item]) -> list[Item]:
    """In `⟨u|B|w⟩` the bars are no absolute value, even if they are sized, and they part lists too."""
    written = [item for item in items if item.role != Role.BLANK]
    pairs = [item for item in written if item.node.head == "|…|" and item.role == Role.OPERAND]
    if len(pairs) == 1 and not any(item.label == r"\mid" for item in items):
        at, only = written.index(pairs[0]), pairs[0]
        is_between = (
            0 < at < len(written) - 1 and written[at - 1].ends_operand and written[at + 1].role <= Role.BIG
        )
        if is_between and not only.has_scripts and len(only.node.children) == 1:
            at = items.index(only)
            first, last = (symbol(Role.INFIX, r"\mid", edge, edge) for edge in (only.start, only.end))
            items = [*items[:at], first, operand(only.node.children[0]), last, *items[at + 1 :]]
    for item in items:
        if item.label == r"\mid" and item.role == Role.INFIX:
            item.level = GIVEN
    return items


def _mark_such_that(items: list[Item]) -> None:
    """Make a bar of the colon in a set. In `\\{f : A \\to B : P\\}` it is the second."""
    marks = [position for position, item in enumerate(items) if item.label == ":"]
    if len(marks) > 1 and any(item.label == r"\to" for item in items[marks[0] : marks[1]]):
        del marks[0]
    elif marks == [1] and len(items) == 5 and items[3].label == r"\to" and items[0].node != items[2].node:
        return  # `\{f : A \to B\}`
    if not marks and relates(items):
        marks = [
            position for position, item in enumerate(items[:-1]) if position and item.node.label == r"\vdots"
        ]
    if marks:
        items[marks[0]].become(Role.INFIX, r"\mid")


def _without_semicolons(content: Node, label: str) -> Node:
    """The semicolons of `[0; 1]` and `\\{1; 2; 3\\}` are commas, and that of `\\{x; x > 0\\}` is a bar."""
    if is_interval(content) and (
        label in _INTERVALS or (label == TUPLE and all(map(is_numeric, content.children)))
    ):
        return content._replace(label=LIST)
    if label == SET and content.children and all(map(is_value, content.children)):
        return content._replace(label=LIST)
    if label == SET and len(content.children) == 2:
        condition = content.children[1]
        if is_statement(condition) or lists_clauses(condition):
            return content._replace(label=r"\mid")
    return content


def fence(opening: str, content: Node, close: str, start: int, end: int) -> Item:
    """The operand that `content` makes between two brackets, which are dropped where they only group."""
    label, head = opening + GAP + close, content.head
    role = Role.ROUND if label == TUPLE else Role.SQUARE if label == SQUARE else Role.OPERAND
    if head == MATRIX and role != Role.OPERAND:
        role, node = Role.OPERAND, content
    elif (
        label == ".…."
        or (role == Role.SQUARE and _groups(content))
        or (label == TUPLE and (head != LIST or lists_clauses(content)))
    ):
        node = content
    elif label == r"\{…." and head == MATRIX:
        node = branch(CASES, content.children, start, end)
    elif label == r"\{…." and head == LIST:
        node = branch(CASES, [branch(ROW, [row], row.start, row.end) for row in content.children], start, end)
    elif label == SET and head == LIST and _is_set_builder(content.children):
        node = branch(SET, [content._replace(label=r"\mid")], start, end)
    elif label == head == "|…|":
        node = branch(r"\|…\|", content.children, start, end)
    else:
        node = branch(
            label, content.children if head == LIST and label != RESTRICTION else [content], start, end
        )
    item = Item(role, node)
    item.start, item.end = start, end
    return item


def bracketed_stack(opening: str, stack: Node, close: str) -> Item:
    """A fraction or a binomial in brackets. Square ones and braces tell Stirling's numbers from binomials."""
    label = opening + GAP + close
    if label == SQUARE and stack.label == r"\binom":
        stack = branch(LIST, stack.children, stack.start, stack.end)
    return fence(opening, stack, close, stack.start, stack.end)


def _is_set_builder(parts: tuple[Node, ...]) -> bool:
    """Whether these are a value and a condition, as in `\\{x_n, n > 0\\}`."""
    return len(parts) == 2 and is_value(parts[0]) and parts[0].kind is not TEXT and holds_relation(parts[1])


def _groups(content: Node) -> bool:
    """Whether square brackets only group this.

    They mean something in `[x]`, `[a, b]`, `[G : H]`, `[-1]`, `[n+1]`, `[n/2]`, `[ab]` and `[x^n]`.
    A neighbour can still show that the last four only group: see `square_group`.
    """
    head, operands = content.head, content.children
    if head in _LOOSE_LOGIC or (lists_clauses(content) and any(map(is_clause, operands))):
        return True
    if head in _CLASSES or is_symbol(content) or is_offset(content) or is_statement(content):
        return False
    if head == PRODUCT and operands[0].kind is NUMBER:
        return True
    if head == SUP:
        return not is_symbol(operands[0]) or operands[0].kind is NUMBER or operands[1].kind is NUMBER
    return head not in (NEGATION, FRACTION, PRODUCT) or not all(map(is_symbol, operands))


def parse_paired(items: list[Item], position: int, *, fenced: bool = False) -> Node:
    """The tree of a row whose brackets are paired."""
    for item in items:
        if item.role >= Role.INFIX and (item.role == Role.BLANK or item.sub):
            return line(
                attach_loose_scripts(detach_isotope_scripts(join_slanted_fractions(items))),
                position,
                fenced=fenced,
            )
    return line(items, position, fenced=fenced)
