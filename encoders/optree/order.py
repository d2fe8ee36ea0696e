"""Where the order of operands may matter although their operator is usually commutative.

A formula rarely says what its letters stand for, so these rules go by custom, and keep an order that is in
doubt. They decide only what a match is called. Terms and alignment take every such order as free.
"""

from collections import Counter
from collections.abc import Sequence, Set
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from string import ascii_lowercase

from .constants import is_prefix, is_transpose
from .names import ELEMENTARY
from .notation import ACCENTS, BIG, COMMUTATIVE, commands
from .shapes import holds_relation, is_derivative, is_derivative_operator, is_numeric, is_symbol, nucleus
from .tree import (
    APPLY,
    DOTS,
    FRACTION,
    INDEX,
    LIST,
    MATRIX,
    NEGATION,
    NUMBER,
    OTHER,
    OVER,
    PRESUB,
    PRESUP,
    PRIME,
    PRODUCT,
    ROOT,
    SET,
    SUB,
    SUM,
    SUP,
    TEXT,
    TUPLE,
    UNDER,
    VARIABLE,
    Node,
)


class Grade(IntEnum):
    """What a factor may be. The highest in a product decides which of its factors keep their order."""

    SCALAR = 0
    LETTER = 1  # a number, unless a matrix or a group stands beside it
    VECTOR = 2
    CAPITAL = 3  # a matrix, a set or a point, or a quantity of physics
    MATRIX = 4  # plainly no number: it is bold, transposed, inverted or the like
    OPERATOR = 5  # it acts on what follows it, or is a name or a sign


SCALAR, LETTER, VECTOR, CAPITAL, _MATRIX, OPERATOR = Grade

BOLD = r"\mathbf{"
_CAPITAL_GREEK = frozenset(commands("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"))
# These commute even with a matrix: coefficients, counts, and the identity.
_COEFFICIENTS = frozenset(commands("lambda alpha epsilon eta hbar infty"))
_SCALARS = _COEFFICIENTS | frozenset("cikmntI")
_SCALAR_FUNCTIONS = frozenset([*"PEOo", r"\Gamma", r"\zeta", r"\delta", r"\mathbb{E}", r"\mathbb{P}"])
# A product of these alone is a composition, or is of elements of a group.
_MAPS = frozenset([*"efgh", *commands("sigma tau phi varphi psi")])
# With two different scripts, these are matrices or generators: `\gamma^\mu\gamma^\nu`, `e_1e_2`.
_GENERATORS = frozenset(["e", r"\mathbf{e}", *commands("gamma sigma tau psi")])
_TENSORS = frozenset(commands("sigma tau epsilon chi"))  # in bold
_QUATERNIONS = frozenset([*"ijk", *(f"{BOLD}{letter}}}" for letter in "ijk")])
TENSOR_INDICES = frozenset([*"ijkl", *commands("mu nu rho sigma alpha beta")])
_POWERED = frozenset("abnpqrstxyz")  # A product above one of these is an exponent, and no list of indices.
_FUNCTIONS_OF_STATE = frozenset([*"fgFGHL"])  # In braces, two of these are a Poisson bracket.
_SIGNS = frozenset([NEGATION, r"\pm", r"\mp"])
_SCRIPTS = frozenset([SUB, PRESUB, PRESUP])
_KEEP_GRADE = _SIGNS | _SCRIPTS | ACCENTS | BIG | {PRIME, INDEX, FRACTION}
_SCALAR_RESULTS = (ELEMENTARY - {"exp"}) | {ROOT, "!", "det", "tr", "|…|", r"\|…\|", r"\langle…\rangle"}
_SCALAR_RESULTS |= {
    r"\binom",
    "sinh",
    "cosh",
    "max",
    "min",
    "gcd",
    "Pr",
    r"\lfloor…\rfloor",
    r"\lceil…\rceil",
}
_OF_NUMBERS = (
    ELEMENTARY | BIG | {FRACTION, ROOT, "!", "<", r"\le", r"\approx", r"\propto", r"\binom", r"\hbar"}
)
_INTRANSITIVE = frozenset([r"\ne", r"\perp", r"\approx", r"\not\equiv", r"\not\sim", r"\not\cong"])
_LOGIC = frozenset(commands("vee neg implies iff forall exists"))
_PROPOSITIONS = frozenset("pqrPQR")
_COMPARED = 8  # earlier operators of the same look that each is compared with, which bounds the cost
_VOWELS = frozenset("aeiou")

# For the `id` of an operator's node, whether each operand keeps its order among the others that do.
Kept = dict[int, Sequence[bool]]


