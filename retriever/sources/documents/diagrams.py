"""Commutative diagrams of tikz-cd and Xy-pic, as one formula for each arrow."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....encoders.optree.latex.syntax import NAMED_COMMAND, group
from .layout import only_lines, rows

_DIAGRAM = re.compile(
    r"\\begin\s*\{tikzcd\}|\\xymatrix(?![A-Za-z])(?:[^{}]{0,80}?@[A-Za-z*]?\{[^{}]*\})*[^{}]{0,80}"
)
_TIKZ_END = re.compile(r"\\end\s*\{tikzcd\}")
_ARROW = re.compile(
    r"\\(?:ar(?:row)?|(?P<way>[udlr]{1,4})(?:ar|(?P<pair>twocell|uppertwocell|lowertwocell)))(?![A-Za-z])"
)
_DRAWING = re.compile(
    r"\\save\b.{0,300}?\\restore\b|\|\[[^\]]{0,300}\]\||^\s*\[[-+\d.]+[a-z]{2}\]",
    re.DOTALL,
)
_SHAPE = re.compile(r"\\(?:POS|dir|xy|frm)|^[^{]*$")
_XY_STYLE = re.compile(r"\s*(?:@[\^_\d]?(?=\{)|@/[^/]*/|@<[^>]*>|@\([^)]*\)|@[-=.~:!?]+|'(?=\[))")
_XY_LABEL = re.compile(r"\s*[\^_|](?:\s*(?:[-<>]|\(-?[\d.]+\)|!\{[^{}]*\}|\*[+!<>\w]*))*\s*")
_SYMBOL = re.compile(rf"{NAMED_COMMAND}|[^\s{{}}\\]")
_TIKZ_OPTION = re.compile(r'(?:"(?P<label>(?:\{[^{}]*\}|[^"])*+)"|\{[^{}]*\}|[^,"])++')
_TIKZ_CELL = re.compile(r"(from|to)\s*=\s*(?:(\d{1,4})-(\d{1,4})|([udlr]+))")
_ONLY_FILLER = re.compile(
    r"(?:\\(?:text\w*|mbox)\s*\{[^{}]*\}|\\(?:q?quad|vcenter|hbox|(?:begin|end)\{\w+\})|\\\W|[\s.,;{}&$~])*+"
)
# The first of these that an arrow's style holds decides how it is written.
_STYLES = (
    (re.compile(r"phantom|^\{\}$|no head|\bdash\b|^\{[-.]+\}$"), ""),
    (re.compile(r"equal|^\{?=\}?$"), "="),
    (re.compile(r"maps ?to|\|-"), r"\mapsto"),
    (re.compile(r"hook|\("), r"\hookrightarrow"),
    (re.compile(r"two heads|->>"), r"\twoheadrightarrow"),
    (re.compile(r"Rightarrow|=>"), r"\Rightarrow"),
    (re.compile(r"leftrightarrow|<-+>"), r"\leftrightarrow"),
    (re.compile(r"leftarrow|<-"), r"\leftarrow"),
)

Cell = tuple[int, int]  # row and column


class _Arrow(NamedTuple):
    line: int
    source: Cell
    target: Cell
    style: str
    labels: list[str]


def take_diagrams(latex: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without its diagrams, and their formulas, each with its line counted from 0.

    An arrow is written as `A \\xrightarrow{f} B`. A corner that no arrow touches is a formula by itself.
    """
    rest: list[str] = []
    formulas: list[tuple[int, str]] = []
    done = line = 0
    while opener := _DIAGRAM.search(latex, done):
        tikz, options = "tikzcd" in opener[0], None
        if tikz:
            options, start = group(latex, opener.end(), "[")
            closer = _TIKZ_END.search(latex, start)
            body, end = (latex[start : closer.start()], closer.end()) if closer else (None, 0)
        else:
            start = opener.end()
            body, end = group(latex, start)
        if body is None:
            break
        separator = r"\&" if "ampersand replacement" in (options or "") else "&"
        first = line + latex.count("\n", done, start)
        formulas += [(first + offset, formula) for offset, formula in _formulas(body, separator, tikz=tikz)]
        rest += [latex[done : opener.start()], " ", only_lines(latex[opener.start() : end])]
        done, line = end, line + latex.count("\n", done, end)
    text = "".join([*rest, latex[done:]])
    return "" if rest and _ONLY_FILLER.fullmatch(text) else text, formulas


