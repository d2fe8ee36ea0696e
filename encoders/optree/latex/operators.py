"""Symbols whose role depends on their neighbours: signs, small operators used as big ones, and dots."""

from itertools import pairwise

from ..names import TRIGONOMETRIC
from ..notation import (
    ADDITION,
    ARROW,
    BIG_FORMS,
    COLON,
    COMMA,
    DIVISION,
    EQUALITY,
    EXTREMA,
    FOLDED,
    INFIX,
    MODULO,
    RELATION,
    SIGNS,
    SMALL_FORMS,
)
from ..shapes import fraction, is_interval, is_letter, is_statement, is_value, product, unbracketed
from ..tree import DOTS, FRACTION, FUNCTION, GAP, NUMBER, SET, SUM, TUPLE, VARIABLE, Node
from .calls import takes_braces
from .items import Item, Role, operand, symbol

_LONGEST_ANGLE = 8  # items
_LONG_FACTORS = frozenset([SUM, r"\sum", r"\int"])  # After a fraction or a bracket, braces only group these.
_PHASE_MARKS = frozenset([r"\uparrow", r"\downarrow"])  # a gas or a precipitate, or a limit that exists
_CONTINUED = frozenset([r"\wedge", r"\vee", r"\cup", r"\cap", r"\times"])


def settle_operators(items: list[Item]) -> None:
    """As in TeX, a binary operator with an operand missing is a plain symbol: `H^*`, `f(\\cdot)`."""
    previous: Item | None = None
    for position, item in enumerate(items, 1):
        if item.role == Role.INFIX:
            _settle_infix(previous, item, items[position] if position < len(items) else None)
        elif item.role == Role.FUNCTION and item.sub is not None and item.label in EXTREMA:
            item.become(Role.BIG)
        previous = item


def settle_brackets(items: list[Item]) -> None:
    """Read the braces of `\\max\\{a, b\\}` as round brackets, and `x ∈ (0; 1)` as holding an interval."""
    for previous, item in pairwise(items):
        node = item.node
        if item.role == Role.OPERAND and node.head == SET and item.sub is None:
            only = node.children[0] if len(node.children) == 1 else None
            # After `\max`, braces round a condition make a set.
            is_set = previous.role > Role.NAME and not all(
                is_value(part) and part.head != r"\mid" for part in node.children
            )
            is_set = is_set and previous.label != "Pr"
            is_factor = previous.role in (Role.ROUND, Role.SQUARE) or previous.node.head == FRACTION
            groups = is_factor and only is not None and only.head in _LONG_FACTORS
            if groups or (not is_set and takes_braces(previous.node)):
                item.node = only or node._replace(label=TUPLE)
                item.become(Role.ROUND)
        elif (
            item.role == Role.ROUND and previous.role == Role.INFIX and is_interval(node) and item.sub is None
        ):
            item.node = Node(FUNCTION, TUPLE, node.children, item.start, item.end)


def enlarge_operators(items: list[Item]) -> None:
    """Read `\\cup_{k=1}^m E_k` and `\\Sigma_{k=1}^m k` as big operators."""
    for position, (item, following) in enumerate(pairwise(items)):
        label = item.node.label
        if label not in BIG_FORMS or item.node.children or item.primes:
            continue
        if not item.has_scripts:
            starts = not position or COMMA <= items[position - 1].level <= EQUALITY
            if starts and item.label in (r"\cup", r"\cap") and following.role == Role.OPERAND:
                item.become(Role.BIG, BIG_FORMS[label])
            continue
        if item.role == Role.INFIX:
            has_left = position > 0 and items[position - 1].ends_operand
            has_right = following.role != Role.INFIX or (
                following.label in BIG_FORMS and following.has_scripts
            )
            is_big = has_right and not has_left and (item.sub is not None or label == r"\wedge")
        else:
            is_big = (
                item.role == Role.OPERAND and following.role <= Role.BIG and _is_summation(item, following)
            )
        if is_big:
            item.become(Role.BIG, BIG_FORMS[label])
            item.sub, item.sup = (script and unbracketed(script) for script in (item.sub, item.sup))


def shrink_operators(items: list[Item]) -> None:
    """Read `A \\bigcap B` as `A \\cap B`."""
    for previous, item, following in zip(items, items[1:], items[2:], strict=False):
        is_bare = item.role == Role.BIG and item.label in SMALL_FORMS and not item.has_scripts
        if is_bare and previous.role <= Role.SQUARE and following.role <= Role.BIG:
            item.become(Role.INFIX, SMALL_FORMS[item.label])


