"""Expand the macros of common packages, and read their commands that no macro can describe."""

import re

from ..notation import ADDITION, BRACKETS, FACTOR, INFIX
from ..tree import branch
from .cursor import END
from .fences import bracketed_stack, enclose
from .items import Item, Role, operand, symbol
from .lexer import Token, tokenise
from .packages import MACROS
from .pairing import pair
from .stream import Stream, add_group
from .syntax import fill
from .tables import table

_LONGEST_OPERATOR = 40  # tokens between a bra and its ket


def expand(stream: Stream, token: Token, items: list[Item]) -> None:
    """Replace a macro and its arguments by their text. With too few, it is an unknown command."""
    forms = MACROS[token[0]]
    star, option, arguments = stream.macro_arguments(forms)
    text = forms.get((bool(option), len(arguments)))
    if text is None:
        stream.put_back([*star, *option, *(part for argument in arguments for part in argument)])
        stream.end = token[2]
        return stream.read_unknown(token, items)
    span = token[1], stream.end
    arguments.append([("{", *span), *option[1:-1], ("}", *span)])
    return stream.put_back(fill(text, lambda part: [(made[0], *span) for made in tokenise(part)], arguments))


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
        tokens = stream.enclosed(opening, close)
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
    scripts = [part for _ in range(2) for part in stream.enclosed("{", "}")[1:-1]]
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
