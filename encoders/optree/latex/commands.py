"""The LaTeX commands that take arguments or change how the next tokens are read."""

import re

from ..notation import ACCENTS, BARS, BRACKETS, NEGATED
from ..shapes import fraction
from ..tree import OTHER, PRESUB, PRESUP, PRODUCT, ROOT, WILDCARD, Node, branch
from .fences import enclose
from .fonts import read_font, read_font_switch, read_operator_name, read_text
from .items import Item, Role, operand, symbol
from .joining import join_neighbours
from .letters import read_letters
from .lexer import Token
from .macros import expand, read_bra, read_general_fraction, read_matrix_quantity, read_side_scripts
from .packages import MACROS
from .pairing import pair
from .scripts import read_prime, read_script
from .spelling import DROPPED, FONT_SWITCHES, FONTS, SIZES, STACKS, WRAPPERS
from .stream import LETTERS, Handler, Stream, read_bracket, read_group
from .tables import read_environment, read_plain_table
from .units import QUANTITIES, read_quantity

# `?ax` is an ordinary product, but more letters were probably meant as the wildcard's name.
LONG_WILDCARD = re.compile(r"\?([A-Za-z]{3,})")

_DELIMITERS = {mark: mark for mark in (*BRACKETS, *BRACKETS.values(), *BARS, ".", "<", ">", "/")} | {
    r"\mid": "|",
    r"\lvert": "|",
    r"\rvert": "|",
    r"\lVert": r"\|",
    r"\rVert": r"\|",
    r"\parallel": r"\|",
}
_ARROWS = {
    r"\xrightarrow": r"\to",
    r"\xleftarrow": r"\leftarrow",
    r"\xmapsto": r"\mapsto",
    r"\xRightarrow": r"\implies",
    r"\xhookrightarrow": r"\hookrightarrow",
    r"\xLeftarrow": r"\impliedby",
    r"\xLeftrightarrow": r"\iff",
    r"\xleftrightarrow": r"\leftrightarrow",
    r"\xhookleftarrow": r"\hookleftarrow",
    r"\xtwoheadrightarrow": r"\twoheadrightarrow",
    r"\xrightharpoonup": r"\rightharpoonup",
    r"\xrightleftharpoons": r"\rightleftharpoons",
    r"\xlongequal": "=",
}


def _fraction(stream: Stream, token: Token, items: list[Item]) -> None:
    if stream.peek() == "[" and stream.source.startswith(r"\cfrac", token[1]):
        stream.option()
    top, bottom = stream.argument(), stream.argument()
    items.append(operand(fraction(top, bottom, token[1], stream.end)))


def _binomial(stream: Stream, token: Token, items: list[Item]) -> None:
    parts = stream.argument(), stream.argument()
    items.append(operand(branch(r"\binom", parts, token[1], stream.end)))


def _misplaced_over(stream: Stream, token: Token, items: list[Item]) -> None:
    stream.repairs.append(f"{token[0]} needs a group of its own, so it is read as a slash")
    items.append(symbol(Role.INFIX, "/", token[1], token[2]))


def _root(stream: Stream, token: Token, items: list[Item]) -> None:
    degree = _degree(stream.option())
    if token[0] == "√" and stream.peek().isdigit():
        stream.atom(stream.take(), parts := [])
    else:
        parts = stream.bracketed_items() if stream.peek() == "(" else stream.argument_items()
    items.append(operand(branch(ROOT, [stream.node(parts), *degree], token[1], stream.end)))


def _plain_root(stream: Stream, token: Token, items: list[Item]) -> None:
    """`\\root n \\of x`."""
    degree = stream.node(stream.row(r"\of"))
    items.append(operand(branch(ROOT, (stream.argument(), *_degree([degree])), token[1], stream.end)))


def _degree(option: list[Node]) -> list[Node]:
    """A root's degree, which a square root leaves out."""
    return [node for node in option if node.children or node.label != "2"]


def _accent(stream: Stream, token: Token, items: list[Item]) -> None:
    parts = stream.argument_items()
    only = parts[0] if len(parts) == 1 else None
    label = only.label if only else ""
    label = r"\mid" if label == "|" else label
    if only and token[0] == r"\not" and label in NEGATED:
        only.become(Role.INFIX, NEGATED[label])
    elif only and token[0] == r"\not" and label == r"\exists":
        only.become(Role.QUANTIFIER, r"\nexists")
    elif only and token[0] in (r"\bar", r"\underline") and label == "lim":
        only.become(Role.BIG, "limsup" if token[0] == r"\bar" else "liminf")
    else:
        only = operand(branch(token[0], [stream.node(parts)], token[1], stream.end))
    only.start = token[1]
    items.append(only)


