"""Constructors that give one shape to the notations that mean one thing."""

from collections.abc import Sequence

from .notation import ACCENTS, CONNECTIVES, EQUALITY, FUNCTION_LETTERS, IFF, INFIX, QUANTIFIERS
from .tree import (
    APPLY,
    DIFFERENTIAL,
    DOTS,
    FRACTION,
    FUNCTION,
    LIST,
    MATRIX,
    NEGATION,
    NUMBER,
    OVER,
    PRESUB,
    PRESUP,
    PRIME,
    PRODUCT,
    SUB,
    SUM,
    SUP,
    TEXT,
    TUPLE,
    VARIABLE,
    Node,
    branch,
)

_DECORATIONS = frozenset([SUB, SUP, PRIME]) | ACCENTS
# A bracketed combination of functions may be called too: `(f\circ g)(x)`.
_COMBINATIONS = frozenset([SUM, PRODUCT, r"\circ", "*", r"\otimes", r"\nabla", r"\partial"])
_LOGIC = frozenset([r"\wedge", r"\vee", r"\neg"])
_NEVER_CALLED = frozenset(["", DOTS, r"\vdots", r"\ddots", r"\infty", r"\hbar", r"\prime", "?", "!"])


def nucleus(node: Node) -> Node:
    """The symbol that carries a node's scripts and accents."""
    while node.children and node.label in _DECORATIONS:
        node = node.children[0]
    return node


def is_letter(node: Node, letter: str) -> bool:
    return node.kind is VARIABLE and node.label == letter


def is_clause(node: Node) -> bool:
    """Whether this stands apart from its neighbours: a word such as "if", or a quantified statement."""
    if node.kind is TEXT:
        words = node.label.lower().split()
        return words[0] in CONNECTIVES or words[-1] in CONNECTIVES
    return node.head in QUANTIFIERS


def is_statement(node: Node) -> bool:
    """Whether this is a relation or a piece of logic, as against a value."""
    head = node.head
    return (
        head in QUANTIFIERS or head in _LOGIC or (IFF <= INFIX.get(head, -1) <= EQUALITY and head != r"\mid")
    )


def flattened(label: str, parts: Sequence[Node], start: int, end: int) -> Node:
    """A sum or a product, with the operands of nested ones drawn up into it."""
    children: list[Node] = []
    for part in parts:
        if part.label == label and part.children:
            children += part.children
        else:
            children.append(part)
    return branch(label, children, start, end)


def product(factors: Sequence[Node]) -> Node:
    if len(factors) == 1:
        return factors[0]
    return flattened(PRODUCT, factors, factors[0].start, factors[-1].end)


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.children if node.head == PRODUCT else (node,)


def arguments(node: Node) -> tuple[Node, ...]:
    return node.children if node.head in (TUPLE, LIST) else (node,)


def is_call(head: Node, content: Node, *, powered: bool = False) -> bool:
    """Whether `head(content)` applies a function or multiplies. `powered`: an exponent follows."""
    core = nucleus(head)
    if core.kind is NUMBER or content.head == MATRIX:
        return False
    if core.kind is VARIABLE:
        if core.label in FUNCTION_LETTERS or head.label == PRIME:
            return True
        return content.head != SUM and not (powered and content.head in (NEGATION, FRACTION, PRODUCT))
    if not core.children:
        return core.label not in _NEVER_CALLED and not is_clause(core)
    if core.label in (PRESUB, PRESUP):
        return True
    return core.label in _COMBINATIONS and (content.head == TUPLE or nucleus(content).kind is VARIABLE)


def differential(mark: Node, variable: Node) -> Node | None:
    """`d x` or `d^2 x` as one node, or None if `mark` is no d."""
    order = mark.children[1:] if mark.head == SUP else ()
    if not is_letter(mark.children[0] if order else mark, "d") or variable.head in (TUPLE, LIST):
        return None
    limits = [branch(OVER, order, mark.start, mark.end)] if order else []
    return branch(DIFFERENTIAL, [variable, *limits], mark.start, variable.end)


def fraction(top: Node, bottom: Node, start: int, end: int) -> Node:
    """A fraction; in `dy/dx` the d's become differentials."""
    below = _differentials(bottom)
    if below:
        first, *rest = factors_of(top)
        above = differential(first, product(rest)) if rest else _called_differential(first)
        if above or (not rest and _bare_mark(first) == "d"):
            top, bottom = above or top, product(below)
    return branch(FRACTION, (top, bottom), start, end)


def is_derivative_operator(node: Node) -> bool:
    """Whether this is `d/dx` or `∂/∂x`, still waiting for what it differentiates."""
    if node.head != FRACTION:
        return False
    top, bottom = node.children
    return factors_of(bottom)[0].head == _bare_mark(top) != ""


def differentiate(operator: Node, function: Node) -> Node:
    """`d/dx` applied to `f`, in the shape of `df/dx`."""
    top, bottom = operator.children
    limits = [branch(OVER, top.children[1:], top.start, top.end)] if top.children else []
    top = branch(_bare_mark(top), [function, *limits], top.start, function.end)
    return branch(FRACTION, (top, bottom), operator.start, function.end)


def _bare_mark(node: Node) -> str:
    mark = node.children[0] if node.head == SUP else node
    if is_letter(mark, "d") or (mark.kind is FUNCTION and mark.label == r"\partial" and not mark.children):
        return mark.label
    return ""


def _called_differential(node: Node) -> Node | None:
    return differential(*node.children) if node.head == APPLY and len(node.children) == 2 else None


def _differentials(node: Node) -> list[Node]:
    """The differentials of `dx dy`; none unless every factor belongs to one."""
    found = []
    factors = iter(factors_of(node))
    for factor in factors:
        one = _called_differential(factor)
        if one is None:
            variable = next(factors, None)
            one = differential(factor, variable) if variable else None
        if one is None:
            return []
        found.append(one)
    return found
