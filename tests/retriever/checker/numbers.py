"""Whether two formulas say the same, by putting numbers in them.

Whatever is not arithmetic or an elementary function is an unknown of its own. So two formulas are told apart
only if they have the same unknowns, letters aside, and are otherwise left unjudged.
"""

import cmath
import math
import random
from contextlib import suppress
from functools import reduce
from itertools import combinations, pairwise

from forte.encoders.optree import Kind, Node
from forte.encoders.optree.notation import COMMUTATIVE

from .trees import PRODUCT, operator

TRUE, FALSE, UNJUDGED = "true", "false", "unjudged"
EQUATIONS, INEQUALITIES = ("=", r"\approx", r"\ne"), ("<", r"\le")
SYNONYMS = {r"\coloneqq": "=", r"\triangleq": "=", r"\eqqcolon": "=", r"\leftarrow": "=", "ln": "log"}
CONSTANTS = {"e": math.e, "i": 1j, r"\pi": math.pi}
TRIALS, ENOUGH_ROOTS = 12, 4
FAULTS = ArithmeticError, ValueError, TypeError


def _factorial(value):
    return math.gamma(value.real + 1) if abs(value.imag) < 1e-12 else math.gamma(value)


FUNCTIONS = {
    **{name: getattr(cmath, name) for name in "exp log sin cos tan sinh cosh tanh".split()},
    "-": lambda value: 0 - value,  # `-value` has a negative zero in it, which would make `\sqrt{-1}` be -i.
    "sec": lambda value: 1 / cmath.cos(value),
    "csc": lambda value: 1 / cmath.sin(value),
    "cot": lambda value: 1 / cmath.tan(value),
    "coth": lambda value: 1 / cmath.tanh(value),
    "sech": lambda value: 1 / cmath.cosh(value),
    "|…|": abs,
    "!": _factorial,
    r"\sqrt": cmath.sqrt,
}
OF_TWO = {
    r"\frac": lambda top, bottom: top / bottom,
    "^": pow,
    r"\sqrt": lambda value, degree: value ** (1 / degree),
    r"\binom": lambda top, low: _factorial(top) / _factorial(low) / _factorial(top - low),
}


def best(verdicts):
    """The verdict on a claim that any one of several things is true."""
    verdicts = set(verdicts)
    return TRUE if TRUE in verdicts else FALSE if verdicts == {FALSE} else UNJUDGED


def plain(tree, whole, primes):
    """A part of the formula `whole`, with one spelling for definitions, vectors, derivatives and the like.

    With `primes`, a derivative does not name its variable.
    """
    nodes = list(whole.walk())
    marked = {id(node.children[0]) for node in nodes if node.head in (r"\vec", "_")}
    letters = {node.label for node in nodes if node.kind is Kind.VARIABLE and id(node) not in marked}

    def letter(label):
        return Node(Kind.VARIABLE, label)

    def derivative(function, variable):
        return operator("'", [function] if primes else [function, variable])

    def rewrite(node):
        label, children = SYNONYMS.get(node.label, node.label), [rewrite(child) for child in node.children]
        if label.startswith(r"\mathbf{") and label[8:-1] not in letters:
            return letter(label[8:-1])
        if not children:
            return node
        first, last = children[0], children[-1]
        if label == r"\vec":
            return letter(rf"\mathbf{{{first.label}}}") if first.label in letters else first
        if label in (r"\dot", r"\ddot"):
            return reduce(lambda one, _: derivative(one, letter("t")), label[1:-2], first)
        if label == r"\frac" and first.head == last.head in ("d", r"\partial") and len(first.children) == 1:
            return derivative(first.children[0], last.children[0])
        if label == "=":  # without the "def" above it
            return operator(label, [child for child in children if child.head != "over"])
        if label == r"\times" and Kind.NUMBER in (first.kind, last.kind):
            return operator(PRODUCT, children)
        if label == "Pr":
            return operator("apply", [letter("P"), *children])
        if label in ("apply", "index") and first.label in ("P", "E", r"\mathbb{P}", r"\mathbb{E}"):
            return operator("apply", [letter(first.label.rstrip("}")[-1]), *children[1:]])
        if label == "log" and last.head == "under" and len(children) == 2:
            return operator(r"\frac", [operator("log", [first]), operator("log", last.children)])
        return operator(label, children)

    return rewrite(tree)


