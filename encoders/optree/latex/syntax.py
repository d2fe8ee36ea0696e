"""What a command, a comment, a group and a macro's parameter are, for all the code that scans LaTeX."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

# Patterns, from which each scanner builds its own.
NAMED_COMMAND = r"\\[A-Za-z]+"
COMMAND = rf"(?:{NAMED_COMMAND}|\\.)"
GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"  # at most three deep
# With no line end after it, a `%` is a per cent sign after a digit, and otherwise a comment's leftover.
FORMULA_COMMENT = r"%[^\n\r]{0,999}+[\n\r]|(?<![0-9])%"
# Formulas that come from web pages have these for the characters that HTML reserves.
ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}
ENTITY = "&(?:lt|gt|amp);"
RAISED, LOWERED = "[⁰¹²³⁴-⁾ⁿⁱᵃᵇᶜᵈᵏᵐᵖᵗˣʸᵀ]+", "[₀-ₜᵢ-ᵥⱼ]+"  # scripts in Unicode

CLOSERS = {"{": "}", "[": "]", "(": ")", "<": ">"}  # of the brackets that an argument may stand in

_SPACE = re.compile(r"\s*")
_BRACKET = re.compile(r"\\.|[{}\])>]", re.DOTALL)
_PARAMETER = re.compile(r"(?<!\\)#(\d)")

T = TypeVar("T")


def without_comments(source: str) -> str:
    """The text of a LaTeX file, with each line cut at its comment."""
    return re.sub(r"(?<!\\)%.*", "", source)


def without_entities(latex: str) -> str:
    """Undo HTML's escapes once. A general decoder would also eat the `&lambda` of an alignment."""
    return re.sub(ENTITY, lambda found: ENTITIES[found[0]], latex)


def group(text: str, start: int, opener: str = "{") -> tuple[str | None, int]:
    """The content of the group that opens at `start`, after any space, and where it ends.

    If there is none, or it is never closed, they are None and `start`.
    """
    at = space.end() if (space := _SPACE.match(text, start)) else start
    depth = 0
    for mark in _BRACKET.finditer(text, at + 1) if text.startswith(opener, at) else ():
        if not depth and mark[0] == CLOSERS[opener]:
            return text[at + 1 : mark.start()], mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return None, start


def fill(body: str, tokenise: Callable[[str], Iterable[T]], arguments: Sequence[Iterable[T]]) -> list[T]:
    """The tokens of a macro's body, with an argument for each #1, #2 and so on. #0 is the last argument."""
    tokens: list[T] = []
    for number, part in enumerate(_PARAMETER.split(body)):
        tokens += arguments[int(part) - 1] if number % 2 else tokenise(part)
    return tokens
