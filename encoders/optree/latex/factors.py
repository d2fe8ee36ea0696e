"""A run of items with no infix operator between them: calls, functions, prefixes and juxtaposition."""

from ..names import FUNCTION_LETTERS, TRIGONOMETRIC
from ..notation import SIGNS
from ..shapes import (
    arguments,
    differentiate,
    flattened,
    is_derivative_operator,
    is_letter,
    is_statement,
    nucleus,
    product,
    square_group,
)
from ..tree import (
    APPLY,
    DOTS,
    FRACTION,
    INDEX,
    LIST,
    NUMBER,
    PRODUCT,
    RESTRICTION,
    SET,
    SQUARE,
    SUB,
    SUM,
    SUP,
    TEXT,
    TUPLE,
    VARIABLE,
    Node,
    branch,
)
from .calls import is_call, is_index, is_statistic, is_transpose
from .items import Item, Role, operand
from .text import is_operator_name

# An argument ends after an angle, and at a space unless that follows a frequency: `\sin\omega\,t`.
_ANGLES = frozenset([r"\theta", r"\vartheta", r"\phi", r"\varphi"])
_RATES = frozenset([r"\omega", "k", "n", "m", r"\Delta"])
_EXPONENTS = frozenset([SUM, PRODUCT, FRACTION])
# A factor that is complete, or an operator that still wants what follows; and the item it began with.
_Unit = tuple[Node | None, Item]


def juxtaposed(items: list[Item]) -> Node:
    """The tree of items that stand side by side."""
    if len(items) > 2:
        items = _with_evaluations(items)
    # Operators take what is on their right, so the run is folded from its end.
    done: list[tuple[Node, Item]] = []
    for node, item in reversed(_units(items)):
        if node is None:
            has_operand = bool(done) and (done[-1][0].label != DOTS or item.role != Role.PREFIX)
            node = _operate(item, done) if has_operand else item.scripted()
        elif done and item.role == Role.OPERAND and is_derivative_operator(node):
            is_braced = done[-1][0].head == SET
            count = 1 if is_braced or done[-1][1].role in (Role.ROUND, Role.SQUARE) else len(done)
            function = product([factor for factor, _ in done[: -count - 1 : -1]])
            is_square = done[-1][1].role == Role.SQUARE and function.head == SQUARE
            if (is_square or is_braced) and len(function.children) == 1:
                function = function.children[0]
            if function.head not in (TUPLE, LIST):
                del done[-count:]
                node = differentiate(node, function)
        done.append((node, item))
    if len(done) == 1:
        return done[0][0]
    return flattened(r"\cdot", [node for node, _ in reversed(done)], items[0].start, items[-1].end)


def _with_evaluations(items: list[Item]) -> list[Item]:
    """The bar of `x \\ln x|_a^b` takes the whole product, and that of `∂_t f|_{t=0}` the derivative."""
    for position, bar in enumerate(items):
        if bar.role == Role.POSTFIX and bar.label == RESTRICTION and position > 1 and bar.sub is not None:
            operators = [at for at, item in enumerate(items[: position - 1]) if _differentiates(item)]
            start = operators[0] if operators and is_statement(bar.sub) else position
            start = start if bar.sup is None else 0
            if start < position and items[start].role != Role.POSTFIX:
                return [*items[:start], operand(juxtaposed(items[start:position])), *items[position:]]
            break
    return items


def _differentiates(item: Item) -> bool:
    return item.label in (r"\partial", r"\nabla") or is_derivative_operator(item.node)


def signed(sign: Item, term: Node) -> Node:
    """A term under its leading sign. A lone `+a` is a sum of one term."""
    if sign.label == SUM:
        return flattened(SUM, [term], sign.start, term.end)
    return branch(sign.label, (term,), sign.start, term.end)


def calls(head: Item, bracket: Item) -> bool:
    """Whether `bracket` holds the arguments of `head`."""
    if bracket.role != Role.ROUND or head.role > Role.NAME:
        return False
    if head.role in (Role.ROUND, Role.SQUARE) and not nucleus(head.node).children and not _is_function(head):
        return False
    if (
        bracket.sub is not None
        and bracket.node.head == ";"
        and nucleus(head.node).label not in FUNCTION_LETTERS
    ):
        return False  # the q-Pochhammer symbol `(a;q)_n`
    return is_call(
        head.scripted(),
        bracket.node,
        powered=bracket.has_scripts,
        uses=bracket.uses,
        in_exponent=bracket.in_exponent,
    )


def _is_function(bracket: Item) -> bool:
    """Whether a letter in brackets is a function, as in `(f^{-1})'(y)` and `(s')^{-1}(U)`."""
    if not bracket.node.children:
        return False
    is_inverse = bracket.sup is not None and str(bracket.sup) == "(- 1)"
    return is_inverse or bracket.primes > 0 or nucleus(bracket.node).label in FUNCTION_LETTERS


def _units(items: list[Item]) -> list[_Unit]:
    """Bind brackets and postfix marks, which hold tighter than any prefix."""
    units: list[_Unit] = []
    previous: Item | None = None
    for item in items:
        left, first = units[-1] if units else (None, item)
        role = item.role
        bound = None
        if role == Role.POSTFIX and left is not None:
            bound = branch(item.label, (left,), first.start, item.node.end)
        elif previous is None:
            pass
        elif role == Role.ROUND or role == Role.SQUARE:
            bound = _bracketed(left, first, item, fresh=previous is first)
        if bound is not None:
            units[-1] = (item.scripted(bound), first)
        else:
            units.append((item.scripted() if role <= Role.NAME or role == Role.POSTFIX else None, item))
        previous = item
    # A declared name that no bracket followed takes the next factor.
    for position, (node, item) in enumerate(units):
        is_name = item.role == Role.NAME or (
            item.node.label == r"\mathbb{E}" and item.sup is None and len(units) > position + 1
        )
        if is_name and node is not None and node.end == item.end:
            units[position] = (None, item)
    return units


