"""The LaTeX commands that take arguments or change how the next tokens are read."""

import re
from itertools import pairwise

from ..notation import ACCENTS, BARS, BRACKETS, FOLDED, NEGATED
from ..shapes import fraction, is_statement
from ..tree import LIST, MATRIX, OTHER, PRESUB, PRESUP, PRODUCT, ROOT, TEXT, WILDCARD, Node, branch
from .brakets import loose_marks
from .fences import enclose
from .fonts import read_font, read_font_switch, read_operator_name, read_text
from .items import Item, Role, operand, symbol
from .joining import join_neighbours
from .letters import read_letters
from .lexer import Token, tokenise
from .macros import expand, read_bra, read_general_fraction, read_matrix_quantity, read_side_scripts
from .packages import MACROS
from .pairing import pair
from .scripts import read_prime, read_prime_command, read_script
from .spelling import DROPPED, FONT_SWITCHES, FONTS, SIZES, STACKED_ACCENTS, STACKS, WRAPPERS
from .stream import LETTERS, Handler, Stream, add_group, read_bracket, read_group
from .tables import read_environment, read_plain_table
from .units import QUANTITIES, read_quantity

# `?ax` is an ordinary product, but more letters were probably meant as the wildcard's name.
LONG_WILDCARD = re.compile(r"\?([A-Za-z]{3,})")

_SHORT_ARGUMENT = re.compile(r"\{((?:[^{}]|\{[^{}]{0,40}\}){1,60})\}|(\\[A-Za-z]+|.)")
_DELIMITERS = {mark: mark for mark in (*BRACKETS, *BRACKETS.values(), *BARS, ".", "<", ">", "/")} | {
    r"\mid": "|",
    r"\lvert": "|",
    r"\rvert": "|",
    r"\lVert": r"\|",
    r"\rVert": r"\|",
    r"\parallel": r"\|",
}
# An accent on an operator leaves it an operator, with this sign over it.
_AS_MARKS = {r"\hat": r"\wedge", r"\tilde": r"\sim", r"\dot": r"\cdot", r"\vec": r"\to"}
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
    if top.is_empty and bottom.is_empty and stream.source.endswith("{}{}", 0, stream.end) and items:
        return  # Wikipedia's authors added an empty fraction to have the formula drawn as an image.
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
    return [node for node in option if node.children or node.label not in ("2", "")]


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
    elif only and (token[0], label) == (r"\dot", "="):
        only.become(Role.INFIX, r"\doteq")
    elif only and token[0] in _AS_MARKS and only.role == Role.INFIX and label not in FOLDED and not only.sup:
        only.sup, only.end = symbol(Role.INFIX, _AS_MARKS[token[0]], *token[1:]).node, stream.end
    else:
        only = operand(branch(token[0], [stream.node(parts)], token[1], stream.end))
    only.start = token[1]
    items.append(only)


def _stack(stream: Stream, token: Token, items: list[Item]) -> None:
    accent = _stacked_accent(stream, token[0])
    if accent and [text for text, _, _ in stream.tokens[-3:]] in (["}", "^", "{"], ["}", "_", "{"]):
        stream.tokens[-2] = (_AS_MARKS.get(accent, "-"), *stream.tokens[-2][1:])  # It starts no script.
    _set_mark(stream, token, stream.argument(), items, accent)


def _stacked_accent(stream: Stream, command: str) -> str:
    """The accent that the next argument draws, as in `\\overset{\\cdot}{x}`. Empty for any other mark."""
    found = _SHORT_ARGUMENT.match(stream.source, stream.tokens[-1][1])
    written = "".join((found[1] or found[2]).split()) if found else ""
    is_literal = not written.strip(".") or written in STACKED_ACCENTS[command]
    mark = written if is_literal else "".join(text for text, _, _ in tokenise(written) if text not in "{~}")
    return STACKED_ACCENTS[command].get(r"\sim" if written == "~" else mark, "")


def _built_relation(stream: Stream, token: Token, items: list[Item]) -> None:
    """`\\buildrel f \\over \\to`."""
    _set_mark(stream, (r"\overset", *token[1:]), stream.node(stream.row(r"\over")), items)