def join_limits(items: list[Item]) -> list[Item]:
    """Read `\\lim_n \\sup a_n` as a limit superior. Before a bracket or a bar, it is a limit of suprema."""
    joined: list[Item] = []
    for position, item in enumerate(items, 1):
        if item.label in ("sup", "inf") and joined and joined[-1].label == "lim" and not item.has_scripts:
            following = items[position] if position < len(items) else None
            if following is not None and following.role == Role.OPERAND and GAP not in following.node.head:
                joined[-1].become(Role.BIG, "lim" + item.label)
                continue
        joined.append(item)
    return joined


def join_angles(items: list[Item]) -> list[Item]:
    """The argument is a quotient in `\\cos 2π/n`, `\\tan θ/2` and `\\arctan y/x`, but not in `\\sin x/x`."""
    joined: list[Item] = []
    for item in items:
        joined.append(item)
        if len(joined) < 4 or joined[-2].label != "/" or item.role != Role.OPERAND or joined[-2].has_scripts:
            continue
        start = len(joined) - 2
        while start > max(len(joined) - _LONGEST_ANGLE, 1) and joined[start - 1].role == Role.OPERAND:
            start -= 1
        name, top = joined[start - 1].label, [part.scripted() for part in joined[start:-2]]
        is_half = item.node.label == "2" and len(top) == 1 and not is_letter(top[0], "x")
        is_angle = is_half or (any(is_letter(part, r"\pi") for part in top) and item.node.label != r"\pi")
        if top and ((name in TRIGONOMETRIC and is_angle) or (name == "arctan" and item.node != top[-1])):
            joined[start:] = [operand(fraction(product(top), item.scripted(), top[0].start, item.end))]
    return joined


def raise_stars(items: list[Item]) -> list[Item]:
    """Make a superscript of the star in `y* = 1`, which has nothing to multiply."""
    raised: list[Item] = []
    for position, item in enumerate(items, 1):
        is_last = position == len(items) or (
            items[position].level <= ADDITION and items[position].label != "-"
        )
        base = raised[-1] if raised and item.label == "*" and is_last and not item.has_scripts else None
        if base and base.role == Role.OPERAND and base.node.kind is VARIABLE and base.sup is None:
            base.sup, base.end = item.node, item.end
        else:
            raised.append(item)
    return raised


def raise_side(items: list[Item], fenced: bool) -> list[Item]:
    """Make the sign that ends `t → 0+` or `f(a-)` a superscript."""
    *rest, point, sign = items
    if sign.has_scripts or point.role > Role.ROUND or point.sup is not None:
        return items
    while rest and rest[-1].level > ADDITION:
        rest.pop()
    if rest and rest[-1].label in SIGNS:
        rest.pop()
    if rest[-1].level == ARROW if rest else fenced:
        point.sup, point.end = sign.node, sign.end
        return items[:-1]
    return items


def separate_dots(items: list[Item]) -> list[Item]:
    """Supply the separators that are left out beside the dots of `a_1, \\dots a_n` and `1 + 2 \\dots + n`."""
    settled: list[Item] = []
    separators: list[int] = []  # the positions in `settled` of the operators looser than a product
    for position, item in enumerate(items, 1):
        following = items[position] if position < len(items) else None
        if item.node.label == DOTS and item.role == Role.OPERAND and not item.has_scripts and settled:
            separator = _separator(settled, separators, following)
            if separator:
                if settled[-1].role != Role.INFIX:
                    separators.append(len(settled))
                    settled.append(symbol(Role.INFIX, separator, item.start, item.end))
                settled.append(item)
                if following is not None and following.role <= Role.BIG:
                    separators.append(len(settled))
                    settled.append(symbol(Role.INFIX, separator, item.start, item.end))
                continue
        if item.level < DIVISION:
            separators.append(len(settled))
        settled.append(item)
    return settled


