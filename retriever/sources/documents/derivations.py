"""A display of several rows as statements that each stand alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ....encoders.optree.latex.syntax import group
from ....encoders.optree.latex.text import with_moduli
from .chains import (
    ALIGNMENT,
    MARK,
    OPERATORS,
    SPACES,
    Chain,
    continue_chain,
    is_implication,
    outer_marks,
    relation_name,
    start_chain,
)
from .diagrams import take_diagrams
from .layout import only_lines, rows
from .remarks import is_aside, is_citation, prose_of, without_remarks, without_step_labels

_ROWS = (
    "align|aligned|alignat|alignedat|flalign|eqnarray|gather|gathered|split|IEEEeqnarray|multline|multlined"
)
_WRAPPED = re.compile(
    rf"""\s*\\begin\s*\{{(?P<name>(?:{_ROWS}|equation|displaymath|array(?=\}}\s*\{{\s*(?:[rl]\s*c\s*l|r\s*l)\s*\}}))\*?)\}}
         (?:\[[tbc]\])?(?P<body>.*)\\end\s*\{{(?P=name)\}}[\s.,;]*""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN_WRAPPER = re.compile(r"\s*\\(?:l?eqalign(?:no)?|displaylines)(?![A-Za-z])")
_SILENT = SPACES | {"{", "}"}
_DEEPEST = 5  # environments round the rows
_ASIDE = re.compile(
    r"""\\(?P<with_argument>label|tag\*?|(?:short)?intertext|noalign)\s*(?=\{)
      | \\(?:nonumber|notag|qedhere|qed|displaybreak(?:\[\d\])?|allowdisplaybreaks|xspace)(?![A-Za-z])
      | \\(?:IEEE(?:(?:no|yes)(?:sub)?number\*?|eqnarraynumspace|QEDhere(?:eqn)?)|numberthis)(?![A-Za-z])
      | \(\\{0,2}\#eq:[\w:./\\-]{1,99}\) | \{\#eq[-:][\w:.-]{1,99}\}
      | \\[a-z]*penalty\s*+=?\s*-?\d+ | \\l?eqno(?![A-Za-z])[^\n]* | %[^\n]{0,999}+(?=\n) | (?P<kept>\\.)""",
    re.VERBOSE,
)
_LAYOUT = re.compile(r"\\\\|\\cr|&|\\begin|\\l?eqalign|\\displaylines")
_REMARK = re.compile(r"[\s(\[]*\\(?:text\w*|mbox)\s*\{(?:[^{}]|\{[^{}]*\})*\}[\s)\].,]*|\s*\([\d.]+\w?\)\s*")


class Statement(NamedTuple):
    line: int  # where it starts, counted from 0
    latex: str  # empty for a row of prose, whose words are in `written`
    written: str  # as its author has it: a step lacks the left side, and keeps the remark beside it


@dataclass
class _Step:
    """A row, with the rows that only go on with it."""

    line: int
    column: int
    parts: list[str]
    remarks: list[str]
    chained: bool  # it opens with a relation, and has its left side from the steps before
    has_relation: bool = False
    unfinished: bool = False
    prose: str = ""  # its words, if it holds nothing else


def statements(latex: str, environment: str = "") -> Iterator[Statement]:
    """The statements of some mathematics, in the order of their lines.

    Args:
        latex: The mathematics, with its macros expanded.
        environment: The LaTeX environment that it is the body of, if any.
    """
    latex, arrows = take_diagrams(with_moduli(_without_asides(latex)))
    found: list[Statement] = []
    if _LAYOUT.search(latex):
        found += _derivation(latex, environment)
    elif text := _one_line(latex):
        found += _statement(_first_line(latex), text, text)
    found = [
        *(Statement(line, _one_line(arrow), _one_line(arrow)) for line, arrow in arrows),
        *(one._replace(latex=without_step_labels(one.latex, latex)) for one in found),
    ]
    return iter(sorted(found, key=lambda statement: statement.line))


def _derivation(latex: str, environment: str) -> Iterator[Statement]:
    latex, environment = _unwrapped(latex, environment)
    chains: dict[int, Chain | None] = {}
    steps = _steps(latex, environment)
    for step in steps:
        if step.prose and len(steps) > 1:
            yield Statement(step.line, "", " ".join([step.prose, *map(prose_of, step.remarks)]))
            continue
        text = row = " ".join(step.parts)
        if step.chained and (chain := chains.get(step.column)):
            text, chains[step.column] = continue_chain(chain, row)
        else:
            chains[step.column] = start_chain(row)
        if text := _one_line(text):
            yield from _statement(step.line, text, _one_line(r" \quad ".join([row, *step.remarks])))


def _statement(line: int, latex: str, written: str) -> Iterator[Statement]:
    """A reason that holds formulas follows as prose, so that they are found too."""
    latex, reason = without_remarks(latex)
    if "$" in reason and written.endswith(reason) and (prose := prose_of(reason.strip(", "))):
        yield from (Statement(line, latex, written.removesuffix(reason).strip()), Statement(line, "", prose))
    else:
        yield Statement(line, latex, written)


def _one_line(latex: str) -> str:
    text = " ".join(latex.replace(ALIGNMENT, " ").split())
    # A final `\ ` has lost its space.
    return text[:-1].rstrip() if (len(text) - len(text.rstrip("\\"))) % 2 else text