class Point(dict):
    """A number for each unknown, drawn when it is first asked for."""

    def __init__(self, seed, sign=1):
        self.seed, self.sign = seed, sign

    def __missing__(self, unknown):
        return self.setdefault(unknown, complex(random.Random(f"{self.seed} {unknown}").uniform(0.3, 1.7)))


def compiled(node, unknowns):
    """The node's value as a function of a `Point`. Its unknowns are added to the set."""
    label, count = node.label, len(node.children)
    if not count and label in CONSTANTS:
        return lambda point: complex(CONSTANTS[label])
    if node.kind is Kind.NUMBER:
        with suppress(ValueError):
            number = complex(label.replace(",", ""))
            return lambda point: number
    function = {1: FUNCTIONS, 2: OF_TWO}.get(count, {}).get(label)
    if count and label in ("+", PRODUCT):
        function = (lambda *values: sum(values)) if label == "+" else (lambda *values: math.prod(values))
    if count == 1 and label in (r"\pm", r"\mp"):
        operand = compiled(node.children[0], unknowns)
        return lambda point: operand(point) * point.sign * (1 if label == r"\pm" else -1)
    if label == "apply" and count == 2 and node.children[0].label == r"\Gamma":
        operand = compiled(node.children[1], unknowns)
        return lambda point: _factorial(operand(point) - 1)
    if function:
        operands = [compiled(child, unknowns) for child in node.children]
        return lambda point: complex(function(*(operand(point) for operand in operands)))
    prints = [_fingerprint(child) for child in node.children]
    unknown = label + str(sorted(prints) if label in COMMUTATIVE else prints)
    unknowns.add(unknown)
    return lambda point: point[unknown]


def _fingerprint(node):
    try:
        value = compiled(node, set())(Point("arguments"))
    except FAULTS:
        return str(node)
    return f"{round(value.real, 9) + 0.0:.7g} {round(value.imag, 9) + 0.0:.7g}"


def _chain(node):
    """The sides of a chain of relations, and the relation between each and the next."""
    if node.head not in EQUATIONS + INEQUALITIES:
        return [node], []
    sides, relations = [], []
    for child in node.children:
        its_sides, its_relations = _chain(child)
        relations += [node.label] * bool(sides) + its_relations
        sides += its_sides
    return sides, relations


def _steps(node):
    if node.head in (",", ";"):
        return [step for clause in node.children for step in _steps(clause)]
    sides, relations = _chain(node)
    return list(map(operator, relations, pairwise(sides))) or [node]


def pieces(node):
    """The formula, and what it says of any two of its sides."""
    sides, relations = _chain(node)
    found = [node]
    for first, last in combinations(range(len(sides)), 2) if len(sides) > 2 else ():
        between = relations[first:last]
        label = next((label for label in ("<", r"\le", r"\approx", r"\ne") if label in between), "=")
        found.append(operator(label, [sides[first], sides[last]]))
    return found


def compare(one, other):
    """Whether two expressions have one value, or two statements say the same."""
    ours, theirs = _steps(one), _steps(other)
    if len(ours) == len(theirs) == 1:
        return _compare_steps(ours[0], theirs[0])
    for steps, whole, its_steps in (ours, other, theirs), (theirs, one, ours):
        known = its_steps + pieces(whole)[1:]
        if not all(any(_compare_steps(step, piece) == TRUE for piece in known) for step in steps):
            return UNJUDGED
    return TRUE


