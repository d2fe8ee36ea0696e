"""Rows and columns: matrices, cases, and tables that only align equations."""

from ..names import CONNECTIVES
from ..notation import ARROW, EQUALITY, RELATION
from ..shapes import is_clause
from ..tree import MATRIX, ROW, TEXT, Node, branch, empty
from .breaks import CONSTRAINTS
from .cursor import END
from .fences import fence, parse_paired
from .items import Item, Role, operand, relates
from .joining import strip_punctuation
from .lexer import Token, text_tokens
from .pairing import pair, parse_row
from .spelling import ENVIRONMENTS_WITH_COLUMNS, TABLES
from .stream import Stream, add_group

Rows = list[list[list[Item]]]

_CLOSERS = frozenset([")", "]", "}", r"\right"])


def read_environment(stream: Stream, token: Token, items: list[Item]) -> None:
    before = stream.source[max(token[1] - 20, 0) : token[1]].rstrip()
    braced = before.endswith((r"\{", r"\lbrace"))
    written = "".join(stream.take_raw().split())
    name = written.rstrip("*")
    if name in ENVIRONMENTS_WITH_COLUMNS:
        stream.option()
        if stream.peek() == "{":
            stream.take_raw()
    elif written.endswith("cases*"):
        _mark_text_column(stream, 1)
    elif written.endswith("matrix*") or name in ("aligned", "gathered"):
        ahead = [text for text, _, _ in stream.tokens[:-4:-1]]
        if ahead[:2] == ["[", "]"] or (ahead[::2] == ["[", "]"] and ahead[1] in ("l", "c", "r", "t", "b")):
            stream.option()
    parts = stream.row(r"\end")
    if stream.closed:
        stream.take_raw()
    if name in TABLES or braced:
        parts = table(parts, TABLES.get(name, ("", "")), braced, stream.repairs)
        is_bare = not (
            braced
            or any(TABLES[name])
            or (before.rstrip("{ ").endswith(("(", "[")) and stream.peek() in _CLOSERS)
        )
        if is_bare and len(parts) == 1 and (cell := _only_cell(parts[0].node)):
            parts = [operand(cell)]  # The table only sets it smaller.
    add_group(stream, parts, token[1], items)


def _only_cell(node: Node) -> Node | None:
    is_single = node.head == MATRIX and len(node.children) == len(node.children[0].children) == 1
    return node.children[0].children[0] if is_single else None


def read_plain_table(stream: Stream, token: Token, items: list[Item]) -> None:
    """Plain TeX's `\\matrix{…}`, `\\pmatrix{…}` and `\\cases{…}`."""
    if token[0] == r"\cases" and stream.peek() == "{":
        _mark_text_column(stream, 0)
    parts = table(stream.argument_items(), TABLES[token[0][1:]], False, stream.repairs)
    add_group(stream, parts, token[1], items)


def _mark_text_column(stream: Stream, depth: int) -> None:
    """Put the second column of the cases ahead in `\\text`, if it is written as text. Many write it as math.

    `depth` is 1 if the cursor is inside the table already, and 0 if it is before the opening brace.
    """
    ahead: list[Token] = []
    column = 0  # where in `ahead` the second column of this row starts
    while stream.peek() != END:
        token = stream.tokens.pop()
        depth += (token[0] in ("{", r"\begin")) - (token[0] in ("}", r"\end"))
        if column and (depth == 0 or (depth == 1 and token[0] == "\\\\")):
            start, end = ahead[column - 1][2], token[1]
            if _is_text(stream.source[start:end]):
                ahead[column:] = text_tokens(start, end, end)
            column = 0
        ahead.append(token)
        if depth == 1 and token[0] == "&":
            column = len(ahead)
        elif depth <= 0:
            break
    stream.tokens += reversed(ahead)


def _is_text(source: str) -> bool:
    words = source.strip(" \n.,;").split()
    is_prose = all(word.isalpha() for word in words) and not CONNECTIVES.isdisjoint(words)
    return r"\text" not in source and ("$" in source or is_prose)