def _bracketed(left: Node | None, first: Item, bracket: Item, *, fresh: bool) -> Node | None:
    """What a bracket makes of the factor before it; None if it only multiplies."""
    content = bracket.node
    inside = content.children if bracket.role == Role.SQUARE and content.head == SQUARE else (content,)
    if first.role == Role.FUNCTION and fresh:
        return _function(first, inside[0] if len(inside) == 1 else content, bracket.end)
    if left is None:
        return None
    if bracket.role == Role.SQUARE:
        if is_index(left, inside):
            return branch(INDEX, (left, *inside), first.start, bracket.end)
        if is_statistic(left, inside):
            content = inside[0] if len(inside) == 1 else content._replace(label=TUPLE)
        elif bracket.sub is not None:
            return None
        elif content.head == SQUARE:
            # `n! [z^n] f` takes a coefficient.
            takes_coefficient = inside[0].head == SUP and left.kind is not NUMBER
            content = content if takes_coefficient else square_group(content) or content
            if content.head == SQUARE:
                return None
        bracket.node = content
        bracket.become(Role.ROUND)
        if nucleus(left).children or is_transpose(left) or _is_coefficient(left, content):
            return None
    if fresh:
        is_called = calls(first, bracket)
    else:
        is_called = nucleus(left).head in (APPLY, INDEX) and is_call(
            left, content, powered=bracket.has_scripts
        )
    return branch(APPLY, (left, *arguments(content)), first.start, bracket.end) if is_called else None


def _is_coefficient(left: Node, content: Node) -> bool:
    """Whether a small letter multiplies the square brackets after it, as in `ν[a - b]` and `ω^2[Lu]`."""
    core = nucleus(left)
    is_small = core.kind is VARIABLE and core.label.islower() and core.label not in FUNCTION_LETTERS
    return is_small and (content.head == SUM or (left.head == SUP and left.children[1].kind is NUMBER))


def _operate(item: Item, done: list[tuple[Node, Item]]) -> Node:
    """Apply a prefix operator, taking its operand from the end of `done`."""
    taken = [done.pop()[0]]
    if item.label in SIGNS:
        return signed(item, product(taken + [done.pop()[0] for _ in range(len(done))]))
    if item.role == Role.FUNCTION:
        if item.label in TRIGONOMETRIC and taken[0].head == FRACTION and done and _is_time(*done[-1]):
            taken.append(done.pop()[0])  # `\sin\frac{n\pi}{L}x`
        while done and (
            _continues_argument(taken, done) or (item.label == "tr" and _continues_trace(*done[-1]))
        ):
            taken.append(done.pop()[0])
        return _function(item, product(taken), taken[-1].end)
    if item.role <= Role.NAME:
        head = item.scripted()
        # Two unknown words in a row are more often prose or units.
        are_words = taken[0].kind is TEXT and not is_operator_name(nucleus(head).label)
        if not are_words and is_call(head, taken[0]):
            return branch(APPLY, (head, *arguments(taken[0])), item.start, taken[0].end)
        return product([head, taken[0]])
    return branch(item.label, [taken[0], *item.limits()], item.start, taken[0].end)


def _continues_argument(taken: list[Node], done: list[tuple[Node, Item]]) -> bool:
    """`\\sin 2\\pi x` takes all three; `\\sin x \\cos y`, `\\sin x\\,dx` and `\\sin x\\,e^x` stop at x."""
    following, item = done[-1]
    if item.role == Role.FUNCTION or (is_letter(following, "d") and len(done) > 1):
        return False
    if taken[-1].kind is NUMBER or is_letter(taken[-1], r"\pi"):
        return True
    last = nucleus(taken[-1]).label
    if last in _ANGLES or (item.space and last not in _RATES) or _starts_factor(following):
        return False
    if item.role != Role.OPERAND or (following.head == SUP and is_letter(following.children[0], "e")):
        return False
    return nucleus(following).kind in (VARIABLE, NUMBER) and nucleus(taken[-1]).kind in (VARIABLE, NUMBER)


def _continues_trace(node: Node, item: Item) -> bool:
    """A trace with no brackets takes a whole product of matrices, up to a space or a differential."""
    return (
        item.role == Role.OPERAND
        and not item.space
        and nucleus(node).kind is VARIABLE
        and not is_letter(node, "d")
    )


def _is_time(node: Node, item: Item) -> bool:
    """Whether this is a variable that a frequency could multiply, set close to it."""
    return item.role == Role.OPERAND and not item.space and node.kind is VARIABLE and node.label in ("t", "x")


def _starts_factor(node: Node) -> bool:
    """Whether this is a vector or a rate of change, which no argument runs on into."""
    while node.head in (SUB, SUP):
        node = node.children[0]
    return node.head in (r"\hat", r"\vec", r"\dot", r"\ddot")


def _function(item: Item, argument: Node, end: int) -> Node:
    """`\\sin^2 x` is a power of the sine, where `\\sin^{-1} x` and `\\log_2 x` keep their scripts."""
    power = item.sup
    if power is not None and power.kind not in (NUMBER, VARIABLE) and power.head not in _EXPONENTS:
        power = None
    limits = item.limits(without_sup=power is not None)
    node = branch(item.label, [*arguments(argument), *limits], item.start, end)
    return node if power is None else branch(SUP, (node, power), item.start, end)
