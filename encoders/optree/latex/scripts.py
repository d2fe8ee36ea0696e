"""Subscripts, superscripts and primes."""

from ..shapes import bracketed_script, is_order, unbracketed
from ..tree import NEGATION, NUMBER, OTHER, PRODUCT, SUB, SUP, VARIABLE, Node, branch
from .fences import parse_paired
from .items import Item, Role, operand, relates, symbol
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
    font, outer = stream.font, (stream.script, stream.base)
    stream.base = base.node.label
    stream.script = "" if base.node.label == "e" else mark

    stream.font = r"\mathrm" if font in NAME_FONTS else ""
    if stream.peek() == "(":
        stream.repairs.append(f"the bracket after {mark} is read as if it were a brace")
        parts = stream.bracketed_items()
    else:
        parts = stream.argument_items()
    stream.font, (stream.script, stream.base) = font, outer

    base.end = stream.end
    if mark == SUP:
        while parts and parts[0].node.label == _PRIME and _is_plain_prime(parts[0]):
            base.primes += 1
            del parts[0]
    if not parts or (parts[0].role >= Role.BLANK and all(map(_is_space, parts))):
        return
    first = parts[0]
    if len(parts) == 2 and first.label == parts[1].label == "|":  # `v_{||}`
        first = symbol(Role.INFIX, r"\parallel", first.start, parts[1].end)
        parts = [first]
    if base.role == Role.BIG and mark == SUB:
        _mark_membership(parts)
    if first.label == "(" or first.role == Role.ROUND:
        script = _bracketed(stream, base, parts)
    elif first.role == Role.BLANK and mark == SUB and _is_lowered(parts):
        script = parts[-1].limits()[0].children[0]
    elif base.role == Role.BIG and len(parts) == 2 and parts[1].label in ("+", "-"):
        script = stream.node(raise_side(parts, True))
    elif (
        first is not parts[-1] and _is_size(parts) and (mark == SUB or base.node.label.startswith(r"\mathbb"))
    ):
        script = branch(r"\times", (parts[0].node, parts[2].node), parts[0].start, parts[2].end)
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


def read_prime_command(stream: Stream, token: Token, items: list[Item]) -> None:
    """`\\prime` belongs in a superscript, but `f\\prime` is meant for `f'` too."""
    is_on_operand = bool(items) and items[-1].role <= Role.ROUND and not stream.script
    if is_on_operand:
        read_prime(stream, token, items)
    else:
        items.append(operand(Node(OTHER, _PRIME, (), token[1], token[2])))


def _mark_membership(limit: list[Item]) -> None:
    """Under a sum, the epsilon of `x ε A` is typed for `∈`."""
    written = [part for part in limit if part.role != Role.BLANK]
    if len(written) < 3 or written[1].node.label != r"\epsilon" or written[1].has_scripts:
        return
    if written[0].role == written[2].role == Role.OPERAND and not relates(limit):
        written[1].node = symbol(Role.INFIX, r"\in", written[1].start, written[1].end).node
        written[1].become(Role.INFIX)


def _is_space(item: Item) -> bool:
    return item.role >= Role.BLANK and not item.has_scripts


def _is_size(parts: list[Item]) -> bool:
    """Whether a script could be the size of a matrix, whose numbers are not multiplied."""
    if len(parts) != 3 or parts[1].label != r"\times" or any(part.has_scripts for part in parts):
        return False
    return parts[0].node.kind is parts[2].node.kind is NUMBER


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
