"""The ways to read a query's wildcards: `\\qvar{a}` may stand for an operand, a function or an operator."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise, product
from typing import NamedTuple

from ...errors import FormulaError
from . import is_mathml, parse
from .fillers import NO_SIGN, NOTHING, OPERAND, function_wishes, infix_wishes
from .latex.lexer import tokenise
from .latex.writer import to_latex
from .notation import INFIX, commands
from .tree import FRACTION, OVER, PRODUCT, SUM, UNDER, VARIABLE, WILDCARD, Node

_MOST_READINGS = 8
# Past this many wildcards or characters, wildcards are only operands: each trial parses the query again.
_MOST_NAMES, _LONGEST = 12, 2000
# To read a wildcard in a role (function, operator or relation), a rare symbol of that role is written for it
# and the query is parsed again. The parser then settles its operands and its precedence.
_FUNCTIONS = (r"\coth", r"\csc", r"\sec", r"\cot", r"\arccos", r"\arcsin", r"\tanh", r"\sinh")
_OPERATORS = (r"\boxplus", r"\uplus", r"\boxminus", r"\ominus", r"\oplus")
_RELATIONS = (r"\sqsubseteq", r"\preceq", r"\prec", r"\ll", r"\subseteq")
_MINUS = ("-",)  # tried apart, since a tree holds a minus as the sign of a term and not as an operator
_COMMON_FUNCTIONS = ("sin", "cos", "tan", "log", "exp", r"\sqrt", "det", "sinh", "cosh")
_COMMON_OPERATORS = ("+", "=", "<", FRACTION, *commands("cup cap oplus otimes circ wedge vee in subseteq to"))
# A wildcard that ends a decimal, as in `0.?a`, stands for its digits, and so for any decimal.
# A second reading has 0.5 there, since paths tell decimals from other numbers.
_DECIMAL = re.compile(r"\(\d+\) \. (\\qvar\{[^{}]*\})")
_LETTERS = "xyzuvwabcnmkpqrst"

_Role = tuple[str, ...]


class Reading(NamedTuple):
    """One way to read a query. A wildcard of the query that the tree lacks has been read as a minus sign."""

    tree: Node
    wishes: dict[str, int] | None  # by label, of the wildcards that are not operands; None if nothing fits

    def wishes_of(self, tree: Node) -> list[int]:
        """For each node of this reading's tree or of its normal form, what may fill it; 0 for no wildcard."""
        if self.wishes is None:
            return [NOTHING for _ in tree.walk()]
        # The normal form's rules hold only for values.
        operand = OPERAND if tree is self.tree else OPERAND | NO_SIGN
        return [operand if node.is_wildcard else self.wishes.get(node.head, 0) for node in tree.walk()]


def readings(tree: Node, text: str = "") -> list[Reading]:
    """The tree itself, then the trees in which some of its wildcards are functions or operators.

    `text` is what the tree was read from. Only it shows that a wildcard has a dot beside it, and is a factor.
    """
    names, plain = names_in(tree), Reading(tree, {})
    if not names:
        return [plain]
    if tree.is_wildcard:
        raise FormulaError("the query is only a wildcard, which would match every formula")
    latex = to_latex(tree)
    if len(latex) > _LONGEST:
        return [plain]
    if _DECIMAL.search(latex):  # An index keeps a hash of a number, which cannot show that its digits fit.
        return [Reading(parse(_DECIMAL.sub(number, latex)).tree, None) for number in (r"\1", "0.5")]
    before_dots, after_dots = _beside_dots(tree, text)
    roles: dict[str, list[_Role]] = {
        name: [
            role
            for role in ((_FUNCTIONS,) if name in after_dots else (_FUNCTIONS, _OPERATORS, _RELATIONS))
            if _read(latex, {name: role})
        ]
        for name in names[:_MOST_NAMES]
        if name not in before_dots
    }
    roles = {name: [*fits, *[_MINUS] * (_OPERATORS in fits)] for name, fits in roles.items() if fits}
    # Where there are too many to try, those that read all wildcards alike come first.
    alike: list[dict[str, _Role]] = [
        {name: role for name in roles if role in roles[name]} for role in (_FUNCTIONS, _OPERATORS)
    ]
    choices = islice(product(*([(), *fits] for fits in roles.values())), 2 * _MOST_READINGS)
    mixed = [{name: role for name, role in zip(roles, choice, strict=True) if role} for choice in choices]
    found: dict[Node, dict[str, int]] = {tree: {}}
    for read, wishes in filter(None, (_read(latex, chosen) for chosen in alike + mixed if chosen)):
        earlier = found.get(read, {})  # As an operator and as a relation, a wildcard may give one tree.
        found[read] = {name: wish | earlier.get(name, 0) for name, wish in wishes.items()}
    return [Reading(*reading) for reading in found.items()][:_MOST_READINGS]


