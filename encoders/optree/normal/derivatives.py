"""One form for Leibniz's derivatives, dots and subscripts: a prime with the variable as its second child.

A prime names no variable, so `y'` stays as it is, and `other_notation` bridges the two at query time.
"""

from collections import defaultdict
from collections.abc import Sequence, Set

from ..shapes import factors_of, nucleus
from ..tree import APPLY, DIFFERENTIAL, FRACTION, OVER, PRIME, SUB, SUP, TUPLE, UNDER, VARIABLE, Node
from .building import over, replaced

_PARTIAL = r"\partial"
_MARKS = (DIFFERENTIAL, _PARTIAL)
_ORDERS = {"1": 1, "2": 2, "3": 3, "4": 4}  # A higher order stays an exponent of the variable.
_DOTS = {r"\dot": 1, r"\ddot": 2, r"\dddot": 3}
_SPACE = frozenset(["x", "y", "z", "r", r"\theta"])
_COORDINATES = _SPACE | {"t"}
# The letters that name the unknowns of differential equations. Others, as in `I_{xx}`, have components.
_UNKNOWNS = frozenset(["u", "v", "w", "f", "h", "p", "T", "U", r"\phi", r"\psi", r"\rho", r"\eta", r"\Phi"])
# As often, these are a stress, a metric, a density or a correlation, so only a time shows an equation.
_TENSORS = frozenset(["h", "p", "T", r"\rho", r"\eta"])


def _leibniz(node: Node) -> Node | None:
    top, bottom = node.children[0], factors_of(node.children[-1])
    if top.head not in _MARKS or any(one.head not in _MARKS or len(one.children) > 1 for one in bottom):
        return None
    if any(child.head != OVER for child in top.children[1:]):
        return None
    variables = [one.children[0] for one in bottom]
    above = top.children[1].children[0].label if len(top.children) > 1 else "1"
    below = [one.children[1].label if one.head == SUP else "1" for one in variables]
    if {above, *below} <= _ORDERS.keys() and _ORDERS[above] != sum(map(_ORDERS.__getitem__, below)):
        return None  # `\frac{d^2y}{dx}` is no first derivative, and `\frac{dy}{dx^2}` no second.
    return _derivative(node, top.children[0], variables)


def _partial_operator(node: Node) -> Node | None:
    """`\\partial_x u` and `\\partial_x^2 u`."""
    function, *marks = node.children
    limits = {mark.head: mark.children[0] for mark in marks if mark.head in (UNDER, OVER)}
    variables = factors_of(limits[UNDER]) if UNDER in limits and function.head not in (UNDER, OVER) else ()
    if not variables or any(one.label not in _COORDINATES for one in variables):
        return None
    if OVER in limits:
        variables = tuple(over(one, SUP, one, limits[OVER]) for one in variables)
    return _derivative(node, function, variables)


def _dots(node: Node) -> Node | None:
    if nucleus(node).kind is not VARIABLE:
        return None
    return _derivative(
        node, node.children[0], [Node(VARIABLE, "t", (), node.start, node.start)] * _DOTS[node.label]
    )


def _dotted_component(node: Node) -> Node | None:
    """`\\dot u_i` is the derivative of `u_i`, where `(\\partial U/\\partial V)_T` says what is held fixed."""
    base, index = node.children
    # Only a dot's variable has no text.
    if base.head != PRIME or len(base.children) < 2 or base.children[1].start < base.children[1].end:
        return None
    component = over(node, SUB, base.children[0], index)
    return over(node, PRIME, _dotted_component(component) or component, base.children[1])


def _called(node: Node) -> Node | None:
    """`\\dot x(t)` and `\\frac{df}{dx}(a)` have one argument, so the variable goes without saying."""
    function = node.children[0]
    if function.head == SUP and function.children[1].head == TUPLE:  # `f^{(2)}(x)` is `f''(x)`.
        name, order = function.children
        if len(order.children) == 1 and order.children[0].label in _ORDERS:
            for _ in range(_ORDERS[order.children[0].label]):
                name = over(function, PRIME, name)
            return over(node, APPLY, name, *node.children[1:])
    if function.head != PRIME or len(function.children) < 2 or len(node.children) > 2:
        return None
    return over(node, APPLY, replaced(function, _without_variable), node.children[1])


def _derivative(source: Node, function: Node, variables: Sequence[Node]) -> Node:
    steps: list[Node] = []
    for variable in variables:
        order = _ORDERS.get(variable.children[1].label) if variable.head == SUP else None
        steps += [variable.children[0]] * order if order else [variable]
    if function.head == APPLY and len(function.children) == 2 and {*steps} == {function.children[1]}:
        name, argument = function.children
        for _ in steps:
            name = over(source._replace(end=max(name.end, source.start)), PRIME, name)
        return over(source, APPLY, name, argument)
    for step in sorted(steps, key=str):
        function = over(source, PRIME, function, step)
    return function


