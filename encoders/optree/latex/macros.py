"""Expand the macros of common packages, and read their commands that no macro can describe."""

import re
from functools import cache

from ..notation import ADDITION, BRACKETS, FACTOR, INFIX
from ..tree import branch
from .fences import bracketed_stack, enclose
from .items import Item, Role, operand, symbol
from .lexer import Token, tokenise
from .packages import MACROS
from .pairing import pair
from .stream import END, Stream, add_group
from .tables import table

_LONGEST_OPERATOR = 40  # tokens between a bra and its ket


def expand(stream: Stream, token: Token, items: list[Item]) -> None:
    """Replace a macro and its arguments by their text. With too few, it is an unknown command."""
    forms = MACROS[token[0]]
    taken = [stream.take()] if stream.peek() == "*" and (False, 0) not in forms else []
    option = _delimited(stream, "[", "]") if any(has_option for has_option, _ in forms) else []
    arguments: list[list[Token]] = []
    most = max(count for _, count in forms)
    while len(arguments) < most and stream.peek() == "{":
        arguments.append(_delimited(stream, "{", "}"))
    text = forms.get((bool(option), len(arguments)))
    if text is None:
        stream.put_back([*taken, *option, *(part for argument in arguments for part in argument)])
        stream.end = token[2]
        return stream.read_unknown(token, items)
    span = token[1], stream.end
    option = [("{", *span), *option[1:-1], ("}", *span)]
    expansion: list[Token] = []
    for piece in _pieces(text):
        expansion += [option, *arguments][piece] if isinstance(piece, int) else [(piece, *span)]
    return stream.put_back(expansion)


def read_bra(stream: Stream, token: Token, items: list[Item]) -> None:
    """A bra joins a ket that follows it in the same term: `\\bra{a}H\\ket{b}`."""
    parts, close = stream.argument_items(), "|"
    if _reaches_ket(stream):
        between = stream.row(r"\ket")
        for part in (between, stream.argument_items()):
            at = part[0].start if part else stream.end
            parts += [symbol(Role.INFIX, r"\mid", at, at), *part] if part else []
        close = r"\rangle"
    items.append(enclose(r"\langle", pair(parts, stream.repairs), close, token[1], stream.end))


def read_matrix_quantity(stream: Stream, token: Token, items: list[Item]) -> None:
    """`\\mqty(a & b)`, whose argument comes in the brackets that it is drawn with."""
    opening = stream.peek()
    if opening in ("(", "[", "|"):
        close = BRACKETS.get(opening, opening)
        tokens = _delimited(stream, opening, close)
        stream.put_back([("{", *tokens[0][1:]), *tokens[1:-1], ("}", *tokens[-1][1:])])
    else:
        opening = close = ""
    add_group(
        stream, table(stream.argument_items(), (opening, close), False, stream.repairs), token[1], items
    )


def read_general_fraction(stream: Stream, token: Token, items: list[Item]) -> None:
    """`\\genfrac`: two brackets, the thickness of the rule, a style, and the two parts."""
    opening, close, thickness, _ = (stream.take_raw().strip() for _ in range(4))
    parts, start = (stream.argument(), stream.argument()), token[1]
    opening, close = (next((text for text, _, _ in tokenise(mark)), ".") for mark in (opening, close))
    if not re.fullmatch(r"0[.0]*\s*[a-z]*", thickness):
        content = branch(r"\frac", parts, start, stream.end)
    else:
        content = branch(r"\binom", parts, start, stream.end)
    known = BRACKETS.get(opening) == close or opening == close == "|"
    items.append(bracketed_stack(opening, content, close) if known else operand(content))


def read_side_scripts(stream: Stream, token: Token, items: list[Item]) -> None:
    """`\\sideset{}{'}\\sum`: the scripts on either side become the operator's own."""
    scripts = [part for _ in range(2) for part in _delimited(stream, "{", "}")[1:-1]]
    if stream.peek() not in ("{", "}", END):
        stream.put_back([stream.take(), *((text, stream.end, stream.end) for text, _, _ in scripts)])
    else:
        stream.put_back(scripts)


def _reaches_ket(stream: Stream) -> bool:
    depth = 0
    for text, _, _ in stream.tokens[: -_LONGEST_OPERATOR - 1 : -1]:
        depth += (text in ("{", r"\left", *BRACKETS)) - (text in ("}", r"\right", *BRACKETS.values()))
        if depth < 0 or text in (r"\bra", "&", "\\\\") or (not depth and INFIX.get(text, FACTOR) <= ADDITION):
            break
        if text == r"\ket" and not depth:
            return True
    return False


def _delimited(stream: Stream, opening: str, close: str) -> list[Token]:
    """The tokens from `opening`, if it comes next, to its partner. A missing partner is supplied."""
    if stream.peek() != opening:
        return []
    tokens, depth = [stream.take()], 1
    while depth and stream.peek() != END:
        tokens.append(stream.take())
        depth += -1 if tokens[-1][0] == close else tokens[-1][0] == opening
    if depth:
        stream.repairs.append(f"{opening} is never closed")
        tokens += [(close, stream.end, stream.end)] * depth
    return tokens


@cache
def _pieces(text: str) -> list[str | int]:
    """A macro's text as tokens, with the number of each argument where that goes."""
    pieces: list[str | int] = []
    for position, part in enumerate(re.split(r"#(\d)", text)):
        pieces += [int(part)] if position % 2 else [token[0] for token in tokenise(part)]
    return pieces