def kept_orders(nodes: Sequence[Node], labels: Set[str], written: Node | None = None) -> Kept:
    """The commutative operators of a formula that have two or more operands whose order may matter.

    Args:
        nodes: Those of its tree, depth first.
        labels: Those of its nodes.
        written: If the tree is a normal one, the tree as written, whose fonts show what is a vector.
    """
    free = [node for node in nodes if node.label in COMMUTATIVE and len(node.children) > 1]
    if not free:
        return {}
    formula = _Formula(nodes, labels, free, written)
    return {id(node): kept for node in free if sum(kept := formula.kept(node)) > 1}


def spells_word(text: str) -> bool:
    """`area` and `Aut` are words, and `abcd`, `nRT` and `ikx` are not."""
    if len(text) < 3 or not text[1:].islower() or list(text.lower()) == sorted(text.lower()):
        return False
    if len(text) == 3 and text[0] in "AEIOU":
        return text[1:] in ("ut", "nd", "xt", "nt", "nn", "rg", "xp")
    return not _VOWELS.isdisjoint(text[1:-1]) and text[0] != "i"


class _Formula:
    def __init__(
        self, nodes: Sequence[Node], labels: Set[str], free: list[Node], written: Node | None
    ) -> None:
        self._nodes, self._labels, self._written = nodes, labels, written
        self._vectors: dict[str, Grade] | None = None
        self._grades: dict[int, Grade] = {}
        products = [node for node in free if node.label == PRODUCT]
        self._lists = _lists(nodes) if products or UNDER in labels else set()
        self._contrasted = _contrasted([node for node in free if id(node) not in self._lists])
        if _shows_order([node for node in products if id(node) not in self._lists]):
            self._contrasted.add(PRODUCT)

    def kept(self, node: Node) -> Sequence[bool]:
        operands = node.children
        if id(node) in self._lists or self._is_sequence(node):
            return [True] * len(operands)
        if node.label == PRODUCT:
            return self._kept_factors(node)
        return [True] * len(operands) if node.label in self._contrasted else ()

    def _is_sequence(self, node: Node) -> bool:
        """Whether the operator, or what it is applied to, shows that every operand has its place."""
        label, operands = node.label, node.children
        if label in (r"\times", "*") or any(operand.label in (DOTS, "") for operand in operands):
            return True
        if label == r"\wedge":
            return self._labels.isdisjoint(_LOGIC) and not _are_statements(operands)
        if label == r"\parallel":  # also a divergence's bars, and concatenation
            return node is not self._nodes[0] or len(operands) > 2
        if label == SUM:  # Ordinals do not commute, and `0+a=a` is another law than `a+0=a`.
            names = {operand.label for operand in operands}
            return "0" in names or (
                r"\omega" in names and any(operand.kind is NUMBER for operand in operands)
            )
        if label == SET:
            return _is_bracket(operands)
        return label in _INTRANSITIVE and len(operands) > 2

    def _kept_factors(self, product: Node) -> Sequence[bool]:
        factors = product.children
        names = [factor.label for factor in factors]
        if "1" in names or "0" in names:  # as in the laws of an identity
            return [True] * len(factors)
        if names[0] in (r"\omega", "d") and factors[1].kind is NUMBER:  # an ordinal, or a name
            return [True] * len(factors)
        if product is self._nodes[0] and all(factor.kind is NUMBER for factor in factors):
            return [True] * len(factors)  # a size, as in `2\times3`
        if PRODUCT in self._contrasted and all(map(is_numeric, factors)):
            return [True] * len(factors)
        grades = [self._grade(factor) for factor in factors]
        highest = max(grades)
        if (
            highest is OPERATOR
            or PRODUCT in self._contrasted
            or any(is_prefix(factor, self._labels) for factor in factors[:-1])
            or _is_string(factors)
        ):
            return [factor.kind is not NUMBER for factor in factors]
        if self._is_of_elements(product, highest):
            return [highest < CAPITAL or name not in _COEFFICIENTS for name in names]
        if highest is _MATRIX or (highest is CAPITAL and not self._is_of_numbers()):
            return [grade >= LETTER for grade in grades]
        if highest is VECTOR and grades.count(VECTOR) == 2:  # a dot product
            return ()
        return [grade >= VECTOR for grade in grades]

    def _is_of_elements(self, product: Node, highest: Grade) -> bool:
        """Whether the formula may be about a group, a ring or strings: `gx=gy`, `xI`, `a(b+c)=ab+ac`.

        It shows no numbers. A lone `ab` does not count, nor a law such as `F=ma` that names each letter once.
        """
        root = self._nodes[0]
        if product is root:
            has_element = highest >= CAPITAL or any(one.label in ("I", PRIME) for one in product.children)
            return has_element and self._has_no_numbers
        if not self._has_no_numbers:
            return False
        if root.label != "=":
            return SUM not in self._labels
        sides = [Counter(_symbols(side)) for side in root.children]
        is_a_side = any(side is product for side in root.children)
        if SUM in self._labels:
            is_inverse = is_a_side and any(side.label == "1" for side in root.children)
            return is_inverse or sides[0].keys() == sides[-1].keys()
        if is_a_side and any(map(_may_be_neutral, root.children)):
            return True
        counts = sum(sides, Counter())
        return any(counts[letter] > 1 for letter in _symbols(product))

    @cached_property
    def _has_no_numbers(self) -> bool:
        return self._labels.isdisjoint(_OF_NUMBERS) and not any(
            (node.head == PRODUCT and node.children[0].kind is NUMBER)
            or (node.head == SUP and _is_power_of_numbers(*node.children))
            for node in self._nodes
        )

    def _is_of_numbers(self) -> bool:
        """Whether the formula divides by a letter, or takes a root or the like, and shows no matrix."""
        return any(map(_needs_numbers, self._nodes)) and not any(
            self._grade(node) is _MATRIX for node in self._nodes if node.label == SUP or not node.children
        )

    def _grade(self, node: Node) -> Grade:
        if not node.children:
            return self._grade_of_leaf(node)
        if id(node) not in self._grades:
            self._grades[id(node)] = self._grade_of_operator(node)
        return self._grades[id(node)]

    def _grade_of_leaf(self, node: Node) -> Grade:
        if node.kind is not VARIABLE:
            return (
                LETTER if node.is_wildcard else SCALAR if node.kind is NUMBER else _grade_of_name(node.label)
            )
        if self._written is not None:
            if self._vectors is None:
                self._vectors = _vectors(self._written)
            if node.label in self._vectors:
                return self._vectors[node.label]
        return _grade_of_letter(node.label)

    def _grade_of_operator(self, node: Node) -> Grade:
        label, first = node.label, node.children[0]
        if label in _SCALAR_RESULTS:
            return SCALAR
        if label == SUP:
            return self._grade_of_power(node)
        if label in (SUM, PRODUCT, r"\times", r"\otimes", r"\odot", r"\circ"):
            return max(map(self._grade, node.children))
        if label == "exp":
            return self._grade_of_exponential(first)
        if label == APPLY:
            is_scalar = nucleus(first).label in _SCALAR_FUNCTIONS or nucleus(first).kind is TEXT
            if is_scalar:
                return SCALAR
            is_of_matrices = max(map(self._grade, node.children[1:]), default=SCALAR) in (CAPITAL, _MATRIX)
            return max(self._grade(first), CAPITAL if is_of_matrices else SCALAR)
        if label == r"\vec" and nucleus(first).kind is VARIABLE:
            return VECTOR
        if label == r"\hat":  # a unit vector, or an operator of quantum mechanics
            return VECTOR if nucleus(first).label in "ijknre" or self._grade(first) is VECTOR else _MATRIX
        if label == r"\partial" or label == r"\nabla" or is_derivative_operator(node):
            return OPERATOR
        if label in _KEEP_GRADE:
            return self._grade(first)
        return _MATRIX if label in (MATRIX, TUPLE, SET) or "…" in label else LETTER

    def _grade_of_power(self, power: Node) -> Grade:
        base, script = power.children
        grade = self._grade(base)
        if base.kind is NUMBER or grade is OPERATOR:
            return grade
        is_inverse = script.head == NEGATION and script.children[0].label == "1"
        if is_inverse or is_transpose(power) or (script.label == "*" and base.label not in ("z", "w", "c")):
            return _MATRIX
        if base.label == "e":
            return self._grade_of_exponential(script)
        return SCALAR if grade <= VECTOR and script.kind is NUMBER else grade

    def _grade_of_exponential(self, exponent: Node) -> Grade:
        grade = self._grade(exponent)
        return grade if grade >= CAPITAL else SCALAR