def _separator(before: list[Item], separators: list[int], following: Item | None) -> str:
    """The operator of the series that dots after `before` continue; empty if they continue a product."""
    previous = before[-1]
    last = _repeatable(before[separators[-1]]) if separators and separators[-1] else ""
    earlier = _repeatable(before[separators[-2]]) if len(separators) > 1 else ""
    if previous.role == Role.INFIX:
        continues = previous.level < DIVISION and (last != "=" or earlier == "=")
        return last if continues and before[-2:][0].role != Role.INFIX else ""
    if not previous.ends_operand or (previous.node.kind is NUMBER and "." in previous.node.label):
        return ""
    term = before[separators[-1] + 1 :][:2] if separators else before[:2]
    if following is None or following.role == Role.INFIX:
        after = _repeatable(following) if following is not None else ""
        if (
            after
            and after != "="
            and (after == last or (len(term) == 1 and INFIX[after] in (COMMA, ADDITION)))
        ):
            return after
        ends = following is None or following.level < INFIX.get(last, 0)
        return (
            last
            if ends
            and last in (",", "+")
            and (len(term) == 1 or earlier == last or (last == "+" and _ends_term(before)))
            else ""
        )
    # With both separators missing, only terms that are alike make a series: `b_1, b_2 \dots b_m`.
    if last in (",", "+") and len(term) == 1:
        first, second = before[separators[-1] - 1].node, previous.node
        if first.label == second.label or first.kind is second.kind is NUMBER:
            return last
    return ""


def _ends_term(before: list[Item]) -> bool:
    """Whether the last factors are like `a_1 t^2`, and no product that dots continue, such as `a_1 a_2`."""
    first, second = (item.node for item in before[-2:])
    return first.label != second.label and before[-1].sup is not None


def _repeatable(item: Item) -> str:
    """The operator that would follow this one in a series; empty if there is none."""
    if item.role != Role.INFIX or item.has_scripts or item.label in (".", r"\mid", r"\bmod", r"\in"):
        return ""
    if item.level == COMMA:
        return "," if item.start < item.end else ""
    return "+" if item.label in SIGNS else item.label if ARROW <= item.level < DIVISION else ""


def _is_summation(letter: Item, following: Item) -> bool:
    """Whether a `\\Sigma` or `\\Pi` carries limits, and not the indices of a matrix or a class."""
    lower, upper = letter.sub, letter.sup
    if lower is None or is_letter(following.node, "d"):
        return False
    if has_range(lower):
        return True
    if following.role in (Role.ROUND, Role.SQUARE):
        return False
    if upper is not None:
        return upper.label == r"\infty" or (lower.kind is NUMBER and upper.label in ("n", "m", "N"))
    if lower.kind is not VARIABLE or following.sub is None:
        return False
    return following.node.label in BIG_FORMS or any(part == lower for part in following.sub.walk())


def has_range(script: Node) -> bool:
    """Whether this subscript says what a variable runs over."""
    return script.head == r"\mid" or (is_statement(script) and INFIX.get(script.label, 0) >= COLON)


def _settle_infix(previous: Item | None, item: Item, following: Item | None) -> None:
    has_left = previous is not None and previous.role != Role.INFIX and previous.label not in SIGNS
    has_right = following is not None and (following.role != Role.INFIX or following.label in SIGNS)
    if item.label in FOLDED and item.has_scripts:
        if has_left and has_right:
            item.become(Role.INFIX, "{" + item.label + "}")
        else:
            item.become(Role.OPERAND)
    elif item.label in SIGNS:
        if not has_left and not has_right:
            item.become(Role.OPERAND)
        elif previous and following and has_right:
            # A sign holds tightest in `a \times -b`, `\sum -a` and `\sin -x`, but not in `\max - \min`.
            after_operator = not has_left and previous.level >= ADDITION
            after_function = previous.role == Role.FUNCTION and following.role <= Role.NAME
            after_function = after_function and previous.label != "Re"  # It may be Reynolds's number.
            if after_operator or after_function or previous.role == Role.BIG:
                item.become(Role.PREFIX)
    elif item.label in _PHASE_MARKS and has_left and (following is None or following.label == "+"):
        if previous is not None and previous.node.kind is not NUMBER:  # not Knuth's `(10↑)^3`
            item.become(Role.OPERAND)
    elif item.level >= MODULO or item.label == r"\perp":
        # The relation of `X/\sim` is the operand.
        if item.label == "/" and following is not None and RELATION <= following.level <= EQUALITY:
            following.become(Role.OPERAND)
            has_right = True
        continues = previous is None and item.label == r"\times" and not item.has_scripts  # an earlier line
        if following is None and previous is not None and previous.role == Role.ROUND:
            has_right = item.label in _CONTINUED and not item.has_scripts  # on a later line
        if not ((has_left or continues) and has_right):
            item.become(Role.OPERAND)
