"""The commands that set letters in a font, name an operator, or hold prose."""

import re

from ..names import CONNECTIVES
from ..tree import TEXT, VARIABLE, Node
from .items import Item, Role, operand
from .joining import join_neighbours
from .lexer import Token, text_tokens, tokenise
from .spelling import FONT_SWITCHES
from .stream import Stream, add_group
from .text import named, prose

_MATH_IN_TEXT = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$|\\\((.{1,999}?)\\\)|(\\qvar\s*\{[^{}]*\})", re.DOTALL)


def _in_font(stream: Stream, font: str) -> list[Item]:
    outer, stream.font = stream.font, font
    parts = stream.argument_items()
    stream.font = outer
    return parts


def read_font(stream: Stream, token: Token, items: list[Item]) -> None:
    add_group(stream, _in_font(stream, token[0]), token[1], items)


def read_font_switch(stream: Stream, token: Token, items: list[Item]) -> None:
    stream.font = FONT_SWITCHES[token[0]]


def read_operator_name(stream: Stream, token: Token, items: list[Item]) -> None:
    stream.accept("*")
    parts = join_neighbours(_in_font(stream, r"\mathrm" if token[0] == r"\operatorname" else stream.font))
    spelled = [part.node.label for part in parts if not (part.has_scripts or part.node.children)]
    if (
        len(spelled) == len(parts)
        and "".join(spelled).isalpha()
        and (len(parts) > 1 or parts[0].node.kind is TEXT)
    ):
        items.append(named("".join(spelled), token[1], stream.end, Role.NAME))
    else:
        add_group(stream, parts, token[1], items)


def read_text(stream: Stream, token: Token, items: list[Item]) -> None:
    if stream.peek() != "{":
        source = stream.take_raw()
    else:
        start, end = stream.take_group()
        inner = _MATH_IN_TEXT.search(stream.source, start, end)
        source = stream.source[start : inner.start() if inner else end]
        if inner:
            # The rest is put back as the mathematics and then more text, so that one reader handles both.
            group = inner.lastindex or 0
            offset = inner.start(group)
            math = [(text, offset + first, offset + last) for text, first, last in tokenise(inner[group])]
            stream.tokens += reversed([*math, *text_tokens(inner.end(), end, stream.end)])
    text = prose(source)
    if text == ")" and any(map(_opens_remark, items)):
        return
    if text == ")" or (text[:1] == "(" and (text == "(" or text[1:].strip() in CONNECTIVES)):
        # A bracket round a remark is often typed with its words: `\text{(since }x>0\text{)}`.
        stream.atom((text[0], token[1], stream.end), items)
        text = text[1:].strip()
    if token[0] == r"\textbf" and re.fullmatch("[A-Za-z]", text):
        items.append(operand(Node(VARIABLE, rf"\mathbf{{{text}}}", (), token[1], stream.end)))
    elif text:
        items.append(named(text, token[1], stream.end))


def _opens_remark(item: Item) -> bool:
    """Whether it is words with a bracket of their own, as in `\\text{(note that }`."""
    return item.node.kind is TEXT and item.node.label.count("(") > item.node.label.count(")")