def _are_statements(operands: Sequence[Node]) -> bool:
    return all(operand.label in _PROPOSITIONS for operand in operands) or any(
        holds_relation(operand) and operand.head != r"\wedge" for operand in operands
    )


@lru_cache(maxsize=4096)
def _grade_of_letter(label: str) -> Grade:
    if label in _SCALARS:
        return SCALAR
    font, _, letter = label.rstrip("}").rpartition("{")
    is_capital = letter.isupper() or letter in _CAPITAL_GREEK
    if label.startswith(BOLD):
        return _MATRIX if is_capital or letter in _TENSORS else VECTOR
    return CAPITAL if is_capital or font else LETTER


def _grade_of_name(label: str) -> Grade:
    return SCALAR if label in _SCALARS else OPERATOR


def _vectors(written: Node) -> dict[str, Grade]:
    """The letters that are written in bold or under an arrow, by their labels in the normal tree."""
    found = {}
    for node in written.walk():
        if node.label.startswith(BOLD):
            found[node.label[len(BOLD) : -1]] = _grade_of_letter(node.label)
        elif node.head == r"\vec" and (letter := nucleus(node)).kind is VARIABLE:
            found[letter.label] = found[f"{BOLD}{letter.label}}}"] = VECTOR
    return found


def _symbols(node: Node) -> list[str]:
    """The letters below a node, each with its subscript."""
    if node.kind is VARIABLE or node.head == SUB:
        return [str(node)]
    return [symbol for child in node.children for symbol in _symbols(child)]


