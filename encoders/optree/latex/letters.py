"""A run of letters: a product of variables, the name of an operator, or a word."""

import re
from functools import lru_cache

from ..names import CONNECTIVES, LIE_ALGEBRAS, OPERATOR_NAMES, SCRIPT_LABELS, SHORT_NAMES, SUBSCRIPTED_NAMES
from ..shapes import is_unit
from ..tree import SUB, TEXT
from .cursor import END
from .items import Item, Role, operand
from .lexer import SPACE, Token, split_names
from .stream import Stream
from .text import NAME_FONTS, letter, named

_DIFFERENTIALS = frozenset(["dx", "dy", "dz", "dt", "ds", "du", "dv", "dr"])
_TYPED = OPERATOR_NAMES | SHORT_NAMES
_ARGUMENT_STARTS = frozenset(["(", "[", r"\{", r"\left", r"\big", r"\bigl", r"\Big", r"\Bigl"])
_SPACES = (SPACE, r"\quad")
# Letters that could be an English word: no run of differentials, and no pile of consonants or of x, y and z.
_WORD = re.compile(r"(?!(d.)+$|.*[xz][xyz]|.*[^aeiouy]{4}|[a-e]+$|.*[jq]$)(?=.*[aeiou])[A-Za-z][a-z]{3,}")
_LONG = 6  # letters, from which such a run is a word wherever it stands
_SHORT_WORDS = frozenset(
    ["if", "or", "is", "in", "on", "as", "to", "of", "the", "was", "has", "not", "all", "are"]
)
# Before a bracket, a name may be shorter (`pos(u)`) or in capitals (`LCA(u, v)`).
_CALLED_NAME = re.compile(
    rf"{_WORD.pattern}|[b-df-hl-np-tv][eo][b-dl-np-t]|(?!ABC|XYZ|UVW|PQR|.*(?P<twice>.).*(?P=twice))[A-Z]{{2,}}[A-EI-S]"
)
_INDICES = re.compile(r"[a-di-np-t]+|[a-h]+|[f-l]+|[i-nr-z]+|.[^A-Z]*[A-Z].*")


def read_letters(stream: Stream, token: Token, items: list[Item]) -> None:
    text, start, end = token
    if stream.font:
        _read_in_font(stream, token, items)
    elif text in _TYPED and _is_name(text, stream.peek()):
        items.append(named(text, start, end, Role.NAME))
    elif text[1:] in _TYPED and text[0].islower() and text[1].isupper() and stream.peek() in _ARGUMENT_STARTS:
        stream.tokens += [(text[1:], start + 1, end), (text[0], start, start + 1)]  # `nVar(X)`
    elif len(text) > 2 and stream.peek() == "(" and _CALLED_NAME.fullmatch(text) and _is_unsplit(text):
        items.append(named(text, start, end, Role.NAME))
    elif _is_word(stream, text, items):
        items.append(named(text, start, end))
    else:
        stream.tokens += [(part, start + first, start + last) for part, first, last in _pieces(text)]


def _is_name(text: str, following: str) -> bool:
    """Whether an operator's name, typed with no backslash, is meant as one."""
    if text in OPERATOR_NAMES or following in _ARGUMENT_STARTS:
        return True
    if following == "_":  # `GL_n`
        return text.isupper()
    return (text[0].isupper() and following == SPACE) or (text in ("Re", "Im") and following[:1].isalpha())


def _is_word(stream: Stream, text: str, items: list[Item]) -> bool:
    """Whether letters are a label or prose. Their length or the spaces round them can show it."""
    following = stream.peek()
    is_whole_script = stream.script and following in ("}", ",") and (not items or items[-1].label == ",")
    if is_whole_script and (_is_label(text) if stream.script == SUB else text in SCRIPT_LABELS):
        return True
    if text in SUBSCRIPTED_NAMES and following == SUB:
        return True
    before, after = bool(items) and items[-1].label in _SPACES, following in _SPACES
    if text in _SHORT_WORDS:
        follows_word = bool(items) and items[-1].node.kind is TEXT and items[-1].role == Role.OPERAND
        in_prose = follows_word or (len(following) >= _LONG and _WORD.fullmatch(following) is not None)
        return in_prose or (after and (before or len(text) > 2 or text in ("if", "or")))
    if text in CONNECTIVES or text == "const":
        return len(text) > 2
    return (before or after or len(text) >= _LONG) and _WORD.fullmatch(text) is not None and _is_unsplit(text)


def _is_label(text: str) -> bool:
    """Whether a subscript is a label, as in `V_{eff}`, and no run of indices."""
    return len(text) > 2 and (text in SCRIPT_LABELS or (not _INDICES.fullmatch(text) and _is_unsplit(text)))


def _is_unsplit(text: str) -> bool:
    """Whether no function's name is to be split from these letters, as it is from `xsinx`."""
    return len(split_names(text)) == len(text)


def _read_in_font(stream: Stream, token: Token, items: list[Item]) -> None:
    text, start, end = token
    font = stream.font
    while stream.peek().isalpha() and stream.peek().isascii() and stream.awaited[-1] != END:
        following, _, end = stream.take()
        text += following
    if text == "so" and [part[0] for part in stream.tokens[-2:]] == ["(", "}"]:
        font = r"\mathfrak"  # the Lie algebra, not the word
    # `\mathbf{Ax}` is a product, and `\mathbf{Set}` a name.
    is_spelled = len(text) > 2 and text[1:].islower()
    if len(text) > 1 and (is_spelled or font in NAME_FONTS) and text not in _DIFFERENTIALS:
        # An upright name takes the next factor as its argument, as in `\mathrm{Spec}\,B`.
        applies = is_spelled and font in NAME_FONTS and not (is_unit(text) or text.lower() in CONNECTIVES)
        items.append(named(text, start, end, Role.NAME if applies else Role.OPERAND))
    elif font == r"\mathfrak" and text in LIE_ALGEBRAS:
        items.append(operand(letter(text, font, start, end)))
    else:
        items += [operand(letter(one, font, at, at + 1)) for at, one in enumerate(text, start)]


@lru_cache(maxsize=4096)
def _pieces(letters: str) -> list[Token]:
    """A run of letters as single letters and function names, last first, with their spans in the run."""
    pieces, position = [], 0
    for text in split_names(letters):
        length = 3 if text == r"\bmod" else len(text.lstrip("\\"))
        pieces.append((text, position, position + length))
        position += length
    return pieces[::-1]