def _without_variable(node: Node) -> Node | None:
    named = node.head == PRIME and len(node.children) == 2 and not node.children[1].children
    return node._replace(children=node.children[:1]) if named else None


def may_have_subscripts(labels: Set[str]) -> bool:
    return SUB in labels and not labels.isdisjoint(_SPACE) and not labels.isdisjoint(_UNKNOWNS)


def from_subscripts(tree: Node) -> Node | None:
    """Read `u_t` and `u_{xx}` as derivatives, if the formula shows that they are not components."""
    subscripts: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for node in tree.walk():
        if variables := _subscript_variables(node):
            subscripts[node.children[0].label].add(tuple(one.label for one in variables))
    if not any(_are_derivatives(name, found, len(subscripts)) for name, found in subscripts.items()):
        return None

    def change(node: Node) -> Node | None:
        variables = _subscript_variables(node)
        return _derivative(node, node.children[0], variables) if variables else None

    return replaced(tree, change)


def _are_derivatives(name: str, subscripts: Set[tuple[str, ...]], unknowns: int) -> bool:
    """Whether these subscripts of one letter are variables. `unknowns` letters have such subscripts."""
    if ("t",) in subscripts and len(subscripts) > 1:
        return True
    if name in _TENSORS:
        return False
    return any(
        len(letters) > 1 or (name == "u" and unknowns > 1 and letters != ("t",)) for letters in subscripts
    )


def _subscript_variables(node: Node) -> tuple[Node, ...]:
    if node.head != SUB or node.children[0].label not in _UNKNOWNS:
        return ()
    variables = factors_of(node.children[1])
    return variables if all(one.label in _COORDINATES for one in variables) else ()


def may_have_both_kinds(labels: Set[str]) -> bool:
    has_total = DIFFERENTIAL in labels or not labels.isdisjoint(_DOTS)
    return has_total and (_PARTIAL in labels or may_have_subscripts(labels))


def with_partials_apart(tree: Node, written: Node) -> Node:
    """Where a variable has both total and partial derivatives, put ∂ before it in the partial ones."""
    partial: set[int] = set()  # The normal tree has the very leaves of the tree as written.
    for node in written.walk():
        if node.head == _PARTIAL:
            for child in node.children:
                partial.update(
                    map(id, factors_of(child.children[0] if child.head in (SUP, UNDER) else child))
                )
        else:
            partial.update(map(id, _subscript_variables(node)))
    variables = [node.children[1] for node in tree.walk() if node.head == PRIME and len(node.children) == 2]
    total = {variable for variable in variables if id(variable) not in partial}

    def change(node: Node) -> Node | None:
        if node.head != PRIME or id(variable := node.children[-1]) not in partial:
            return None
        is_contrasted = len(node.children) == 2 and variable in total
        return (
            over(node, PRIME, node.children[0], over(variable, _PARTIAL, variable)) if is_contrasted else None
        )

    return replaced(tree, change) if any(id(one) in partial and one in total for one in variables) else tree


def other_notation(tree: Node) -> Node | None:
    """A normal tree with primes for its derivatives by one variable, or with a variable for its primes."""
    nodes = list(tree.walk())
    primes = [node for node in nodes if node.head == PRIME]
    if not primes:
        return None
    variables = {node.children[1] for node in primes if len(node.children) == 2}
    if variables:
        other = replaced(tree, _without_variable)
        return other if len(variables) == 1 and other is not tree else None
    called = {id(one) for node in nodes if node.head == APPLY for one in node.children[0].walk()}
    bare = [node for node in primes if id(node) not in called]
    # Outside an equation, a prime more often marks another point, as in `x<x'`.
    if not bare or tree.head != "=":
        return None
    functions, letters = {nucleus(node).label for node in bare}, {node.label for node in nodes}
    free = [letter for letter in "xts" if letter not in functions]
    if not free:
        return None
    name = next((letter for letter in free if letter in letters), free[0])

    def named(node: Node) -> Node:
        children = tuple(child if id(child) in called else named(child) for child in node.children)
        variable = (Node(VARIABLE, name, (), node.end, node.end),) if node.head == PRIME else ()
        return node._replace(children=children + variable)

    return named(tree)


RULES = {
    FRACTION: _leibniz,
    _PARTIAL: _partial_operator,
    APPLY: _called,
    SUB: _dotted_component,
} | dict.fromkeys(_DOTS, _dots)
