"""Pair the brackets and bars of a line, repairing those that have no partner."""

from typing import NamedTuple

from ..limits import check_depth
from ..notation import BRACKETS, COMMA, EQUALITY, IMPLIES, INFIX, SEMICOLON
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
from .items import Item, Role, operand, relates
from .joining import attach_loose_scripts, detach_isotope_scripts, join_neighbours
from .logic import CONNECTIVE_LEVELS
from .lookalikes import LOOKALIKES, mark_brackets

_OPENER = {close: opening for opening, close in BRACKETS.items()}
# `]a, b[` is the open interval, and angle brackets are often typed as inequalities.
_AS_OPENING = {"]": "(", "<": r"\langle"}
_AS_CLOSING = {"[": ")", ">": r"\rangle"}
_INTERVALS = frozenset([SQUARE, "[…)", "(…]"])
_LOOSE_LOGIC = frozenset(
    [r"\wedge", r"\vee", r"\neg", r"\to", r"\leftrightarrow", r"\forall", r"\exists"]
) | {symbol for symbol, level in INFIX.items() if COMMA < level <= IMPLIES}
# Square brackets round these make a class, a bracket of two elements, or a ring of series.
_CLASSES = frozenset([LIST, ";", r"\mid", r"\circ", "*", SQUARE, TUPLE, SET])
_BRACKET_LABELS = frozenset([*BRACKETS, *BRACKETS.values(), "|", r"\|", "<"])


def parse_row(items: list[Item], position: int, repairs: list[str]) -> Node:
    """The tree of a row of items. With none, it is an empty node at `position`."""
    if len(items) == 1 and items[0].role <= Role.NAME:
        return items[0].scripted()
    return parse_paired(pair(items, repairs), position)


def pair(items: list[Item], repairs: list[str], *, in_angles: bool = False) -> list[Item]:
    """The items with each bracketed stretch made one operand. `in_angles`: angle brackets enclose them."""
    labels = {item.label for item in items}
    if not labels.isdisjoint(LOOKALIKES):
        mark_brackets(items)
        labels = {item.label for item in items}
    items = join_neighbours(items)
    return items if labels.isdisjoint(_BRACKET_LABELS) else _Pairing(repairs, in_angles).run(items)


def enclose(opening: str, items: list[Item], close: str, start: int, end: int) -> Item:
    """The operand that paired items make between two brackets; "." is no bracket."""
    faces_out = opening == "]"
    opening, close = _AS_OPENING.get(opening, opening), _AS_CLOSING.get(close, close)
    if opening == r"\{" and not any(item.label == r"\mid" for item in items):
        _mark_such_that(items)
    content = parse_paired(items, start, fenced=True)
    if content.label == ";":
        content = _without_semicolons(content, SQUARE if faces_out else opening + GAP + close)
    return fence(opening, content, close, start, end)


def _mark_such_that(items: list[Item]) -> None:
    """Make a bar of the colon in a set. In `\\{f : A \\to B : P\\}` it is the second."""
    marks = [position for position, item in enumerate(items) if item.label == ":"]
    if len(marks) > 1 and any(item.label == r"\to" for item in items[marks[0] : marks[1]]):
        del marks[0]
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
    if label == SET and len(content.children) == 2 and is_statement(content.children[1]):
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
    if head in _LOOSE_LOGIC:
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
            return line(attach_loose_scripts(detach_isotope_scripts(items)), position, fenced=fenced)
    return line(items, position, fenced=fenced)


def _parts_statements(content: list[Item], following: Item | None) -> bool:
    """Whether what lies between two bars runs from one statement into the next, as in `k|m ∧ k|n`."""
    has_right = following is not None and following.role <= Role.OPEN and following.role != Role.INFIX
    return any(
        part.level <= EQUALITY
        or (part.node.kind is TEXT and is_clause(part.node))
        or (has_right and (part.label in CONNECTIVE_LEVELS or part.role in (Role.GAP, Role.NEWLINE)))
        for part in content
    )


class _Open(NamedTuple):
    """A bracket that awaits its partner. A bar or a `<` is tentative: it may turn out to be a relation."""

    mark: Item
    start: int  # of its content in the output
    tentative: bool
    after_operand: bool


