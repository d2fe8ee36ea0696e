"""Tokens to nested groups. Brackets always pair; bars and angle brackets pair where they can."""

from collections import Counter
from dataclasses import dataclass, field

from ..limits import check_depth
from ..notation import EQUALITY, INFIX
from .lexer import OPERANDS, Role, Token

_CLOSERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}
_BARS = ("|", "||", r"\|")


@dataclass
class Group:
    opener: str
    spaced: bool = False
    items: "list[Item]" = field(default_factory=list)
    closer: str = ""


Item = Token | Group


def is_sign(item: Item | None, *texts: str) -> bool:
    return isinstance(item, Token) and item.role in (Role.SIGN, Role.CONNECTIVE) and item.text in texts


def is_group(item: Item | None, openers: str = "([{") -> bool:
    return isinstance(item, Group) and item.opener in tuple(openers)


def split(items: list[Item], *separators: str) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if is_sign(item, *separators):
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def nest(tokens: list[Token]) -> list[Item]:
    """An unclosed bracket closes at the end. A stray closing one opens after the last relation before it."""
    stack = [Group("")]
    strays = 0
    for token in tokens:
        if is_sign(token, *_CLOSERS):
            stack.append(Group(token.text, token.spaced, closer=_CLOSERS[token.text]))
            check_depth(len(stack))
        elif not is_sign(token, *_OPENERS):
            stack[-1].items.append(token)
            strays *= not _is_relation(token)
        elif len(stack) > 1:
            stack[-1].closer = token.text
            _close(stack)
        else:
            strays += 1
            check_depth(strays)
            items = stack[0].items
            start = len(items)
            while start and not _is_relation(items[start - 1]):
                start -= 1
            items[start:] = [Group(_OPENERS[token.text], False, _pair_bars(items[start:]), token.text)]
    while len(stack) > 1:
        _close(stack)
    return _pair_bars(stack[0].items)


def _close(stack: list[Group]) -> None:
    group = stack.pop()
    group.items = _pair_bars(group.items)
    stack[-1].items.append(group)


def _is_relation(item: Item) -> bool:
    return (
        isinstance(item, Token) and item.text not in (",", r"\mid") and INFIX.get(item.text, 99) <= EQUALITY
    )


def _ends_operand(item: Item) -> bool:
    return isinstance(item, Group) or item.role in (*OPERANDS, Role.SUFFIX, Role.METHOD) or item.text in "!'"


def _pair_bars(items: list[Item]) -> list[Item]:
    """Make groups of `|x|`, `||x||`, `<u,v>` and `|a>`, and leave the bar of `P(A|B)` as it is."""
    remaining = Counter(item.text for item in items if isinstance(item, Token))
    done: list[Item] = []
    opened: list[tuple[int, Token]] = []
    pending = items[::-1]
    while pending:
        item = pending.pop()
        if not isinstance(item, Token) or item.role is not Role.SIGN:
            done.append(item)
            continue
        remaining[item.text] -= 1
        after_operand = bool(done) and _ends_operand(done[-1])
        innermost = opened[-1][1].text if opened else ""
        if item.text == "||" and innermost == "|" and after_operand:  # `|a||b|`
            pending += [Token(Role.SIGN, "|")] * 2
            remaining["|"] += 2
        elif after_operand and _closes(innermost, item, pending[-1] if pending else None):
            start, opener = opened.pop()
            left, right = opener.text.replace("<", "⟨"), item.text.replace(">", "⟩")
            done[start:] = [Group(left, opener.spaced, done[start + 1 :], right)]
        else:
            is_ket = item.text == "|" and not opened and len(pending) > 1 and is_sign(pending[-2], ">")
            has_partner = item.text in _BARS and remaining[item.text] > 0
            if is_ket or has_partner or (item.text in ("|", "<") and not after_operand):
                opened.append((len(done), item))
            elif _is_relation(item):
                opened.clear()
            check_depth(len(opened))
            done.append(item)
    return done


def _closes(opener: str, token: Token, following: Item | None) -> bool:
    if token.text == ">":  # which closes nothing in `{x|x>0}`
        operand_follows = isinstance(following, Token) and following.role in OPERANDS
        return opener == "<" or (opener == "|" and not token.spaced and not operand_follows)
    return token.text == opener != "<"