def examples(trees: Sequence[Node]) -> list[Node]:
    """Copies of `trees` with common symbols for wildcard operators, to give paths that an index holds."""

    def fill(node: Node, number: int) -> Node:
        children = tuple(fill(child, number) for child in node.children)
        symbols = _COMMON_FUNCTIONS if len(children) == 1 else _COMMON_OPERATORS
        label = symbols[number % len(symbols)] if node.head.startswith(WILDCARD) else node.label
        return node._replace(
            label=SUM if label == FRACTION and len(children) > 2 else label, children=children
        )

    return list({fill(tree, number): None for tree in trees for number in range(len(_COMMON_OPERATORS))})


def with_letters(tree: Node) -> Node:
    """The tree with a variable for each wildcard, since no encoder has seen one."""
    names = names_in(tree)
    if not names:
        return tree
    used = {node.label for node in tree.walk()}
    spare = [letter for letter in _LETTERS if letter not in used] or list(_LETTERS)
    letters = {name: spare[number % len(spare)] for number, name in enumerate(names)}

    def fill(node: Node) -> Node:
        if node.is_wildcard:
            return Node(VARIABLE, letters[node.label])
        return node._replace(children=tuple(map(fill, node.children)))

    return fill(tree)


def names_in(tree: Node) -> list[str]:
    """The labels of its wildcards, whatever they stand for."""
    wild = (node for node in tree.walk() if node.is_wildcard or node.head.startswith(WILDCARD))
    return list(dict.fromkeys(node.label for node in wild))


def _beside_dots(tree: Node, text: str) -> tuple[set[str], set[str]]:
    """The wildcards that are written just before the dot of a product, and those just after one."""
    if is_mathml(text):
        from .mathml import mathml_to_latex  # lxml is loaded only when it is needed

        text = mathml_to_latex(text, [])
    dots = [(start, end) for token, start, end in tokenise(text) if token == PRODUCT]
    before: set[str] = set()
    after: set[str] = set()
    for node in tree.walk():
        for left, right in pairwise(node.children if node.head == PRODUCT else ()):
            if any(left.end <= start and end <= right.start for start, end in dots):
                before.add(left.label)
                after |= {leaf.label for leaf in right.walk() if leaf.start == right.start}
    return before, after


def _read(latex: str, roles: dict[str, _Role]) -> tuple[Node, dict[str, int]] | None:
    """The tree with these wildcards in these roles, and their wishes. None if one lacks an operand."""
    names, gaps = {}, sum(node.is_empty for node in parse(latex).tree.walk())
    wishes: dict[str, int] = {}
    for name, role in roles.items():
        symbol = next((symbol for symbol in role if role is _MINUS or symbol not in latex), None)
        if symbol is None:
            return None
        # The dots of a product go too, since the wildcard is no longer a factor of it.
        latex = f" {symbol} ".join(re.split(rf"(?:\\cdot\s*)?{re.escape(name)}(?:\s*\\cdot\b)?", latex))
        if role is not _MINUS:
            names[symbol[1:] if role is _FUNCTIONS else symbol] = name

    def relabel(node: Node, above: int | None) -> Node:
        level = INFIX.get(node.head)
        children = tuple(relabel(child, level) for child in node.children)
        if node.label not in names:
            return node._replace(children=children)
        operands = [child for child in children if child.head not in (UNDER, OVER)]
        # In `?a + b` the sign joins two terms, and does not begin an argument.
        signed = len(operands) == 1 and latex[node.start : operands[0].start + 1].endswith(("+", "-"))
        opening = latex[node.start : operands[0].start] if operands else ""
        if not operands or (signed and "(" not in opening):
            raise FormulaError("an operand is missing")
        below = [INFIX.get(child.head) for child in node.children]
        wish = function_wishes(node, opening) if level is None else infix_wishes(level, above, below)
        name = names[node.label]
        wishes[name] = wishes.get(name, wish) & wish or NOTHING
        return node._replace(label=name, children=children)

    try:
        reading = relabel(parse(latex).tree, None)
    except FormulaError:
        return None
    labels = [node.label for node in reading.walk()]
    return (reading, wishes) if {*names.values()} <= {*labels} and labels.count("") <= gaps else None
