"""Brackets and bars whose `\\left` and `\\right` pair them in another way than their meaning does.

TeX wants a partner for each, so authors write
`\\left\\langle u\\right|B\\left|w\\right\\rangle` for one bra-ket, and
`\\left\\{x\\left|x>0\\right.\\right\\}` for one set.
"""

from ..notation import ADDITION, BRACKETS, FACTOR, INFIX
from ..tree import MATRIX
from .items import Item, Role
from .lexer import SPACE, Token

_REACH = 60  # tokens or items, within which a bra's ket is looked for
_ANGLES = {"<": r"\langle", ">": r"\rangle"}
_NO_OPERAND = frozenset(
    ["", "}", "_", "^", "'", "&", "\\\\", r"\right", r"\end", r"\quad", *BRACKETS.values()]
)


def loose_marks(
    opening: str, parts: list[Item], close: str, before: list[Item], ahead: list[Token]
) -> tuple[str, str] | None:
    """The marks of a `\\left` and its `\\right`, if they are to find their partners as plain ones do.

    `parts` are between them, `before` is the row so far, and `ahead` has the tokens to come, last first.
    """
    opening, close = _ANGLES.get(opening, opening), _ANGLES.get(close, close)
    if not parts or (len(parts) == 1 and parts[0].node.head == MATRIX):
        return None
    following = [text for text, _, _ in ahead[: -_REACH - 1 : -1] if text != SPACE]
    if opening == r"\langle" and close in ("|", "."):
        is_loose = _ket_follows(following)
    elif opening in ("|", ".") and close == r"\rangle":
        is_loose = _bra_precedes(before)
    elif (opening, close) == ("|", "."):
        is_loose = any(item.role != Role.BLANK and item.role != Role.INFIX for item in before[-2:])
    elif (opening, close) == (".", "|"):
        is_loose = following[0] not in _NO_OPERAND and following[0] not in INFIX
    else:
        is_loose = False
    return (opening, close) if is_loose else None


def _ket_follows(following: list[str]) -> bool:
    if following[0] in (r"\cdot", "_", "^"):
        return False
    depth = 0
    for text in following:
        depth += (text in ("{", "(")) - (text in ("}", ")"))
        if text in (r"\rangle", ">") and not depth:
            return True
        if depth < 0 or text in (r"\langle", "&", "\\\\") or (not depth and _ends_term(text)):
            break
        if text == "|":  # A ket may hold a sum or a list.
            rest = (mark for mark in following[following.index("|") + 1 :] if mark in ("|", r"\rangle", ">"))
            return not depth and next(rest, "|") != "|"
    return False


def _ends_term(text: str) -> bool:
    return INFIX.get(text, FACTOR) <= ADDITION


def _bra_precedes(before: list[Item]) -> bool:
    for item in before[: -_REACH - 1 : -1]:
        if item.label in (r"\langle", r"\rangle", "=", "\\\\"):
            return item.label == r"\langle"
    return False
