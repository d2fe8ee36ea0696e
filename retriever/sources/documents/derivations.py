"""A display of several lines as statements that each stand alone."""

import re
from collections.abc import Iterator

from ....encoders.optree.latex.spelling import SYNONYMS
from ....encoders.optree.notation import EQUALITY, IFF, INFIX
from .macros import group

_SPLIT = r"align|aligned|alignat|alignedat|flalign|eqnarray|gather|gathered|split|IEEEeqnarray"
_WRAPPED = re.compile(rf"\s*\\begin\s*\{{((?:{_SPLIT})\*?)\}}(.*)\\end\s*\{{\1\}}[\s.,;]*", re.DOTALL)
_NUMBERING = re.compile(
    r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag|qedhere|displaybreak|ensuremath|xspace)(?![A-Za-z])"
    r"|\\[a-z]*penalty\s*=?\s*-?\d+"
)
_REMARK = re.compile(r"\\(?:short)?intertext")
_MARK = re.compile(r"\\\\\*?(?:\[[-\d. ]+[a-z]{2}\])?|\\[A-Za-z]+|\\.|:=|\S")
_OPENERS = {"{", "(", "[", r"\{", r"\begin", r"\left"}
_CLOSERS = {"}", ")", "]", r"\}", r"\end", r"\right"}
_SPACES = {"&", "{", "}", "~", r"\,", r"\;", r"\ ", r"\!", r"\quad", r"\qquad", r"\displaystyle"}
_OPERATORS = {"+", "-", r"\pm", r"\mp", r"\times", r"\cdot", r"\otimes", r"\cup", r"\cap", r"\right"}
_STACKED = re.compile(r"\\(?:overset|underset|stackrel)\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^\s{])")
_LINK = re.compile(
    r"(?:[\s&]|\\q?quad)*\\(?:Rightarrow|Longrightarrow|implies|iff|Leftrightarrow|Longleftrightarrow|therefore)(?![A-Za-z])"
)


def statements(latex: str, environment: str) -> Iterator[tuple[int, str]]:
    """Each with the line that it starts on, from 0. A step that opens with a relation gets its left side."""
    latex = _without_remarks(_NUMBERING.sub("", latex))
    skipped = 0
    while (wrapped := _WRAPPED.fullmatch(latex)) and rf"\end{{{wrapped[1]}}}" not in wrapped[2]:
        skipped, environment, latex = skipped + latex.count("\n", 0, wrapped.start(2)), wrapped[1], wrapped[2]
    if re.match("align(ed)?at|IEEE", environment):
        latex = latex[group(latex, 0)[1] :]
    steps: list[tuple[int, str]] = []
    left = ""
    for line, row in _rows(latex):
        symbols = [mark for mark in _MARK.findall(_STACKED.sub("", row)) if mark not in _SPACES]
        if not symbols:
            continue
        ending = _MARK.findall(steps[-1][1])[-1] if steps else ""
        unfinished = ending in _OPERATORS or _is_relation(ending)
        bare = not _left_side(row) and symbols[0] in _OPERATORS
        if (
            steps
            and _is_relation(symbols[0])
            and not _LINK.match(row)
            and _left_side(steps[-1][1])
            and not unfinished
        ):
            steps.append((line, f"{left} {row}"))
            continue
        if steps and (unfinished or bare or (_is_relation(symbols[0]) and not _LINK.match(row))):
            steps[-1] = steps[-1][0], f"{steps[-1][1]} {row}"
        else:
            steps.append((line, _LINK.sub("", row, 1) if steps and _LINK.match(row) else row))
        left = _left_side(steps[-1][1])
    for line, step in steps:
        if text := " ".join(step.split()):
            yield skipped + line, text


def _without_remarks(latex: str) -> str:
    while remark := _REMARK.search(latex):
        end = group(latex, remark.end())[1]
        latex = latex[: remark.start()] + "\\\\" + "\n" * latex.count("\n", remark.start(), end) + latex[end:]
    return latex


def _is_relation(mark: str) -> bool:
    return mark == ":=" or (
        IFF <= INFIX.get(SYNONYMS.get(mark, mark), -1) <= EQUALITY and mark not in (":", r"\mid")
    )


def _rows(latex: str) -> Iterator[tuple[int, str]]:
    """The rows outside any group, without their alignment marks."""
    parts, start, done, depth = [], 0, 0, 0
    for mark in [*_MARK.finditer(latex), None]:
        text = mark[0] if mark else "\\\\"
        depth += (text in ("{", r"\begin")) - (text in ("}", r"\end"))
        if mark and (depth > 0 or not text.startswith(("&", "\\\\"))):
            continue
        parts.append(latex[done : mark.start() if mark else None])
        done = mark.end() if mark else done
        if text != "&":
            # Marks come in pairs of columns: the first of a pair aligns, and the second parts two statements.
            row = parts[0]
            for column, part in enumerate(parts[1:]):
                apart = column % 2 and len(parts) != 3 and row.strip() and part.strip()
                apart = apart or (column == 1 and not parts[1].strip() and row.strip())
                row += (r" \quad " if apart else " ") + part
            yield latex.count("\n", 0, start + len(row) - len(row.lstrip())), row
            parts, start = [], done


def _left_side(row: str) -> str:
    """What stands before the first relation outside brackets; empty if there is none."""
    depth = 0
    for mark in _MARK.finditer(row):
        depth += (mark[0] in _OPENERS) - (mark[0] in _CLOSERS)
        if depth <= 0 and (_is_relation(mark[0]) or _STACKED.match(row, mark.start())):
            return row[: mark.start()].strip()
    return ""