def _stack(stream: Stream, token: Token, items: list[Item]) -> None:
    _set_mark(stream, token, stream.argument(), items)


def _built_relation(stream: Stream, token: Token, items: list[Item]) -> None:
    """`\\buildrel f \\over \\to`."""
    _set_mark(stream, (r"\overset", *token[1:]), stream.node(stream.row(r"\over")), items)


def _set_mark(stream: Stream, token: Token, mark: Node, items: list[Item]) -> None:
    """Set a mark over or under the next argument. On an operator, it is a limit."""
    parts = join_neighbours(stream.argument_items())
    slot = "sup" if token[0] == r"\overset" else "sub"
    if len(parts) == 1 and parts[0].role in (Role.INFIX, Role.BIG, Role.FUNCTION):
        base = parts[0]
        if getattr(base, slot) is None:
            setattr(base, slot, mark)
            base.start, base.end = token[1], stream.end
            return items.append(base)
    return items.append(operand(branch(token[0], (stream.node(parts), mark), token[1], stream.end)))


def _arrow(stream: Stream, token: Token, items: list[Item]) -> None:
    under, over = stream.option(), stream.argument()
    arrow = symbol(Role.INFIX, _ARROWS[token[0]], token[1], stream.end)
    arrow.sub, arrow.sup = under[0] if under else None, None if over.is_empty else over
    items.append(arrow)


def _prescript(stream: Stream, token: Token, items: list[Item]) -> None:
    upper, lower, node = stream.argument(), stream.argument(), stream.argument()
    for label, script in ((PRESUB, lower), (PRESUP, upper)):
        if not script.is_empty:
            node = branch(label, (node, script), token[1], stream.end)
    items.append(operand(node))


def _division(stream: Stream, token: Token, items: list[Item]) -> None:
    """With nothing to divide, `\\div` is the physics package's divergence."""
    _, start, end = token
    has_left = bool(items) and items[-1].role not in (Role.INFIX, Role.OPEN, Role.BIG)
    if has_left or not (stream.peek() in ("{", "(") or stream.peek().lstrip("\\").isalpha()):
        items.append(symbol(Role.INFIX, "/", start, end))
    else:
        items += [symbol(Role.PREFIX, r"\nabla", start, end), symbol(Role.INFIX, PRODUCT, end, end)]


def _modulus(stream: Stream, token: Token, items: list[Item]) -> None:
    items += [symbol(Role.INFIX, r"\bmod", token[1], token[2]), operand(stream.argument())]
    items[-1].end = stream.end


def _wildcard(stream: Stream, token: Token, items: list[Item]) -> None:
    name = re.sub(r"[^\w*]", "", stream.take_raw())
    if word := LONG_WILDCARD.match(stream.source, token[1]):
        stream.repairs.append(
            f"{word[0]} is read as the wildcard ?{name} times {', '.join(word[1][1:])}; "
            rf"for a longer name, write \qvar{{{word[1]}}}"
        )
    items.append(operand(Node(OTHER, f"{WILDCARD}{name}}}", (), token[1], stream.end)))


def _delimiter(stream: Stream) -> str:
    if stream.peek() in _DELIMITERS:
        return _DELIMITERS[stream.take()[0]]
    stream.repairs.append(r"\left or \right has no bracket")
    return "."


def _left(stream: Stream, token: Token, items: list[Item]) -> None:
    opening = _delimiter(stream)
    parts = pair(stream.row(r"\right"), stream.repairs, in_angles=opening in (r"\langle", "<"))
    close = (
        _delimiter(stream) if stream.closed else BRACKETS.get(opening, opening if opening in BARS else ".")
    )
    if opening == "(" and len(parts) > 1 and parts[0].label == r"\bmod":
        items += [parts[0], enclose(".", parts[1:], ".", token[1], stream.end)]
    elif close == "/" and opening == ".":  # a tall slash
        items += [
            enclose(".", parts, ".", token[1], stream.end),
            symbol(Role.INFIX, "/", stream.end, stream.end),
        ]
    elif opening == "/" and close == ".":
        items += [symbol(Role.INFIX, "/", token[1], token[2]), enclose(".", parts, ".", token[1], stream.end)]
    else:
        items.append(enclose(opening, parts, close, token[1], stream.end))
        items[-1].uses = stream.uses


