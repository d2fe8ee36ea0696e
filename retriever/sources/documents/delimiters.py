"""Find the mathematics in text by its delimiters, as TeX, MathJax and KaTeX do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....encoders.optree.limits import MAX_LATEX
from .pieces import Fault, Math, Piece

ENVIRONMENTS = "equation|displaymath|math|align|alignat|flalign|eqnarray|gather|multline|IEEEeqnarray|dmath"

_OPENER = re.compile(rf"\\begin\s*\{{(?P<environment>(?:{ENVIRONMENTS})\*?)\}}|\\.|\$\$?", re.DOTALL)
_CLOSERS = {r"\(": r"\)", r"\[": r"\]", "$$": "$$"}
_INLINE = re.compile(r"\\.|[{}$]|\n[ \t]*\n", re.DOTALL)
_SIGN = re.compile(r"[\\^_=+<>{|]|\w\(|^\s*[A-Za-z]\s*$")
_VARIABLES = re.compile(r"[A-Z_]{3,}[^$\\]*\$[A-Z_]{3}")


class Found(NamedTuple):
    """A formula, or a delimiter that is never closed, between two places in the text."""

    start: int
    end: int
    piece: Math | Fault


def find(text: str, line: int = 1, *, tex: bool = False) -> Iterator[Found]:
    """In TeX every `$` is a delimiter. Elsewhere it may be money, and an open one is no fault."""
    position = counted = 0
    next_closers: dict[str, int] = {}
    while opener := _OPENER.search(text, position):
        position, environment = opener.end(), opener["environment"] or ""
        closer = rf"\end{{{environment}}}" if environment else _CLOSERS.get(opener[0])
        if opener[0] == "$":
            closer, (end, closed) = "$", _closing_dollar(text, position)
            # Past an open dollar there may be other delimiters, unless an open brace hid more dollars.
            if not tex and not (
                _is_mathematics(text, position, end) if closed else "$" in text[position:end]
            ):
                continue
        elif closer:
            if next_closers.get(closer, -1) < position:
                next_closers[closer] = text.find(closer, position) % (len(text) + 1)
            closed = next_closers[closer] < min(len(text), position + 2 * MAX_LATEX)
            end = next_closers[closer] if closed else position
        else:
            continue
        line, counted = line + text.count("\n", counted, position), position
        body, position = text[position:end], end + len(closer) * closed
        displayed = opener[0] not in ("$", r"\(") and environment != "math"
        if closed and (
            tex or opener[0] != r"\[" or _SIGN.search(body)
        ):  # Markdown escapes a plain `[1]` too.
            yield Found(opener.start(), position, Math(line, body, environment, displayed=displayed))
        elif tex:
            yield Found(opener.start(), position, Fault(line, f"{opener[0]} is never closed"))


def pieces(text: str, line: int = 1) -> Iterator[Piece]:
    done = 0
    for start, end, piece in find(text, line):
        yield from (text[done:start], piece)
        done = end
    yield text[done:]


def _closing_dollar(text: str, start: int) -> tuple[int, bool]:
    """The first outside braces, or else where the paragraph ends."""
    depth = 0
    for mark in _INLINE.finditer(text, start, start + MAX_LATEX):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark[0][0] == "\n" or (mark[0] == "$" and depth <= 0):
            return mark.start(), mark[0] == "$"
    return min(start + MAX_LATEX, len(text)), False


def _is_mathematics(text: str, start: int, end: int) -> bool:
    """Pandoc's rule, but spaces inside the dollars are allowed round what is plainly a formula."""
    body = text[start:end]
    if text[end + 1 : end + 2].isdigit() or _VARIABLES.match(text, start, end + 4):
        return False
    if body[:1].isdigit() and "\\" not in body and re.search(r"\s$|\s[a-z]{2,}\s", body):
        return False
    return body == body.strip() or bool(_SIGN.search(body))