def _may_be_neutral(side: Node) -> bool:
    """Whether this may be an identity or a zero, as in the laws of left and right inverses."""
    return side.label in ("0", "1", "e") or nucleus(side).kind in (TEXT, OTHER)


def _is_power_of_numbers(base: Node, exponent: Node) -> bool:
    return base.label == "e" or exponent.kind is NUMBER or exponent.head == PRODUCT


def _needs_numbers(node: Node) -> bool:
    if node.head == FRACTION:
        return not is_numeric(node.children[-1]) and not is_derivative(node)
    return node.head == ROOT or (node.head in ELEMENTARY and node.label != "exp")


def _lists(nodes: Sequence[Node]) -> set[int]:
    """The `id` of each product that is a list of indices, and of each `=` that starts a big operator."""
    found: set[int] = set()
    for node in nodes:
        if not node.children:
            continue
        label, script = node.label, node.children[-1]
        if label in _SCRIPTS or (label == SUP and _are_upper_indices(*node.children)):
            _note_products(script, found)
        elif label in (UNDER, OVER) and script.label in ("=", PRODUCT):
            found.add(id(script))
    return found


def _note_products(script: Node, found: set[int]) -> None:
    if script.label == PRODUCT:
        found.add(id(script))
    elif script.label in (LIST, ";", TUPLE, SUM, "[…]", r"\mid"):
        for child in script.children:
            _note_products(child, found)


def _are_upper_indices(base: Node, script: Node) -> bool:
    if script.head != PRODUCT:
        return script.head in (LIST, TUPLE)
    if not is_symbol(base) or base.kind is NUMBER or base.label == "e":
        return False
    return base.label not in _POWERED or all(factor.label in TENSOR_INDICES for factor in script.children)


def _contrasted(free: Sequence[Node]) -> set[str]:
    """The operators that the formula writes twice with the same operands, in two orders."""
    found: set[str] = set()
    seen: dict[tuple[object, ...], list[tuple[Node, ...]]] = {}
    for node in free:
        alike = seen.setdefault((node.label, *sorted([operand.label for operand in node.children])), [])
        if node.label not in found and node.children not in alike:
            if any(set(operands) == set(node.children) for operands in alike[-_COMPARED:]):
                found.add(node.label)
            alike.append(node.children)
            del alike[:-_COMPARED]
    return found


def _shows_order(products: Sequence[Node]) -> bool:
    """Nobody writes `ab` beside `ba`, or `aba`, unless the order matters."""
    pairs: set[tuple[str, str]] = set()
    for product in products:
        letters = [
            letter for letter, _ in groupby(map(_letter, product.children)) if letter and letter != "d"
        ]
        if len(set(letters)) < len(letters):
            return True
        pairs.update(pairwise(letters))
    return any((second, first) in pairs for first, second in pairs)


def _letter(factor: Node) -> str:
    """The symbol that a factor is, or is a power of; empty for any other factor."""
    if factor.label == SUP and factor.children:
        factor = factor.children[0]
    if not factor.children:
        return factor.label if factor.kind is VARIABLE and factor.label != r"\Delta" else ""
    return str(factor) if is_symbol(factor) else ""


def _is_string(factors: Sequence[Node]) -> bool:
    """Whether these are letters of a word, or things that by custom do not commute."""
    letters = [nucleus(factor.children[0] if factor.head == APPLY else factor).label for factor in factors]
    if any(letters.count(letter) > 1 for letter in _GENERATORS.intersection(letters)):
        return True
    if sum(letter in _QUATERNIONS for letter in letters) > 1 and ("j" in letters or r"\mathbf{j}" in letters):
        return True
    if _MAPS.issuperset(letters) and any(factor.head != APPLY for factor in factors):
        return True
    plain = "".join(
        factor.label if len(factor.label) == 1 and not factor.children else " " for factor in factors
    )
    runs = [run for run in plain.split() if run.isalpha() and "".join(sorted(run)) not in ascii_lowercase]
    return any(spells_word(run) or len(set(run)) < len(run) for run in runs)


def _is_bracket(operands: Sequence[Node]) -> bool:
    """Whether braces may hold a sequence, a Schläfli symbol, a Poisson bracket or an anticommutator."""
    if len(set(operands)) < len(operands):
        return True
    if all(operand.kind is NUMBER and operand.label not in ("0", "1") for operand in operands):
        return True
    return len(operands) == 2 and any(nucleus(operand).label in _FUNCTIONS_OF_STATE for operand in operands)