def _set_mark(stream: Stream, token: Token, mark: Node, items: list[Item], accent: str = "") -> None:
    """Set a mark over or under the next argument. On an operator, it is a limit."""
    parts = join_neighbours(stream.argument_items())
    slot = "sup" if token[0] == r"\overset" else "sub"
    if (
        accent
        and any(not part.node.is_empty for part in parts)
        and (len(parts) > 1 or parts[0].role < Role.FUNCTION or parts[0].role == Role.PREFIX)
    ):
        return items.append(operand(branch(accent, [stream.node(parts)], token[1], stream.end)))
    if mark.is_empty:
        return add_group(stream, parts, token[1], items)
    if len(parts) == 1 and parts[0].role in (Role.INFIX, Role.BIG, Role.FUNCTION):
        base = parts[0]
        if getattr(base, slot) is None:
            setattr(base, slot, mark)
            base.start, base.end = token[1], stream.end
            return items.append(base)
    node = stream.node(parts)
    if (
        node.is_empty and mark.kind is TEXT
    ):  # `\overset{\underset{\text{def}}{}}{=}` only sets the word lower.
        return items.append(operand(mark))
    if stream.script and is_statement(node) and is_statement(mark):  # two conditions under a sum
        conditions = (mark, node) if slot == "sup" else (node, mark)
        return items.append(operand(branch(LIST, conditions, token[1], stream.end)))
    return items.append(operand(branch(token[0], (node, mark), token[1], stream.end)))


def _arrow(stream: Stream, token: Token, items: list[Item]) -> None:
    under, over = stream.option(), stream.argument()
    arrow = symbol(Role.INFIX, _ARROWS[token[0]], token[1], stream.end)
    arrow.sub, arrow.sup = (
        next((mark for mark in under if not mark.is_empty), None),
        None if over.is_empty else over,
    )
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
    parts = stream.row(r"\right")
    close = (
        _delimiter(stream) if stream.closed else BRACKETS.get(opening, opening if opening in BARS else ".")
    )
    if "." in (opening, close) or (opening != close and "|" in (opening, close)):
        marks = loose_marks(opening, parts, close, items, stream.tokens) or _split(
            stream, opening, parts, close
        )
        if marks:
            items += [
                *_plain(stream, marks[0], token[1], token[2]),
                *parts,
                *_plain(stream, marks[1], stream.end - 1, stream.end),
            ]
            return
    parts = pair(parts, stream.repairs, in_angles=opening in (r"\langle", "<"))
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
        items[-1].uses, items[-1].in_exponent = stream.uses, stream.base == "e"


def _split(stream: Stream, opening: str, parts: list[Item], close: str) -> tuple[str, str] | None:
    """The marks of either half of a bracket that a line break cuts, where full stops stand in for it."""
    if close == "." and opening in BRACKETS and not any(part.node.head == MATRIX for part in parts):
        ahead = [text for text, _, _ in stream.tokens[:-12:-1]]
        if "\\\\" in ahead and (r"\left", ".") in pairwise(ahead):
            stream.split_brackets.append(BRACKETS[opening])
            return opening, close
    if opening == "." and stream.split_brackets and close in (".", stream.split_brackets[-1]):
        if close != ".":
            stream.split_brackets.pop()
        return opening, close
    return None


def _plain(stream: Stream, mark: str, start: int, end: int) -> list[Item]:
    """The item of a bracket that has no size. A full stop has none."""
    items: list[Item] = []
    if mark != ".":
        stream.atom((mark, start, end), items)
    return items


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
    items.append(symbol(Role.NEWLINE if token[0] in ("\\\\", r"\atop") else Role.GAP, *token))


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
    r"\prime": read_prime_command,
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
    **dict.fromkeys([r"\text", r"\textbf", r"\textsf", r"\texttt"], read_text),
    **dict.fromkeys([r"\lvert", r"\rvert", r"\lVert", r"\rVert"], _sided_bar),
    **dict.fromkeys([r"\matrix", r"\pmatrix", r"\cases"], read_plain_table),
    **dict.fromkeys(["\\\\", r"\atop", "&", r"\quad"], _break),
    **dict.fromkeys(ACCENTS, _accent),
    **dict.fromkeys(_ARROWS, _arrow),
    **dict.fromkeys(FONTS, read_font),
    **dict.fromkeys(FONT_SWITCHES, read_font_switch),
    **dict.fromkeys(SIZES, _sized),
    **dict.fromkeys(WRAPPERS, _wrapper),
    **dict.fromkeys(DROPPED, _drop),
}
