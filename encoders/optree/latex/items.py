"""Items: the symbols of one written line, each with its scripts, before precedence gives them a tree."""

from ..notation import COMMA, EQUALITY, FACTOR, INFIX
from ..shapes import power, product, square_group, unbracketed
from ..tree import FUNCTION, OTHER, OVER, PRIME, RESTRICTION, SQUARE, SUB, UNDER, Node, branch
from .calls import LetterUses


class Role:
    """What an item does on its line. The first four are complete operands.

    It is no enum, since looking up an enum's members took a sixth of all parsing.
    """

    OPERAND = 0
    ROUND = 1  # was in round brackets, so may be the argument of what precedes it
    SQUARE = 2
    NAME = 3  # the name of an operator, such as `\operatorname{Var}`
    FUNCTION = 4
    PREFIX = 5
    BIG = 6
    QUANTIFIER = 7
    POSTFIX = 8
    INFIX = 9
    OPEN = 10
    CLOSE = 11
    BAR = 12
    BLANK = 13  # `{}` or a space: it matters only if it carries scripts
    GAP = 14  # `\quad` or `&`, which may part two clauses
    NEWLINE = 15


class Space:
    """How much space the author asked for before an item."""

    NONE = 0
    THIN = 1
    WIDE = 2


class Item:
    """A symbol or a finished operand, with its scripts. `level` is an infix operator's precedence."""

    __slots__ = (
        "differentials",
        "end",
        "in_exponent",
        "label",
        "level",
        "node",
        "primes",
        "role",
        "space",
        "start",
        "sub",
        "sup",
        "uses",
    )

    def __init__(self, role: int, node: Node) -> None:
        self.role = role
        self.node = node
        _, label, children, self.start, self.end = node
        # Only a bare symbol has a label here, so that `(+)` and `\text{+}` never pass for a sign.
        self.label = label if role > Role.NAME and not children else ""
        self.level = INFIX[label] if role == Role.INFIX else FACTOR
        self.sub: Node | None = None
        self.sup: Node | None = None
        self.primes = self.space = 0
        self.uses: LetterUses | None = None  # brackets carry it to where calls are told from products
        self.in_exponent = False  # and whether they stand in an exponent of e
        self.differentials: tuple[Node, ...] = ()

    @property
    def has_scripts(self) -> bool:
        return self.sub is not None or self.sup is not None or self.primes > 0

    @property
    def ends_operand(self) -> bool:
        """Whether an operand is complete after this item, once brackets are paired."""
        return self.role <= Role.NAME or self.role == Role.POSTFIX

    def become(self, role: int, label: str | None = None) -> None:
        """Take another role, and perhaps another symbol, keeping the scripts."""
        if label is not None:
            self.node = self.node._replace(label=label)
        self.role = role
        self.label = self.node.label if role > Role.NAME else ""
        self.level = INFIX[self.label] if role == Role.INFIX else FACTOR

    def take_scripts(self, other: "Item") -> None:
        self.sub, self.sup, self.primes, self.end = other.sub, other.sup, other.primes, other.end

    def scripted(self, base: Node | None = None) -> Node:
        """The node (or `base`) under the scripts, nested one way whatever order they were written in."""
        node = self.node if base is None else base
        if self.role == Role.SQUARE and base is None and self.has_scripts:
            node = self._under_scripts()
        if self.sub is not None:
            node = branch(SUB, (node, self.sub), min(self.start, node.start), self.end)
        if self.primes:
            for _ in range(self.primes):
                node = branch(PRIME, (node,), min(self.start, node.start), self.end)
        if self.sup is not None:
            node = power(node, self.sup, min(self.start, node.start), self.end)
        return node

    def _under_scripts(self) -> Node:
        """Square brackets group under a power, make a class with a subscript, and evaluate at limits."""
        if self.sub is None:
            return square_group(self.node) or self.node
        if self.node.head == SQUARE:
            return self.node
        is_class = self.sup is None and self.sub.head != "="
        return branch(SQUARE if is_class else RESTRICTION, (self.node,), self.start, self.end)

    def limits(self, *, without_sup: bool = False) -> list[Node]:
        """The scripts as an operator carries them: `under` and `over` nodes."""
        over = [] if self.sup is None or without_sup else [unbracketed(self.sup) if self.primes else self.sup]
        over += [Node(OTHER, r"\prime", (), self.start, self.end)] * self.primes
        limits = [] if self.sub is None else [branch(UNDER, (self.sub,), self.sub.start, self.sub.end)]
        if over:
            top = product(over)
            limits.append(branch(OVER, (top,), top.start, top.end))
        return limits


def symbol(role: int, label: str, start: int, end: int) -> Item:
    return Item(role, Node(FUNCTION, label, (), start, end))


def operand(node: Node) -> Item:
    return Item(Role.OPERAND, node)


def relates(items: list[Item]) -> bool:
    """Whether a relation, an arrow or an implication is among the items."""
    return any(COMMA < item.level <= EQUALITY for item in items)
