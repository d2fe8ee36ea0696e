"""The commands that set letters in a font, name an operator, or hold prose."""

import re

from ..names import CONNECTIVES
from ..notation import GREEK
from ..shapes import is_bold, is_unit, is_vector
from ..tree import TEXT
from .items import Item, Role
from .joining import join_neighbours
from .lexer import Token, text_tokens, tokenise
from .spelling import BOX_FONTS, FONT_SWITCHES, FUNCTION_NAMES, SYNONYMS
from .stream import Stream, add_group
from .syntax import NAMED_COMMAND
from .text import NAME_FONTS, is_operator_name, named, prose

_HYPHENATED = re.compile(r"\{(?=[A-Za-z-]{0,20}[a-z]{2})(?:[A-Za-z]*(?:-[A-Za-z]{2,})+|a(?:rc)?tan2)\}")
_PHRASE = re.compile(r"\{ ?[A-Za-z]{2,}+(?:(?: ?(?:\\[ ,;:]|~))++ ?[A-Za-z]{2,}+)++ ?\}")
_MATH_IN_TEXT = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$|\\\((.{1,999}?)\\\)|(\\qvar\s*\{[^{}]*\})", re.DOTALL)


def _in_font(stream: Stream, font: str) -> list[Item]:
    outer, stream.font = stream.font, font
    parts = stream.argument_items()
    stream.font = outer
    return parts


def read_font(stream: Stream, token: Token, items: list[Item]) -> None:
    if token[0] in NAME_FONTS and _is_phrase(stream):
        read_text(stream, token, items)
    elif token[0] in NAME_FONTS and (name := _hyphenated(stream)):
        items.append(named(name, token[1], stream.end))
    else:
        parts = _in_font(stream, token[0])
        if len(parts) == 2 and is_bold(parts[0].node) and is_vector(parts[1].node):
            items += parts  # The script of `\mathbf{Ax}_k` is the vector's.
        else:
            add_group(stream, parts, token[1], items)


def _is_phrase(stream: Stream) -> bool:
    """Whether the next argument is words, as in `\\mathrm{growth\\ rate}`, and no units or operators."""
    found = _PHRASE.match(stream.source, stream.tokens[-1][1]) if stream.peek() == "{" else None
    words = prose(found[0]).split() if found else []
    are_names = any(is_unit(word) or word in FUNCTION_NAMES or is_operator_name(word) for word in words)
    return not are_names and any(len(word) > 3 and word[1:].islower() for word in words)


def _hyphenated(stream: Stream) -> str:
    """Take the next argument if it is a name such as `well-founded`, whose hyphen is no minus sign."""
    found = _HYPHENATED.match(stream.source, stream.tokens[-1][1]) if stream.peek() == "{" else None
    return stream.take_raw().strip() if found else ""


def read_font_switch(stream: Stream, token: Token, items: list[Item]) -> None:
    stream.font = FONT_SWITCHES[token[0]]


def read_operator_name(stream: Stream, token: Token, items: list[Item]) -> None:
    stream.accept("*")
    if name := _hyphenated(stream):
        return items.append(named(name, token[1], stream.end, Role.NAME))
    parts = join_neighbours(_in_font(stream, r"\mathrm" if token[0] == r"\operatorname" else stream.font))
    spelled = [part.node.label for part in parts if not (part.has_scripts or part.node.children)]
    if (
        len(spelled) == len(parts)
        and "".join(spelled).isalpha()
        and (len(parts) > 1 or parts[0].node.kind is TEXT)
    ):
        return items.append(named("".join(spelled), token[1], stream.end, Role.NAME))
    return add_group(stream, parts, token[1], items)


def read_text(stream: Stream, token: Token, items: list[Item]) -> None:
    inner = None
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
            if r"\boldmath" in source:
                math = _set_in(r"\mathbf", math, token[1], stream.end)
            rest = stream.source[inner.end() : end].strip("{} ")
            stream.tokens += reversed([*math, *(text_tokens(inner.end(), end, stream.end) if rest else ())])
    text = prose(source)
    fonts = [BOX_FONTS[name] for name in (token[0], *re.findall(NAMED_COMMAND, source)) if name in BOX_FONTS]
    if not inner and _is_symbols(text, fonts):
        symbols = [(part, token[1], stream.end) for part, _, _ in tokenise(text)]
        return stream.put_back(_set_in(fonts[-1], symbols, token[1], stream.end) if fonts else symbols)
    if text == ")" and any(map(_opens_remark, items)):
        return
    if text == ")" or (text[:1] == "(" and (text == "(" or text[1:].strip() in CONNECTIVES)):
        # A bracket round a remark is often typed with its words: `\text{(since }x>0\text{)}`.
        stream.atom((text[0], token[1], stream.end), items)
        text = text[1:].strip()
    return items.append(named(text, token[1], stream.end)) if text else None


def _is_symbols(text: str, fonts: list[str]) -> bool:
    """Whether a box holds mathematics and no words: a Greek letter, or a letter or two in some font."""
    if SYNONYMS.get(text, text) in GREEK or (len(text) == 1 and SYNONYMS.get(text, "").isalpha()):
        return True
    is_short = len(text) <= (2 if fonts[-1:] == [r"\mathbf"] and text not in CONNECTIVES else 1)
    return bool(fonts) and is_short and text.isalnum()


def _set_in(font: str, tokens: list[Token], start: int, end: int) -> list[Token]:
    return [(font, start, start), ("{", start, start), *tokens, ("}", end, end)]


def _opens_remark(item: Item) -> bool:
    """Whether it is words with a bracket of their own, as in `\\text{(note that }`."""
    return item.node.kind is TEXT and item.node.label.count("(") > item.node.label.count(")")
