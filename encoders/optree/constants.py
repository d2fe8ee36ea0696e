"""Which letters of a formula are constants or fixed names, which a renaming must leave alone."""

from collections.abc import Callable, Sequence, Set
from itertools import pairwise

from .notation import BIG, commands
from .shapes import is_offset, nucleus
from .tree import (
    APPLY,
    FRACTION,
    INDEX,
    LIST,
    NEGATION,
    NUMBER,
    OVER,
    PRIME,
    PRODUCT,
    ROOT,
    SUB,
    SUM,
    SUP,
    UNDER,
    VARIABLE,
    Node,
)

# Functions that are known by a letter. Landau's take one argument, so `\Omega(X,Y)` is another function.
LANDAU = frozenset(["O", "o", r"\mathcal{O}", r"\Theta", r"\Omega"])
PREFIXES = frozenset(["d", r"\Delta", r"\delta"])
_SPECIAL_FUNCTIONS = frozenset([r"\zeta", r"\Gamma"])
_NUMBER_SETS = frozenset(rf"\mathbb{{{letter}}}" for letter in "NZQRC")
_ARITHMETIC = frozenset([SUM, NEGATION, PRODUCT, FRACTION, r"\pm", r"\mp"])
_RANGES = frozenset(["<", ":", LIST, *commands("le in notin mapsto forall exists")])

# A letter's leaf, then its parent and its other ancestors up to the root.
Use = tuple[Node, ...]


def fixed_letters(tree: Node, labels: Set[str]) -> set[str]:
    """The letters of the tree that no other can stand for. `labels` has those of all its nodes."""
    if _TESTS.keys().isdisjoint(labels):
        return set()
    uses: dict[str, list[Use]] = {}
    _note_uses(tree, (), uses)
    return {letter for letter in uses if _TESTS[letter](uses[letter], labels)}


def is_prefix(factor: Node, labels: Set[str]) -> bool:
    """Whether a factor that another follows acts on it, as in `dx` and `\\Delta t` but not in `da-bc`."""
    letter = (factor.children[0] if factor.head == SUP else factor).label
    return letter in PREFIXES and not (letter == "d" and "b" in labels and "c" in labels)


def is_transpose(power: Node) -> bool:
    """Whether this is a transpose or an adjoint. In `(1+r)^T` the letter is a number of periods."""
    base, script = power.children
    terms = base.children if base.head == SUM else (base,)
    return script.label in ("T", r"\dagger") and all(term.kind is not NUMBER for term in terms)


def _note_uses(node: Node, above: Use, uses: dict[str, list[Use]]) -> None:
    if node.children:
        above = (node, *above)
        for child in node.children:
            if child.children or child.label in _TESTS:
                _note_uses(child, above, uses)
    elif node.kind is VARIABLE:
        uses.setdefault(node.label, []).append((node, *above))


def _head(use: Use) -> str:
    return use[1].label if len(use) > 1 else ""


def _is_base(use: Use, label: str) -> bool:
    return _head(use) == label and use[1].children[0] is use[0]


def _arguments(use: Use) -> tuple[Node, ...]:
    """What the letter is called on, perhaps with scripts or primes; nothing if it is not called."""
    for node, parent in pairwise(use):
        if parent.children[0] is not node or parent.label not in (APPLY, SUB, SUP, PRIME):
            break
        if parent.label == APPLY:
            return parent.children[1:]
    return ()


def _is_in_script(use: Use) -> bool:
    return any(
        parent.label in (UNDER, OVER) or (parent.label == SUB and parent.children[0] is not node)
        for node, parent in pairwise(use)
    )


def _is_introduced(use: Use) -> bool:
    """Whether the letter is given a domain or a type, or is the variable of a limit."""
    return _is_base(use, r"\in") or _is_base(use, ":") or _head(use) == UNDER


def _is_pi(uses: Sequence[Use], _: Set[str]) -> bool:
    """π is also a projection, a permutation, a policy or a prior. `\\pi(x)` counts primes."""
    return not any(map(_is_introduced, uses)) and not all(map(_is_another_pi, uses))


