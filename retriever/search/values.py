"""Write what a wildcard or a letter became, as LaTeX that can be put in its place in the query."""

from itertools import islice

from ...encoders.optree import Node, to_latex
from ...encoders.optree.fillers import JOINS, TRAITS
from ...encoders.optree.latex.lexer import split_names
from ...encoders.optree.normal import normalise
from ...encoders.optree.notation import CONVERSES, INFIX, NAMES, PREFIX
from ...encoders.optree.tree import DIFFERENTIAL, FRACTION, LIST, NEGATION, PRIME, WILDCARD, branch
from ...encoders.optree.wildcards import names_in

_MOST_NODES = 16  # of what counts as one symbol, such as `(\partial P/\partial V)_T`
_CONVERSE_OF = {stored: converse for converse, stored in CONVERSES.items()}


def name_of(node: Node) -> str:
    """`?a` for a wildcard of that name, whether it is an operand or an operator; empty for any other node."""
    return _shown(node.label) if node.is_wildcard or node.head.startswith(WILDCARD) else ""


def minus_signs(query: Node, reading: Node) -> dict[str, str]:
    """The values of the wildcards that this reading of the query takes for minus signs."""
    kept = names_in(reading)
    return {_shown(label): NEGATION for label in names_in(query) if label not in kept}


def value_of(wildcard: Node, images: list[Node], is_converse: bool, tree: Node, written: Node) -> str:
    """The value of a wildcard that was placed on these nodes of `tree`, which may be the normal form.

    Several nodes are operands of one operator. `written` is the formula as written.
    """
    value = images[0]
    if wildcard.children or (len(images) == 1 and value.label in PREFIX and not value.children):
        return _CONVERSE_OF[value.label] if is_converse else _operator(value.label)
    if len(images) == 1 and value.label in INFIX and not value.children:
        return value.label  # A bare sign is written with no brackets.
    if len(images) > 1:
        above = next(node for node in tree.walk() if any(child is value for child in node.children))
        value = branch(above.label if TRAITS[above.label] & JOINS else LIST, images, -1, -1)
    return to_latex(value if tree is written else _as_written(value, written))


def respelled(symbol: str, written: Node) -> str:
    """A symbol of a normal tree, as the formula writes it: `v` may be `\\mathbf{v}` there."""
    if any(node.label == symbol for node in written.walk()):
        return symbol
    small = dict.fromkeys(node for node in written.walk() if not any(islice(node.walk(), _MOST_NODES, None)))
    if symbol in map(to_latex, small):
        return symbol
    return next((to_latex(node) for node in small if to_latex(normalise(node)) == symbol), symbol)


def _operator(label: str) -> str:
    """`sin` is read as a function with no backslash, but `Re` would be two letters."""
    is_plain = label not in NAMES or len(split_names(label)) == 1
    return label if is_plain else rf"\operatorname{{{label}}}"


def _shown(label: str) -> str:
    return "?" + label[len(WILDCARD) : -1]


def _as_written(node: Node, written: Node) -> Node:
    """A part of a normal tree, in the author's notation wherever a part of the text stands for it."""
    for source in written.walk():
        if (source.start, source.end) == (node.start, node.end) and normalise(source) == node:
            return source
    children = [_as_written(child, written) for child in node.children]
    if node.head == PRIME and len(children) == 2:  # Only the normal form has a prime that names its variable.
        function, variable = children
        if variable.head != r"\partial":
            variable = branch(DIFFERENTIAL, [variable], -1, -1)
        return branch(FRACTION, [branch(variable.label, [function], -1, -1), variable], -1, -1)
    return node._replace(children=tuple(children))
