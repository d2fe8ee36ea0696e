"""Subscripts, superscripts and primes."""

from ..shapes import bracketed_script, is_order, unbracketed
from ..tree import NEGATION, OTHER, PRODUCT, SUB, SUP, VARIABLE, Node, branch
from .fences import parse_paired
from .items import Item, Role, operand, symbol
from .lexer import SPACE, Token
from .operators import raise_side
from .pairing import pair
from .spelling import TRANSPOSES
from .stream import Stream
from .text import NAME_FONTS

_PRIME = r"\prime"


def read_script(stream: Stream, token: Token, items: list[Item]) -> None:
    mark, start, _ = token
    if not items or items[-1].role > Role.BLANK:
        items.append(symbol(Role.BLANK, SPACE, start, start))
    base = items[-1]
    # Authors write `\mathbb{R^n}` and `\mathbf{x_i}`, and mean the font for the letter alone.
    font, outer = stream.font, stream.script
    stream.script = "" if base.node.label == "e" else mark

    stream.font = r"\mathrm" if font in NAME_FONTS else ""
    if stream.peek() == "(":
        stream.repairs.append(f"the bracket after {mark} is read as if it were a brace")
        parts = stream.bracketed_items()
    else:
        parts = stream.argument_items()
    stream.font, stream.script = font, outer

    base.end = stream.end
    if mark == SUP:
        while parts and parts[0].node.label == _PRIME and _is_plain_prime(parts[0]):
            base.primes += 1
            del parts[0]
    if not parts:
        return
    first = parts[0]
    if first.label == "(" or first.role == Role.ROUND:
        script = _bracketed(stream, base, parts)
    elif first.role == Role.BLANK and mark == SUB and _is_lowered(parts):
        script = parts[-1].limits()[0].children[0]
    elif base.role == Role.BIG and len(parts) == 2 and parts[1].label in ("+", "-"):
        script = stream.node(raise_side(parts, True))
    else:
        script = stream.node(parts)
    earlier = base.sup if mark == SUP else base.sub
    if earlier is not None:
        stream.repairs.append(f"a second {mark} is read as belonging to the first")
        script = branch(mark, (unbracketed(earlier), unbracketed(script)), earlier.start, script.end)
    if mark == SUP:
        base.sup = _with_plain_transpose(script)
    else:
        base.sub = script


def read_prime(stream: Stream, token: Token, items: list[Item]) -> None:
    last = items[-1] if items else None
    if last is None or last.role > Role.BLANK or (last.node.label == _PRIME and last.node.kind is OTHER):
        items.append(operand(Node(OTHER, _PRIME, (), token[1], token[2])))
    else:
        last.primes += 1
        last.end = token[2]


def _is_plain_prime(item: Item) -> bool:
    return item.role == Role.OPERAND and item.node.kind is OTHER and not item.has_scripts


def _is_lowered(parts: list[Item]) -> bool:
    """Whether a subscript holds only another subscript, as in `K_{_n}`, which just sets it lower."""
    *spaces, last = parts
    is_blank = all(part.role == Role.BLANK for part in parts) and not any(part.has_scripts for part in spaces)
    return is_blank and last.sub is not None and last.sup is None and not last.primes


def _bracketed(stream: Stream, base: Item, parts: list[Item]) -> Node:
    """A script that starts with a bracket. In `g^{(k)}` and `X_{(1)}` the brackets have a meaning."""
    parts = pair(parts, stream.repairs)
    script, only = parse_paired(parts, stream.end), parts[0]
    if len(parts) == 1 and only.role == Role.ROUND and not only.has_scripts and base.role != Role.BIG:
        return bracketed_script(script, only.start, only.end) if is_order(script) else script
    return script


def _with_plain_transpose(script: Node) -> Node:
    """The superscript with `T` for any other mark of the transpose, as in `A^\\top` and `A^{-\\mathsf T}`."""
    if script.label in TRANSPOSES:
        return Node(VARIABLE, "T", (), script.start, script.end)
    if script.head in (NEGATION, PRODUCT) and script.children[-1].label in TRANSPOSES:
        *rest, last = script.children
        return script._replace(children=(*rest, _with_plain_transpose(last)))
    return script