def _is_another_pi(use: Use) -> bool:
    if _is_base(use, APPLY):
        _, first, *rest = use[1].children
        return bool(rest) or not (first.label in ("x", "n") or nucleus(first).kind is NUMBER)
    if _is_base(use, SUP):
        return use[1].children[1].label == "*" or (len(use) > 2 and bool(_arguments(use)))
    return _head(use) in (SUB, PRIME, r"\circ", r"\hat", r"\tilde", r"\bar")


def _is_euler(uses: Sequence[Use], labels: Set[str]) -> bool:
    """e is also an identity, an edge, an error, a charge or the letter after d."""
    powers = [use[1].children[1] for use in uses if _is_base(use, SUP)]
    if any(power.kind is not NUMBER and power.label != "*" for power in powers):
        return True
    if {"c", "d"} <= labels or any(_is_introduced(use) or _is_base(use, SUB) for use in uses):
        return False
    return bool(powers) or r"\pi" in labels or any(map(_is_plainly_a_number, uses))


def _is_plainly_a_number(use: Use) -> bool:
    if _head(use) in ("=", r"\approx"):
        return any(
            side.label in BIG or side.label[:3] == "2.7" or side.head == SUM for side in use[1].children
        )
    if _head(use) == UNDER:
        return use[2].label == "log"
    return _head(use) in (FRACTION, ROOT, "log", "ln")


def _is_imaginary(uses: Sequence[Use], labels: Set[str]) -> bool:
    """i is an index if it is used as one, or has j beside it."""
    if any(_is_in_exponential(use) for use in uses) and (
        r"\pi" in labels or not any(map(_is_in_script, uses))
    ):
        return True
    if "j" in labels and not all(map(_is_squared, uses)):
        return False
    if any(_is_in_script(use) or _head(use) in _RANGES - {LIST} for use in uses):
        return False
    return any(_is_squared(use) or _is_in_complex_number(use) for use in uses)


def _is_in_exponential(use: Use) -> bool:
    for node in use[1:]:
        if node.label not in _ARITHMETIC:
            return node.label == "exp" or (node.label == SUP and node.children[0].label == "e")
    return False


def _is_squared(use: Use) -> bool:
    return _is_base(use, SUP) and use[1].children[1].label == "2"


def _is_in_complex_number(use: Use) -> bool:
    head = _head(use)
    if head == SUM:  # `1+i` is a number, and `i+1` the next index.
        return not (is_offset(use[1]) and use[1].children[0] is use[0])
    if head == NEGATION and len(use) > 2 and use[2].label == SUM:
        return use[2].children[0].label not in ("n", "m", "k", "N")
    if head == INDEX:
        return use[1].children[0].label in _NUMBER_SETS
    if head == "=":
        return any(side.head == ROOT for side in use[1].children)
    return head in _ARITHMETIC or head == ROOT or _is_base(use, SUP)


def _is_engineers_imaginary(uses: Sequence[Use], labels: Set[str]) -> bool:
    is_product = any(_head(use) == PRODUCT for use in uses) and not any(map(_is_in_script, uses))
    return is_product and "i" not in labels and (r"\omega" in labels or any(map(_is_in_exponential, uses)))


def _is_landau(uses: Sequence[Use], _: Set[str]) -> bool:
    return any(len(_arguments(use)) == 1 for use in uses)


def _is_called(uses: Sequence[Use], _: Set[str]) -> bool:
    return any(map(_arguments, uses))


def _marks_a_transpose(uses: Sequence[Use], _: Set[str]) -> bool:
    return any(_head(use) == SUP and use[1].children[1] is use[0] and is_transpose(use[1]) for use in uses)


def _is_differential(uses: Sequence[Use], labels: Set[str]) -> bool:
    return any(
        _head(use) == PRODUCT and use[1].children[-1] is not use[0] and is_prefix(use[0], labels)
        for use in uses
    )


_TESTS: dict[str, Callable[[Sequence[Use], Set[str]], bool]] = {
    r"\pi": _is_pi,
    "e": _is_euler,
    "i": _is_imaginary,
    "j": _is_engineers_imaginary,
    "T": _marks_a_transpose,
    "d": _is_differential,
    **dict.fromkeys(LANDAU, _is_landau),
    **dict.fromkeys(_SPECIAL_FUNCTIONS, _is_called),
}