def table(items: list[Item], brackets: tuple[str, str], braced: bool, repairs: list[str]) -> list[Item]:
    """The operand that a table draws, or its own items if it is a run of aligned equations."""
    rows = _rows(items)
    if not rows:
        return []
    start, end = items[0].start, items[-1].end
    opening, close = brackets
    braced = braced or close == "."
    for cell in (row[-1] for row in rows if braced and len(row) > 1):
        if (
            len(cell) > 1
            and cell[0].label in (":", ",")
            and cell[1].role != Role.INFIX
            and not cell[0].has_scripts
        ):
            del cell[0]  # It only introduces a condition.
    if not (braced or opening) and all(len(row) == 1 and _is_statement(row[0]) for row in rows):
        return items
    if not (braced or opening) and (any(map(_states_constraint, rows)) or _is_broken_sum(rows)):
        return items
    if any(_aligns_relation(row) for row in rows):
        if braced:
            rows = [[[item for cell in row for item in cell]] for row in rows]
        elif not opening:
            return items
    nodes = []
    for row in rows:
        if braced and len(row) == 1:
            cells = _case(pair(strip_punctuation(row[0]), repairs), start)
        else:
            cells = [
                parse_row(strip_punctuation(cell), start, repairs) if cell else empty(start) for cell in row
            ]
        nodes.append(branch(ROW, cells, min(cell.start for cell in cells), max(cell.end for cell in cells)))
    matrix = branch(MATRIX, nodes, start, end)
    return [fence(opening, matrix, close, start, end) if opening else operand(matrix)]


def _is_statement(cell: list[Item]) -> bool:
    return len(cell) > 2 and any(item.level in (RELATION, EQUALITY) for item in cell[1:-1])


def _is_broken_sum(rows: Rows) -> bool:
    """Whether a column is one long sum, whose later lines start with a plus sign."""
    is_column = len(rows) > 1 and all(len(row) == 1 and len(row[0]) > 3 for row in rows)
    return is_column and rows[0][0][0].label != "+" and all(row[0][0].label == "+" for row in rows[1:])


def _states_constraint(row: list[list[Item]]) -> bool:
    return any(
        cell and cell[0].node.kind is TEXT and cell[0].node.label.lower() in CONSTRAINTS for cell in row
    )


def _aligns_relation(row: list[list[Item]]) -> bool:
    """Whether a relation stands beside one of the row's `&` marks."""
    after = [cell[0] for cell in row[1:] if cell]
    before = [[item for item in cell if item.role < Role.BLANK] for cell in row[:-1]]
    marks = after + [cell[-1] for cell in before if len(cell) > 1 and cell[-1].label != ">"]
    return any(ARROW < item.level <= EQUALITY for item in marks)


def _case(items: list[Item], position: int) -> list[Node]:
    """The cells of a case with no `&`: a value and its condition, if a comma, a gap or a word parts them."""
    for cut, item in enumerate(items):
        if cut and (item.label in (",", r"\quad") or (item.node.kind is TEXT and is_clause(item.node))):
            value, condition = items[:cut], items[cut + (item.label == ",") :]
            has_words = any(part.node.kind is TEXT and is_clause(part.node) for part in condition)
            if value[-1].ends_operand and not relates(value) and (has_words or relates(condition)):
                return [parse_paired(value, position), parse_paired(condition, position)]
            break
    return [parse_paired(items, position)]


def _rows(items: list[Item]) -> Rows:
    """Empty rows, and the empty cells that end a row, draw nothing."""
    rows: Rows = [[[]]]
    for item in items:
        if item.role == Role.NEWLINE:
            rows.append([[]])
        elif item.label == "&":
            rows[-1].append([])
        elif item.role < Role.BLANK or item.has_scripts or rows[-1][-1]:
            rows[-1][-1].append(item)
    for row in rows:
        while row and not row[-1]:
            row.pop()
    return [row for row in rows if row]