def _sized(stream: Stream, token: Token, items: list[Item]) -> None:
    """Size means nothing, except that `\\middle|` is never an absolute value."""
    if token[0] != r"\mathopen":
        stream.accept(".")
    if token[0].endswith(("middle", "gm")) and stream.accept("|"):
        items.append(symbol(Role.INFIX, r"\mid", token[1], stream.end))


def _sided_bar(stream: Stream, token: Token, items: list[Item]) -> None:
    items.append(symbol(Role.BAR, _DELIMITERS[token[0]], token[1], token[2]))


def _restriction(stream: Stream, token: Token, items: list[Item]) -> None:
    """`f \\restriction A` is `f|_A`."""
    has_operand = stream.peek() == "{" or stream.peek().lstrip("\\").isalnum()
    has_operand = has_operand and stream.peek() not in (r"\left", r"\right", r"\end")
    stream.put_back([(text, *token[1:]) for text in ("|_" if has_operand else "|")])


def _wrapper(stream: Stream, token: Token, items: list[Item]) -> None:
    stream.accept("*")
    if stream.peek() == "[" and stream.tokens[-2][0] in SIZES:  # as in mathtools's `\abs[\big]{x}`
        stream.option()
    opening, close = WRAPPERS[token[0]]
    parts = pair(stream.argument_items(), stream.repairs)
    items.append(enclose(opening, parts, close, token[1], stream.end))


def _drop(stream: Stream, token: Token, items: list[Item]) -> None:
    stream.accept("*")
    stream.option()
    for _ in range(DROPPED[token[0]]):
        stream.take_raw()
    if token[0].endswith("space"):
        _break(stream, (r"\quad", token[1], stream.end), items)


def _break(stream: Stream, token: Token, items: list[Item]) -> None:
    while items and items[-1].role == Role.BLANK and not items[-1].has_scripts:
        items.pop()
    if len(items) > 1 and items[-1].label == "." and not items[-1].has_scripts:
        items.pop()  # a full stop
    items.append(symbol(Role.NEWLINE if token[0] == "\\\\" else Role.GAP, *token))


def _lines(stream: Stream, token: Token, items: list[Item]) -> None:
    items += stream.argument_items()


HANDLERS: dict[str, Handler] = {
    LETTERS: read_letters,
    "{": read_group,
    r"\restriction": _restriction,
    "(": read_bracket,
    "[": read_bracket,
    "^": read_script,
    "_": read_script,
    "'": read_prime,
    r"\frac": _fraction,
    r"\binom": _binomial,
    r"\prescript": _prescript,
    r"\qvar": _wildcard,
    r"\left": _left,
    r"\begin": read_environment,
    r"\substack": _lines,
    r"\div": _division,
    r"\bra": read_bra,
    r"\genfrac": read_general_fraction,
    r"\sideset": read_side_scripts,
    r"\buildrel": _built_relation,
    r"\root": _plain_root,
    **dict.fromkeys(STACKS, _misplaced_over),
    **dict.fromkeys(MACROS, expand),
    **dict.fromkeys(QUANTITIES, read_quantity),
    **dict.fromkeys([r"\mqty", r"\smqty"], read_matrix_quantity),
    **dict.fromkeys([ROOT, "√"], _root),
    **dict.fromkeys([r"\overset", r"\underset"], _stack),
    **dict.fromkeys([r"\pmod", r"\pod"], _modulus),
    **dict.fromkeys([r"\operatorname", r"\mathop"], read_operator_name),
    **dict.fromkeys([r"\text", r"\textbf"], read_text),
    **dict.fromkeys([r"\lvert", r"\rvert", r"\lVert", r"\rVert"], _sided_bar),
    **dict.fromkeys([r"\matrix", r"\pmatrix", r"\cases"], read_plain_table),
    **dict.fromkeys(["\\\\", "&", r"\quad"], _break),
    **dict.fromkeys(ACCENTS, _accent),
    **dict.fromkeys(_ARROWS, _arrow),
    **dict.fromkeys(FONTS, read_font),
    **dict.fromkeys(FONT_SWITCHES, read_font_switch),
    **dict.fromkeys(SIZES, _sized),
    **dict.fromkeys(WRAPPERS, _wrapper),
    **dict.fromkeys(DROPPED, _drop),
}