def _compare_steps(one, other):
    relations = [
        node.head if node.head in EQUATIONS + INEQUALITIES and len(node.children) == 2 else ""
        for node in (one, other)
    ]
    if relations[0] != relations[1]:
        return FALSE
    unknowns = set(), set()
    sides = [
        [compiled(side, its) for side in (node.children if relations[0] else [node])]
        for node, its in zip((one, other), unknowns, strict=True)
    ]
    check = (
        _same_value if not relations[0] else _same_equation if one.label in EQUATIONS else _same_inequality
    )
    verdicts = (check(*sides, sign, sorted(unknowns[0])) for sign in (1, -1))  # `\pm` may stand for `\mp`.
    has_signs = any(node.head in (r"\pm", r"\mp") for node in other.walk())
    verdict = best(verdicts) if has_signs else next(verdicts)
    # `I` may be the identity, but not as a factor beside another capital.
    products = [
        [factor.label for factor in node.children]
        for node in (*one.walk(), *other.walk())
        if node.head == PRODUCT
    ]
    is_letter = any("I" in factors and sum(map(str.isupper, factors)) > 1 for factors in products)
    unshared = unknowns[0] ^ unknowns[1]
    in_doubt = any(not name.endswith("[]") or (name == "I[]" and not is_letter) for name in unshared)
    return UNJUDGED if verdict == FALSE and in_doubt else verdict


def _close(one, other):
    return cmath.isclose(one, other, rel_tol=1e-7, abs_tol=1e-9)


def _samples(ours, theirs, sign):
    """The values of both formulas' sides, at some points."""
    samples = []
    for seed in range(TRIALS):
        with suppress(*FAULTS):
            values = [side(Point(seed)) for side in ours] + [side(Point(seed, sign)) for side in theirs]
            samples += [values] * all(map(cmath.isfinite, values))
    return samples


def _by_share(agreements):
    """Some points may lie where a root or a logarithm takes another branch."""
    if len(agreements) < ENOUGH_ROOTS:
        return UNJUDGED
    return TRUE if 2 * sum(agreements) >= len(agreements) else UNJUDGED if any(agreements) else FALSE


def _same_value(ours, theirs, sign, _):
    return _by_share([_close(*values) for values in _samples(ours, theirs, sign)])


def _constant_ratio(samples):
    """That of the differences of the two formulas' sides; 1 for two identities, and None if there is none."""
    if samples and all(_close(*values[:2]) and _close(*values[2:]) for values in samples):
        return 1
    ratios = [(a - b) / (c - d) for a, b, c, d in samples if not _close(a, b) and not _close(c, d)]
    is_constant = len(ratios) >= ENOUGH_ROOTS and all(_close(ratio, ratios[0]) for ratio in ratios)
    return ratios[0] if is_constant else None


def _same_inequality(ours, theirs, sign, _):
    samples = _samples(ours, theirs, sign)
    if ratio := _constant_ratio(samples):
        return TRUE if ratio.real > 0 else FALSE
    real = [[value.real for value in values] for values in samples if not any(one.imag for one in values)]
    return FALSE if any((a < b) != (c < d) for a, b, c, d in real) else UNJUDGED


def _same_equation(ours, theirs, sign, unknowns):
    """Each is solved for one unknown after another, and the other must hold there."""
    if _constant_ratio(_samples(ours, theirs, sign)):
        return TRUE
    verdicts = set()
    for solved, checked, signs in (ours, theirs, (1, sign)), (theirs, ours, (sign, 1)):
        agreements = []
        for seed in range(2 * TRIALS if unknowns else 0):
            with suppress(*FAULTS):
                if _solve(solved, point := Point(seed, signs[0]), unknowns[seed % len(unknowns)]):
                    point.sign = signs[1]
                    agreements.append(_close(*(side(point) for side in checked)))
        verdicts.add(_by_share(agreements))
    return FALSE if FALSE in verdicts else UNJUDGED if UNJUDGED in verdicts else TRUE


def _solve(sides, point, unknown):
    """Move one unknown to a root, by Newton's method."""
    for _ in range(40):
        value = point[unknown]
        left, right = (side(point) for side in sides)
        if cmath.isclose(left, right, rel_tol=1e-13, abs_tol=1e-13):
            return 1e-4 < abs(value) < 1e4
        point[unknown] = value + 1e-7
        slope = (sides[0](point) - sides[1](point) - left + right) / 1e-7
        point[unknown] = value - (left - right) / slope
    return False