def _formulas(body: str, separator: str, *, tikz: bool) -> Iterator[tuple[int, str]]:
    corners: dict[Cell, tuple[int, str]] = {}
    arrows: list[_Arrow] = []
    for row, (line, cells) in enumerate(rows(body, separator)):
        for column, cell in enumerate(cells):
            parts, done, at = [], 0, line
            while command := _ARROW.search(cell, done):
                parts.append(cell[done : command.start()])
                at += cell.count("\n", done, command.start())
                arrow = _Arrow(at, (row, column), _moved((row, column), command["way"] or ""), "", [])
                arrow, done = (_tikz_arrow if tikz else _xy_arrow)(cell, command.end(), arrow)
                arrows.append(arrow._replace(style="phantom") if command["pair"] else arrow)
                at += cell.count("\n", command.start(), done)
            corner = _DRAWING.sub("", " ".join([*parts, cell[done:]])).strip().rstrip(".,; \n")
            if corner.startswith("*"):  # An object of Xy-pic has its text in braces, after its shape.
                corner = "" if _SHAPE.search(corner) else group(corner, corner.find("{"))[0] or ""
            if corner.strip("{}\\ "):
                corners[row, column] = line + cell.count("\n", 0, len(cell) - len(cell.lstrip())), corner
            line += cell.count("\n")
    joined = set()
    for line, source, target, style, labels in arrows:
        symbol = next((symbol for pattern, symbol in _STYLES if pattern.search(style)), r"\to")
        if symbol and source in corners and target in corners:
            joined |= {source, target}
            yield line, f"{corners[source][1]} {_labelled(symbol, labels)} {corners[target][1]}"
            labels = labels[1:]
        yield from ((line, label) for label in labels)
    yield from (corner for cell, corner in corners.items() if cell not in joined)


def _labelled(symbol: str, labels: list[str]) -> str:
    if not labels:
        return symbol
    return rf"\xrightarrow{{{labels[0]}}}" if symbol == r"\to" else rf"\overset{{{labels[0]}}}{{{symbol}}}"


def _moved(cell: Cell, way: str) -> Cell:
    return cell[0] + way.count("d") - way.count("u"), cell[1] + way.count("r") - way.count("l")


def _argument(cell: str, start: int, opener: str) -> tuple[str | None, int]:
    """As `group`, but one that is never closed takes the rest of the cell, so that it is scanned once."""
    content, end = group(cell, start, opener)
    return (
        (None, len(cell))
        if content is None and cell[start : start + 99].lstrip()[:1] == opener
        else (content, end)
    )


def _tikz_arrow(cell: str, position: int, arrow: _Arrow) -> tuple[_Arrow, int]:
    """`[r, "f", hook]`, or the older `[hook]{r}{f}`. Also gives where the arrow's text ends."""
    origin = arrow.source
    ends, styles = {"from": arrow.source, "to": arrow.target}, []
    options, position = _argument(cell, position, "[")
    for option in _TIKZ_OPTION.finditer(options or ""):
        text = option[0].strip()
        if option["label"] is not None:
            label, end = group(option["label"], 0)
            arrow.labels.append(
                label if label is not None and end == len(option["label"]) else option["label"]
            )
        elif re.fullmatch("[udlr]+", text):
            ends["to"] = _moved(origin, text)
        elif named := _TIKZ_CELL.fullmatch(text):
            ends[named[1]] = _moved(origin, named[4]) if named[4] else (int(named[2]) - 1, int(named[3]) - 1)
        else:
            styles.append("phantom" if re.match(r"(?:from|to)\s*=", text) else text.replace("(", ""))
    while cell.startswith(("{", "["), position):
        is_label = cell[position] == "{"
        content, position = _argument(cell, position, cell[position])
        if content and is_label and ends["to"] == ends["from"] and re.fullmatch("[udlr]+", content):
            ends["to"] = _moved(origin, content)
        elif content and is_label:
            arrow.labels.append(content)
    labels = [label for label in arrow.labels if label.strip()]
    return _Arrow(arrow.line, ends["from"], ends["to"], ",".join(styles), labels), position


def _xy_arrow(cell: str, position: int, arrow: _Arrow) -> tuple[_Arrow, int]:
    """`@{->>}[r]^-{f}`, whose parts come in any order. Also gives where the arrow's text ends."""
    while True:
        if modifier := _XY_STYLE.match(cell, position):
            position = modifier.end()
            if cell.startswith("{", position) and modifier[0].strip("@^_23 \n") == "":
                style, position = _argument(cell, position, "{")
                arrow = arrow._replace(style=f"{{{style}}}")
            elif modifier[0].strip() == "@=":
                arrow = arrow._replace(style="=")
        elif (way := _argument(cell, position, "["))[1] > position:
            arrow, position = arrow._replace(target=_moved(arrow.source, way[0] or "")), way[1]
        elif (mark := _XY_LABEL.match(cell, position)) or cell.startswith("{", position):
            position = mark.end() if mark else position
            label, position = _argument(cell, position, "{")
            if label is None and (symbol := _SYMBOL.match(cell, position)):
                label, position = symbol[0], symbol.end()
                if len(label) > 1 and cell.startswith("{", position):  # as in `^\mathrm{id}`
                    content, position = _argument(cell, position, "{")
                    label += f"{{{content or ''}}}"
            if label and label.strip() not in ("", r"\hole"):
                arrow.labels.append(label)
        else:
            return arrow, position