def _first_line(latex: str) -> int:
    return latex.count("\n", 0, len(latex) - len(latex.lstrip(f" \t\n\f{ALIGNMENT}")))


def _without_asides(latex: str) -> str:
    """Without labels, numbers, comments and the text between rows. Its lines stay where they were."""
    parts, done, position = [], 0, 0
    while aside := _ASIDE.search(latex, position):
        position = aside.end()
        if aside["with_argument"]:
            content, position = group(latex, position)
            if content is None:
                break
        if not aside["kept"]:
            ends_row = "intertext" in aside[0]
            parts += [
                latex[done : aside.start()],
                " " + "\\\\" * ends_row,
                only_lines(latex[aside.start() : position]),
            ]
            done = position
    return "".join([*parts, latex[done:]])


def _unwrapped(latex: str, environment: str) -> tuple[str, str]:
    """The rows inside any environments that only lay them out, and the innermost of those."""
    for _ in range(_DEEPEST):
        if re.match("align(ed)?at|IEEE|array", environment):
            columns = group(latex, group(latex, 0, "[")[1])[1]
            latex = only_lines(latex[:columns]) + latex[columns:]
        if (wrapped := _WRAPPED.fullmatch(latex)) and rf"\end{{{wrapped['name']}}}" not in wrapped["body"]:
            latex, environment = only_lines(latex[: wrapped.start("body")]) + wrapped["body"], wrapped["name"]
            continue
        body, end = group(latex, plain.end()) if (plain := _PLAIN_WRAPPER.match(latex)) else (None, 0)
        if body is None or latex[end:].strip(" \n.,;"):
            break
        latex, environment = only_lines(latex[: end - len(body) - 1]) + body, "align"
    return latex, environment


def _steps(latex: str, environment: str) -> list[_Step]:
    steps: list[_Step] = []
    last: dict[int, _Step] = {}  # by column
    for start_line, cells in rows(latex):
        columns, remarks = _columns(cells, last)
        for column, row in columns.items():
            line, start_line = start_line + _first_line(row), start_line + row.count("\n")
            marks = [mark for mark in MARK.finditer(row) if mark[0] not in _SILENT]
            if not marks:
                continue
            before, opening = last.get(column), relation_name(marks[0])
            has_relation = any(map(relation_name, outer_marks(row)))
            prose = "" if before and before.unfinished else prose_of(row)
            if prose and is_aside(prose):  # The derivation goes on after it.
                steps.append(_Step(line, column, [row], [], chained=False, prose=prose))
                continue
            if is_implication(opening) and (len(marks) == 1 or (before and before.has_relation)):
                # The link between two statements is part of neither.
                row, opening, before = row[marks[0].end() :], "", None
                if len(marks) == 1:
                    last.pop(column, None)
                    continue
            goes_on = before and (
                before.unfinished
                or (not before.has_relation if opening else environment.startswith("multline"))
                or (not has_relation and marks[0][0] in OPERATORS)
            )
            if not (before and goes_on):
                before = last[column] = _Step(line, column, [], [], chained=bool(opening))
                steps.append(before)
            before.prose = "" if before.parts else prose
            before.parts.append(row)
            before.has_relation |= has_relation
            before.unfinished = marks[-1][0] in OPERATORS or bool(relation_name(marks[-1]))
        if steps:
            steps[-1].remarks += remarks
    return steps


def _columns(cells: list[str], above: dict[int, _Step]) -> tuple[dict[int, str], list[str]]:
    """The statements that stand side by side in a row, and the remarks in words after them.

    Cells come in pairs: the first `&` of a pair aligns a statement, and the second parts it from the next.
    """
    remarks: list[str] = []
    while len(cells) > 2 and (
        not cells[-1].strip() or (_is_remark(cells[-1]) and not _is_open(cells[-4:-1]))
    ):
        remarks.append(cells.pop())
    remarks = [remark for remark in reversed(remarks) if remark.strip()]
    if len(cells) == 3 and cells[1].strip():  # as in `eqnarray`
        return {0: ALIGNMENT.join(cells)}, remarks
    columns, current = {0: [ALIGNMENT.join(cells[:2])]}, 0
    for column in range(1, (len(cells) + 1) // 2):
        left, right = [*cells[2 * column : 2 * column + 2], ""][:2]
        related = bool((mark := MARK.search(right)) and relation_name(mark))
        if related and (left.strip() or column in above) and not _is_open(cells[2 * column - 2 : 2 * column]):
            columns[current := column] = []
        elif not related and (left + right).strip() and columns[current][-1].strip(f" \n{ALIGNMENT}"):
            columns[current].append(r"\quad")
        columns[current].append(f"{left} {right}")
    return {column: " ".join(parts) for column, parts in columns.items()}, remarks


def _is_remark(cell: str) -> bool:
    return bool(_REMARK.fullmatch(cell)) or is_citation(cell)


def _is_open(cells: list[str]) -> bool:
    """Whether these cells end in an operator or a relation, which needs what follows."""
    marks = list(MARK.finditer(next((cell for cell in reversed(cells) if cell.strip()), "")))
    return bool(marks) and (marks[-1][0] in OPERATORS or bool(relation_name(marks[-1])))