class _Pairing:
    """One pass over a row: `out` is the row so far, and `stack` holds the brackets that are open."""

    def __init__(self, repairs: list[str], in_angles: bool) -> None:
        self.repairs = repairs
        self.in_angles = in_angles
        self.out: list[Item] = []
        self.stack: list[_Open] = []

    def run(self, items: list[Item]) -> list[Item]:
        for position, item in enumerate(items, 1):
            label = item.label
            if item.role == Role.OPEN:
                following = items[position] if position < len(items) else None
                if (
                    label == "["
                    and self._in_interval()
                    and (following is None or following.role >= Role.INFIX)
                ):
                    self._close(item)
                else:
                    self._open(item, tentative=False)
            elif item.role == Role.CLOSE:
                self._closing(item)
            elif item.role == Role.BAR or label == r"\mid":
                self._bar(item, items[position] if position < len(items) else None)
            elif label == "<" and self.expects_operand and not item.has_scripts:
                self._open(item, tentative=True)
            elif (
                label == ">" and self.stack and self.stack[-1].mark.label == "<" and not self.expects_operand
            ):
                self._close(item)
            else:
                self.out.append(item)
        while self.stack:
            self._abandon()
        return self.out

    @property
    def expects_operand(self) -> bool:
        floor = self.stack[-1].start if self.stack else 0
        if len(self.out) == floor:
            return True
        last = self.out[-1]
        return last.role in (Role.INFIX, Role.BIG, Role.NEWLINE) and not (
            len(self.out) == floor + 1 and last.label in (r"\cdot", ".", "-", r"\bullet", "*")  # `|·|`
        )

    def _in_interval(self) -> bool:
        if not self.stack or self.stack[-1].mark.label not in ("[", "]", "(") or self.expects_operand:
            return False
        return any(item.level in (COMMA, SEMICOLON) for item in self.out[self.stack[-1].start :])

    def _open(self, item: Item, *, tentative: bool) -> None:
        after_operand = not self.expects_operand
        self.out.append(item)
        self.stack.append(_Open(item, len(self.out), tentative, after_operand))
        check_depth(len(self.stack))

    def _close(self, item: Item, opened: _Open | None = None) -> None:
        mark, start, _, _ = opened or self.stack.pop()
        content = self.out[start:]
        del self.out[start - 1 :]
        if mark.has_scripts:  # `(^t A)`: the scripts are the content's
            mark.become(Role.BLANK, mark.label)
            content.insert(0, mark)
        if mark.label == "(" and len(content) > 1 and content[0].label == r"\bmod" and not item.has_scripts:
            self.out += [content[0], operand(parse_paired(content[1:], item.start, fenced=True))]
            return
        opening, close = ("|" if label == r"\mid" else label for label in (mark.label, item.label))
        enclosed = enclose(opening, content, close, mark.start, item.node.end)
        enclosed.take_scripts(item)
        enclosed.space, enclosed.uses = mark.space, mark.uses
        self.out.append(enclosed)

    def _closing(self, item: Item) -> None:
        label = item.label
        real = [opened.mark.label for opened in self.stack if not opened.tentative]
        if label == r"\rangle" and r"\langle" not in real and self.stack and self.stack[-1].tentative:
            return self._close(item)  # a ket
        if label == "]" and self.expects_operand and real[-1:] != ["["] and not item.has_scripts:
            return self._open(item, tentative=False)
        while real and self.stack[-1].tentative:
            self._abandon()
        if label in ")]" and real[-1:] != [_OPENER[label]] and self._in_interval():
            return self._close(item)
        if _OPENER[label] in real:
            while self.stack[-1].mark.label != _OPENER[label]:
                self._abandon()
            return self._close(item)
        self.repairs.append(f"{label} closes nothing, so it is opened as early as possible")
        while self.stack and self.stack[-1].tentative:
            self._abandon()
        start = self.stack[-1].start if self.stack else 0
        at = self.out[start].start if start < len(self.out) else item.start
        mark = Item(Role.OPEN, item.node._replace(label=_OPENER[label], start=at, end=at))
        self.out.insert(start, mark)
        return self._close(item, _Open(mark, start + 1, False, False))

    def _bar(self, item: Item, following: Item | None) -> None:
        top = self.stack[-1] if self.stack else None
        if top and top.mark.label == item.label and not self.expects_operand:
            content = self.out[top.start :]
            in_braket = self.stack[-2].mark.label == r"\langle" if len(self.stack) > 1 else self.in_angles
            # The bars of `a|b, c|d` and of `<a|H|b>` are no pair.
            if not (top.after_operand and (in_braket or _parts_statements(content, following))):
                return self._close(item)
            self._abandon()
        if item.has_scripts or (item.label == r"\mid" and not self.expects_operand):
            self.out.append(item)
            return self._demote(item, len(self.out))
        return self._open(item, tentative=True)

    def _demote(self, mark: Item, following: int) -> None:
        """An unpaired bar restricts (`f|_A`) or relates (`a|b`)."""
        if mark.label == "|" and (mark.has_scripts or following == len(self.out)):
            mark.become(Role.POSTFIX, r"\mid")  # what it is if nothing comes before it
            mark.label = RESTRICTION
        elif mark.role == Role.BAR:
            mark.become(Role.INFIX, r"\mid" if mark.label == "|" else r"\parallel")

    def _abandon(self) -> None:
        """Give up on the innermost open mark."""
        opened = self.stack.pop()
        mark = opened.mark
        if opened.tentative:
            return self._demote(mark, opened.start)
        last = self.out[-1]
        if mark.label == r"\langle" and last.label == RESTRICTION:  # a bra
            last.become(Role.BAR, "|")
            return self._close(self.out.pop(), opened)
        content = self.out[opened.start :]
        if mark.label == r"\{" and len(content) == 1 and content[0].node.head == MATRIX:
            close = "."
        else:
            self.repairs.append(f"{mark.label} is never closed, so it is closed as late as possible")
            close = BRACKETS.get(mark.label, ")")
        return self._close(
            Item(Role.CLOSE, mark.node._replace(label=close, start=last.end, end=last.end)), opened
        )
