"""Whether a bracket after a factor holds arguments, holds an index, or multiplies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..names import (
    BRACED_ARGUMENTS,
    COEFFICIENTS,
    ELEMENTARY,
    FUNCTION_LETTERS,
    INDEX_LETTERS,
    LIKELY_FUNCTIONS,
    SCALARS,
    STATISTICS,
)
from ..shapes import (
    factors_of,
    is_clause,
    is_derivative,
    is_numeric,
    is_offset,
    is_statement,
    is_symbol,
    is_vector,
    nucleus,
)
from ..tree import (
    APPLY,
    DOTS,
    FRACTION,
    FUNCTION,
    INDEX,
    LIST,
    MATRIX,
    NEGATION,
    NUMBER,
    OTHER,
    PRESUB,
    PRESUP,
    PRIME,
    PRODUCT,
    ROOT,
    SQUARE,
    SUB,
    SUM,
    SUP,
    TEXT,
    TUPLE,
    VARIABLE,
    Node,
)

# A bracketed combination of functions may be called too: `(f\circ g)(x)`.
_COMBINATIONS = frozenset([r"\circ", "*", r"\otimes", r"\nabla", r"\partial"])
_NEVER_CALLED = frozenset(["", DOTS, r"\vdots", r"\ddots", r"\infty", r"\hbar", r"\prime", "?", "!"])
_NEVER_INDEXED = _NEVER_CALLED | {r"\pi", "i"}
_ARGUMENT_LISTS = frozenset([TUPLE, LIST, ";", r"\mid"])
_CONSTANTS_TOO = frozenset(["g", "h", "G", "H", "F", "T", "V", r"\sigma", r"\nu", r"\chi"])
_QUANTITY = re.compile(r"[CEHIPSTUVacghmp]|\\rho|\\mu")
# These usually name functions, but with a subscript they may be quantities: `g_0`, `P_0`.
_USUAL_FUNCTIONS = frozenset(["g", "h", "F", "G", "H", "P"])
_ALWAYS_CALLED = FUNCTION_LETTERS - _USUAL_FUNCTIONS - {"T"}
_DERIVED = frozenset("uvwyJKUVW")  # with a prime, these are derivatives and no other quantities
# These multiply a difference of times or places.
_RATES = frozenset([*"cdeijkmnvN", r"\omega", r"\pi", r"\lambda"])
_INCREMENTS = frozenset(["d", r"\Delta", r"\delta"])
_POINTS = frozenset([*"rtxz", r"\mathbf{r}", r"\mathbf{x}", r"\tau", r"\omega"])
# A point and its shift, after any letter and after a capital.
_SHIFTS = frozenset([("t", r"\tau"), ("x", "h"), ("t", "h")])
_KERNELS = frozenset([("t", "s"), ("x", "y"), ("x", "t"), ("x", r"\xi")])
_SIGNALS = frozenset("prsuwxyzINQRSWXYZ")
_SUMS = frozenset([SUM, r"\sum", r"\int"])
_MONOMIALS = frozenset([PRODUCT, NEGATION, FRACTION, ROOT])
_INDEX_ARITHMETIC = frozenset(["", NEGATION, PRODUCT, SUB, PRIME, INDEX])


@dataclass(slots=True)
class LetterUses:
    """How one formula uses its letters before brackets.

    In `y(t+h) - y(t)` the second bracket shows that the first is a call too. A first reading fills `called`
    and `multiplied`; if a letter is in both, the formula is read again with that letter in `functions`.
    """

    functions: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    multiplied: set[str] = field(default_factory=set)


def is_call(
    head: Node,
    content: Node,
    *,
    powered: bool = False,
    uses: LetterUses | None = None,
    in_exponent: bool = False,
) -> bool:
    """Whether `head(content)` applies a function, as against multiplying.

    `powered` says that the bracket has a script. `uses` is consulted and brought up to date.
    `in_exponent` says that they stand in an exponent of e, where a letter is more often a rate.
    """
    core = nucleus(head)
    if core.kind is NUMBER:  # Only an indicator is called: `1_B(x)`.
        is_indicator = head.head == SUB and core.label in ("1", r"\mathbf{1}")
        return is_indicator and head.children[1].kind is not NUMBER and content.head not in (SUM, MATRIX)
    if content.head == MATRIX:
        return False
    if powered and is_transpose(head):
        return False  # `H^T(A + B)^{-1}`
    if core.kind is VARIABLE:
        letter = core.label
        elsewhere = uses is not None and letter in uses.functions
        if letter not in _ALWAYS_CALLED and _is_multiplied(head, letter, content, powered, elsewhere):
            called = False
        elif letter == "P":  # `P(1+r)^n` is a principal with interest
            called = (
                elsewhere
                or head.label == PRIME
                or content.head != SUM
                or content.children[0].kind is not NUMBER
            )
        elif letter in _CONSTANTS_TOO and not elsewhere and _is_factor(letter, content):
            called = False
        elif letter in FUNCTION_LETTERS:
            return True
        else:
            is_shifted = not (powered or in_exponent) and _is_shifted(head, letter, content)
            called = _letter_is_called(head, letter, content, powered, elsewhere or is_shifted)
        if uses is not None and letter != "d" and not (called and content.head in _SUMS):
            (uses.called if called else uses.multiplied).add(letter)
        return called
    if not core.children:
        return core.label not in _NEVER_CALLED and not is_clause(core)
    if core.label in (PRESUB, PRESUP):
        return True
    if core is head and is_derivative(core):  # taken at a point
        return not (powered or content.head == SUM or _is_elementary(content) or is_derivative(content))
    is_point = content.head == TUPLE or nucleus(content).kind is VARIABLE
    if core.label in (APPLY, INDEX):  # `f(x)(y)`
        return is_point and not powered and content.head != SUP
    if core.label == SQUARE:  # `[f](x)`
        return is_point and len(core.children) == 1 and nucleus(core.children[0]).label in FUNCTION_LETTERS
    if core.label in (SUM, PRODUCT, r"\sum"):
        return is_point and _combines_functions(core) and not _occurs(nucleus(content), core)
    return (is_point and core.label in _COMBINATIONS) or (core.label == r"\times" and content.head == TUPLE)


def is_index(head: Node, inside: Sequence[Node]) -> bool:
    """Whether `head[inside]` is an element of an array, a ring with something adjoined, or a shift."""
    core = nucleus(head)
    if core.head == INDEX:
        return len(inside) > 1 or not _is_calculation(inside[0])
    if core.head in (APPLY, FRACTION, r"\otimes", r"\oplus"):  # `k(t)[x]`, `(R/I)[x]`, `F(K)[-1]`
        adjoined = inside[0].children[0] if inside[0].head in (NEGATION, SUP) else inside[0]
        is_ring = core.label != FRACTION or nucleus(core.children[0]).label.rstrip("}")[-1:].isupper()
        is_field = core.label == APPLY and core.children[0].label in ("k", "K", r"\kappa")
        return is_ring and (len(inside) == 1 or is_field) and is_symbol(adjoined)
    if core.kind in (NUMBER, FUNCTION) or core.label in _NEVER_INDEXED or is_statistic(head, inside):
        return False
    if _is_exponential(head) or is_transpose(head):
        return False
    only = inside[0]
    if len(inside) == 1 and core.label in ("k", "K", "d") and _is_concentration(head, only):
        return False
    if len(inside) > 1 or is_symbol(only) or core.label.startswith(r"\mathbb"):
        return True
    if only.head == SUM:
        if _is_calculation(only) or (core.kind is VARIABLE and _occurs(core, only)):
            return False
        return core.kind is not VARIABLE or is_offset(only) or _mentions(only, INDEX_LETTERS)
    has_sum = only.head == PRODUCT and any(factor.head == SUM for factor in only.children)
    if has_sum and core.label.islower() and not _mentions(only, INDEX_LETTERS):
        return False
    if head.head == SUP and head.children[1].kind is NUMBER and core.label.islower():
        return False
    return not any(part.head == APPLY or part.head in ELEMENTARY for part in only.walk())


def is_statistic(head: Node, inside: Sequence[Node]) -> bool:
    """Whether `head[inside]` is an expectation, a probability or a variance, and so a call."""
    core = nucleus(head)
    if (core.label[1:] if core.kind is OTHER and "{" not in core.label else core.label) not in STATISTICS:
        return False
    # `P[i]` and `V[0]` are elements of arrays.
    first = inside[0].children[0] if is_offset(inside[0]) or inside[0].head == NEGATION else inside[0]
    return len(core.label) > 1 or not (first.kind is NUMBER or first.label in INDEX_LETTERS)


def takes_braces(head: Node) -> bool:
    """Whether braces after `head` hold its arguments, as in `\\max\\{a, b\\}` and `P\\{X > 1\\}`."""
    core = nucleus(head)
    return core.label in BRACED_ARGUMENTS and not core.children


def _is_concentration(constant: Node, species: Node) -> bool:
    """Whether `constant[species]` is a term of chemistry such as `k_1[A]` or `d[A]`, and no ring."""
    first = nucleus(factors_of(species)[0])
    is_ion = any(part.head == SUP and part.children[1].label in ("+", "-") for part in factors_of(species))
    return (
        is_ion
        or first.kind is TEXT
        or first.head in (PRESUB, PRESUP)
        or (
            (constant.head == SUB or constant.label == "d")
            and first.label.isupper()
            and first.label not in "TXYZ"
        )
    )


def _letter_is_called(head: Node, letter: str, content: Node, powered: bool, called_elsewhere: bool) -> bool:
    operator = content.head
    if operator in _ARGUMENT_LISTS:
        return True
    if head.label == PRIME and (operator != SUM or letter in _DERIVED or is_offset(content)):
        return True
    is_likely = called_elsewhere or (_is_shifted_time(letter, content) and not powered and head.head != SUP)
    is_likely = is_likely or (letter in LIKELY_FUNCTIONS and not powered and head.label != SUP)
    if _is_exponential(head) or (operator in _SUMS and not is_likely):
        return False
    base = head.children[0] if head.label == SUP else head
    if is_symbol(content):
        return content != base and not (powered and head.label == r"\pi")
    if is_statement(content):
        return True
    if operator == PRODUCT and _is_frequency(content) and letter not in COEFFICIENTS and head.head != SUP:
        return True
    is_small = len(letter) == 1 and letter.islower()
    is_monomial = operator in _MONOMIALS or (
        operator == SUP and (powered or content.children[1].kind is NUMBER)
    )
    if (is_small or is_monomial or operator == SUM) and _occurs(base, content):  # `t(\ln t)`
        return False
    if operator == r"\times" and not called_elsewhere and any(map(is_vector, content.children)):
        return False  # `q(v × B)`
    if is_likely:
        return True
    is_coefficient = letter in COEFFICIENTS and not (head.children and letter in ("i", r"\pi"))  # not `\pi_1`
    if operator in (r"\times", r"\otimes") and is_coefficient:
        return not all(nucleus(side).label.islower() for side in content.children)
    if _is_elementary(content):
        return not (powered or is_small or is_coefficient)
    if is_monomial and letter == "x" and head.label != SUP and not powered:
        return is_numeric(content) or _mentions(content, {"t", "n"})
    is_power = is_small and head.label == SUP and head.children[1].kind is NUMBER
    return not (is_monomial and (powered or is_power or is_coefficient))


def _is_multiplied(head: Node, letter: str, content: Node, powered: bool, called_elsewhere: bool) -> bool:
    """Whether a bracket is so like a factor that even a letter that often names a function multiplies it."""
    if letter in _USUAL_FUNCTIONS and (called_elsewhere or head.head != SUB):
        return False
    if content.head != SUM:
        is_ratio = powered and content.head == FRACTION and head.label != PRIME
        return not called_elsewhere and (is_ratio or (is_derivative(content) and head.head != SUP))
    terms = [term.children[0] if term.head == NEGATION else term for term in content.children]
    if terms[0].label == "1" and not is_symbol(terms[-1]):
        return True  # a correction, as in `V_0(1 - e^{-t})`
    if called_elsewhere:
        return (
            powered and head.head == SUB and not is_offset(content) and not _is_shifted(head, letter, content)
        )
    if letter in _USUAL_FUNCTIONS and head.children[1].kind is NUMBER:
        return False
    return (powered and letter not in _USUAL_FUNCTIONS) or any(map(_is_worked_out, terms))


def _is_frequency(product: Node) -> bool:
    """Whether this is the `jω` of a transfer function."""
    return [factor.label for factor in product.children] == ["j", r"\omega"]


def _is_worked_out(term: Node) -> bool:
    """Whether a term has a sine, a logarithm or a ratio of quantities, as few arguments do."""
    return any(
        nucleus(factor).head in ELEMENTARY
        or (factor.head == FRACTION and any(part.head == SUB for part in factor.children[1].walk()))
        for factor in factors_of(term)
    )


def _is_shifted(head: Node, letter: str, content: Node) -> bool:
    """Whether this is a function at a shifted point, as in `K(t - τ)`, `D(x - x')` and `u(x + Δx)`."""
    if content.head != SUM or len(content.children) != 2 or letter in _RATES:
        return False
    if head.head == SUP and head.children[1].label not in ("*", "+", "-"):
        return False
    point, shift = content.children
    shift = shift.children[0] if shift.head == NEGATION else shift
    if nucleus(point).kind is not VARIABLE:
        return False
    if shift.head in (PRODUCT, FRACTION):
        if [part.label for part in shift.walk() if part.kind is VARIABLE] == [r"\tau"]:
            return True
        return shift.children[0].label in _INCREMENTS and shift.children[1:] == (point,)
    if shift.head == PRIME:
        return shift.children[0] == point and nucleus(point).label in _POINTS
    return (point.label, shift.label) in _SHIFTS or (
        head.label.isupper() and (point.label, shift.label) in _KERNELS
    )


def _is_factor(letter: str, content: Node) -> bool:
    """Whether a bracket after a letter that may be a physical quantity is unlike a function's argument.

    It is if it holds derivatives, other quantities (`T_1 - T_2`), a correction (`1 + ν`) or that letter.
    """
    terms = [term.children[0] if term.head == NEGATION else term for term in content.children]
    if is_derivative(content) or (content.head == SUM and any(map(_has_derivative, terms))):
        return True
    if content.head != SUM or len(terms) < 2:  # `+1` is a sum of one term.
        return False
    if _occurs(Node(VARIABLE, letter), content):
        return True
    if letter == "h" and any(part.head == APPLY and len(part.children) > 2 for part in content.walk()):
        return True  # the step of a numerical method
    if terms[0].label == "1" and content.children[1].head != NEGATION and letter not in "ghF":
        return True
    are_quantities = all(_QUANTITY.fullmatch(nucleus(term).label) for term in terms)
    return are_quantities and any(term.children for term in terms)


def _has_derivative(term: Node) -> bool:
    return any(is_derivative(part) or part.label == r"\nabla" for part in term.walk())


def _is_shifted_time(letter: str, content: Node) -> bool:
    """Whether this is a signal at another time, as in `y(t + 1)` and `x(n - k)`."""
    first = content.children[0].label if content.head == SUM and len(content.children) == 2 else ""
    return (first == "t" and letter in _SIGNALS) or (first == "n" and letter in ("x", "y"))


def is_transpose(node: Node) -> bool:
    return node.head == SUP and node.children[1].label in ("T", r"\dagger")


def _is_exponential(node: Node) -> bool:
    if node.head != SUP or node.children[0].label != "e":
        return False
    exponent = node.children[1]
    return exponent.head != TUPLE and (exponent.kind is not FUNCTION or bool(exponent.children))  # not `e^*`


def _is_elementary(node: Node) -> bool:
    return nucleus(node).head in ELEMENTARY or _is_exponential(node)


def _is_calculation(node: Node) -> bool:
    """Whether this is a sum with more in its terms than an index would have."""
    return node.head == SUM and any(
        part.head not in _INDEX_ARITHMETIC for term in node.children for part in term.walk()
    )


def _combines_functions(node: Node) -> bool:
    """Whether this is like `f + g` or `2T`, as against `k + 1` or `ab`."""
    if node.label == SUM and any(map(is_numeric, node.children)):
        return False
    return any(
        part.kind is not NUMBER and not part.children and part.label not in SCALARS for part in node.walk()
    )


def _occurs(symbol: Node, node: Node) -> bool:
    """Whether `symbol` stands in `node` as a value. Where it is called or subscripted, it does not."""
    stack = [node]
    while stack:
        part = stack.pop()
        if part.label == symbol.label and is_symbol(part) and part == symbol:
            return True
        stack += part.children[1:] if part.label in (APPLY, INDEX, SUB) else part.children
    return False


def _mentions(node: Node, letters: frozenset[str] | set[str]) -> bool:
    return any(part.label in letters for part in node.walk())
